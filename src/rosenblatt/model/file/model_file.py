"""`save` and `load`. A file of any released format must open in every later release: see docs/model-file.md."""

import json
import os
from typing import Any

from sklearn.utils.validation import check_is_fitted

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.errors import InputError, notice
from rosenblatt.labels import in_order
from rosenblatt.model.file import archive, estimator_state, sequence_state, table_state
from rosenblatt.model.file.archive import Arrays, Contents
from rosenblatt.model.file.entries import FAULTS, by_part, require
from rosenblatt.model.pipelines import Model, assembled, check_widths, parts, schema_of, stored_schema
from rosenblatt.sequence.base import SequenceEstimator


def save(model: Model | SequenceEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator, or a `Pipeline` of a `TableEncoder` and one, to exactly this path.

    If writing fails, the file that was there stays. A trace is not saved, and a callable kernel is refused.
    """
    if isinstance(model, SequenceEstimator):
        check_is_fitted(model)
    else:
        encoder, estimator = parts(model)
        estimator_state.check_storable(estimator)
        if encoder is not None:
            check_widths(encoder, estimator)
    try:
        header, arrays = _store(model)
        packed = archive.pack(header, arrays)
        _restore(json.loads(packed), arrays)  # A model that `load` would refuse must not replace a good file.
    except FAULTS as error:
        raise InputError(f"The model cannot be saved: {str(error).removesuffix('.')}.") from None
    archive.write(path, packed, arrays)


def load(path: str | os.PathLike[str]) -> Model | SequenceEstimator:
    """The estimator or pipeline that `save` or the command wrote. Nothing in the file is ever run.

    A file that is damaged, foreign, newer than this release or too large raises `InputError`.
    """
    model = _read(path)
    if isinstance(model, SequenceEstimator):
        return model
    if (classes := parts(model)[1].classes_.tolist()) != in_order(classes):
        notice(
            f"{path}: a positive score means {classes[1]!r}, so classes_ is not sorted, as scikit-learn's scorers and "
            "calibrators assume. For those, fit the model again: see docs/scikit-learn.md."
        )
    return model


def opened(path: str | os.PathLike[str], contents: Contents | None = None) -> Model:
    """`load` for a job that goes by the model's own order of classes, and that may have read the file already."""
    model = _read(path, contents)
    if isinstance(model, SequenceEstimator):
        raise InputError(
            f"{path} is a {type(model).__name__}, a model of sentences. Use it with `rosenblatt tagger` predict, "
            "evaluate, show or train, or with `rosenblatt.load`."
        )
    return model


def opened_tagger(path: str | os.PathLike[str]) -> SequenceEstimator:
    """`load` for a job on sentences."""
    model = _read(path)
    if not isinstance(model, SequenceEstimator):
        raise InputError(
            f"{path} is a model of rows, not of sentences. Use it with `rosenblatt` predict, evaluate, show or train, "
            "without the word `tagger`."
        )
    return model


def _read(path: str | os.PathLike[str], contents: Contents | None = None) -> Model | SequenceEstimator:
    header, arrays = contents or archive.read(path)
    try:
        return _restore(header, arrays)
    except FAULTS as error:
        raise archive.damaged(path, error) from None


def _store(model: Model | SequenceEstimator) -> tuple[dict[str, Any], Arrays]:
    if isinstance(model, SequenceEstimator):
        state, stored = sequence_state.store(model)
        return {"sequence": state}, stored
    encoder, estimator = parts(model)
    state, stored = estimator_state.store(estimator)
    header: dict[str, Any] = {"perceptron": state, "encoder": None, "schema": None}
    arrays = {f"perceptron.{name}": array for name, array in stored.items()}
    if encoder is not None:
        header["encoder"], stored = encoder.to_state()
        arrays |= {f"encoder.{name}": array for name, array in stored.items()}
        if (schema := schema_of(model)) == stored_schema(model):
            header["schema"] = schema.to_json()
    return header, arrays


def _restore(header: dict[str, Any], arrays: Arrays) -> Model | SequenceEstimator:
    if "sequence" in header:
        return sequence_state.restore(header["sequence"], dict(arrays))
    unused = by_part(arrays)
    model = estimator = estimator_state.restore(header["perceptron"], unused["perceptron"])
    if header["encoder"] is not None:
        encoding = table_state.restore_encoding(header["encoder"], unused["encoder"])
        encoder = TableEncoder.from_encoding(header["encoder"], encoding)
        require(encoding.n_features == estimator.n_features_in_, "n_features")
        if hasattr(estimator, "feature_names_in_"):  # It was trained on frames, and asks for them.
            encoder.set_output(transform="pandas")
        schema = None if header["schema"] is None else table_state.restore_schema(header["schema"])
        model = assembled(encoder, estimator, schema)
        require(schema is None or schema_of(model) == schema, "schema")
    require(header["encoder"] is not None or header["schema"] is None, "schema")
    for part, left in unused.items():
        require(not left, f"{part}.{next(iter(left), '')}")
    return model
