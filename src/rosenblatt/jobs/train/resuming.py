"""`train --resume`: a copy of a model learns new rows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import reduce
from pathlib import Path

import numpy as np
from scipy import sparse

from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.repeats import fingerprints
from rosenblatt.choosing.rows import RowsInMemory
from rosenblatt.choosing.rows_on_disk import RowsOnDisk
from rosenblatt.choosing.sample import encoded
from rosenblatt.choosing.selection import Figure
from rosenblatt.choosing.stricter import Split
from rosenblatt.choosing.windows import Windows
from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.primal_fit import BLOCK_LIMITS
from rosenblatt.fitting.statistics import Block
from rosenblatt.jobs.files import Source
from rosenblatt.jobs.train import in_memory
from rosenblatt.jobs.train.setup import Setup, require_primal_within
from rosenblatt.jobs.train.trained import Tally, Trained
from rosenblatt.model.learning import textbook
from rosenblatt.model.learning.batches import learn_blocks
from rosenblatt.model.learning.going_on import KEPT, check_can_learn, is_textbook, read_further
from rosenblatt.model.learning.learner import Learner
from rosenblatt.model.learning.lesson import Lesson
from rosenblatt.model.learning.unseen import Unseen
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.model.parts import Parts
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.reading.numerals import distinct
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.scratch import Spool, scratch_file
from rosenblatt.training.progress import stage
from rosenblatt.wording import counted

_LIMITS = {"early_stopping": ((False,), "go on in Python, with warm_start")}
# Any other option of training asks for the plain rule.
_OF_LEARNING = ("epochs", "seed", "shuffle", "balanced", "scale", "intercept", "jobs")


def resume(
    earlier: AnyModel, sources: Sequence[Source], options: ReadOptions, setup: Setup, stream: bool, player: bool
) -> Trained:
    """`player` asks for a trace where the settings allow one."""
    parts = as_model(earlier).parts
    _check(parts, setup)
    given = [name for name, value in asdict(setup.training).items() if value is not None and value is not False]
    is_plain = is_textbook(parts.classifier) or setup.trace or not set(given) <= set(_OF_LEARNING)
    blocks, unseen = read_further(parts, sources, options, extend=not is_plain), Unseen()
    name = Path(earlier).name if isinstance(earlier, str | os.PathLike) else "a model"
    if is_plain:
        trained = _by_plain_rule(parts, textbook.of_known_classes(parts, blocks, unseen), setup, stream, player)
        limit = counted(trained.model.classifier.arguments["max_iter"], "epoch")
        trained.remarks = [f"Went on from {name}, for at most {limit} ({argument('epochs')} sets another limit)"]
        unseen.notice()
    else:
        trained = _by_learning(parts, blocks, setup, stream, unseen)
        trained.remarks.insert(0, f"Went on from {name}")
    trained.unseen = unseen
    if setup.tested and trained.block is not None:
        trained.sample, trained.fingerprints = trained.dataset, fingerprints(trained.block.X)
    return trained


def _check(parts: Parts, setup: Setup) -> None:
    check_can_learn(parts, argument("resume"))
    assert parts.encoding is not None
    training = setup.training
    for name, value in (asdict(setup.columns) | asdict(setup.encoding)).items():
        if value is not None:
            raise InputError(f"{argument(name)} {KEPT}")
    if training.scales != bool(parts.encoding.settings.scale) and (training.textbook or training.scale is not None):
        plain = f"{argument('textbook')}, without {argument('scale')},"
        raise InputError(f"{plain if training.scale is None else argument('scale', training.scale)} {KEPT}")
    if training.intercept is False and np.any(parts.classifier.attributes["intercept_"]):
        raise InputError(
            f"{argument('intercept', False)} does not go with {argument('resume')}: the model has learnt an intercept."
        )


def _by_plain_rule(parts: Parts, blocks: Iterable[Dataset], setup: Setup, stream: bool, player: bool) -> Trained:
    """The model keeps its settings, except where an option gives one."""
    (_, encoding, classifier), training = parts, setup.training
    assert encoding is not None
    if setup.choice.threshold is not None or setup.choice.probabilities:
        raise InputError(
            f"{argument('probabilities' if setup.choice.threshold is None else 'threshold')} does not go with "
            f"{argument('resume')} by the plain rule, which holds no rows out. Train a new model."
        )
    trace = setup.trace or (player and not (training.penalty or classifier.arguments["penalty"]))
    arguments = training.resumed(classifier.arguments, trace)
    require_primal_within(arguments, _LIMITS, "resume")
    if not stream:
        dataset = textbook.in_memory(blocks)
        block = encoded(dataset, encoding, classifier.classes)
        learnt = textbook.trained_further(parts, arguments, RowsInMemory(block, classifier.classes))
        return in_memory.surveyed(Model.of_parts(learnt), dataset, block)
    require_primal_within(arguments, BLOCK_LIMITS, "stream")
    with scratch_file() as file:
        on_disk, description = RowsOnDisk(Windows(file), classifier.classes), list[str]()
        for rows in blocks:
            on_disk.add(encoded(rows, encoding, classifier.classes), rows.places)
            description = list(dict.fromkeys(description + rows.description))[:3]
        learnt = textbook.trained_further(parts, arguments, on_disk)
        return Trained.surveyed(Model.of_parts(learnt), on_disk.blocks, description)


def _by_learning(parts: Parts, blocks: Iterable[Dataset], setup: Setup, stream: bool, unseen: Unseen) -> Trained:
    training, learner = setup.training, Learner(parts)
    given = {name: value for name in ("epochs", "seed", "shuffle") if (value := getattr(training, name)) is not None}
    if setup.decision or (training.balanced is False and str(learner.decision) == "balanced"):
        shares = parts.classifier.attributes.get("shares_", np.zeros(0))
        learner.aim_at(setup.decision and setup.decision.about(parts.schema, shares))
    with scratch_file() as file:
        spool: Spool[Dataset] = Spool(file)

        def noted() -> Iterator[Dataset]:
            for block in blocks:
                unseen.look_at(block, parts)
                spool.add(block)
                yield block

        lesson = learn_blocks(learner, noted(), samples=stream, **given)
        if setup.decision:
            learner.check_decision(setup.decision)
        model = Model.of_parts(learner.parts)
        trained = _surveyed(model, (_aligned(block, model, learner) for block in spool), lesson, stream)
    trained.gained, trained.remarks = lesson.gained, lesson.gained.lines()
    return trained


def _surveyed(model: Model, blocks: Iterable[Dataset], lesson: Lesson, stream: bool) -> Trained:
    """Go over the rows with the finished model, for its tally."""
    assert model.encoding is not None
    stage("Scoring")
    tallies, places, description, start = [], [], list[str](), 0
    for rows in blocks if stream else [textbook.in_memory(blocks)]:
        block: Block = encoded(rows, model.encoding, model.classifier.classes)
        tallies.append(Tally.of(block, model))
        first, end = np.searchsorted(lesson.numbers, [start, start + len(rows.y)])
        places.append(rows.places.only(lesson.numbers[first:end] - start))
        description, start = list(dict.fromkeys(description + rows.description))[:3], start + len(rows.y)
    trained = Trained(model, reduce(Tally.total, tallies), description)
    if not stream:
        trained.dataset, trained.block = rows, block
    truth, scores, probabilities, weights, _ = lesson.scored
    assert weights is not None
    trained.figures = [Figure(Split("new rows"), HeldOut(lesson.numbers, truth, scores, probabilities, weights))]
    of_scored = Places.joined(places) if stream else places[0]
    trained.places = lambda numbers: of_scored.only(np.searchsorted(lesson.numbers, numbers))
    return trained


def _aligned(block: Dataset, model: Model, learner: Learner) -> Dataset:
    """The block with the columns and the classes that the model ended with. Only rows of weight 0 have others."""
    names, (codes, labels) = model.schema.feature_names(), distinct(block.y)
    y = model.classifier.classes[[learner.classes.find(label) or 0 for label in labels]][codes]
    weights = np.ones(len(y)) if block.weights is None else block.weights
    if not sparse.issparse(block.X):
        return replace(block, X=block.X.reindex(columns=names), y=y, weights=weights, schema=model.schema)
    positions, entries = {name: at for at, name in enumerate(names)}, block.X.tocoo()
    columns = np.array([positions.get(name, -1) for name in block.schema.feature_names()])[entries.col]
    kept = columns >= 0
    X = sparse.csr_matrix((entries.data[kept], (entries.row[kept], columns[kept])), (len(y), len(names)))
    return replace(block, X=X, y=y, weights=weights, schema=model.schema)
