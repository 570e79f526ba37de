"""The data of the cases. Each function returns the training rows and labels, then held-out ones."""

import gzip
import os
from pathlib import Path

import numpy as np
from scipy import sparse

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
SHARED = Path(os.environ.get("SHARED_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
FLIPPED = 0.05
HELD_OUT = 20_000


class AbsentError(Exception):
    """A case's data is not on this machine."""


def dense(rows, width, dtype=np.float64):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows + HELD_OUT, width), dtype=dtype)
    y = np.where((X @ rng.standard_normal(width, dtype=dtype) > 0) ^ (rng.random(len(X)) < FLIPPED), 1, -1)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def wide(rows, classes, width=262_144, values=50):
    """Sparse rows. A feature's frequency falls as 1 / rank, as that of words does, and ranks are scattered."""
    rng, count = np.random.default_rng(0), rows + HELD_OUT
    ranks = np.sort((width - values) ** rng.random((count, values)), axis=1).astype(np.int32) - 1
    ranks = np.maximum.accumulate(ranks - np.arange(values), axis=1) + np.arange(values)  # None occurs twice in a row.
    indices = np.sort(rng.permutation(width).astype(np.int32)[ranks], axis=1)
    starts = np.arange(count + 1, dtype=np.int32) * values
    X = sparse.csr_matrix((rng.integers(1, 1001, count * values) / 1000, indices.ravel(), starts), (count, width))
    planes = rng.standard_normal((width, classes))
    scores = X @ planes
    y = (scores - scores.mean(axis=0)).argmax(axis=1)
    y = np.where(rng.random(count) < FLIPPED, (y + rng.integers(1, classes, count)) % classes, y)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def fashion(dtype=np.float64):
    """Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017), pixels / 255."""
    if not FASHION.is_dir():
        raise AbsentError("install Debian's dataset-fashion-mnist, or set FASHION_MNIST to a folder with its files")

    def part(name, header):
        return np.frombuffer(gzip.decompress((FASHION / f"{name}-ubyte.gz").read_bytes()), np.uint8, offset=header)

    def half(name):
        return part(f"{name}-images-idx3", 16).reshape(-1, 784).astype(dtype) / 255, part(f"{name}-labels-idx1", 8)

    return *half("train"), *half("t10k")


def sonar():
    """Gorman and Sejnowski's sonar returns. The training rows stand for the held-out ones too."""
    table = np.loadtxt(shared("tables/sonar.csv"), delimiter=",", dtype=str)
    return 2 * (table[:, :-1].astype(float), np.where(table[:, -1] == "M", 1, -1))


def shared(name):
    if not (SHARED / name).exists():
        raise AbsentError(f"put {name} into ../shared/data, or into the folder that SHARED_DATA names")
    return SHARED / name


def write_mixed(path, rows):
    """CSV with 30 columns of numbers, three of them with gaps; 10 columns of 3 to 48 categories; and the label."""
    import pyarrow as pa
    from pyarrow import csv

    rng, columns, score = np.random.default_rng(0), {}, np.zeros(rows)
    for number in range(30):
        values = rng.standard_normal(rows)
        score += rng.normal() * values
        written = (
            np.round(50 + 10 * values).astype(int) if number % 3 == 0 else np.round(values * 10 ** (number % 4), 3)
        )
        columns[f"number_{number}"] = pa.array(written, mask=rng.random(rows) < 0.02 * (number % 10 == 1))
    for number in range(10):
        count = 3 + 5 * number
        codes = rng.integers(count, size=rows)
        score += rng.normal(size=count)[codes]
        columns[f"category_{number}"] = pa.array([f"kind_{code}" for code in range(count)]).take(codes)
    columns["label"] = np.where((score > 0) ^ (rng.random(rows) < FLIPPED), "yes", "no")
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def write_libsvm(path, X, y, after_label=""):
    """Two classes. Vowpal Wabbit's format differs by a bar after the label."""
    import pyarrow as pa
    import pyarrow.compute as pc

    with open(path, "w") as file:
        for start in range(0, len(y), 50_000):
            rows, labels = X[start : start + 50_000], 2 * y[start : start + 50_000] - 1
            columns, values = (pa.array(part).cast(pa.string()) for part in (rows.indices + 1, rows.data))
            pairs = pa.ListArray.from_arrays(rows.indptr, pc.binary_join_element_wise(columns, values, ":"))
            lines = pc.binary_join(pairs, " ").to_pylist()
            file.writelines(f"{label}{after_label} {line}\n" for label, line in zip(labels, lines, strict=True))
