"""Learning the rows of files, in a random order and in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.choosing.decisions import as_planes
from rosenblatt.errors import InputError, argument
from rosenblatt.model.learning.learner import Learner
from rosenblatt.model.learning.lesson import Gained, Lesson
from rosenblatt.model.measures import ScoredRows
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.scratch import Spool, scratch_file
from rosenblatt.training import progress

_CHUNK = 32  # rows that wait on disk together
_WINDOW = 512  # chunks, from all over the files, whose rows are mixed in memory
_MOST_SCORES = 2**22  # that a sample of the rows holds

# A row's number, its file and line, its record, its label and its weight.
_Example = tuple[int, str, int, dict[str, Any], Any, float]


def learn_blocks(
    learner: Learner,
    blocks: Iterable[Dataset],
    epochs: int = 1,
    seed: int = 0,
    shuffle: bool = True,
    samples: bool = True,
) -> Lesson:
    """The lesson has the scores of all the rows, unless there are millions and it `samples`."""
    for name, value, least in (("epochs", epochs, 1), ("seed", seed, 0)):
        if not (isinstance(value, Integral) and value >= least):
            raise InputError(f"{argument(name)} must be a whole number from {least}, not {value!r:.40}.")
    before, generator = learner.parts, np.random.default_rng(seed) if shuffle else None
    with scratch_file() as file:
        spool: Spool[list[_Example]] = Spool(file)
        rows = _spool(learner, blocks, spool)
        classes = len(learner.classes.labels)
        stride = -(-rows * classes // _MOST_SCORES) if samples else 1
        numbers = np.arange(0, rows, stride)
        truth, weights = np.zeros(len(numbers), np.intp), np.zeros(len(numbers))
        scores, shifts = np.zeros((2, len(numbers), classes))
        progress.stage("Learning")
        for epoch in range(epochs):
            for done, (number, source, line, record, label, weight) in enumerate(_mixed(spool, generator)):
                at = -1 if epoch or number % stride else number // stride
                if at >= 0:
                    shifts[at] = learner.of_classes["shift"]
                try:
                    found = learner.learn(record, label, weight, is_new=not epoch)
                except InputError as error:
                    raise InputError(f"{source} {line}: {error.message}") from None
                if at >= 0 and found is not None:
                    truth[at], weights[at], scores[at] = found, weight, learner.scores
                if not done % 1024:
                    progress.report(epoch + done / rows, epochs)
    kept = weights > 0
    scores, shifts = scores[kept], shifts[kept]
    likely = probabilities(scores - shifts, 1.0) if classes > 1 else None
    planes = as_planes(scores) if classes > 1 else np.full_like(scores, -1)
    scored = ScoredRows(truth[kept], planes, likely, weights[kept])
    return Lesson(learner.classes.labels, rows, Gained.between(before, learner.parts), scored, numbers[kept])


def _spool(learner: Learner, blocks: Iterable[Dataset], spool: Spool[list[_Example]]) -> int:
    """Put the rows on disk, and return how many there are. The learner gains their classes."""
    rows, counts = 0, False
    for block in blocks:
        labels, places = block.y.tolist(), block.places
        weights = [1.0] * len(labels) if block.weights is None else block.weights.tolist()
        for label in dict.fromkeys(label for label, weight in zip(labels, weights, strict=True) if weight):
            counts = True
            if learner.classes.find(label) is None:
                learner.add_class(learner.classes.admitted(label))
        files = [places.files[code] for code in places.codes.tolist()]
        numbers = range(rows, rows + len(labels))
        examples = list(zip(numbers, files, places.lines.tolist(), _records(block), labels, weights, strict=True))
        for start in range(0, len(examples), _CHUNK):
            spool.add(examples[start : start + _CHUNK])
        rows += len(examples)
    if not counts:
        raise InputError("There is no row to learn from: none has both a label and a weight above 0.")
    return rows


def _records(block: Dataset) -> Iterator[dict[str, Any]]:
    if not sparse.issparse(block.X):
        names = list(block.X.columns)
        for cells in block.X.astype(object).itertuples(index=False, name=None) if names else [()] * len(block.y):
            yield dict(zip(names, cells, strict=True))
        return
    names = block.schema.feature_names()
    keys, values = [names[at] for at in block.X.indices.tolist()], block.X.data.tolist()
    for start, end in pairwise(block.X.indptr.tolist()):
        yield dict(zip(keys[start:end], values[start:end], strict=True))


def _mixed(spool: Spool[list[_Example]], generator: np.random.Generator | None) -> Iterator[_Example]:
    if generator is None:
        for chunk in spool:
            yield from chunk
        return
    for chunks in np.array_split(generator.permutation(len(spool)), -(-len(spool) // _WINDOW)):
        window = [example for at in chunks.tolist() for example in spool[at]]
        yield from map(window.__getitem__, generator.permutation(len(window)).tolist())
