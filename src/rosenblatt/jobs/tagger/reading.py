"""Files of sentences, read the way that a model needs them."""

from collections.abc import Sequence
from dataclasses import replace

from rosenblatt.errors import InputError, argument
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.corpus.blocks import NUMBER, Tagging
from rosenblatt.sequence.corpus.files import Corpus, Location
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.selection import ChosenColumns, Purpose
from rosenblatt.sequence.dictionary import entries_of
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.tagger import StructuredPerceptron


def corpus_for(
    model: SequenceEstimator, sources: Sequence[Location], options: CorpusOptions, purpose: Purpose
) -> Corpus:
    """The purpose gains what the model knows."""
    features = model.chain_.features
    if not isinstance(features, BuiltInFeatures):
        raise InputError(
            "The model was trained on dictionaries of features, which a file does not hold. Use it from Python, "
            "or train one on words."
        )
    if isinstance(model, StructuredPerceptron):
        names = getattr(model, "file_tags_", [])
        if names and options.tags is None:
            options = replace(options, tags=CorpusOptions.of(tags=names).tags)
        known = frozenset(map(str, [*model.classes_, *range(len(names))]))
        purpose = purpose._replace(
            inputs=features.columns, tags=known, states=model.chain_.states, splitter=model.splitter()
        )
    else:
        purpose = purpose._replace(inputs=1, segment=True)
    stored = getattr(model, "file_columns_", None)
    columns = ChosenColumns(**stored) if stored and 1 + len(stored["features"]) == purpose.inputs else None
    return Corpus(sources, options, purpose._replace(columns=columns))


def add_dictionary(model: SequenceEstimator, path: Location | None, options: CorpusOptions) -> None:
    """The file is in the encoding of the data."""
    if path is not None:
        model.set_params(dictionary=entries_of(path, model.has_types, options.encoding))


def numbers_caveat(model: SequenceEstimator) -> list[str]:
    """A line for the summary, if the model's tags are numbers."""
    if not isinstance(model, StructuredPerceptron) or not all(NUMBER.fullmatch(str(tag)) for tag in model.classes_):
        return []
    return [
        "The tags are numbers, so whether they mark spans is not known, and each token is scored alone. "
        f"To name them, train with {argument('tags')}."
    ]


def as_models_tags(model: StructuredPerceptron, tagging: Tagging) -> Tagging:
    """A model from Python may have numbers for tags, which a file holds as text."""
    if isinstance(model.classes_[0], str):
        return tagging
    try:
        return [[None if tag is None else int(tag) for tag in tags] for tags in tagging]
    except ValueError as error:
        raise InputError(f"The model's tags are whole numbers, but the file's are not ({error}).") from None
