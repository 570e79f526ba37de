"""Learning from, and predicting, one NumPy row at a time."""

import numpy as np
from sklearn import linear_model

from benchmarks.speed import problems
from benchmarks.speed.contest import Contender, compete
from rosenblatt import Perceptron

CALLS = 2000
TARGETS = {200: 15, 5: 90}  # for each width


def one_row():
    """river takes a dictionary for a row. Making those is not counted."""
    import river.linear_model

    for width, target in TARGETS.items():
        X, y, _, _ = problems.dense(CALLS, width)
        rows, labels = np.split(X, CALLS), np.split(y, CALLS)
        mappings, truths = [dict(enumerate(row)) for row in X.tolist()], (y > 0).tolist()
        us, them = (kind().partial_fit(X, y, classes=[-1, 1]) for kind in (Perceptron, linear_model.Perceptron))
        stream = river.linear_model.Perceptron()
        for method, theirs, given, given_to_river in [
            ("partial_fit", stream.learn_one, (rows, labels), (mappings, truths)),
            ("predict", stream.predict_one, (rows,), (mappings,)),
        ]:
            contenders = (
                _calling("Rosenblatt", getattr(us, method), given),
                _calling("scikit-learn", getattr(them, method), given, target),
                _calling("river", theirs, given_to_river, 0.7 if method == "partial_fit" else None),
            )
            yield f"{method}, one row of {width}", compete(*contenders)


def _calling(name, method, arguments, target=None):
    return Contender(name, lambda: len(list(map(method, *arguments))), target=target, calls=CALLS)
