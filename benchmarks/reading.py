"""How reading grows with the file, and the speed of the LIBSVM parser beside scikit-learn's.

    python benchmarks/reading.py [--libsvm-rows N]

Each table is read and encoded in a fresh process. Time is processor time; memory is the growth of the peak.
"""

import argparse
import resource
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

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


def cost(path):
    """The seconds and megabytes that reading and encoding take."""
    warnings.simplefilter("ignore")
    TableEncoder().fit(read("example:iris")[0])
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    TableEncoder().fit_transform(read(path)[0])
    return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare_growth(folder):
    print("| ten times the | tables | seconds | ratio | MB | ratio |\n|---|---|---|---|---|---|")
    for name, shapes in PAIRS.items():
        costs = []
        for shape in shapes:
            in_new_process(write_table, folder / "table.csv", *shape)
            costs.append(in_new_process(cost, folder / "table.csv"))
        (time_a, size_a), (time_b, size_b) = costs
        tables = " → ".join(f"{rows:,} × {columns:,}" for rows, columns in shapes)
        print(
            f"| {name} | {tables} | {time_a:.2f} → {time_b:.2f} | {time_b / time_a:.1f} "
            f"| {size_a:.0f} → {size_b:.0f} | {size_b / size_a:.1f} |",
            flush=True,
        )


def compare_libsvm(folder, rows):
    path = folder / "rows.libsvm"
    write_libsvm(path, 100)
    read(path)  # Compiles the parser, or loads it.
    write_libsvm(path, rows)
    seconds, results = [], []
    for reader in (read, load_svmlight_file):
        start = time.perf_counter()
        results.append(reader(str(path)))
        seconds.append(time.perf_counter() - start)
    (ours, _), (theirs, _) = results
    assert np.array_equal(ours.data, theirs.data)
    print(
        f"\nLIBSVM, {rows:,} rows of 50 values: read {seconds[0]:.2f} s, load_svmlight_file {seconds[1]:.2f} s; "
        f"{seconds[1] / seconds[0]:.1f} times as fast"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--libsvm-rows", type=int, default=1_000_000, help="0 leaves out the LIBSVM file")
    rows = parser.parse_args().libsvm_rows
    with tempfile.TemporaryDirectory() as folder:
        compare_growth(Path(folder))
        if rows:
            compare_libsvm(Path(folder), rows)


if __name__ == "__main__":
    main()
