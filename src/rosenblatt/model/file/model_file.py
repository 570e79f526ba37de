"""`save` and `load`, for every kind of model. docs/model-file.md describes the file."""

import os
from functools import partial
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.model.file import archive, parts_state, sequence_state
from rosenblatt.model.file.archive import Arrays, Contents, Location
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.model.pipelines import check_storable
from rosenblatt.sequence.base import SequenceEstimator


def save(model: "AnyModel | SequenceEstimator", path: Location) -> None:
    """Write a `Model`, a fitted estimator, or a `Pipeline` of a `TableEncoder` and one, to exactly this path.

    If writing fails, the file that was there stays. A trace is not saved, and a callable kernel is refused.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"save(model, path) takes the path of a file second, not {type(path).__name__}.")
    if isinstance(model, SequenceEstimator):
        check_is_fitted(model)
        archive.write(path, *parts_state.packed(partial(_store_tagger, model), _restore_tagger))
    elif isinstance(model, Model):
        model.save(path)
    elif isinstance(model, str | os.PathLike):
        Model.load(model).save(path)
    else:
        check_storable(model)
        as_model(model).save(path)


def load(path: Location) -> Pipeline | BasePerceptron | SequenceEstimator:
    """The estimator or pipeline that `save` or the command wrote. Nothing in the file is ever run.

    A file that is damaged, foreign, newer than this release or too large raises `InputError`.
    """
    contents = archive.read(path)
    if "sequence" in contents[0]:
        return parts_state.unpacked(path, contents, _restore_tagger)
    return Model.of_parts(parts_state.unpacked(path, contents, parts_state.restore)).to_sklearn()


def opened_tagger(path: Location) -> SequenceEstimator:
    """`load` for a job on sentences."""
    contents = archive.read(path)
    if "sequence" not in contents[0]:
        raise InputError(
            f"{path} is a model of rows, not of sentences. Use it with `rosenblatt` predict, evaluate, show or train, "
            "without the word `tagger`."
        )
    return parts_state.unpacked(path, contents, _restore_tagger)


def _store_tagger(model: SequenceEstimator) -> Contents:
    state, arrays = sequence_state.store(model)
    return {"sequence": state}, arrays


def _restore_tagger(header: dict[str, Any], arrays: Arrays) -> SequenceEstimator:
    return sequence_state.restore(header["sequence"], dict(arrays))
