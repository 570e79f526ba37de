"""A saved model at work: from a new process to its first answer, and then one record at a time beside river.

python -m benchmarks.records
"""

import compileall
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from river import compose, linear_model, preprocessing

import rosenblatt
from benchmarks.speed.contest import Contender, compete, ratio
from benchmarks.speed.problems import shared

FIRST_ANSWER = "import sys; from rosenblatt import Model; Model.load(sys.argv[1]).predict_one({'Sex': 'male'})"
NUMBERS, CATEGORIES = ["Pclass", "Age", "SibSp", "Parch", "Fare"], ["Sex", "Embarked"]


def start_up(model):
    ours = Contender("Model.load and predict_one", [sys.executable, "-c", FIRST_ANSWER, model], rounds=9)
    return compete(
        ours, Contender("import sklearn, pandas", [sys.executable, "-c", "import sklearn, pandas"], rounds=9)
    )


def river_pipeline(records, labels, drop_zeros):
    scaled = compose.Select(*NUMBERS) | preprocessing.StandardScaler()
    texts = compose.Select(*(name for name, value in records[0].items() if isinstance(value, str)))
    pipeline = (scaled + (texts | preprocessing.OneHotEncoder(drop_zeros=drop_zeros))) | linear_model.Perceptron()
    for record, label in zip(records, labels, strict=True):
        pipeline.learn_one(record, label == 1)
    return pipeline


def one_record(model, table, columns):
    """The gaps are filled beforehand, so that river needs no step for them.

    With all the columns, river takes a name for one category, where the model splits it into n-grams.
    """
    records = table[columns].fillna({"Age": 30.0, "Embarked": "S", "Cabin": ""}).to_dict("records")
    models = {
        "predict_one": rosenblatt.Model.load(model),
        "river": river_pipeline(records, table["Survived"], drop_zeros=False),
        "river with drop_zeros": river_pipeline(records, table["Survived"], drop_zeros=True),
    }
    return compete(
        *(
            Contender(name, lambda each=each: list(map(each.predict_one, records)), calls=len(records), rounds=15)
            for name, each in models.items()
        )
    )


def main():
    warnings.simplefilter("ignore")
    compileall.compile_dir(rosenblatt.__path__[0], quiet=1)  # As an install does, which an editable one leaves out.
    table = pd.read_csv(shared("tables/titanic.csv"))
    print("| case | ours | peer | ours over the peer's |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for title, columns in (
            ("7 columns", NUMBERS + CATEGORIES),
            ("all columns", list(table.columns.drop("Survived"))),
        ):
            rosenblatt.train(table[[*columns, "Survived"]], output=(model := Path(folder, "model.npz")))
            for ours, *peers in start_up(model), one_record(model, table, columns):
                for peer in peers:
                    times = " | ".join(f"{each.seconds * 1000:,.4g} ms" for each in (ours, peer))
                    print(f"| {ours.name} beside {peer.name}, {title} | {times} | {1 / ratio(ours, peer):.2f} |")


if __name__ == "__main__":
    main()
