"""Time `separability` against one `linprog` feasibility problem on all the rows, in the same run.

python benchmarks/separability.py [--rows N] [--data FOLDER]
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer

from rosenblatt import separability

COLUMNS = 50
TARGET_RATIO = 10  # on the dense problems
TARGET_SECONDS = 5  # on the sparse ones


def dense_problems(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, COLUMNS))
    y = X @ rng.normal(size=COLUMNS) > 0.5
    yield "Gaussian, separable", X, y
    yield "Gaussian, one label flipped", X, y ^ (np.arange(rows) == rows // 2)


def sparse_problems(folder):
    lines = (folder / "text" / "SMSSpamCollection").read_text(encoding="utf-8").rstrip("\n").split("\n")
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    yield "SMSSpamCollection", CountVectorizer(ngram_range=(1, 2)).fit_transform(texts), np.array(labels) == "spam"
    reviews = pd.read_csv(folder / "text" / "waimai_10k.csv")
    counts = CountVectorizer(analyzer="char", ngram_range=(1, 2)).fit_transform(reviews.review)
    yield "waimai_10k.csv", counts, reviews.label.to_numpy() == 1
    X, y = load_svmlight_file(folder / "libsvm" / "a9a")
    yield "a9a", X, y > 0


def linprog_verdict(X, y):
    """Is there a (w, b) with y (w·x + b) ≥ 1 on every row? None if HiGHS cannot say."""
    signs, ones = np.where(y, 1.0, -1.0), np.ones((len(y), 1))
    Z = sparse.diags_array(signs) @ (sparse.hstack([X, ones]) if sparse.issparse(X) else np.hstack([X, ones]))
    result = linprog(np.zeros(Z.shape[1]), A_ub=-Z, b_ub=-ones.ravel(), bounds=(None, None))
    return {0: True, 2: False}.get(result.status)


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def compare(name, X, y):
    """Print a line of the table, and return whether the verdicts agree and the target is met."""
    runs = [timed(separability, X, y) for _ in range(3)]
    ours, verdict = statistics.median(seconds for seconds, _ in runs), runs[0][1].separable
    theirs, their_verdict = timed(linprog_verdict, X, y)
    fast = ours <= TARGET_SECONDS if sparse.issparse(X) else theirs / ours >= TARGET_RATIO
    agreed = their_verdict in (verdict, None)
    note = "" if their_verdict == verdict else f" (linprog: {their_verdict})"
    print(
        f"| {name} | {X.shape[0]:,} × {X.shape[1]:,} | {'yes' if verdict else 'no'}{note} | {ours:.2f} s "
        f"| {theirs:.2f} s | {theirs / ours:.1f}× |",
        flush=True,
    )
    if not fast:
        print(f"{name} falls short of its target.", file=sys.stderr)
    return fast and agreed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000, help="rows of the dense problems")
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    options = parser.parse_args()
    problems = list(dense_problems(options.rows))
    if options.data.is_dir():
        problems += sparse_problems(options.data)
    else:
        print(f"{options.data} is not there, so the sparse problems are left out.", file=sys.stderr)
    print("| data | size | separable | `separability` | `linprog` | ratio |\n|---|---|---|--:|--:|--:|")
    outcomes = [compare(*problem) for problem in problems]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
