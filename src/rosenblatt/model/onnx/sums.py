"""x · w in ONNX, added up in the order that `training.simd` uses.

MatMul would be quicker, but leaves the order to the runtime. A score that is 0 here could then be −1e-17 there, and the
label the other one; a perceptron's last weights give many such scores. CumSum adds in sequence.
"""

import numpy as np

from rosenblatt.model.onnx.graph import Graph
from rosenblatt.training.ops.simd import LANES


def sparse_dots(graph: Graph, rows: str, coef: np.ndarray) -> str:
    """A column for each plane, summed from left to right. The zeros that a sparse row skips change no sum."""
    return _sums_in_sequence(graph, rows, coef)


def dense_dots(graph: Graph, rows: str, coef: np.ndarray) -> str:
    """A column for each plane. A row of `LANES` values or more is summed in lanes, which are then folded in halves."""
    width = coef.shape[1]
    if width < LANES:
        return _sums_in_sequence(graph, rows, coef)
    # The last group ends with the row, and the values that it holds a second time get a weight of zero.
    starts = np.array([*range(0, width - LANES, LANES), width - LANES])
    groups = starts[:, None] + np.arange(LANES)
    weights = coef[:, groups]
    weights[:, -1, : -width % LANES] = 0
    sums = _sums_in_sequence(graph, graph.take(rows, groups, axis=1), weights)
    for _ in range(LANES.bit_length() - 1):
        sums = graph.apply("Add", *graph.halves(sums, axis=2))
    return graph.take(sums, 0, axis=2)


def _sums_in_sequence(graph: Graph, rows: str, planes: np.ndarray) -> str:
    """The products summed along axis 1, which then counts the planes. Each plane has its own nodes, to save memory."""
    axis, last = graph.constant(1, np.int64), graph.constant([planes.shape[1] - 1], np.int64)
    sums = []
    for weights in planes:
        running = graph.apply("CumSum", graph.apply("Mul", rows, graph.constant(weights)), axis)
        sums.append(graph.apply("Gather", running, last, axis=1))
    return graph.apply("Concat", *sums, axis=1)
