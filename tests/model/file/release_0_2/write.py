"""What wrote this folder, with release 0.2.0 (commit 9da0b5d) installed. Its files are never written again.

For each model there is a model file, the pickle of what `train` returned, and in answers.json what that release
predicted with it for the rows of `NEW`: from Python, and as the command. Run it as a script.
"""

import contextlib
import io
import json
import pickle
import tempfile
from pathlib import Path

import pandas as pd

import rosenblatt
from rosenblatt.cli.app import main

FOLDER = Path(__file__).parent
CITIES, WORDS = ["İZMİR", "izmir", "ILIK", "ılık", "Oslo"], ["very good", "unkind", "kindly", "好茶", "ILIK çay"]
TABLE = "id,rate,member,city,note,price,y\n" + "".join(
    f"{row + 1},{'' if row % 11 == 4 else f'{row * 37 % 90}%'},{row % 3 == 0},{CITIES[row % 5]},"
    f"{WORDS[row % 4]} and {WORDS[row * row % 5]} tea,${row * 13 % 50}.5,{'abc'[(row * 37 % 90) // 30]}\n"
    for row in range(90)
)
NEW_TABLE = (
    "id,rate,member,city,note,price\n1,12%,True,İzmir,unkindly good,$3.5\n2,,1,ılık,,$80\n"
    "3,70,false,Lima,ılık çay,7\n4,88%,,ILIK,zzz 好,\n"
)
# The plane of these is x1 + x2 − 3, on which the first two of the new rows lie.
BOOK, NEW_BOOK = "x1,x2,y\n3,3,cat\n4,3,cat\n1,1,dog\n", "x1,x2\n1,2\n3,0\n0,0\n5,5\n2,0.5\n"
_TIES = {"positive": "cat", "textbook": True}
MODELS = {
    "ties": (BOOK, _TIES),
    "dual-ties": (BOOK, _TIES | {"dual": True}),
    "vote-ties": (BOOK, _TIES | {"dual": True, "keep": "vote"}),
    "curves": (TABLE, {"knots": 3, "ignore": "note"}),
    "text": (TABLE, {"text": "note", "positive": "a"}),
    "kernel": (TABLE, {"kernel": "rbf", "positive": "b", "ignore": "note"}),
}
NEW = {name: NEW_BOOK if training is BOOK else NEW_TABLE for name, (training, _) in MODELS.items()}


def new_rows(name):
    return pd.read_csv(io.StringIO(NEW[name]), dtype=None if NEW[name] is NEW_BOOK else str)


def command_output(model, name, scratch):
    (path := Path(scratch, "new.csv")).write_text(NEW[name], encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["predict", str(model), str(path), *([] if NEW[name] is NEW_BOOK else ["--probabilities"])]) == 0
    return output.getvalue()


if __name__ == "__main__":
    assert rosenblatt.__version__ == "0.2.0"
    answers = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, (training, options) in MODELS.items():
            (data := Path(scratch, "data.csv")).write_text(training, encoding="utf-8")
            model = rosenblatt.train(data, output=FOLDER / f"{name}.npz", **options).model
            (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(model))
            answers[name] = {
                "classes": model.classes_.tolist(),
                "labels": model.predict(new_rows(name)).tolist(),
                "scores": model.decision_function(new_rows(name)).tolist(),
                "command": command_output(FOLDER / f"{name}.npz", name, scratch),
            }
    (FOLDER / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
