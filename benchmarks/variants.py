"""Held-out accuracy of each variant, for docs/variants.md, and the time that a pocket takes.

python -m benchmarks.variants
"""

import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.speed.problems import dense
from rosenblatt import DualPerceptron, Perceptron

DATA = {
    "breast cancer": datasets.load_breast_cancer(return_X_y=True),
    "digits": datasets.load_digits(return_X_y=True),
    "noisy plane": dense(2000, 20)[:2],
    "circles": datasets.make_circles(1000, noise=0.15, factor=0.5, random_state=0),
}
VARIANTS = [
    (Perceptron, {"keep": "last"}),
    (Perceptron, {"keep": "average"}),
    (Perceptron, {"keep": "pocket"}),
    (Perceptron, {"keep": "average", "update": "batch"}),
    (Perceptron, {"keep": "average", "margin": "auto"}),
    (Perceptron, {"keep": "average", "margin": "auto", "multiclass": "joint"}),
    (DualPerceptron, {"keep": "vote"}),
    (DualPerceptron, {"keep": "average", "margin": "auto", "kernel": "poly"}),
    (DualPerceptron, {"keep": "average", "margin": "auto", "kernel": "rbf"}),
]


def accuracy(estimator, X, y):
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    return cross_val_score(make_pipeline(StandardScaler(), estimator), X, y, cv=folds).mean()


def seconds(estimator, X, y):
    estimator.fit(X[:50], y[:50])
    start = time.perf_counter()
    estimator.fit(X, y)
    return time.perf_counter() - start


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"| variant | {' | '.join(DATA)} |\n|---|{'--:|' * len(DATA)}")
    for kind, arguments in VARIANTS:
        figures = [accuracy(kind(max_iter=20, **arguments), *data) for data in DATA.values()]
        words = ", ".join(f'{name}="{value}"' for name, value in arguments.items())
        print(f"| `{kind.__name__}({words})` | {' | '.join(f'{100 * figure:.1f}' for figure in figures)} |", flush=True)

    print("\n| rows | updates | pocket, against the average |\n|--:|--:|--:|")
    for rows in (2_000, 20_000, 100_000):
        X, y, _, _ = dense(rows, 20)
        pocket, average = (Perceptron(max_iter=1, keep=keep) for keep in ("pocket", "average"))
        ratio = seconds(pocket, X, y) / np.median([seconds(average, X, y) for _ in range(5)])
        print(f"| {rows:,} | {pocket.n_updates_:,} | {ratio:,.0f}× as long |", flush=True)


if __name__ == "__main__":
    main()
