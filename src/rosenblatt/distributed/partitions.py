"""Getting partitions ready to train on: without the empty ones, alike in their classes, and spread over the workers."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from rosenblatt.distributed import cluster
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.joining import joined
from rosenblatt.fitting.statistics import Block, RowStatistics

_UNLIKE = 0.1  # A partition is unlike the whole if a class's share of it is off by this much of that share.
_GROUP = 16  # How many partitions exchange rows. The number of tasks grows with its square.


def prepare(
    client: cluster.Client, estimator: Perceptron, blocks: Sequence[cluster.Future], classes: np.ndarray
) -> tuple[list[cluster.Future], RowStatistics]:
    """From futures of blocks to futures of partitions, and their statistics."""
    count = partial(RowStatistics.of, classes=classes, arguments=estimator.get_params())
    parts = client.gather([cluster.submit(client, count, block) for block in blocks])
    statistics = reduce(RowStatistics.plus, parts)
    statistics.require_rows()
    blocks = [block for block, part in zip(blocks, parts, strict=True) if part.counts.any()]
    counts = np.array([part.counts for part in parts if part.counts.any()])
    expected = np.outer(counts.sum(axis=1), statistics.counts / statistics.counts.sum())
    shares = (
        _exchanged(client, blocks) if (abs(counts - expected) > _UNLIKE * expected).any() else [[b] for b in blocks]
    )
    join = partial(joined, dtype=statistics.dtype, as_sparse=statistics.sparse_values > 0)
    return cluster.spread(client, [(join, *share) for share in shares]), statistics


def _exchanged(client: cluster.Client, blocks: Sequence[cluster.Future]) -> list[list[cluster.Future]]:
    """Share the rows out evenly, since partitions of one class learn nothing however often they are mixed.

    The partitions of one group come from all along the data, so each new one is a fair sample even if that is sorted.
    """
    groups = -(-len(blocks) // _GROUP)
    return [
        [
            cluster.submit(client, partial(rows_of, rows=slice((place + turn) % len(group), None, len(group))), block)
            for turn, block in enumerate(group)
        ]
        for group in (blocks[first::groups] for first in range(groups))
        for place in range(len(group))
    ]


def rows_of(block: Block, rows: slice) -> Block:
    return Block(*(part.copy() for part in block.only(rows)))
