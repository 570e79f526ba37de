"""`Model`: predicting, reasons, going on learning, its file and its ONNX form."""
