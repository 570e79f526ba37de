"""Going on by the book's own rule, from the last weights: exactly as if training had not stopped.

Such a model keeps its encoding and its classes.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from rosenblatt.choosing.rows import RowsInMemory
from rosenblatt.choosing.rows_on_disk import RowsOnDisk
from rosenblatt.choosing.sample import encoded, joined
from rosenblatt.choosing.trials import row_weights
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.fitting.arguments import Arguments, check_arguments
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.start import Start
from rosenblatt.fitting.statistics import Block
from rosenblatt.model.learning.classes import Classes
from rosenblatt.model.learning.lesson import Gained, Lesson
from rosenblatt.model.learning.unseen import Unseen
from rosenblatt.model.measures import ScoredRows
from rosenblatt.model.parts import Parts
from rosenblatt.model.records import RecordScorer
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.numerals import distinct
from rosenblatt.training.progress import stage
from rosenblatt.wording import quoted


def of_known_classes(parts: Parts, blocks: Iterable[Dataset], unseen: Unseen) -> Iterator[Dataset]:
    """The rows whose label is one of the classes, each with a weight. What is new in them is noted in `unseen`."""
    classes, empty = parts.classifier.classes, True
    for block in blocks:
        unseen.look_at(block, parts)
        codes, labels = distinct(block.y)
        if (known := np.isin(codes, [at for at, label in enumerate(labels) if label in classes.tolist()])).any():
            block, empty = block.only(known), False
            weights = np.ones(len(block.y)) if block.weights is None else block.weights
            yield replace(block, y=block.y.astype(classes.dtype), weights=weights)
    if empty:
        raise InputError(
            f"No row has a label that the model knows: the data has {quoted(unseen.labels.values)}, and the "
            f"model {quoted(classes.tolist())}. Check {argument('label')}, or train a new model."
        )


def in_memory(blocks: Iterable[Dataset]) -> Dataset:
    found, size = [], 0
    for block in blocks:
        found.append(block)
        size += 12 * block.X.size
        limits.check_fits(size, "The data")
    return joined(found)


def trained_further(parts: Parts, arguments: Arguments, rows: RowsInMemory | RowsOnDisk) -> Parts:
    earlier, fitted = parts.classifier.arguments, parts.classifier.attributes
    if "temperature_" in fitted:
        notice("Further training by the plain rule drops the model's probabilities.")
    same_clock = all(arguments[name] == earlier[name] for name in ("update", "multiclass"))
    # Where the average would not carry on, the kept weights do.
    carries_on = same_clock and "pocket" not in (earlier["keep"], arguments["keep"])
    coef = fitted["coef_"].toarray() if sparse.issparse(fitted["coef_"]) else fitted["coef_"]
    resumption = fitted.get("_resumption") if carries_on else None
    start = Start(coef, fitted["intercept_"], resumption, fitted.get("kept_") == "average", fitted.get("t_", 1.0))
    stage("Training")
    trainer = rows.trainer(arguments, start)
    trainer.train()
    return parts._replace(classifier=Classifier.of(trainer.fit))


def after_blocks(parts: Parts, blocks: Iterable[Dataset], given: Mapping[str, Any]) -> tuple[Parts, Lesson]:
    """`given` are the arguments that are to change."""
    assert parts.encoding is not None
    arguments, classes, unseen = {**parts.classifier.arguments, **given}, parts.classifier.classes, Unseen()
    check_arguments(arguments)
    block = encoded(in_memory(of_known_classes(parts, blocks, unseen)), parts.encoding, classes)
    unseen.notice()
    scored, rows = (
        ScoredRows(block.labels, parts.classifier.scores(block.X), None, row_weights(block)),
        len(block.labels),
    )
    lesson = Lesson(classes.tolist(), rows, Gained(), scored, np.arange(rows))
    return trained_further(parts, arguments, RowsInMemory(block, classes)), lesson


def after_record(parts: Parts, record: Mapping[str, Any], label: object, weight: float) -> Parts:
    """One visit to one row."""
    classes, arguments = parts.classifier.classes, parts.classifier.arguments
    features = RecordScorer(parts).row_of(record)
    if (number := Classes(classes.tolist(), parts.schema).of_record(label)) is None:
        raise InputError(
            f"The label {quoted([label])} is none of the classes {quoted(classes.tolist())}, and a model that was "
            f"trained with {argument('textbook')} gains none. Train a new model."
        )
    if not weight:
        return parts
    rows = RowsInMemory(Block(features, np.array([number], np.int32), np.array([weight])), classes)
    learnt = trained_further(parts, {**arguments, "max_iter": 1, "trace": False}, rows).classifier
    return parts._replace(classifier=replace(learnt, arguments=arguments))
