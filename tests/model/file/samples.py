"""The models behind the files in format_1/ and the later folders, one for each kind of content.

When the format gets a new version, `python -m tests.model.file.samples` writes its files to a folder of their own. The
files of a version that has been released are never written again.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt import DualPerceptron, Model, Perceptron, save
from rosenblatt.cli.app import main
from rosenblatt.model.file.archive import VERSION

BOOK_X, BOOK_Y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
X = np.array([[2.0, 0, 1], [0, 3, -1], [-2, 1, 0], [1, 1, 2], [0, -2, 3], [3, -1, 0], [-1, 0, -3], [2, 2, 2]])
THREE = np.array([0, 1, 2, 1, 2, 0, 0, 2])
SIGNS = np.where(THREE == 1, -1, 1) * np.array([1, 1, 1, 1, 1, -1, 1, 1])
NAMES = np.array(["ash", "birch", "杉"], dtype=object)
COLUMNS = ["height", "girth", "年龄"]

# id, weight, colour, review, grade. The 22 colours that occur once are too many to keep, so they share one feature.
ROWS = [
    (
        row + 1,
        None if row % 7 == 3 else (row * 5 % 11) / 2,
        f"shade{row}" if row < 22 else ["red", "Green", None][row % 3],
        ["very good tea", "not good", "好 茶", "weak tea !", "not weak"][row % 5],
        "abc"[row * row % 7 % 3],
    )
    for row in range(34)
]
FILES = {
    "table.csv": "id;weight;colour;review;grade\n"
    + "".join(";".join("" if cell is None else str(cell).replace(".", ",") for cell in row) + "\n" for row in ROWS),
    "orders.csv": "placed,sent,amount,lid,note,late\n"
    + "".join(
        f"2024-0{row % 3 + 1}-{row % 9 + 10},2024-04-{row * 7 % 19 + 10},{(row % 60 + 1) ** (7 if row == 59 else 1)},"
        f"{['red', 'tan'][row % 2]},{ROWS[row % 5][3]},{['no', 'yes'][row * 7 % 19 > 12]}\n"
        for row in range(80)
    ),
    "rows.libsvm": "".join(
        f"{label + 1} " + " ".join(f"{index}:{value:g}" for index, value in enumerate(row) if value) + "\n"
        for row, label in zip(X, THREE, strict=True)
    ),
}
_PLAIN = "--textbook --scale --margin 0.37 --epochs 3"
COMMANDS = {
    "table": f"table.csv --positive a --text review {_PLAIN}",
    "orders": "orders.csv --text note --pairs amount*lid --knots 2 --tails log --threshold 0.3 --epochs 3",
    "libsvm": f"rows.libsvm --multiclass joint {_PLAIN}",
}


def estimators():
    plain = {"shuffle": False, "max_iter": 3, "tol": None}
    average = Perceptron(
        keep="average", multiclass="joint", class_weight={"杉": 2}, random_state=np.random.RandomState(5), **plain
    )
    penalty = Perceptron(penalty="elasticnet", alpha=0.0713, l1_ratio=0.3, **plain)
    return {
        "book": Perceptron(shuffle=False).fit(BOOK_X, BOOK_Y),
        "average": average.fit(pd.DataFrame(X, columns=COLUMNS), NAMES[THREE]),
        "penalty": penalty.fit(X.astype(np.float32), SIGNS > 0).sparsify(),
        "pocket": Perceptron(keep="pocket", **plain).fit(X, SIGNS.astype(float)),
        "dual": DualPerceptron(shuffle=False).fit(BOOK_X, BOOK_Y),
        "poly": DualPerceptron(kernel="poly", degree=2, gamma=2, coef0=3, keep="last", **plain).fit(
            sparse.csr_matrix(X), SIGNS
        ),
        "rbf": DualPerceptron(kernel="rbf", gamma=0.1, keep="average", **plain).fit(X, NAMES[THREE].astype(str)),
        "precomputed": DualPerceptron(kernel="precomputed", keep="last", **plain).fit(X @ X.T, SIGNS),
        "vote": DualPerceptron(keep="vote", **plain).fit(X, SIGNS),
        "joint-vote": DualPerceptron(keep="vote", multiclass="joint", **plain).fit(X, THREE),
    }


def write(folder):
    for name, model in estimators().items():
        save(model, folder / f"{name}.npz")
    learner = Model()
    for _, weight, colour, review, grade in ROWS:
        learner.learn_one({"weight": weight, "colour": colour, "review": review}, grade)
    learner.save(folder / "learning.npz")
    with tempfile.TemporaryDirectory() as scratch:
        for name, command in COMMANDS.items():
            data, *options = command.split()
            Path(scratch, data).write_text(FILES[data], encoding="utf-8")
            assert main(["train", str(Path(scratch, data)), *options, "-o", str(folder / f"{name}.npz")]) == 0


def folder_of(version):
    return Path(__file__).with_name(f"format_{version}")


if __name__ == "__main__":
    folder_of(VERSION).mkdir()
    write(folder_of(VERSION))
