"""Costs that must stay under a bound. Each case yields a title, the figure, the bound and the unit."""

import os
import statistics
import tempfile
import tracemalloc
from unittest.mock import patch

from benchmarks.speed import fits, problems
from benchmarks.speed.contest import Contender, compete, process, ratio
from benchmarks.speed.processes import PYTHON, ROSENBLATT
from rosenblatt import DualPerceptron, Perceptron


def averaging():
    data = problems.dense(200_000, 200)
    last, average = compete(fits.ours(data), fits.ours(data, keep="average"))
    yield "averaging, against last weights", ratio(last, average), 1.15, "×"


def memory():
    """What a fit allocates at its peak, less what a fit on a few of the rows does, which is the model."""
    for title, (X, y, _, _) in [("dense", problems.dense(1_000_000, 20)), ("sparse", problems.wide(300_000, 2))]:
        _, few, many = (_allocated(X[:rows], y[:rows]) for rows in (100, 100, len(y)))
        yield f"memory of a {title} fit, beyond the data and the model", (many - few) / len(y), 16, " bytes a row"


def scaling():
    small, large = compete(fits.ours(problems.dense(200_000, 200)), fits.ours(problems.dense(2_000_000, 200)))
    yield "time for 2,000,000 × 200, against a tenth of the rows", ratio(small, large), 12, "×"


def large_kernel():
    """The kernel's factor is twice that of gamma="scale"."""
    X, y, X_test, y_test = problems.fashion()
    estimator = DualPerceptron(kernel="rbf", gamma=2 / (784 * X.var()), keep="average", max_iter=1)
    contender = Contender("Rosenblatt", lambda: estimator.fit(X, y).score(X_test, y_test))
    contender.run()
    title = f"one averaged RBF epoch on all of Fashion-MNIST ({contender.seconds:.0f} s)"
    yield f"{title}: test error", 100 * (1 - contender.result), 13, "%"
    if contender.peak is not None:
        yield f"{title}: memory, with the data", (contender.peak + X.nbytes + X_test.nbytes) / 1e9, 2, " GB"


def start_up():
    train = [ROSENBLATT, "train", "example:iris"]
    warm, imports = compete(
        Contender("train", train), Contender("import", [PYTHON, "-c", "import sklearn.linear_model"])
    )
    yield "`train example:iris`, against importing scikit-learn", ratio(imports, warm), 2, "×"
    first = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            first.append(process(train)[0])
    yield "the same with nothing compiled yet", statistics.median(first) / imports.seconds, 5, "×"


def _allocated(X, y):
    tracemalloc.start()
    Perceptron(max_iter=2, tol=None, keep="average").fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
