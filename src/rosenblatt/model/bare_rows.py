"""Rows for a model that has no encoding, whose columns must be its features already."""

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt.encoding import frames
from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.matrix_checks import Matrix, checked_matrix
from rosenblatt.reading.dataset import file_of, place_in
from rosenblatt.reading.spelling import Names
from rosenblatt.wording import counted


def as_features(X: Table, classifier: Classifier) -> Matrix:
    """A C-ordered array or a CSR matrix of float64. Named columns may come in any order."""
    if sparse.issparse(X):
        features = checked_matrix(X)
    else:
        frame, names = frames.to_frame(X), classifier.attributes.get("feature_names_in_")
        if names is not None and frames.has_names(frame):
            frame = frame.iloc[:, Names(frames.column_names(frame), file_of(frame), True).require(list(names))]
        features = _finite_numbers(frame)
    if features.shape[1] != (width := classifier.attributes["n_features_in_"]):
        raise InputError(f"X has {counted(features.shape[1], 'feature')}, but the model takes {width:,}.")
    return features


def _finite_numbers(frame: pd.DataFrame) -> np.ndarray:
    """There is no encoder to fill a gap, so the gap's line is named."""
    are_numbers = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    numeric = frame if are_numbers else frame.apply(pd.to_numeric, errors="coerce")
    numbers = np.ascontiguousarray(numeric.to_numpy(np.float64, na_value=np.nan))
    if len(gaps := np.argwhere(~np.isfinite(numbers))):
        row, column = gaps[0]
        raise InputError(
            f'{place_in(frame, row)}: the column "{frames.column_names(frame)[column]}" has no finite number, and '
            "this model has no encoder to fill the gap. Correct the value, or train a pipeline with a TableEncoder."
        )
    return numbers
