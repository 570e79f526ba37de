"""The model file: a compressed NumPy archive of plain arrays, one of which holds JSON. Loading it runs no code."""

import json
import os
import zipfile
from typing import Any

import numpy as np

from rosenblatt.atomic import replacing
from rosenblatt.data.encoder import TableEncoder
from rosenblatt.data.schema import Schema
from rosenblatt.errors import InputError
from rosenblatt.storage import estimator_state
from rosenblatt.storage.estimator_state import Arrays
from rosenblatt.workflow.models import assembled, parts, schema_of

VERSION = 1
MAX_BYTES = 8 * 2**30  # unpacked
_HEADER = "rosenblatt"


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator, or a `Pipeline` of a `TableEncoder` and one, to exactly this path.

    If writing fails, the file that was there stays. A trace is not saved.
    """
    encoder, estimator = parts(model)
    state, stored = estimator_state.store(estimator)
    header: dict[str, Any] = {"version": VERSION, "perceptron": state, "encoder": None, "schema": None}
    arrays = {f"perceptron.{name}": array for name, array in stored.items()}
    if encoder is not None:
        header["encoder"], stored = encoder.to_state()
        arrays |= {f"encoder.{name}": array for name, array in stored.items()}
        header["schema"] = schema_of(model).to_json() if hasattr(model, "schema_") else None
    header["arrays"] = sorted(arrays)
    arrays[_HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    _check_size(sum(array.nbytes for array in arrays.values()), path)
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """The estimator or pipeline that `save` or the command wrote. A file that cannot be trusted raises `InputError`."""
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        try:
            header, arrays = _unpack(file, path)
        except InputError:
            raise
        except Exception as error:  # Damage shows as an error of zipfile, zlib, NumPy or json, of a dozen kinds.
            raise _damaged(path, error) from None
    try:
        estimator = estimator_state.restore(header["perceptron"], _within(arrays, "perceptron."))
        if header["encoder"] is None:
            return estimator
        encoder = TableEncoder.from_state(header["encoder"], _within(arrays, "encoder."))
        if len(encoder.units()[0]) != estimator.n_features_in_:
            raise ValueError("the encoder does not fit the weights")
        return assembled(encoder, estimator, header["schema"] and Schema.from_json(header["schema"]))
    except (*estimator_state.FAULTS, MemoryError) as error:
        raise _damaged(path, error) from None


def _unpack(file: Any, path: Any) -> tuple[dict[str, Any], Arrays]:
    with zipfile.ZipFile(file) as archive:
        if f"{_HEADER}.npy" not in archive.namelist():
            raise _foreign(path)
        _check_size(sum(entry.file_size for entry in archive.infolist()), path)
        if entry := archive.testzip():
            raise ValueError(f"the checksum of {entry} is wrong")
    file.seek(0)
    with np.load(file, allow_pickle=False) as stored:
        header = json.loads(stored[_HEADER].tobytes())
        if header["version"] > VERSION:
            raise InputError(
                f"{path} is a model file of format {header['version']}, which is newer than this release reads "
                f"(format {VERSION}). Upgrade Rosenblatt."
            )
        return header, {name: stored[name] for name in header["arrays"]}


def _within(arrays: Arrays, prefix: str) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _check_size(size: int, path: Any) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: the model takes {size / 2**30:.1f} GiB unpacked, and the limit is 8 GiB.")


def _foreign(path: Any) -> InputError:
    return InputError(f"{path} is not a Rosenblatt model file. Make one with `rosenblatt train DATA -o MODEL`.")


def _damaged(path: Any, error: Exception) -> InputError:
    return InputError(f"{path} is damaged or cut off ({error}). Copy it again, or train it again.")
