"""The three kinds of token: a word, a tuple of a word and further columns, and the user's own features."""

from collections.abc import Mapping
from numbers import Real

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.features.given import VECTOR_ADVICE, GivenFeatures
from rosenblatt.sequence.features.lexicon import TagLexicon
from rosenblatt.sequence.features.templates import for_words
from rosenblatt.sequence.sentences import Sentences
from rosenblatt.wording import quoted

Features = BuiltInFeatures | GivenFeatures
MAX_COLUMNS = 10  # of a token


def features_for(sentences: Sentences) -> Features:
    """No features yet, of the kind that the first token asks for.

    Lists of one small length are columns, as JSON gives them. Other lists hold names of features, as in CRFsuite.
    """
    first = sentences.tokens[0]
    if isinstance(first, list | tuple | np.ndarray) and len(first) and all(isinstance(cell, Real) for cell in first):
        raise InputError(f"{sentences.place(0)} is a vector, and not names of features. {VECTOR_ADVICE}")
    if isinstance(first, list) and all(isinstance(cell, str) for cell in first):
        alike = all(isinstance(token, list) and len(token) == len(first) for token in sentences.tokens)
        first = tuple(first) if alike and 1 < len(first) <= MAX_COLUMNS else first
    if isinstance(first, Mapping | list | set | frozenset):
        return GivenFeatures()
    columns = max(1, len(first)) if isinstance(first, tuple) else 1
    if columns > MAX_COLUMNS:
        raise InputError(
            f"A token has {columns:,} columns, but the limit is {MAX_COLUMNS}. Use fewer, or dictionaries of features."
        )
    return BuiltInFeatures(for_words(columns, len(sentences.tokens)), columns, TagLexicon())


def suited(sentences: Sentences, features: Features) -> Sentences:
    """The sentences, with each token in the form that these features take."""
    tokens = sentences.tokens
    if isinstance(features, GivenFeatures):
        wanted = "dictionaries or lists of features"
        fit = [isinstance(token, dict | list | Mapping | set | frozenset) for token in tokens]
    elif features.columns == 1:
        if set(map(type, tokens)) <= {str}:
            return sentences
        wanted = "strings"
        tokens = [token[0] if isinstance(token, tuple) and len(token) == 1 else token for token in tokens]
        fit = [isinstance(token, str) for token in tokens]
    else:
        wanted = f"tuples of {features.columns} strings"
        tokens = [tuple(token) if isinstance(token, list) else token for token in tokens]
        fit = _are_columns(tokens, features.columns)
    if not all(fit):
        at = fit.index(False)
        raise InputError(
            f"{sentences.place(at)} is {quoted([repr(sentences.tokens[at])])}, but this model's tokens are {wanted}. "
            "A token is a string, a tuple of strings or a dictionary, and all must be of one kind."
        )
    return sentences._replace(tokens=tokens)


def _are_columns(tokens: list[object], columns: int) -> list[bool]:
    is_text = str.__instancecheck__
    return [isinstance(token, tuple) and len(token) == columns and all(map(is_text, token)) for token in tokens]
