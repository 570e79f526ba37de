"""The entries of a `StructuredPerceptron` or a `Segmenter`. docs/tagger-internals.md lists them."""

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import (
    Count,
    NotNegative,
    PositiveCount,
    prefixed,
    require,
    take,
    take_floats,
    take_integers,
    take_part,
)
from rosenblatt.model.file.estimator_state import restore_argument, store_argument
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.dictionary import entries_of
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.features.kinds import MAX_COLUMNS
from rosenblatt.sequence.features.templates import MOST_PARTS
from rosenblatt.sequence.raw.splitter import ENDING, Splitter
from rosenblatt.sequence.raw.words import STATES, WordCutter
from rosenblatt.sequence.schemes import MAX_TAGS, ONLY, OUTSIDE, SCHEMES, Notation, States, look_like_spans, split
from rosenblatt.sequence.segmenter import Segmenter
from rosenblatt.sequence.tagger import StructuredPerceptron

_KINDS = {kind.__name__: kind for kind in (StructuredPerceptron, Segmenter)}


class _ChainEntries(msgspec.Struct, kw_only=True):
    scheme: str | None
    names: Annotated[list[str | int], Meta(min_length=1, max_length=4 * MAX_TAGS)]
    lower_case: bool
    notation: Notation = "prefix"
    templates: Annotated[list[str], Meta(min_length=1, max_length=1000)] | None
    columns: Annotated[int, Meta(ge=1, le=MAX_COLUMNS)] | None


class _SplitterEntries(msgspec.Struct):
    cutter: _ChainEntries
    ender: _ChainEntries
    contractions: dict[str, Annotated[list[str], Meta(min_length=1)]]


class _FileColumns(msgspec.Struct, forbid_unknown_fields=True):
    width: PositiveCount
    word: Count
    features: list[Count]
    label: Count
    counted: bool
    names: list[str]

    def __post_init__(self) -> None:
        fit = max([self.word, *self.features]) < self.width and self.label <= self.width
        require(fit and len(self.names) in (0, self.width), "file_columns")


class _TaggerEntries(_ChainEntries, kw_only=True):
    type: str
    arguments: dict[str, Any]
    margin: NotNegative
    t: PositiveCount
    file_columns: _FileColumns | None
    n_sentences: PositiveCount | None = None
    file_tags: list[str] | None = None
    temperature: Annotated[float, Meta(gt=0)] | None = None
    splitter: _SplitterEntries | None = None


def store(model: SequenceEstimator) -> tuple[dict[str, Any], Arrays]:
    if type(model) not in _KINDS.values():
        raise TypeError(f"a model file holds no subclass, such as {type(model).__name__}")
    state, arrays = _store_chain(model.chain_)
    arguments = model.get_params(deep=False) | {"dictionary": None}
    state |= {
        "type": type(model).__name__,
        "arguments": {name: store_argument(value) for name, value in arguments.items()},
        "margin": model.margin_,
        "t": model.t_,
        **{
            name: getattr(model, f"{name}_", None)
            for name in ("n_sentences", "file_columns", "file_tags", "temperature")
        },
    }
    arrays["mistakes"] = model.mistakes_
    if phrases := model.phrases():
        arrays |= _packed("dictionary", chain.from_iterable(phrases.entries.items()))
    splitter = getattr(model, "splitter_", Splitter())
    if splitter.cutter.chain and splitter.ender:
        state["splitter"] = {"contractions": splitter.contractions}
        for name, part in (("cutter", splitter.cutter.chain), ("ender", splitter.ender)):
            state["splitter"][name], own = _store_chain(part)
            arrays |= prefixed(name, own)
    return state, arrays


def restore(state: dict[str, Any], arrays: Arrays) -> SequenceEstimator:
    """The model. It takes its arrays out of `arrays`, and a fault raises one of `entries.FAULTS`."""
    entries = msgspec.convert(state, _TaggerEntries)
    require(entries.type in _KINDS, "type")
    model = _KINDS[entries.type](**{name: restore_argument(name, value) for name, value in entries.arguments.items()})
    require(model.dictionary is None, "dictionary")  # A file must not name another that is then read.
    model.chain_ = _restore_chain(entries, arrays, isinstance(model, Segmenter))
    model.margin_, model.t_ = entries.margin, entries.t
    model.mistakes_ = take_integers(arrays, "mistakes", (None,))
    if "dictionary" in arrays:
        model.dictionary = model.dictionary_ = entries_of(
            dict(_pairs(_unpacked("dictionary", arrays))), model.has_types
        )
    if entries.file_columns:
        model.file_columns_ = msgspec.structs.asdict(entries.file_columns)
    if entries.n_sentences:
        model.n_sentences_ = entries.n_sentences
    if entries.file_tags:
        model.file_tags_ = entries.file_tags
    if isinstance(model, StructuredPerceptron):
        if entries.temperature:
            model.temperature_ = entries.temperature
        if entries.splitter:
            model.splitter_ = _restore_splitter(entries.splitter, arrays)
    require(not arrays, next(iter(arrays), ""))
    return model


def _store_chain(stored: Chain) -> tuple[dict[str, Any], Arrays]:
    plain = stored.to_plain()
    arrays = {name: plain[name] for name in ("states", "coef", "transitions")}
    arrays["lengths"] = np.diff(plain["starts"]).astype(np.int16)
    if "features" in plain:
        arrays |= _packed("features", plain["features"])
    else:
        cells = plain["tokens"] if plain["columns"] == 1 else chain.from_iterable(plain["tokens"])
        arrays |= _packed("tokens", cells) | {"origins": np.ascontiguousarray(plain["origins"].T)}
        arrays |= _packed("lexicon", chain.from_iterable(plain["lexicon"])) | _packed("notes", plain["notes"])
        arrays["lexicon_counts"] = np.fromiter(plain["lexicon"].values(), np.int64)
    return {name: plain.get(name) for name in _ChainEntries.__struct_fields__}, arrays


def _restore_splitter(entries: _SplitterEntries, arrays: Arrays) -> Splitter:
    cutter_arrays, ender_arrays = take_part(arrays, "cutter"), take_part(arrays, "ender")
    cutter, ender = (
        _restore_chain(entries.cutter, cutter_arrays, True),
        _restore_chain(entries.ender, ender_arrays, False),
    )
    require(ender.states == ENDING and entries.ender.columns == 2 and not (cutter_arrays or ender_arrays), "splitter")
    return Splitter(WordCutter(cutter), ender, entries.contractions)


def _restore_chain(entries: _ChainEntries, arrays: Arrays, segments: bool) -> Chain:
    states = _states(entries)
    require(not segments or (states == STATES and entries.templates and entries.columns in (1, 2)), "names")
    features, n_features = _features(entries, arrays)
    plain = states._asdict() | features | _weights(arrays, states, n_features) | {"segments": segments}
    restored = Chain.from_plain(plain)
    require(restored.coef.has_canonical_format, "states")
    if isinstance(restored.features, BuiltInFeatures):
        require(restored.features.has_valid_origins(), "origins")
    return restored


def _states(entries: _ChainEntries) -> States:
    names, scheme = entries.names, entries.scheme
    require(len(set(names)) == len(names) and len(set(map(type, names))) == 1, "names")
    if scheme is not None:
        require(scheme in SCHEMES and look_like_spans(names), "scheme")
        require(any(split(name)[0] in (OUTSIDE, ONLY) for name in names), "names")
    return States(scheme, names, entries.lower_case, entries.notation)


def _features(entries: _ChainEntries, arrays: Arrays) -> tuple[dict[str, Any], int]:
    if entries.templates is None or entries.columns is None:
        names = _unpacked("features", arrays)
        require(len(set(names)) == len(names), "features")
        return {"features": names}, len(names)
    columns, cells = entries.columns, _unpacked("tokens", arrays)
    tokens: list[Any] = cells if columns == 1 else list(zip(*[iter(cells)] * columns, strict=True))
    require(len(set(tokens)) == len(tokens), "tokens")
    origins = np.ascontiguousarray(take_integers(arrays, "origins", (1 + MOST_PARTS, None), high=2**31).T, np.int32)
    counts = take_integers(arrays, "lexicon_counts", (None,)).tolist()
    lexicon = dict(zip(_pairs(_unpacked("lexicon", arrays)), counts, strict=True))
    notes = _unpacked("notes", arrays)
    require(len(set(notes)) == len(notes), "notes")
    own = {"templates": entries.templates, "columns": columns, "tokens": tokens, "origins": origins}
    return own | {"lexicon": lexicon, "notes": notes}, len(origins)


def _weights(arrays: Arrays, states: States, n_features: int) -> dict[str, np.ndarray]:
    n_states = len(states.names)
    lengths = take_integers(arrays, "lengths", (n_features,), high=n_states + 1)
    starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    shape = (int(starts[-1]),)
    transitions = take(arrays, "transitions", (n_states + 1,) * 2, "f")
    require(np.where(states.allowed(), np.isfinite(transitions), transitions == -np.inf).all(), "transitions")
    columns, coef = take_integers(arrays, "states", shape, high=n_states), take_floats(arrays, "coef", shape)
    return {"starts": starts, "states": columns, "coef": coef, "transitions": transitions}


def _pairs(texts: list[str]) -> Iterable[tuple[str, str]]:
    return zip(texts[::2], texts[1::2], strict=True)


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
