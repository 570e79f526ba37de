"""Running an exported model in onnxruntime, as a user without Rosenblatt would."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd


def run_onnx(exported, rows, outputs=("label", "score")):
    """The outputs for an array, or of a frame with a column for each input in order."""
    onnx.checker.check_model(exported, full_check=True)
    session = onnxruntime.InferenceSession(exported.SerializeToString(), providers=["CPUExecutionProvider"])
    if not isinstance(rows, pd.DataFrame):
        return session.run(outputs, {"X": rows})
    feed = {}
    for given, (_, cells) in zip(session.get_inputs(), rows.items(), strict=True):
        is_text = given.type == "tensor(string)"
        feed[given.name] = (cells.fillna("").to_numpy(object) if is_text else cells.to_numpy(np.float64))[:, None]
    return session.run(outputs, feed)
