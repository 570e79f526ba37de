"""`explain`: each score as a sum with a term for each column."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.encoding.frames import Table
from rosenblatt.fitting.inputs import Matrix, checked_rows, overflow
from rosenblatt.labels import winners
from rosenblatt.model.explaining.linear import Linear, typical_features
from rosenblatt.model.pipelines import Model, parts, schema_of
from rosenblatt.reading.limits import BLOCK_NUMBERS

MAX_DENSE_CELLS = 10_000_000


def explain(model: Model, X: Table) -> pd.DataFrame:
    """How much each column adds to the score of each row, for a linear model.

    The frame has a row for each row of X, a column for each of the model's, and `base`. A row sums to its score: with
    two classes a positive one means `classes_[1]`, and with more it is the predicted class's. `base` is the score of a
    typical row, whose numbers are at their means, whose categories are mixed as in training and whose texts are empty.
    With no encoder, and for sparse data, it is the score of a row of zeros.

    For a sparse X of over 10 million cells the frame is sparse too, and lacks the columns that add nothing to any row.

    Examples
    --------
    >>> from rosenblatt import Perceptron
    >>> model = Perceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> explain(model, [[4, 3]])
        x1   x2  base
    0  4.0  3.0  -3.0
    """
    if isinstance(model, Pipeline) and not (len(model) == 2 and isinstance(model[0], TableEncoder)):
        return _after_other_steps(model, X)
    linear = Linear.of(model)
    features = features_of(model, X)
    planes = winning_planes(linear, features)
    names = np.array(list(map(_not_base, schema_of(model).feature_names())), object)
    typical = typical_terms(linear)
    base = (linear.intercept + typical.sum(axis=1))[planes]
    if not linear.plans and sparse.issparse(features) and np.prod(features.shape) > MAX_DENSE_CELLS:
        return _sparse_frame(feature_terms(linear, features, planes), names, base)
    values = np.empty((len(planes), len(names) + 1))
    values[:, -1] = base
    for rows in row_blocks(features, len(names)):
        terms = by_column(linear, feature_terms(linear, features[rows], planes[rows]))
        values[rows, :-1] = terms.toarray() - typical[planes[rows]]
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    return pd.DataFrame(values, index, [*names, "base"], copy=False)


def _after_other_steps(pipeline: Pipeline, X: Table) -> pd.DataFrame:
    """The terms of the features that a scaler, a vectoriser or the like gives, under its names for them."""
    if len(pipeline) == 1:
        return explain(pipeline[0], X)
    frame = explain(pipeline[-1], pipeline[:-1].transform(X))
    with suppress(AttributeError):  # Not every transformer names its output.
        names = map(_not_base, pipeline[:-1].get_feature_names_out())
        frame = frame.rename(columns=dict(zip(schema_of(pipeline[-1]).feature_names(), names, strict=True)))
    return frame.set_axis(X.index) if isinstance(X, pd.DataFrame | pd.Series) else frame


def _not_base(name: str) -> str:
    return "base (column)" if name == "base" else name


def features_of(model: Model, X: Table) -> Matrix:
    encoder, estimator = parts(model)
    return checked_rows(estimator, X if encoder is None else encoder.transform(X), reset=False)


def row_blocks(features: Matrix, width: int) -> Iterator[slice]:
    """So few rows at a time that their features, and `width` more numbers for each, take bounded memory."""
    count = features.shape[0]
    step = max(1, BLOCK_NUMBERS // 4 // (width + features.size // max(count, 1) + 1))
    return (slice(start, start + step) for start in range(0, count, step))


def predicted_classes(linear: Linear, features: Matrix) -> np.ndarray:
    classes, weights = np.empty(features.shape[0], np.intp), np.ascontiguousarray(linear.coef.T)
    for rows in row_blocks(features, len(linear.coef)):
        with np.errstate(over="ignore", invalid="ignore"):
            scores = features[rows] @ weights + linear.intercept
        if not np.isfinite(scores).all():
            raise overflow(features)
        classes[rows] = winners(scores)
    return classes


def winning_planes(linear: Linear, features: Matrix) -> np.ndarray:
    return predicted_classes(linear, features) * (len(linear.coef) > 1)


def feature_terms(linear: Linear, features: Matrix, planes: np.ndarray) -> sparse.csr_matrix:
    """Each feature times its weight in the row's plane."""
    terms = sparse.csr_matrix(features, dtype=np.float64, copy=True)
    terms.sum_duplicates()
    terms.data *= linear.coef[np.repeat(planes, np.diff(terms.indptr)), terms.indices]
    return terms


def by_column(linear: Linear, terms: sparse.csr_matrix) -> sparse.csr_matrix:
    """The sums of the terms of each column's features."""
    if not linear.plans:
        return terms
    columns = np.repeat(np.arange(len(linear.plans)), [plan.width for plan in linear.plans])
    return sparse.csr_matrix((terms.data, columns[terms.indices], terms.indptr), (terms.shape[0], len(linear.plans)))


def typical_terms(linear: Linear) -> np.ndarray:
    """What each column adds to the score of a typical row, in each plane."""
    if not linear.plans:
        return np.zeros((len(linear.coef), 1))
    return np.column_stack([linear.coef[:, span] @ typical_features(plan) for plan, span in linear.spans()])


def _sparse_frame(terms: sparse.csr_matrix, names: np.ndarray, base: np.ndarray) -> pd.DataFrame:
    terms.eliminate_zeros()
    used = np.unique(terms.indices)
    columns = terms[:, used].tocsc()
    # DataFrame.sparse.from_spmatrix would fill the gaps with NaN.
    arrays = {names[at]: pd.arrays.SparseArray.from_spmatrix(columns[:, [n]]) for n, at in enumerate(used)}
    return pd.DataFrame(arrays | {"base": pd.arrays.SparseArray(base, fill_value=0.0)}, copy=False)
