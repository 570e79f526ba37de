"""A model file taken apart and put together again with NumPy alone."""

import json

import numpy as np


def unpacked(path):
    with np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("rosenblatt").tobytes()), arrays


def repack(path, header, arrays):
    text = json.dumps(header | {"arrays": sorted(arrays)})
    with path.open("wb") as file:
        np.savez(file, rosenblatt=np.frombuffer(text.encode(), np.uint8), **arrays)
    return path


def places(value, place=()):
    """The keys that lead to each entry of a header. The first item of a list of plain values stands for all."""
    if isinstance(value, list):
        keys = range(len(value) if value and isinstance(value[0], dict) else min(len(value), 1))
    else:
        keys = value if isinstance(value, dict) else ()
    for key in keys:
        yield (*place, key)
        yield from places(value[key], (*place, key))
