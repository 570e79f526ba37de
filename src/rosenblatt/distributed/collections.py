"""`fit`: from Dask arrays and data frames to a fitted `Perceptron`."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt.choosing.large_trials import window_of
from rosenblatt.choosing.windows import Window
from rosenblatt.distributed import cluster, mixing
from rosenblatt.distributed.partitions import Partitions, prepared
from rosenblatt.distributed.rows import RowsOnCluster
from rosenblatt.errors import InputError
from rosenblatt.estimators import fitted
from rosenblatt.estimators.primal import WARM_ADVICE, Perceptron
from rosenblatt.estimators.validation import checked_rows
from rosenblatt.fitting.arguments import check_limits
from rosenblatt.fitting.inputs import check_lengths
from rosenblatt.fitting.statistics import Block
from rosenblatt.labels import as_labels, class_numbers, distinct_labels, find_classes
from rosenblatt.matrix_checks import check_finite

_NAME = "rosenblatt.distributed.fit"
Collection = Any  # A Dask array, data frame or series.


def fit(estimator: Perceptron, X: Collection, y: Collection, client: cluster.Client = None) -> Perceptron:
    """Train a copy of `estimator` on a cluster, and return it as an ordinary fitted `Perceptron`.

    X is a Dask array with dense or sparse blocks, or a Dask data frame of numbers, and y is a Dask array or series.
    `client` defaults to the current one; with none, the partitions train on threads of this process.
    The result depends on the partitions and on `random_state`, never on the workers.
    """
    cluster.require_dask()
    if not isinstance(estimator, Perceptron):
        raise InputError(f"{type(estimator).__name__} does not go with {_NAME}, which trains only a Perceptron.")
    check_limits(estimator.get_params(deep=False), mixing.LIMITS, _NAME)
    row_parts, label_parts = _aligned(X, y)
    start, known = fitted.warm_start(estimator)
    with cluster.given_or_current(client) as client:
        blocks, classes = _blocks(client, row_parts, label_parts, known)
        arguments = estimator.get_params(deep=False)
        ready, statistics = prepared(Partitions(client, blocks, classes), arguments)
        del blocks  # The workers may now forget the rows as they were before the exchange.
        trainer = mixing.trainer(ready, arguments, statistics, start)
        trainer.train()
        attributes = trainer.fit.attributes()
        if estimator.probability and known is None:
            seed = trainer.fit.seed % 2**32
            trials = RowsOnCluster(ready).trials(arguments | {"random_state": seed}, start, seed)
            attributes["temperature_"] = trials.temperature(trainer.fit.scores) if trials else np.finfo(float).max
    named = all(isinstance(name, str) for name in getattr(X, "columns", [None]))
    attributes["feature_names_in_"] = np.array(X.columns, dtype=object) if named else None
    model = fitted.with_attributes(estimator, attributes)
    fitted.warn_if_cut_short(model)
    return model


def _aligned(X: Collection, y: Collection) -> tuple[np.ndarray, list[Any]]:
    """Delayed parts: of X a row for each partition, with its blocks from left to right, and of y one each."""
    import dask
    import dask.array

    if not dask.is_dask_collection(X) or getattr(X, "ndim", None) != 2:
        raise InputError("X must be a two-dimensional Dask array or a Dask data frame. For rows in memory, use fit.")
    if not dask.is_dask_collection(y):
        y = dask.array.from_array(as_labels(y), chunks=-1)
    if y.ndim != 1 and y.shape[1:] != (1,):
        raise InputError(f"y must be one column of labels, but it has {y.shape[1]} columns.")
    if _sizes(y) is not None or _sizes(X) is not None or X.npartitions != y.npartitions:
        sizes = _sizes(X) or _counted_sizes(X)
        if _sizes(y) is None:
            y = y.copy().compute_chunk_sizes() if hasattr(y, "chunks") else y.to_dask_array(lengths=True)
        check_lengths(np.empty((sum(sizes), 0)), y)
        y = y.rechunk({0: sizes})
    # Optimised apart, X and y of one frame would each get their own partitions, and their own shuffle.
    rows, labels = (part.to_delayed(optimize_graph=False) for part in (X, y))
    rows = np.array(rows, dtype=object) if hasattr(X, "chunks") else _column(rows)
    return rows, list(labels.ravel() if hasattr(y, "chunks") else labels)


def _sizes(collection: Collection) -> tuple[int, ...] | None:
    """The rows of each partition, if Dask knows them."""
    sizes = getattr(collection, "chunks", [[np.nan]])[0]
    return None if np.isnan(sizes).any() else sizes


def _counted_sizes(X: Collection) -> tuple[int, ...]:
    return tuple(X.copy().compute_chunk_sizes().chunks[0] if hasattr(X, "chunks") else X.map_partitions(len).compute())


def _column(parts: list[Any]) -> np.ndarray:
    column = np.empty((len(parts), 1), object)
    for number, part in enumerate(parts):
        column[number, 0] = part
    return column


def _blocks(
    client: cluster.Client, row_parts: np.ndarray, label_parts: list[Any], known: np.ndarray | None
) -> tuple[list[Any], np.ndarray]:
    """Futures of the blocks that have rows, and the classes."""
    futures = client.compute([*label_parts, *row_parts.ravel()], optimize_graph=False)
    labels, rows, across = futures[: len(label_parts)], futures[len(label_parts) :], row_parts.shape[1]
    found = client.gather([cluster.submit(client, partial(_labels_in, at), part) for at, part in enumerate(labels)])
    if not any(map(len, found)):
        raise InputError("X has no rows.")
    classes = as_labels(np.concatenate([part for part in found if len(part)]))
    if known is not None:
        class_numbers(classes, known, WARM_ADVICE)
    classes = find_classes(classes) if known is None else known
    blocks = [
        cluster.submit(client, partial(_block, at, classes), labels[at], *rows[at * across : (at + 1) * across])
        for at in range(len(labels))
    ]
    return blocks, classes


def _labels_in(number: int, y: ArrayLike) -> np.ndarray:
    try:
        return distinct_labels(as_labels(np.asarray(y).reshape(-1)))
    except ValueError as error:
        raise InputError(f"Partition {number}: {error}") from None


def _block(number: int, classes: np.ndarray, y: ArrayLike, *parts: Any) -> Window:
    parts = tuple(part.to_scipy_sparse() if hasattr(part, "to_scipy_sparse") else part for part in parts)
    X = parts[0] if len(parts) == 1 else sparse.hstack(parts) if sparse.issparse(parts[0]) else np.hstack(parts)
    y = as_labels(np.asarray(y).reshape(-1))
    try:
        check_lengths(X, y)
        if not len(y):
            return window_of(Block(np.empty(X.shape, np.float32), np.empty(0, np.int32)))
        X = checked_rows(Perceptron(), X, reset=True)
        check_finite(X)
    except ValueError as error:
        raise InputError(f"Partition {number}: {error}") from None
    return window_of(Block(X, class_numbers(y, classes)), places=(number << 32) + np.arange(len(y)))
