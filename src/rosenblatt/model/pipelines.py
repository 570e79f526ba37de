"""A model as the command sees it: an estimator, perhaps behind an encoder, and a description of its data."""

from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.model.predictor import Predictor
from rosenblatt.reading.dataset import Dataset, place_in
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import counted

Model: TypeAlias = Pipeline | BasePerceptron


class Scored(NamedTuple):
    """Labelled rows, as scored by models that were not trained on them."""

    rows: Dataset
    scores: np.ndarray  # a column for each plane
    probabilities: np.ndarray | None  # a column for each class
    title: str  # which rows they are, such as "held out in 5 folds"


def assembled(encoder: TableEncoder, estimator: BasePerceptron, schema: Schema | None) -> Pipeline:
    pipeline = Pipeline([("encoder", encoder), ("perceptron", estimator)])
    if schema is not None:
        pipeline.schema_ = schema.to_json()  # As plain data, so that a pickle names no private class.
    return pipeline


def parts(model: Model) -> tuple[TableEncoder | None, BasePerceptron]:
    """The encoder, if there is one, and the estimator."""
    if not isinstance(model, Pipeline):
        return None, model
    if len(model) != 2 or not isinstance(model[0], TableEncoder):
        raise InputError("The pipeline must have two steps: a TableEncoder, then a Perceptron or DualPerceptron.")
    return model[0], model[1]


def check_widths(encoder: TableEncoder, estimator: BasePerceptron) -> None:
    if (width := len(encoder.units()[0])) != estimator.n_features_in_:
        raise InputError(
            f"The encoder makes {counted(width, 'feature')}, but the perceptron takes {estimator.n_features_in_:,}. "
            "Fit the pipeline as a whole."
        )


def stored_schema(model: Model) -> Schema | None:
    """What training learnt about its file. In a pickle of 0.1.0 it is an object."""
    stored = getattr(model, "schema_", None)
    return None if stored is None else Schema.from_json(stored if isinstance(stored, dict) else vars(stored))


def schema_of(model: Model) -> Schema:
    """How to read files for this model."""
    encoder, estimator = parts(model)
    first = encoder or estimator
    names, classes = getattr(first, "feature_names_in_", None), estimator.classes_.tolist()
    schema = stored_schema(model)
    # A pipeline that was fitted again in Python still has the schema of its first file.
    if schema is not None and schema.describes(first.n_features_in_, names, classes):
        return schema
    schema = Schema.plain(first.n_features_in_ if names is None else names, classes)
    for plan in encoder.plans_ if encoder and names is not None else ():
        if plan.width:
            (schema.numeric if plan.kind == "number" else schema.spelled).append(plan.column)
    return schema


def needed_columns(encoder: TableEncoder | None) -> list[str]:
    """The columns that give features."""
    return [plan.column for plan in encoder.plans_ if plan.width] if encoder else []


def feature_names(model: Model) -> list[str]:
    encoder, _ = parts(model)
    columns = schema_of(model).feature_names()
    return columns if encoder is None else encoder.get_feature_names_out(columns).tolist()


def planes_in_file_units(model: Model) -> tuple[np.ndarray, np.ndarray] | None:
    """The weights and intercepts that apply to the unscaled values. None if the model is not linear."""
    encoder, estimator = parts(model)
    if not hasattr(estimator, "coef_"):
        return None
    coef = np.asarray(estimator.coef_.toarray() if sparse.issparse(estimator.coef_) else estimator.coef_, float)
    offset, scale = encoder.units() if encoder else (np.zeros(coef.shape[1]), 1.0)
    return coef / scale, estimator.intercept_ - (coef / scale) @ offset


def predictor_of(model: Model) -> Predictor:
    encoder, estimator = parts(model)
    classes, temperature = estimator.classes_.tolist(), getattr(estimator, "temperature_", None)
    return Predictor(schema_of(model), needed_columns(encoder), classes, partial(_scores, model), temperature)


def _scores(model: Model, X: pd.DataFrame | Matrix) -> np.ndarray:
    encoder, estimator = parts(model)
    if encoder is not None:
        X = encoder.transform(X)  # A call of the pipeline would leave garbage that only a full collection frees.
    elif not sparse.issparse(X):
        X = _as_numbers(X, hasattr(estimator, "feature_names_in_"))
    return np.asarray(estimator.decision_function(X)).reshape(X.shape[0], -1)


def _as_numbers(frame: pd.DataFrame, named: bool) -> pd.DataFrame | np.ndarray:
    """A bare estimator has no encoder to fill a gap, so the gap's line is named."""
    numbers = frame.apply(pd.to_numeric, errors="coerce").astype(float)
    if len(gaps := np.argwhere(~np.isfinite(numbers.to_numpy()))):
        row, column = gaps[0]
        raise InputError(
            f'{place_in(frame, row)}: the column "{frame.columns[column]}" has no finite number, and this model has '
            "no encoder to fill the gap. Correct the value, or train a pipeline with a TableEncoder."
        )
    return numbers if named else numbers.to_numpy()
