"""Files of sentences, read the way that a model needs them."""

from collections.abc import Sequence

from rosenblatt.errors import InputError
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.corpus.files import Corpus, Location
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.selection import Columns, Purpose
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.tagger import StructuredPerceptron


def corpus_for(model: SequenceEstimator, sources: Sequence[Location], options: CorpusOptions, labelled: bool) -> Corpus:
    features = model.chain_.features
    if not isinstance(features, BuiltInFeatures):
        raise InputError(
            "The model was trained on dictionaries of features, which a file does not hold. Use it from Python, "
            "or train one on words."
        )
    stored = getattr(model, "file_columns_", None)
    columns = Columns(**stored) if stored and 1 + len(stored["features"]) == features.columns else None
    if isinstance(model, StructuredPerceptron):
        purpose = Purpose(labelled, False, features.columns, columns, frozenset(map(str, model.classes_)))
    else:
        purpose = Purpose(labelled, True, 1, columns)
    return Corpus(sources, options, purpose)


def as_models_tags(model: StructuredPerceptron, tagging: list[list[str]]) -> list[list[str]] | list[list[int]]:
    """A model from Python may have numbers for tags, which a file holds as text."""
    if isinstance(model.classes_[0], str):
        return tagging
    try:
        return [list(map(int, tags)) for tags in tagging]
    except ValueError as error:
        raise InputError(f"The model's tags are whole numbers, but the file's are not ({error}).") from None
