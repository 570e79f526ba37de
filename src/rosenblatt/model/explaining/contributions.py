"""`explain`: each score as a sum with a term for each column."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.encoding.frames import Table
from rosenblatt.model.explaining.terms import (
    by_column,
    feature_terms,
    planes_for,
    predicted_classes,
    row_blocks,
    typical_terms,
)
from rosenblatt.model.explaining.weights import intercept_of, plans_of, term_names
from rosenblatt.model.model import AnyModel, as_model
from rosenblatt.model.own_order import in_own_order

MAX_DENSE_CELLS = 10_000_000


def explain(model: AnyModel, X: Table) -> pd.DataFrame:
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
    model = in_own_order(model)
    typical, features = typical_terms(model), model.features(X)
    planes = planes_for(model, predicted_classes(model, features))
    names = np.array(list(map(_not_base, term_names(model))), object)
    base = (intercept_of(model) + typical.sum(axis=1))[planes]
    if not plans_of(model) and sparse.issparse(features) and np.prod(features.shape) > MAX_DENSE_CELLS:
        return _sparse_frame(feature_terms(model, features, planes), names, base)
    values = np.empty((len(planes), len(names) + 1))
    values[:, -1] = base
    for rows in row_blocks(features, len(names)):
        terms = by_column(model, feature_terms(model, features[rows], planes[rows]))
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
        frame = frame.rename(columns=dict(zip(as_model(pipeline[-1]).schema.feature_names(), names, strict=True)))
    return frame.set_axis(X.index) if isinstance(X, pd.DataFrame | pd.Series) else frame


def _not_base(name: str) -> str:
    return "base (column)" if name == "base" else name


def _sparse_frame(terms: sparse.csr_matrix, names: np.ndarray, base: np.ndarray) -> pd.DataFrame:
    terms.eliminate_zeros()
    used = np.unique(terms.indices)
    columns = terms[:, used].tocsc()
    # DataFrame.sparse.from_spmatrix would fill the gaps with NaN.
    arrays = {names[at]: pd.arrays.SparseArray.from_spmatrix(columns[:, [n]]) for n, at in enumerate(used)}
    return pd.DataFrame(arrays | {"base": pd.arrays.SparseArray(base, fill_value=0.0)}, copy=False)
