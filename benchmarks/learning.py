"""Learning a record at a time, beside river and Vowpal Wabbit; going on from a model; and an endless stream.

    python -m benchmarks.learning streams [--data FOLDER] [--rows N]
    python -m benchmarks.learning going-on [--data FOLDER] [--draws N]
    python -m benchmarks.learning endless [--rows N]

FOLDER holds the public data sets; by default it is ../shared/data. The exit status is 1 if a target is missed.
"""

import argparse
import math
import numbers
import random
import re
import resource
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import rosenblatt
from rosenblatt import Model

# The file, its label, whether it is sorted by class, and the least accuracy.
STREAMS = {
    "elec": ("tables/elec.csv", "class", False, 90.0),
    "adult": ("tables/adult.data", None, False, 84.7),
    "spambase": ("tables/spambase.data", None, True, 91.3),
    "letters": ("tables/letter-recognition.data", 1, False, 72.0),
    "SMS": ("text/SMSSpamCollection", 1, False, 98.0),
    "Banking77": ("text/banking77_train.csv", "category", True, 78.0),
}
TIMED, SPEED = ("adult", "SMS"), 3.0  # times as fast as river's logistic regression
WORD = re.compile(r"\w+|[^\w\s]")


def ngrams(text):
    """Those that a new column of text gets from us: words, pairs, and pieces of four letters."""
    words = WORD.findall(text)
    padded = [f" {word} " for word in words if len(word) > 2]
    pieces = [f"*{word[at : at + 4]}" for word in padded for at in range(len(word) - 3)]
    return [*words, *map(" ".join, pairwise(words)), *pieces]


def in_river(X, text, learner):
    from river import compose, feature_extraction, preprocessing

    if text:
        return feature_extraction.BagOfWords(on=text, strip_accents=False, tokenizer=ngrams) | learner
    if len(X.select_dtypes("number").columns) == X.shape[1]:
        return preprocessing.StandardScaler() | learner
    amounts = compose.SelectType(numbers.Number) | preprocessing.StandardScaler()
    return (amounts + (compose.SelectType(str) | preprocessing.OneHotEncoder(drop_zeros=True))) | learner


class Wabbit:
    """Vowpal Wabbit with its defaults and logistic loss. It must be told the number of classes."""

    def __init__(self, classes, text):
        from vowpalwabbit import Workspace

        self.classes, self.text = classes, text
        way = f"--oaa {classes}" if classes > 2 else "--binary"
        self.workspace = Workspace(f"--quiet -b 22 --loss_function logistic {way}")

    def line(self, record):
        if self.text:
            return " | " + " ".join(WORD.findall(record[self.text].lower().replace(":", ";").replace("|", "/")))
        cells = [(name, cell) for name, cell in record.items() if cell == cell]
        return " | " + " ".join(f"{name}={cell}" if isinstance(cell, str) else f"{name}:{cell}" for name, cell in cells)

    def predict_one(self, record):
        found = self.workspace.predict(self.line(record))
        return found - 1 if self.classes > 2 else int(found > 0)

    def learn_one(self, record, label):
        self.workspace.learn(f"{label + 1 if self.classes > 2 else 2 * label - 1}{self.line(record)}")


def one_pass(model, records, labels):
    """The accuracy in percent, and the microseconds of processor time for a record."""
    right, start = 0, time.process_time()
    for record, label in zip(records, labels, strict=True):
        right += model.predict_one(record) == label
        model.learn_one(record, label)
    return 100 * right / len(labels), 1e6 * (time.process_time() - start) / len(labels)


def streams(folder, rows):
    from river import linear_model

    one_pass(Model(), [{"text": "load the loops"}] * 3, [0, 1, 0])
    print("| stream | learner | accuracy, % | µs a record | times ours |\n|---|---|--:|--:|--:|")
    met = True
    for name, (path, label, is_sorted, least) in STREAMS.items():
        X, y = rosenblatt.read(folder / path, label=label)
        order = (np.random.default_rng(0).permutation(len(y)) if is_sorted else np.arange(len(y)))[:rows]
        classes, labels = np.unique(y, return_inverse=True)
        records, text = X.iloc[order].to_dict("records"), X.columns[0] if path.startswith("text") else None
        records = [{key: cell for key, cell in record.items() if cell == cell} for record in records]
        learners = {"ours": Model(), "Vowpal Wabbit": Wabbit(len(classes), text)}
        if len(classes) == 2:
            learners["river, logistic"] = in_river(X, text, linear_model.LogisticRegression())
            learners["river, perceptron"] = in_river(X, text, linear_model.Perceptron())
        elif not text:  # On 77 classes of text it takes many minutes.
            learners["river, softmax"] = in_river(X, text, linear_model.SoftmaxRegression())
        found = {who: one_pass(each, records, labels[order].tolist()) for who, each in learners.items()}
        for who, (accuracy, took) in found.items():
            print(f"| {name} | {who} | {accuracy:.1f} | {took:.0f} | {took / found['ours'][1]:.1f} |", flush=True)
        met &= found["ours"][0] >= least or rows is not None
        met &= name not in TIMED or found["river, logistic"][1] >= SPEED * found["ours"][1]
    return met


def trained(table, **options):
    return rosenblatt.train(table, **options).trained.model


def accuracy(model, table):
    return 100 * np.mean(rosenblatt.predict(model, table)["prediction"].to_numpy() == table.iloc[:, -1].to_numpy())


def month(rows, column, seed):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.normal(size=(rows, 4)), columns=list("abcd"))
    return table.assign(y=np.where(3.5 * table[column] + generator.logistic(size=rows) > 0, "yes", "no"))


def intents(folder, draws):
    """For each draw of 25 intents and 600 rows, how ten corrections and a 26th intent of 30 rows do."""
    rows, test = (pd.read_csv(folder / "text" / f"banking77_{part}.csv") for part in ("train", "test"))
    for draw in range(draws):
        *known, new = np.random.default_rng(draw).permutation(sorted(set(rows["category"])))[:26]
        own, old_test = rows[rows["category"].isin(known)], test[test["category"].isin(known)]
        seen = own.groupby("category").sample(24, random_state=draw)
        model, others = trained(seen), own.drop(seen.index)
        wrong = others[rosenblatt.predict(model, others)["prediction"].to_numpy() != others["category"].to_numpy()]
        corrections = wrong[wrong["category"] == wrong["category"].mode()[0]][:10]
        added, new_test = rows[rows["category"] == new].sample(30, random_state=draw), test[test["category"] == new]
        corrected, widened = trained(corrections, resume=model), trained(added, resume=model)
        anew, before = trained(pd.concat([seen, added])), accuracy(model, old_test)
        yield {
            "before": before,
            "corrections right": accuracy(corrected, corrections),
            "their cost": before - accuracy(corrected, old_test),
            "new class, recall": accuracy(widened, new_test),
            "its cost": before - accuracy(widened, old_test),
            "trained anew, recall": accuracy(anew, new_test),
            "trained anew, cost": before - accuracy(anew, old_test),
        }


def going_on(folder, draws):
    found = pd.DataFrame(intents(folder, draws))
    mean = found.mean()
    print(pd.concat([found, mean.to_frame("mean").T]).round(1).to_string())
    past, quiet = month(60_000, "a", 0), [month(5000, "a", seed) for seed in range(1, 13)]
    model, changed, test = trained(past), month(5000, "b", 20), month(50_000, "b", 21)
    followed, fresh = accuracy(trained(changed, resume=model), test), accuracy(trained(changed), test)
    print(f"A month after a change: {followed:.1f}%; a fresh model {fresh:.1f}%")
    for table in quiet:
        model.learn(table)
    test = month(50_000, "a", 22)
    stayed, at_once = accuracy(model, test), accuracy(trained(pd.concat([past, *quiet])), test)
    print(f"After twelve quiet months: {stayed:.1f}%; trained on all at once {at_once:.1f}%")
    corrects = mean["corrections right"] >= 80 and mean["their cost"] <= 0.5
    widens = mean["new class, recall"] >= 85 and mean["its cost"] <= 1
    return corrects and widens and followed >= fresh - 3 and stayed >= at_once - 0.5


def endless(rows):
    """Each record has a new id and a new word, beside a word that tells its class nine times in ten."""
    model, generator, peaks, right = Model(), random.Random(0), [], 0
    for row in range(1, rows + 1):
        label = generator.random() < 0.5
        word = "good" if label == (generator.random() < 0.9) else "poor"
        record = {"id": f"u{row}", "text": f"{word} {generator.getrandbits(24):x}"}
        right += model.predict_one(record) == label
        model.learn_one(record, label)
        if not row % math.ceil(rows / 10):
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
            print(f"{row:,} records: {right / row:.1%} right, peak memory {peaks[-1]:.0f} MB", flush=True)
    print(f"{model.encoding.n_features:,} features; {1e6 * time.process_time() / rows:.0f} µs a record")
    return peaks[-1] <= 1.1 * peaks[len(peaks) // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["streams", "going-on", "endless"])
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--draws", type=int, default=10)
    given = parser.parse_args()
    if given.what == "streams":
        return streams(given.data, given.rows)
    return going_on(given.data, given.draws) if given.what == "going-on" else endless(given.rows or 10_000_000)


if __name__ == "__main__":
    sys.exit(not main())
