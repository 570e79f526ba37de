"""From a table in a file to an answer: whole processes, beside the script that a user would write."""

import json
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.speed import problems
from benchmarks.speed.contest import Contender, compete
from benchmarks.speed.processes import PYTHON, ROSENBLATT

# The arguments are the table, the model, and "header" or "none". The label is the last column.
READ = """
import pickle, sys
import pandas as pd
frame = pd.read_csv(sys.argv[1], header=0 if sys.argv[3] == "header" else None, skipinitialspace=True, na_values="?")
X, y = frame.iloc[:, :-1].rename(columns=str), frame.iloc[:, -1]
"""
TRAIN = f"""{READ}
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
numbers = list(X.select_dtypes("number"))
columns = ColumnTransformer([
    ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), numbers),
    ("categories", OneHotEncoder(handle_unknown="ignore"), [name for name in X if name not in numbers]),
])
X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=0)
model = make_pipeline(columns, Perceptron()).fit(X, y)
print(model.score(X_test, y_test))
with open(sys.argv[2], "wb") as file:
    pickle.dump(model, file)
"""
PREDICT = f"""{READ}
with open(sys.argv[2], "rb") as file:
    model = pickle.load(file)
scores = model.decision_function(X)
labels = model.classes_[(scores > 0).astype(int)]
pd.DataFrame({{"prediction": labels, "score": scores}}).to_csv(sys.stdout, index=False)
"""


def adult():
    table = problems.shared("tables/adult.data")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _train_and_predict("adult.data", table, "none", folder, (1.5, 1.5), rounds=5)
        with table.open() as lines:
            (folder / "ten.csv").write_text("".join(islice(lines, 10)))
        ours = Contender("Rosenblatt", [ROSENBLATT, "predict", folder / "ours", folder / "ten.csv"])
        imports = Contender("`import sklearn.linear_model`", [PYTHON, "-c", "import sklearn.linear_model"], target=1)
        yield "predict, ten rows", compete(ours, imports)


def mixed():
    with tempfile.TemporaryDirectory() as name:
        table = Path(name) / "mixed.csv"
        problems.write_mixed(table, 1_000_000)
        yield from _train_and_predict("1,000,000 × 41 mixed columns", table, "header", Path(name), (4, 3), rounds=1)


def _train_and_predict(title, table, header, folder, targets, rounds):
    def contenders(ours, script, target, accuracies=(None, None)):
        theirs = [PYTHON, "-c", script, table, folder / "theirs", header]
        return compete(
            Contender("Rosenblatt", [ROSENBLATT, *ours], accuracies[0], rounds=rounds),
            Contender("pandas and scikit-learn", theirs, accuracies[1], target, rounds=rounds),
        )

    held_out = (lambda printed: json.loads(printed)["held_out_accuracy"], float)
    yield f"train, {title}", contenders(["train", table, "-o", folder / "ours", "--json"], TRAIN, targets[0], held_out)
    yield f"predict, {title}", contenders(["predict", folder / "ours", table], PREDICT, targets[1])
