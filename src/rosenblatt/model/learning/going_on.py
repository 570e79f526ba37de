"""The ways in: a record or a source, for a model of any kind."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.model.learning.learner import Learner
from rosenblatt.model.learning.start import empty_parts
from rosenblatt.model.parts import Parts
from rosenblatt.reading.options import ReadOptions

if TYPE_CHECKING:
    from rosenblatt.model.learning.lesson import Lesson
    from rosenblatt.reading.dataset import Dataset
    from rosenblatt.reading.files import Sources

KEPT = f"does not go with {argument('resume')}, which keeps the model's encoding. Leave it out, or train a new model."
_TEXTBOOK = {"margin": 0.0, "multiclass": "ovr", "keep": "last", "shuffle": False, "tol": None}
_ARGUMENTS = {"epochs": "max_iter", "seed": "random_state", "shuffle": "shuffle"}


def check_can_learn(parts: Parts, way: str) -> None:
    if parts.classifier.is_dual:
        raise InputError(
            f"{way} needs the primal form, and this model was trained with {argument('dual', True)} or "
            f"{argument('kernel')}."
        )
    if parts.encoding is None:
        raise InputError(f"{way} needs a model with an encoder, and this has none. Use partial_fit in Python.")


def is_textbook(classifier: Classifier) -> bool:
    """A model does not say so, and an option may have overridden any one of the book's settings. So most must hold."""
    held = sum(classifier.arguments[name] == value for name, value in _TEXTBOOK.items())
    return held > len(_TEXTBOOK) / 2 and "_learning" not in classifier.attributes


def after_record(
    parts: Parts | None, record: Mapping[str, Any], label: object, weight: float
) -> Learner | Parts | None:
    if parts is not None:
        check_can_learn(parts, "learn_one")
        if is_textbook(parts.classifier):
            from rosenblatt.model.learning import textbook

            return textbook.after_record(parts, record, label, weight)
    learner = Learner(parts or empty_parts())
    return parts if learner.learn(record, label, weight) is None else learner


def after_source(parts: Parts | None, source: "Sources", options: dict[str, Any]) -> tuple[Learner | Parts, "Lesson"]:
    from rosenblatt.model.learning import textbook
    from rosenblatt.model.learning.batches import learn_blocks
    from rosenblatt.reading.files import read_blocks

    given = {name: value for name in _ARGUMENTS if (value := options.pop(name, None)) is not None}
    if unknown := options.keys() - {field.name for field in fields(ReadOptions)}:
        raise InputError(
            f"learn takes no {argument(min(unknown))}, but only epochs, shuffle, seed and those of reading."
        )
    reading = ReadOptions(**options)
    if parts is None:
        with read_blocks(source, reading) as blocks:
            learner = Learner(empty_parts(next(iter(blocks)).schema))
            return learner, learn_blocks(learner, blocks, **given)
    check_can_learn(parts, "learn")
    if is_textbook(parts.classifier):
        arguments = {_ARGUMENTS[name]: value for name, value in given.items()}
        return textbook.after_blocks(parts, read_further(parts, source, reading, extend=False), arguments)
    learner = Learner(parts)
    return learner, learn_blocks(learner, read_further(parts, source, reading, extend=True), **given)


def read_further(parts: Parts, source: "Sources", options: ReadOptions, extend: bool) -> Iterator["Dataset"]:
    """Blocks of labelled rows, read as those of training were. If they `extend` the model, with all that is new."""
    from rosenblatt.reading.files import read_like

    schema, encoding, _ = parts
    assert encoding is not None
    for name, changes in (
        ("features", options.features is not None),
        ("ignore", options.ignore is not None and not extend),
        ("keep_case", options.keep_case and not schema.keep_case),
        ("positive", options.positive is not None and str(options.positive) != str(schema.positive)),
    ):
        if changes:
            raise InputError(f"{argument(name)} {KEPT}")
    options = replace(options, positive=None, weight=options.weight or schema.weight)
    return read_like(source, schema, options, labelled=True, needed=encoding.needed, extend=extend)
