"""Files of earlier formats, brought up to today's. No other code knows that there were others."""

from typing import Any

import numpy as np

from rosenblatt.model.file.archive import Arrays, Contents
from rosenblatt.reading.values import FIRST


def up_to_date(header: dict[str, Any], arrays: Arrays) -> Contents:
    """The header and arrays that today's format would hold for the same model.

    An argument, or a field of a plan or of the schema, needs no step here: its default means the old way.
    """
    if "sequence" in header:
        return header, arrays
    version, perceptron = header["version"], header["perceptron"]
    if version < 2:
        perceptron = perceptron | {"temperature": None, "importance": None}
        if header["encoder"] is not None:
            arrays = arrays | {"encoder.value_counts": np.zeros(0, np.int64)}
    if version < 3:
        basis = "training rows" if perceptron["importance"] else None
        perceptron = perceptron | {"threshold": None, "decision": None, "importance_basis": basis}
        if perceptron.get("voters"):
            perceptron["voters"] = perceptron["voters"] | {"mirrored": False}
        if header["encoder"] is not None:
            header = header | {"encoder": header["encoder"] | {"value_rule": FIRST}}
        header = header | {"learning": None, "schema": (header["schema"] or {}) | {"value_rule": FIRST}}
    return header | {"perceptron": perceptron}, arrays


def pickled_schema(stored: object) -> dict[str, Any]:
    """The `schema_` of a pipeline, which may come from the pickle of an earlier release."""
    return {"value_rule": FIRST} | (stored if isinstance(stored, dict) else vars(stored))
