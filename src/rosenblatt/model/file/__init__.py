"""The model file and the ONNX export."""
