"""Putting blocks of rows together."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rosenblatt.fitting.statistics import Block


def joined(*blocks: Block, dtype: DTypeLike = np.float64, as_sparse: bool = False) -> Block:
    """One block with the rows of all."""
    parts, labels, weights = zip(*blocks, strict=True)
    if as_sparse or sparse.issparse(parts[0]):
        parts = tuple(map(sparse.csr_matrix, parts))
        X = parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")
    else:
        X = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return Block(X.astype(dtype, copy=False), np.concatenate(labels), np.concatenate(weights))
