"""Classifying text beside fastText and scikit-learn, as whole processes from the raw file.

    python -m benchmarks.text accuracy [--data FOLDER]
    python -m benchmarks.text banking [--data FOLDER] [--peers NAME...]
    python -m benchmarks.text large [--texts N] [--peers NAME...]

FOLDER holds the public data sets; by default it is ../shared/data. `large` draws its texts. The exit status is 1 if a
target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.speed.contest import Contender, compete, ratio
from rosenblatt import load

PYTHON = sys.executable
ROSENBLATT = Path(PYTHON).with_name("rosenblatt")
ACCURACY = {
    "Banking77": ("banking77_train.csv --label category --test banking77_test.csv", 91.2),
    "waimai": ("waimai_10k.csv --label label --cv 5", 90.0),
    "SMS": ("SMSSpamCollection --label 1 --cv 5", 98.8),
}

# fastText gets files of its own format, in lower case and with signs set apart, made off the clock.
FASTTEXT_TRAIN = """
import json, os, sys, fasttext
model = fasttext.train_supervised(sys.argv[1], thread=os.cpu_count(), verbose=0, **json.loads(sys.argv[3]))
model.save_model(sys.argv[2])
"""
FASTTEXT_PREDICT = """
import sys, fasttext
labels = fasttext.load_model(sys.argv[1]).predict(open(sys.argv[2]).read().splitlines())[0]
open(sys.argv[3], "w").write("prediction\\n" + "".join(label[0].removeprefix("__label__") + "\\n" for label in labels))
"""
SKLEARN_TRAIN = r"""
import json, pickle, sys, pandas
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
shared, sizes = {"sublinear_tf": True, "min_df": 2, "max_features": 200_000}, tuple(json.loads(sys.argv[3]))
features = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **shared)
if sizes:
    features = make_union(features, TfidfVectorizer(analyzer="char_wb", ngram_range=sizes, **shared))
rows = pandas.read_csv(sys.argv[1])
pickle.dump(make_pipeline(features, LinearSVC()).fit(rows["text"], rows["category"]), open(sys.argv[2], "wb"))
"""
SKLEARN_PREDICT = """
import pickle, sys, pandas
labels = pickle.load(open(sys.argv[1], "rb")).predict(pandas.read_csv(sys.argv[2])["text"])
pandas.DataFrame({"prediction": labels}).to_csv(sys.argv[3], index=False)
"""
FASTTEXT = {"fasttext": {"epoch": 25, "lr": 1.0, "wordNgrams": 2}, "fasttext-defaults": {}}
TITLES = {
    "ours": "Rosenblatt",
    "fasttext": "fastText: 25 epochs, rate 1, pairs",
    "fasttext-defaults": "fastText's defaults",
    "sklearn": "`TfidfVectorizer` and `LinearSVC`",
}
# How many times as long as ours a peer must take, to train and to predict.
TARGETS = {"banking": {"fasttext": (1.5, 1)}, "large": {"fasttext": (1, 1), "sklearn": (3, 5)}}


class Files(NamedTuple):
    train: Path
    test: Path
    folder: Path

    def model(self, name):
        return self.folder / f"{name}.model"

    def predictions(self, name):
        return self.folder / f"{name}.csv"


def write_drawn(path, rows, seed, classes=10, vocabulary=300_000):
    """Texts of 5 to 20 words, drawn by Zipf's law. One word in four comes from its class's own ranking."""
    shared, random = np.random.default_rng(0), np.random.default_rng(seed)
    letters = shared.choice(list("abcdefghijklmnopqrstuvwxyz"), (vocabulary, 10)).view("U10").ravel().tolist()
    words = np.array([word[: 2 + len(str(rank))] for rank, word in enumerate(letters)], dtype=object)
    rankings = np.array([shared.permutation(vocabulary) for _ in range(classes)])
    labels, lengths = random.integers(classes, size=rows), random.integers(5, 21, rows)
    ranks = (vocabulary ** random.random(lengths.sum())).astype(int) - 1
    drawn = np.where(random.random(len(ranks)) < 0.25, rankings[np.repeat(labels, lengths), ranks], ranks)
    texts = [" ".join(text) for text in np.split(words[drawn], np.cumsum(lengths)[:-1])]
    pd.DataFrame({"text": texts, "category": [f"topic_{label}" for label in labels]}).to_csv(path, index=False)


def for_fasttext(source, target, labelled):
    rows = pd.read_csv(source).sample(frac=1, random_state=0) if labelled else pd.read_csv(source)
    texts = rows["text"].str.lower().str.replace(r"([^\w\s])", r" \1 ", regex=True).str.replace("\n", " ")
    target.write_text("\n".join("__label__" + rows["category"] + " " + texts if labelled else texts) + "\n")
    return target


def commands(name, files, sizes):
    """The words of the commands that train and predict."""
    model, output = files.model(name), files.predictions(name)
    if name == "ours":
        train = [ROSENBLATT, "train", files.train, "--label", "category", "-o", model]
        return train, [ROSENBLATT, "predict", model, files.test, "-o", output]
    if name == "sklearn":
        train = [PYTHON, "-c", SKLEARN_TRAIN, files.train, model, json.dumps(sizes)]
        return train, [PYTHON, "-c", SKLEARN_PREDICT, model, files.test, output]
    lines = for_fasttext(files.train, files.folder / "train.txt", labelled=True)
    test = for_fasttext(files.test, files.folder / "test.txt", labelled=False)
    train = [PYTHON, "-c", FASTTEXT_TRAIN, lines, model, json.dumps(FASTTEXT[name])]
    return train, [PYTHON, "-c", FASTTEXT_PREDICT, model, test, output]


def race(files, peers, targets, rounds):
    """Print a row for each contender, and return whether the targets were met."""
    subprocess.run(commands("ours", files, None)[0], check=True, capture_output=True)  # This run compiles, too.
    sizes = load(files.model("ours"))[0].plans_[0].sizes
    names = ["ours", *peers]
    work = {name: commands(name, files, sizes) for name in names}
    training = [Contender(name, work[name][0]) for name in names]
    for _ in range(rounds):
        for contender in training:
            contender.run()
    predicting = compete(*(Contender(name, work[name][1], rounds=rounds) for name in names))
    truth, met = pd.read_csv(files.test)["category"], True
    print("| | accuracy | train, s | predict, s | peak in training, MB | model, MB |\n|---|---|---|---|---|---|")
    for at, name in enumerate(names):
        cells = []
        for stage, target in zip((training, predicting), targets.get(name, (0, 0)), strict=True):
            times = ratio(stage[0], stage[at])
            met &= times >= target
            missed = f"; target {target}×" if times < target else ""
            cells.append(f"{stage[at].seconds:.1f}" + (f" ({times:.1f}×{missed})" if at else ""))
        right = np.mean(pd.read_csv(files.predictions(name))["prediction"] == truth)
        megabytes = f"{training[at].peak / 1e6:,.0f} | {files.model(name).stat().st_size / 1e6:,.1f}"
        print(f"| {TITLES[name]} | {right:.1%} | {' | '.join(cells)} | {megabytes} |")
    return met


def accuracy(folder):
    print("| data | accuracy, % | target |\n|---|---|---|")
    met = True
    for name, (words, target) in ACCURACY.items():
        found = []
        for seed in range(3):
            command = [ROSENBLATT, "train", *words.split(), "--seed", str(seed), "--json"]
            result = json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
            found.append(100 * result["test_accuracy"])
        met &= np.mean(found) >= target
        print(f"| {name} | {np.mean(found):.2f} | {target} |", flush=True)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=["accuracy", *TARGETS])
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--peers", nargs="*", choices=list(TITLES)[1:], default=list(TITLES)[1:])
    parser.add_argument("--texts", type=int, default=500_000, help="in each of the two files of `large`")
    parser.add_argument("--rounds", type=int, help="3 for `banking`, and 1 for `large`")
    options = parser.parse_args()
    public = options.data / "text"
    if options.case == "accuracy":
        return accuracy(public)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.case == "banking":
            files = Files(public / "banking77_train.csv", public / "banking77_test.csv", folder)
        else:
            files = Files(folder / "train.csv", folder / "test.csv", folder)
            write_drawn(files.train, options.texts, seed=1)
            write_drawn(files.test, options.texts, seed=2)
        rounds = options.rounds or (3 if options.case == "banking" else 1)
        return race(files, options.peers, TARGETS[options.case], rounds)


if __name__ == "__main__":
    sys.exit(not main())
