"""Getting partitions ready to train on: without the empty ones, alike in their classes, and spread over the workers."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from rosenblatt.distributed import cluster
from rosenblatt.estimators.base import require_rows
from rosenblatt.estimators.blocks import Block, Census
from rosenblatt.estimators.primal import Perceptron

_UNLIKE = 0.1  # A partition is unlike the whole if a class's share of it is off by this much of that share.
_TABLE = 16  # How many partitions deal to each other. The number of tasks grows with its square.


def prepare(client: Any, estimator: Perceptron, blocks: Sequence[Any], classes: np.ndarray) -> tuple[list[Any], Census]:
    """From futures of blocks to futures of partitions, and their census."""
    count = partial(Census.of, classes=classes, estimator=clone(estimator))
    censuses = client.gather([cluster.submit(client, count, block) for block in blocks])
    census = reduce(Census.plus, censuses)
    require_rows(np.flatnonzero(census.counts))
    blocks = [block for block, part in zip(blocks, censuses, strict=True) if part.counts.any()]
    counts = np.array([part.counts for part in censuses if part.counts.any()])
    expected = np.outer(counts.sum(axis=1), census.counts / census.counts.sum())
    hands = _dealt(client, blocks) if (abs(counts - expected) > _UNLIKE * expected).any() else [[b] for b in blocks]
    join = partial(joined, dtype=census.dtype, as_sparse=census.sparse_values > 0)
    return cluster.spread(client, [(join, *hand) for hand in hands]), census


def _dealt(client: Any, blocks: Sequence[Any]) -> list[list[Any]]:
    """Deal the rows out like cards, since partitions of one class learn nothing however often they are mixed.

    The partitions at one table come from all along the data, so each hand is a fair sample even if that is sorted.
    """
    tables = -(-len(blocks) // _TABLE)
    return [
        [
            cluster.submit(client, partial(rows_of, rows=slice((seat + turn) % len(table), None, len(table))), block)
            for turn, block in enumerate(table)
        ]
        for table in (blocks[first::tables] for first in range(tables))
        for seat in range(len(table))
    ]


def rows_of(block: Block, rows: slice) -> Block:
    return block[0][rows].copy(), block[1][rows].copy()


def joined(*blocks: Block, dtype: Any = np.float64, as_sparse: bool = False) -> Block:
    """One block with the rows of all."""
    parts, labels = zip(*blocks, strict=True)
    if as_sparse or sparse.issparse(parts[0]):
        parts = tuple(map(sparse.csr_matrix, parts))
        X = parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")
    else:
        X = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return X.astype(dtype, copy=False), np.concatenate(labels)
