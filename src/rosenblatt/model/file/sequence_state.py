"""The entries of a `StructuredPerceptron` or a `Segmenter`. docs/tagging.md lists them."""

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any

import numpy as np

from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import count, require, take, take_floats, take_integers, typed
from rosenblatt.model.file.estimator_state import restore_argument, store_argument
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.features.kinds import MAX_COLUMNS
from rosenblatt.sequence.features.templates import MOST_PARTS
from rosenblatt.sequence.schemes import MAX_TAGS, ONLY, OUTSIDE, SCHEMES, States, look_like_spans, split
from rosenblatt.sequence.segmenter import STATES, Segmenter
from rosenblatt.sequence.tagger import StructuredPerceptron

_KINDS = {kind.__name__: kind for kind in (StructuredPerceptron, Segmenter)}
_MOST_TEMPLATES = 1000


def store(model: SequenceEstimator) -> tuple[dict[str, Any], Arrays]:
    if type(model) not in _KINDS.values():
        raise TypeError(f"a model file holds no subclass, such as {type(model).__name__}")
    plain = model.chain_.to_plain()
    state = {
        "type": type(model).__name__,
        "arguments": {name: store_argument(value) for name, value in model.get_params(deep=False).items()},
        "margin": model.margin_,
        "t": model.t_,
        "file_columns": getattr(model, "file_columns_", None),
        **{name: plain.get(name) for name in ("scheme", "names", "lower_case", "templates", "columns")},
    }
    arrays = {name: plain[name] for name in ("states", "coef", "transitions")}
    arrays |= {"mistakes": model.mistakes_, "lengths": np.diff(plain["starts"]).astype(np.int16)}
    if "features" in plain:
        arrays |= _packed("features", plain["features"])
    else:
        cells = plain["tokens"] if plain["columns"] == 1 else chain.from_iterable(plain["tokens"])
        arrays |= _packed("tokens", cells) | {"origins": np.ascontiguousarray(plain["origins"].T)}
        arrays |= _packed("lexicon", chain.from_iterable(plain["lexicon"])) | _packed("notes", plain["notes"])
        arrays["lexicon_counts"] = np.fromiter(plain["lexicon"].values(), np.int64)
    return state, arrays


def restore(state: dict[str, Any], arrays: Arrays) -> SequenceEstimator:
    """The model. It takes its arrays out of `arrays`, and a fault raises one of `entries.FAULTS`."""
    require(state["type"] in _KINDS, "type")
    model = _KINDS[state["type"]](**{name: restore_argument(name, value) for name, value in state["arguments"].items()})
    states = _states(state)
    features, n_features = _features(state, arrays)
    model.chain_ = Chain.from_plain(states._asdict() | features | _weights(arrays, states, n_features))
    require(model.chain_.coef.has_canonical_format, "states")
    if isinstance(model.chain_.features, BuiltInFeatures):
        require(model.chain_.features.has_valid_origins(), "origins")
    model.margin_, model.t_ = typed(state, "margin", float), count(state, "t", 1)
    model.mistakes_ = take_integers(arrays, "mistakes", (None,))
    if isinstance(model, Segmenter):
        require(states == STATES and state["columns"] == 1, "names")
    if (columns := state["file_columns"]) is not None:
        width, inputs = count(columns, "width", 1), [count(columns, "word"), *typed(columns, "features", list[int])]
        require(
            len(columns) == 6 and type(columns["counted"]) is bool and count(columns, "label") <= width, "file_columns"
        )
        require(all(0 <= position < width for position in inputs), "file_columns")
        require(len(typed(columns, "names", list[str])) in (0, width), "file_columns")
        model.file_columns_ = columns
    require(not arrays, next(iter(arrays), ""))
    return model


def _states(state: dict[str, Any]) -> States:
    names, scheme = typed(state, "names", list[str] | list[int]), typed(state, "scheme", str | None)
    require(0 < len(set(names)) == len(names) <= 4 * MAX_TAGS, "names")
    if scheme is not None:
        require(scheme in SCHEMES and look_like_spans(names), "scheme")
        require(any(split(name)[0] in (OUTSIDE, ONLY) for name in names), "names")
    return States(scheme, names, typed(state, "lower_case", bool))


def _features(state: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], int]:
    if (templates := typed(state, "templates", list[str] | None)) is None:
        names = _unpacked("features", arrays)
        require(len(set(names)) == len(names), "features")
        return {"features": names}, len(names)
    columns, cells = count(state, "columns", 1), _unpacked("tokens", arrays)
    require(columns <= MAX_COLUMNS and 0 < len(templates) <= _MOST_TEMPLATES, "templates")
    tokens: list[Any] = cells if columns == 1 else list(zip(*[iter(cells)] * columns, strict=True))
    require(len(set(tokens)) == len(tokens), "tokens")
    origins = np.ascontiguousarray(take_integers(arrays, "origins", (1 + MOST_PARTS, None), high=2**31).T, np.int32)
    entries, counts = _unpacked("lexicon", arrays), take_integers(arrays, "lexicon_counts", (None,)).tolist()
    lexicon = dict(zip(zip(entries[::2], entries[1::2], strict=True), counts, strict=True))
    notes = _unpacked("notes", arrays)
    require(len(set(notes)) == len(notes), "notes")
    own = {"templates": templates, "columns": columns, "tokens": tokens, "origins": origins}
    return own | {"segments": state["type"] == Segmenter.__name__, "lexicon": lexicon, "notes": notes}, len(origins)


def _weights(arrays: Arrays, states: States, n_features: int) -> dict[str, np.ndarray]:
    n_states = len(states.names)
    lengths = take_integers(arrays, "lengths", (n_features,), high=n_states + 1)
    starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    shape = (int(starts[-1]),)
    transitions = take(arrays, "transitions", (n_states + 1,) * 2, "f")
    require(np.where(states.allowed(), np.isfinite(transitions), transitions == -np.inf).all(), "transitions")
    columns, coef = take_integers(arrays, "states", shape, high=n_states), take_floats(arrays, "coef", shape)
    return {"starts": starts, "states": columns, "coef": coef, "transitions": transitions}


def _packed(name: str, texts: Iterable[str]) -> Arrays:
    """Texts as one array of UTF-8, and their lengths in code points. The header would be too small for them."""
    texts = list(texts)
    joined = np.frombuffer("".join(texts).encode("utf-8", "surrogatepass"), np.uint8)
    return {name: joined, f"{name}_lengths": np.fromiter(map(len, texts), np.int32, len(texts))}


def _unpacked(name: str, arrays: Arrays) -> list[str]:
    joined = take(arrays, name, (None,), "u").tobytes().decode("utf-8", "surrogatepass")
    ends = np.cumsum(take_integers(arrays, f"{name}_lengths", (None,), high=2**31), dtype=np.int64).tolist()
    require(len(joined) == (ends[-1] if ends else 0), name)
    return [joined[start:stop] for start, stop in pairwise([0, *ends])]
