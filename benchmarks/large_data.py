"""The memory of --stream, and the speed and traffic of Dask.

python -m benchmarks.large_data [csv] [parquet] [libsvm] [dask]
"""

import logging
import statistics
import sys
import tempfile
import time
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

from benchmarks.speed import problems
from benchmarks.speed.contest import process
from benchmarks.speed.processes import ROSENBLATT
from rosenblatt import Perceptron, distributed
from rosenblatt.training.progress import watching

SIZES = (200_000_000, 2_000_000_000)
EPOCHS = 8
FORMATS = {"csv": (".csv", "CSV"), "parquet": (".parquet", "Parquet"), "libsvm": (".svm", "LIBSVM")}


def write(path, size):
    """One piece of rows, again and again up to this size."""
    X, y, _, _ = problems.dense(20_000, 40)
    table = (
        pd.DataFrame(X).add_prefix("x").assign(colour=np.array(["red", "green", "blue"])[np.arange(len(y)) % 3], y=y)
    )
    if path.suffix == ".parquet":
        piece = pa.Table.from_pandas(table)
        with pq.ParquetWriter(path, piece.schema) as writer:
            while path.stat().st_size < size:
                writer.write_table(piece)
        return
    if path.suffix == ".csv":
        head, piece = table.to_csv(index=False, float_format="%.6f").encode().split(b"\n", 1)
        head += b"\n"
    else:
        problems.write_libsvm(path, *problems.wide(20_000, 2)[:2])
        head, piece = b"", path.read_bytes()
    with path.open("wb") as file:
        file.writelines([head, *[piece] * -(-size // len(piece))])


def stream(formats):
    print("| format | size | `train --stream` | its peak | peak of `predict` |\n|---|--:|--:|--:|--:|")
    for suffix, name in formats:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                rows, model = Path(folder) / f"rows{suffix}", Path(folder) / "model.npz"
                write(rows, size // 100)
                process([ROSENBLATT, "train", rows, "--stream", "-o", model])  # This compiles.
                write(rows, size)
                seconds, peak, _ = process([ROSENBLATT, "train", rows, "--stream", "--epochs", 5, "-o", model])
                predicting = process([ROSENBLATT, "predict", model, rows])[1]
            figures = f"{seconds:.0f} s | {peak / 1e6:.0f} MB | {predicting / 1e6:.0f} MB"
            print(f"| {name} | {size / 1e9} GB | {figures} |", flush=True)


def loopback_bytes():
    """All that has been sent over the loopback interface, on Linux."""
    return int(Path("/sys/class/net/lo/statistics/tx_bytes").read_text())


def epoch_on_cluster(workers, estimator, X, y):
    """The median seconds and bytes of an epoch."""
    marks, settings = [], {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    with (
        LocalCluster(n_workers=workers, **settings) as cluster,
        Client(cluster) as client,
        watching(lambda *_: marks.append((time.perf_counter(), loopback_bytes()))),
    ):
        distributed.fit(estimator, X, y, client)
    return map(statistics.median, np.diff(marks, axis=0).T)


def dask():
    print("| data, in 4 partitions | `fit` | 1 worker | 2 workers | sent |\n|---|--:|--:|--:|--:|")
    for rows, width, classes in [(100_000, 200, 2), (2_000_000, 200, 2), (400_000, 400, 100)]:
        X = da.random.default_rng(0).standard_normal((rows, width), chunks=(rows // 4, -1), dtype=np.float32)
        y = (X @ np.random.default_rng(1).standard_normal((width, classes), dtype=np.float32)).argmax(axis=1)
        estimator = Perceptron(max_iter=EPOCHS, tol=None, multiclass="joint")
        (one, _), (two, sent) = (epoch_on_cluster(workers, estimator, X, y) for workers in (1, 2))
        X, y = da.compute(X, y)
        estimator.fit(X[:1000], y[:1000])
        start = time.perf_counter()
        epochs = estimator.fit(X, y).n_iter_
        alone = (time.perf_counter() - start) / epochs
        figures = f"{alone:.3f} s | {one:.3f} s | {two:.3f} s | {sent / 1e6:.2f} MB"
        print(f"| {rows:,} × {width}, {classes} classes | {figures} |", flush=True)


if __name__ == "__main__":
    cases = sys.argv[1:] or [*FORMATS, "dask"]
    if formats := [FORMATS[case] for case in cases if case != "dask"]:
        stream(formats)
    if "dask" in cases:
        dask()
