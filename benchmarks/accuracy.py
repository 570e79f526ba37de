"""Held-out accuracy from the raw file with default settings, beside scikit-learn's.

    python benchmarks/accuracy.py [FOLDER] [--only NAME] [--tables | --rare]

FOLDER holds the public data sets; by default it is ../shared/data. Each figure is the mean over seeds 0 to 2, on the
test rows where there are any and otherwise by stratified 5-fold. With --tables it runs nine tables instead, also with
--tune, beside logistic regression and boosting, with log losses. With --rare it runs tables with a rare
class. The exit status is 1 if a target is missed.
"""

import argparse
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import linear_model
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from rosenblatt import TableEncoder, read, train

SEEDS = range(3)


class Case(NamedTuple):
    files: list[str]
    target: float | None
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
BY_NAME = {Path(case.files[0]).stem: case for case in CASES}
TABLES = [
    *(BY_NAME[name] for name in ("titanic", "winequality-red", "Raisin_Dataset", "credit-g", "spambase")),
    Case(["tables/sonar.csv"], None),
    Case(["tables/banknote_authentication.csv"], None),
    *(BY_NAME[name] for name in ("adult", "letter-recognition")),
]
MEAN_TARGETS = 84.3, 86.1  # by default and tuned
LOSS_TARGETS = 1.08, 1.03  # times logistic regression's: on each table, and on average
RARE = {"lognormal": 0, "mammography.csv": 0, "telco_churn.csv": 0, "spambase.data": 0.02, "adult.data": 0.02}
RANKING_MEASURES = roc_auc_score, average_precision_score, log_loss
LOSS_TABLES = ("titanic", "winequality-red", "credit-g", "spambase", "adult", "letter-recognition")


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


def splits(y, train_rows, seed):
    if train_rows is None:
        return list(StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y))
    return [np.split(np.arange(len(y)), [train_rows])]


def held_out(make_model, X, y, train_rows, scoring=None):
    """The mean score over the seeds."""
    return np.mean(
        [
            cross_val_score(
                make_model(seed), X, y, cv=splits(y, train_rows, seed), scoring=scoring, error_score="raise"
            )
            for seed in SEEDS
        ]
    )


class Ours(NamedTuple):
    accuracy: float  # in percent
    log_loss: float


def by_rosenblatt(case, folder, **options):
    """The means over the seeds of what `train` reports, and of the log loss of the predictions that it writes."""
    files, scores, losses = [folder / name for name in case.files], [], []
    with tempfile.TemporaryDirectory() as scratch:
        if case.train_rows and len(files) == 1:
            lines = files[0].read_bytes().splitlines(keepends=True)
            files = [Path(scratch, "train"), Path(scratch, "test")]
            files[0].write_bytes(b"".join(lines[: case.train_rows]))
            files[1].write_bytes(b"".join(lines[case.train_rows :]))
        way, written = {"test": files[1]} if case.train_rows else {"cv": 5}, Path(scratch, "predictions.csv")
        for seed in SEEDS:
            result = train(files[0], label=case.label, seed=seed, predictions=written, **way, **options)
            scores.append(result.to_dict()["test_accuracy"])
            rows = pd.read_csv(written, dtype={"label": str}).to_dict("records")
            losses.append(-np.mean(np.log([row["probability_" + row["label"].lstrip("'")] for row in rows])))
        return Ours(100 * np.mean(scores), np.mean(losses))


def rows_of(case, folder):
    X, y = read([folder / name for name in case.files], label=case.label)
    if isinstance(X, pd.DataFrame):
        words = X.select_dtypes(exclude="number").columns
        X = X.astype(dict.fromkeys(words, object)).fillna(dict.fromkeys(words, ""))
    return X, y


def logistic(features):
    return make_pipeline(features, linear_model.LogisticRegression(max_iter=1000))


def boosting(case, X, seed):
    words = [name for name in X.select_dtypes(exclude="number") if name not in case.dropped]
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    features = make_column_transformer((codes, words), ("drop", list(case.dropped)), remainder="passthrough")
    trees = HistGradientBoostingClassifier(categorical_features=list(range(len(words))) or None, random_state=seed)
    return make_pipeline(features, trees)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def floors(cases, folder):
    """Print the figures by default, and return whether a target was missed."""
    row("data", "Rosenblatt, raw file", "scikit-learn `Perceptron`, prepared", "logistic regression, prepared")
    row("---", *["--:"] * 3)
    return any([floor(case, folder) for case in cases])  # noqa: C419 - Every case must run.


def floor(case, folder):
    ours, (X, y) = by_rosenblatt(case, folder).accuracy, rows_of(case, folder)
    peers = (
        lambda seed: make_pipeline(prepared(case, X), linear_model.Perceptron(random_state=seed)),
        lambda _: logistic(prepared(case, X)),
    )
    theirs = (f"{100 * held_out(peer, X, y, case.train_rows):.2f}" for peer in peers)
    row(
        f"`{Path(case.files[0]).name}`",
        f"{ours:.2f}" + (f" (under {case.target})" if ours < case.target else ""),
        *theirs,
    )
    return ours < case.target


def table(case, folder):
    """Print a line. Return the four accuracies, and our log loss over that of logistic regression on our features."""
    ours, (X, y) = [by_rosenblatt(case, folder), by_rosenblatt(case, folder, tune=True)], rows_of(case, folder)
    peers = lambda _: logistic(prepared(case, X)), lambda seed: boosting(case, X, seed)
    figures = [each.accuracy for each in ours] + [100 * held_out(peer, X, y, case.train_rows) for peer in peers]
    encoder = TableEncoder(mark_gaps=True, tfidf=True, char_ngrams="auto")
    loss = -held_out(lambda _: logistic(encoder), X, y, case.train_rows, "neg_log_loss")
    cells = (f"{accuracy:.1f}" for accuracy in figures)
    row(f"`{Path(case.files[0]).name}`", *cells, f"{ours[0].log_loss:.3f}, {loss:.3f}")
    return *figures, ours[0].log_loss / loss


def tables(cases, folder):
    """Print the nine tables, and return whether a target was missed."""
    row("data", "default", "`--tune`", "logistic regression", "boosting", "log loss: default, logistic regression")
    row("---", *["--:"] * 5)
    figures = np.array([table(case, folder) for case in cases])
    means, ratios = figures.mean(axis=0), figures[[Path(case.files[0]).stem in LOSS_TABLES for case in cases], -1]
    row("mean", *(f"{mean:.2f}" for mean in means[:4]), "")
    if len(cases) < len(TABLES):
        return False
    print(f"\nLog loss over logistic regression's: at most {ratios.max():.3f}, and {ratios.mean():.3f} on average")
    return (means[:2] < MEAN_TARGETS).any() or ratios.max() > LOSS_TARGETS[0] or ratios.mean() > LOSS_TARGETS[1]


def lognormal(rng, rows):
    a, x = rng.lognormal(3.5, 1.4, rows), rng.normal(size=rows)
    return pd.DataFrame({"a": a, "x": x}), (rng.random(rows) < 1 / (1 + np.exp(7 - 0.7 * np.log(a) - 0.5 * x))) * 1


def rare_problems(name, folder, seed):
    """Training and test rows, with 1 for the rarer class: new rows of the made-up table, and else five folds."""
    rng = np.random.default_rng(seed)
    if name == "lognormal":
        return [(*lognormal(rng, 20_000), *lognormal(rng, 100_000))]
    X, y = rows_of(Case([f"tables/{name}"], None), folder)
    y = (y == pd.Series(y).value_counts().idxmin()) * 1
    if RARE[name]:
        thinned = rng.permutation(np.flatnonzero(y))[: round((y == 0).sum() * RARE[name] / (1 - RARE[name]))]
        kept = np.sort(np.r_[np.flatnonzero(y == 0), thinned])
        X, y = X.iloc[kept], y[kept]
    return [(X.iloc[kept], y[kept], X.iloc[held], y[held]) for kept, held in splits(y, None, seed)]


def rare(names, folder):
    """Print three figures beside logistic regression's, and return whether a target was missed."""
    row("data", "AUC", "average precision", "log loss")
    row("---", *["--:"] * 3)
    missed = False
    for name in names:
        figures = []
        for seed in SEEDS:
            for X, y, later, truth in rare_problems(name, folder, seed):
                models = train(X.assign(label=y), seed=seed).model, logistic(prepared(Case([], None), X)).fit(X, y)
                found = [model.predict_proba(later)[:, 1] for model in models]
                figures.append([[measure(truth, each) for each in found] for measure in RANKING_MEASURES])
        auc, precision, loss = means = np.mean(figures, axis=0)
        row(
            f"`{name}`" + (f", thinned to {RARE[name]:.0%}" if RARE[name] else ""),
            *(f"{a:.3f}, {b:.3f}" for a, b in means),
        )
        missed |= min(auc[0] - auc[1], precision[0] - precision[1]) < -0.01 or loss[0] > 1.03 * loss[1]
        missed |= name == "lognormal" and auc[0] < 0.76
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--only", default="", help="run only the files whose name holds this")
    parser.add_argument("--tables", action="store_true", help="run the nine tables, also with --tune")
    parser.add_argument("--rare", action="store_true", help="run the tables with a rare class")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder. Name the one that holds the data sets.")
    warnings.simplefilter("ignore")
    if arguments.rare:
        raise SystemExit(int(rare([name for name in RARE if arguments.only in name], arguments.folder)))
    job, cases = (tables, TABLES) if arguments.tables else (floors, CASES)
    raise SystemExit(int(job([case for case in cases if arguments.only in case.files[0]], arguments.folder)))


if __name__ == "__main__":
    main()
