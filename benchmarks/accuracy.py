"""Held-out accuracy from the raw file with default settings, beside scikit-learn's.

    python benchmarks/accuracy.py [FOLDER] [--only NAME]

FOLDER holds the public data sets; by default it is ../shared/data. Each figure is the mean over seeds 0 to 2, on the
test rows where there are any and otherwise by stratified 5-fold. The exit status is 1 if a target is missed.
"""

import argparse
import io
import json
import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import linear_model
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler

from rosenblatt import read
from rosenblatt.cli.app import main as command

SEEDS = range(3)


class Case(NamedTuple):
    files: list[str]
    target: float
    label: str | None = None
    train_rows: int | None = None  # The rows after these are the test rows.
    dropped: tuple[str, ...] = ()  # By hand, for scikit-learn only.
    analyzer: str | None = None  # How scikit-learn cuts up the text.


CASES = [
    Case(["tables/adult.data", "tables/adult.test"], 84.8, train_rows=32_561),
    Case(["tables/titanic.csv"], 79.0, "Survived", dropped=("PassengerId", "Name", "Ticket", "Cabin")),
    Case(["tables/penguins.csv"], 98.5, "species"),
    Case(["tables/winequality-red.csv"], 57.5),
    Case(["tables/Raisin_Dataset.xlsx"], 86.0),
    Case(["tables/credit-g.arff"], 73.5),
    Case(["tables/letter-recognition.data"], 76.5, "1", train_rows=16_000),
    Case(["tables/spambase.data"], 92.0),
    Case(["libsvm/a9a", "libsvm/a9a.t"], 84.5, train_rows=32_561),
    Case(["libsvm/dna.scale", "libsvm/dna.scale.t"], 93.5, train_rows=2_000),
    Case(["text/SMSSpamCollection"], 98.2, "1", analyzer="word"),
    Case(["text/waimai_10k.csv"], 88.5, "label", analyzer="char"),
]


def prepared(case, X):
    """The preparation that a user of scikit-learn would write for this data."""
    if sparse.issparse(X):
        return MaxAbsScaler()
    if case.analyzer:
        return make_column_transformer((CountVectorizer(analyzer=case.analyzer, ngram_range=(1, 2)), X.columns[0]))
    kept = X.drop(columns=list(case.dropped))
    numbers = list(kept.select_dtypes("number"))
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), [name for name in kept if name not in numbers]),
    )


def held_out(make_model, X, y, train_rows):
    """The mean accuracy over the seeds, in percent."""
    scores = []
    for seed in SEEDS:
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        splits = folds if train_rows is None else [np.split(np.arange(len(y)), [train_rows])]
        scores.append(cross_val_score(make_model(seed), X, y, cv=splits, error_score="raise").mean())
    return 100 * np.mean(scores)


def by_command(case, folder):
    """The mean accuracy over the seeds that `rosenblatt train` reports, in percent."""
    files, scores = [folder / name for name in case.files], []
    with tempfile.TemporaryDirectory() as scratch:
        if case.train_rows and len(files) == 1:
            lines = files[0].read_bytes().splitlines(keepends=True)
            files = [Path(scratch, "train"), Path(scratch, "test")]
            files[0].write_bytes(b"".join(lines[: case.train_rows]))
            files[1].write_bytes(b"".join(lines[case.train_rows :]))
        words = ["train", files[0], *(["--test", files[1]] if case.train_rows else ["--cv", 5]), "--json"]
        words += ["--label", case.label] if case.label else []
        for seed in SEEDS:
            with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as notes:
                status = command([str(word) for word in [*words, "--seed", seed]])
            if status:
                raise SystemExit(notes.getvalue())
            scores.append(json.loads(out.getvalue())["test_accuracy"])
    return 100 * np.mean(scores)


def by_scikit_learn(case, folder):
    """The accuracy of its perceptron and of its logistic regression."""
    X, y = read([folder / name for name in case.files], label=case.label)
    filled = X.fillna(dict.fromkeys(X.select_dtypes(object), "")) if isinstance(X, pd.DataFrame) else X

    def perceptron(seed):
        return make_pipeline(prepared(case, X), linear_model.Perceptron(random_state=seed))

    def logistic(seed):
        return make_pipeline(prepared(case, X), linear_model.LogisticRegression(max_iter=1000))

    return [held_out(peer, filled, y, case.train_rows) for peer in (perceptron, logistic)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--only", default="", help="run only the files whose name holds this")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder. Name the one that holds the data sets.")
    warnings.simplefilter("ignore")
    print(
        "| data | Rosenblatt, raw file | target | scikit-learn `Perceptron`, prepared | logistic regression, prepared |"
    )
    print("|---|---|---|---|---|")
    missed = False
    for case in CASES:
        if arguments.only in case.files[0]:
            ours = by_command(case, arguments.folder)
            perceptron, logistic = by_scikit_learn(case, arguments.folder)
            missed |= ours < case.target
            name, verdict = Path(case.files[0]).name, " (missed)" * int(ours < case.target)
            print(f"| `{name}` | {ours:.2f} | {case.target}{verdict} | {perceptron:.2f} | {logistic:.2f} |", flush=True)
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main()
