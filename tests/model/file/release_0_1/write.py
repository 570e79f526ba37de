"""What wrote this folder, with release 0.1.0 (commit 5fde9ca) installed. Its files are never written again.

For each kind of model there is a model file, a pickle, and in answers.json what that release predicted with it, both
as it was saved and after further training. Run from the project's root: python -m tests.model.file.release_0_1.write
"""

import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from rosenblatt import DualPerceptron, Perceptron, TableEncoder, load, read, save
from rosenblatt.cli.app import main
from tests.model.file.samples import FILES, NAMES, SIGNS, THREE, X

FOLDER = Path(__file__).parent
TEXTS = ["Very good tea!", "not good", "好 茶 ☕", "weak, weak tea", "café très bon", "ＮＯＴ bad", "अच्छी चाय"]
DATA = {
    "table": FILES["table.csv"],
    "libsvm": FILES["rows.libsvm"],
    "text": "review,stars\n" + "".join(f'"{TEXTS[row % 7]} {TEXTS[row % 3]}",{row % 7 % 3}\n' for row in range(42)),
}
COMMANDS = {"table": "--text review --epochs 4", "libsvm": "--epochs 2", "text": "--text review --epochs 1"}
LABELS = {"averaging": NAMES[THREE], "penalty": SIGNS, "trace": THREE, "dual": SIGNS, "voted": THREE}


def rows_of(name, scratch):
    """The rows that a model was trained on."""
    if name in LABELS:
        return X, LABELS[name]
    path = Path(scratch, "data")
    path.write_text(DATA["table" if name == "blocks" else name], encoding="utf-8")
    return read(path)


def train_further(model, rows, labels):
    """One more epoch; or, since the dual form cannot go on, a new fit."""
    if isinstance(model, Pipeline):
        train_further(model[1], model[0].transform(rows), labels)
    else:
        getattr(model, "partial_fit", model.fit)(rows, labels)
    return model


def _estimators():
    plain = {"shuffle": False, "max_iter": 3, "tol": None}
    averaging = Perceptron(keep="average", multiclass="joint", random_state=7)
    for rows in (slice(0, 5), slice(5, 8), slice(2, 4)):
        averaging.partial_fit(X[rows], NAMES[THREE][rows], classes=NAMES)
    return {
        "averaging": averaging,
        "penalty": Perceptron(penalty="elasticnet", alpha=0.05, l1_ratio=0.4, **plain).fit(X, SIGNS),
        "trace": Perceptron(trace=True, keep="last", **plain).fit(X, THREE),
        "dual": DualPerceptron(kernel="rbf", gamma=0.2, trace=True, keep="last", **plain).fit(X, SIGNS),
        "voted": DualPerceptron(keep="vote", multiclass="joint", **plain).fit(X, THREE),
    }


def _pipelines(scratch):
    for name, options in COMMANDS.items():
        rows_of(name, scratch)
        assert main(["train", f"{scratch}/data", *options.split(), "--keep", "average", "-o", f"{scratch}/model"]) == 0
        yield name, load(f"{scratch}/model")
    # Fitted in Python, an encoder still has its counts, and can learn from further rows.
    steps = [("encoder", TableEncoder(text="review")), ("perceptron", Perceptron(keep="average", max_iter=3))]
    yield "blocks", Pipeline(steps).fit(*rows_of("blocks", scratch))


def _answers(name, model, rows, labels):
    found = {"labels": model.predict(rows).tolist(), "scores": model.decision_function(rows).tolist()}
    if hasattr(model, "trace_"):
        found["trace"] = model.trace_.to_frame().to_dict("list")
    found["further"] = train_further(model, rows, labels).decision_function(rows).tolist()
    if name == "blocks":
        features = model[0].partial_fit(pd.concat([rows, rows[:9]])).transform(rows)
        found["further_features"] = np.asarray(features.todense() if hasattr(features, "nnz") else features).tolist()
    return found


if __name__ == "__main__":
    answers = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in [*_estimators().items(), *_pipelines(scratch)]:
            save(model, FOLDER / f"{name}.npz")
            (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(model))
            answers[name] = _answers(name, model, *rows_of(name, scratch))
    (FOLDER / "answers.json").write_text(json.dumps(answers) + "\n")
