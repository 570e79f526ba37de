"""Reading beside pandas and scikit-learn, and how it grows with the file.

    python -m benchmarks.reading [pandas] [growth] [records] [libsvm]

Memory is the growth of the peak, in a fresh process that has already read a small file of the same kind.
"""

import json
import re
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

from benchmarks.speed.problems import write_mixed
from rosenblatt import TableEncoder, read

# Rows and columns of a table, and of one that is ten times as large.
PAIRS = {"rows": [(50_000, 20), (500_000, 20)], "columns": [(500, 2_000), (500, 20_000)]}


def write_table(path, rows, columns):
    """Numbers, with categories in every tenth column."""
    random = np.random.default_rng(0)
    numbers = np.array([f"{value:.4f}" for value in random.normal(size=100_000)], dtype=object)
    colours = np.array(["red", "green", "blue"], dtype=object)
    with path.open("w") as file:
        print(*(f"c{column}" for column in range(columns)), "label", sep=",", file=file)
        for _ in range(10):
            cells = random.choice(numbers, (rows // 10, columns + 1))
            cells[:, ::10] = random.choice(colours, cells[:, ::10].shape)
            file.writelines(",".join(row) + "\n" for row in cells.tolist())


def write_libsvm(path, rows):
    """Rows of 50 values among 262,144 features: 10,000 different rows, again and again."""
    random = np.random.default_rng(0)
    lines = []
    for _ in range(10_000):
        indices = np.sort(random.choice(2**18, 50, replace=False)) + 1
        pairs = " ".join(f"{index}:{value:.6g}" for index, value in zip(indices, random.random(50), strict=True))
        lines.append(f"{random.choice([-1, 1])} {pairs}\n")
    with path.open("w") as file:
        file.writelines(lines[row % len(lines)] for row in range(rows))


def peak():
    """In megabytes, on Linux. Unlike the figure of getrusage, this one is not inherited from the parent."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def cost(job, small, large):
    """The seconds and megabytes that the job takes on the large file."""
    warnings.simplefilter("ignore")
    job(small)
    before, start = peak(), time.perf_counter()
    job(large)
    return time.perf_counter() - start, peak() - before


def read_and_encode(path):
    TableEncoder().fit_transform(read(path)[0])


def read_svmlight(path):
    return load_svmlight_file(str(path))


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare_pandas(folder):
    """The median of 15 turns each, since one read is over in a tenth of a second."""
    random, path = np.random.default_rng(0), folder / "table.csv"
    numbers = pd.DataFrame(random.normal(size=(50_000, 40))).add_prefix("x").assign(y=random.integers(2, size=50_000))

    def irregular(at, line):
        lines = numbers.to_csv(index=False, float_format="%.6f", lineterminator="\n").splitlines(keepends=True)
        path.write_text("".join([*lines[:at], line, *lines[at:]]))

    warnings.simplefilter("ignore")
    writers = {
        "numbers, 6 decimals": lambda: numbers.to_csv(path, index=False, float_format="%.6f"),
        "numbers, 17 digits": lambda: numbers.to_csv(path, index=False),
        "30 of numbers, 10 of categories": lambda: write_mixed(path, 50_000),
        "6 decimals, with a comment": lambda: irregular(2_000, "# checked to here\n"),
        "6 decimals, with the header again": lambda: irregular(20_000, ",".join(numbers) + "\n"),
        "6 decimals, with a row of totals": lambda: irregular(50_001, "Total" + ",1" * 39 + ",\n"),
    }
    print(f"| CSV of 50,000 × 41 | `read` | `read_csv` of pandas {pd.__version__} | ratio |\n|---|--:|--:|--:|")
    for name, write in writers.items():
        write()
        turns = [[timeit(partial(reader, path), number=1) for reader in (read, pd.read_csv)] for _ in range(15)]
        ours, theirs = np.median(turns, axis=0)
        print(f"| {name} | {ours:.3f} s | {theirs:.3f} s | {ours / theirs:.1f} |", flush=True)


def compare_growth(folder):
    print("| ten times the | tables | seconds | ratio | MB | ratio |\n|---|---|--:|--:|--:|--:|")
    write_table(folder / "small.csv", 10_000, 20)
    for name, shapes in PAIRS.items():
        costs = []
        for shape in shapes:
            write_table(folder / "table.csv", *shape)
            costs.append(in_new_process(cost, read_and_encode, folder / "small.csv", folder / "table.csv"))
        (time_a, size_a), (time_b, size_b) = costs
        tables = " → ".join(f"{rows:,} × {columns:,}" for rows, columns in shapes)
        print(
            f"| {name} | {tables} | {time_a:.2f} → {time_b:.2f} | {time_b / time_a:.1f} "
            f"| {size_a:.0f} → {size_b:.0f} | {size_b / size_a:.1f} |",
            flush=True,
        )


def compare_records(folder):
    """Word counts as JSON Lines, ten to a row."""
    print("| JSON Lines of word counts | keys | seconds |\n|---|--:|--:|")
    random, path = np.random.default_rng(0), folder / "counts.jsonl"
    for rows in (3_000, 30_000):
        words = random.integers(13 * rows, size=(rows, 10)).tolist()
        records = ({f"w{word}": 1 for word in row} | {"label": at % 2} for at, row in enumerate(words))
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        keys = read(path)[0].shape[1]
        print(f"| {rows:,} rows | {keys:,} | {timeit(partial(read, path), number=1):.2f} |", flush=True)


def compare_libsvm(folder, rows=1_000_000):
    small, large, matrix = folder / "small", folder / "large", (12 * 50 + 4) * rows / 1e6
    write_libsvm(small, 1000)
    write_libsvm(large, rows)
    assert np.array_equal(read(small)[0].data, read_svmlight(small)[0].data)
    print(f"| LIBSVM, {rows:,} rows of 50 values | time | memory | against the matrix |\n|---|--:|--:|--:|")
    for name, reader in [("`read`", read), ("`load_svmlight_file`", read_svmlight)]:
        seconds, size = in_new_process(cost, reader, small, large)
        print(f"| {name} | {seconds:.1f} s | {size:,.0f} MB | {size / matrix:.2f} |", flush=True)


if __name__ == "__main__":
    cases = {"pandas": compare_pandas, "growth": compare_growth, "records": compare_records, "libsvm": compare_libsvm}
    for case in sys.argv[1:] or cases:
        with tempfile.TemporaryDirectory() as name:
            cases[case](Path(name))
        print()
