"""Tags that mark spans, such as B-PER, I-PER, O: which scheme they follow, and the spans that they stand for.

Whatever the scheme, the model learns to tell a span's first, inner, last and only token apart. Those are its states.
Steps between states that no row of spans could give are forbidden, so whatever it writes is valid.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

import numpy as np

from rosenblatt.errors import InputError, notice
from rosenblatt.wording import counted, quoted

Tag = str | int
Notation = Literal["prefix", "suffix", "bare"]  # B-PER; PER-B; or PER, which is I-PER
MAX_TAGS = 2_000  # The work for a token grows with the square of the number of tags.
OUTSIDE, FIRST, INNER, LAST, ONLY = "OBIES"
_ROLES = {"B": FIRST, "I": INNER, "M": INNER, "E": LAST, "L": LAST, "S": ONLY, "U": ONLY, "W": ONLY, "O": OUTSIDE}
_TAG = re.compile(r"([BIMELSUW])([-_].+)?|(O)", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(.+)([-_])([BIMELSUW])", re.IGNORECASE | re.DOTALL)
_LEAST_OUTSIDE = 0.2  # the share of tokens with O from which bare tags mark spans. Some tag sets have O for pronouns.

# The letters of a span's first, inner, last and only token. Only where two spans of one type touch does IOB1 have
# a B, and IOE1 an E.
SCHEMES = {
    "BIO": "BIIB",
    "IO": "IIII",
    "IOB1": "IIII",
    "IOE1": "IIII",
    "IOE": "IIEE",
    "BIOES": "BIES",
    "BMES": "BMES",
    "BILOU": "BILU",
    "BMEWO": "BMEW",
}
_WHERE_SPANS_TOUCH = {"IOB1": "BIO", "IOE1": "IOE"}


def split(tag: Tag) -> tuple[str, str]:
    """The role that a tag's letter names, and the rest: ("B", "-PER"). Any other tag is outside all spans."""
    match = _TAG.fullmatch(tag) if isinstance(tag, str) else None
    return (_ROLES[match[1].upper()], match[2] or "") if match and match[1] else (OUTSIDE, "")


def look_like_spans(tags: Iterable[Tag]) -> bool:
    return all(isinstance(tag, str) and _TAG.fullmatch(tag) for tag in tags)


def notation_of(counts: Mapping[Any, int]) -> Notation | None:
    """How tags, which so many tokens have, mark spans; or None if they do not look as if they did."""
    if look_like_spans(counts):
        return "prefix"
    others = [str(tag) for tag in counts if tag != OUTSIDE]
    if all(map(_SUFFIXED.fullmatch, others)):
        return "suffix"
    with_letter = sum(bool(split(tag)[1] or _SUFFIXED.fullmatch(tag)) for tag in others)
    is_mostly_outside = counts.get(OUTSIDE, 0) >= _LEAST_OUTSIDE * sum(counts.values())
    return "bare" if is_mostly_outside and 2 * with_letter < len(others) and max(map(len, others)) > 1 else None


def prefixed(tags: Iterable[Tag], notation: Notation) -> list[Tag]:
    """The tags with their letter in front."""
    if notation == "bare":
        return [tag if tag == OUTSIDE else f"I-{tag}" for tag in tags]
    if notation == "suffix":
        return [match.expand(r"\3\2\1") if (match := _SUFFIXED.fullmatch(str(tag))) else tag for tag in tags]
    return list(tags)


def annotated(numbers: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each token has a tag, and the bounds among those that have. A gap ends a sentence too."""
    known = numbers >= 0
    return known, np.sort(np.append(0, known.cumsum())[np.append(bounds, np.flatnonzero(~known))])


def spans(tags: Sequence[Tag], numbers: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each token, whose tag is tags[number], whether it is in a span, starts one, and ends one.

    They are read as the CoNLL script reads them: an I-PER that follows no PER starts a span.
    """
    roles, kinds = (np.array(column) for column in zip(*map(split, tags), strict=True))
    inside = (roles != OUTSIDE)[numbers]
    kind = np.unique(kinds, return_inverse=True)[1][numbers]
    open_after, open_before = np.isin(roles, (FIRST, INNER))[numbers], np.isin(roles, (INNER, LAST))[numbers]
    joined = np.zeros(len(numbers) + 1, bool)  # to the token before
    joined[1:-1] = open_after[:-1] & open_before[1:] & (kind[:-1] == kind[1:])
    joined[bounds] = False
    return inside, inside & ~joined[:-1], inside & ~joined[1:]


class States(NamedTuple):
    """What the model tells apart. Without a scheme, those are just the tags."""

    scheme: str | None
    names: list[Tag]  # With a scheme: O, B-PER, I-PER, E-PER, S-PER and so on.
    lower_case: bool = False  # whether the scheme's letters are written so
    notation: Notation = "prefix"

    def allowed(self) -> np.ndarray:
        """Whether a state may follow another. The last row and column are the edge of the sentence."""
        if self.scheme is None:
            return np.ones((len(self.names) + 1,) * 2, bool)
        roles, kinds = (np.array(column) for column in zip(*map(split, [*self.names, OUTSIDE]), strict=True))
        goes_on, went_on = np.isin(roles, (FIRST, INNER))[:, None], np.isin(roles, (INNER, LAST))
        return np.where(goes_on, went_on & (kinds[:, None] == kinds), ~went_on)

    def outside(self) -> int:
        return self.names.index(OUTSIDE) if self.scheme and OUTSIDE in self.names else -1

    def spellings(self) -> np.ndarray:
        """The tag of each state; then each again, as it is written next to a span of its own type."""
        if self.scheme is None:
            return np.array(self.names * 2, object)
        tags = []
        for letters in (SCHEMES[self.scheme], SCHEMES[_WHERE_SPANS_TOUCH.get(self.scheme, self.scheme)]):
            letter = dict(zip("BIESO", (letters + "O").lower() if self.lower_case else letters + "O", strict=True))
            tags += [self._written(letter[role], kind) for role, kind in map(split, self.names)]
        return np.array(tags, object)

    def spelling_of(self, states: np.ndarray, bounds: np.ndarray, neighbours: np.ndarray | None = None) -> np.ndarray:
        """For each token, the place of its tag in `spellings`. The `neighbours` may have other states."""
        if self.scheme not in _WHERE_SPANS_TOUCH:
            return states
        neighbours = states if neighbours is None else neighbours
        kinds = np.unique([str(name)[1:] if name != OUTSIDE else name for name in self.names], return_inverse=True)[1]
        before, after = (neighbours, states) if self.scheme == "IOB1" else (states, neighbours)
        touches = np.zeros(len(states) + 1, bool)
        touches[1:-1] = kinds[before[:-1]] == kinds[after[1:]]
        touches[bounds] = False
        return states + len(self.names) * (touches[:-1] if self.scheme == "IOB1" else touches[1:])

    def _written(self, letter: str, kind: str) -> str:
        if self.notation == "prefix" or not kind:
            return letter + kind
        return kind[1:] if self.notation == "bare" else kind[1:] + kind[0] + letter


def with_spans(states: States, path: np.ndarray, given: Sequence[tuple[int, int, str]]) -> tuple[States, np.ndarray]:
    """The path with these spans, each by its first token, its stop and its type. Spans that they overlap are cut short.

    The states gain any that this needs. Without a scheme, each token of a span gets its type for a tag.
    """
    if not given:
        return states, path
    names, path = list(states.names), path.copy()
    places: dict[Tag, int] = defaultdict(count(len(names)).__next__, zip(names, count()))
    joint = next((kind[0] for _, kind in map(split, names) if kind), "-" if names == [OUTSIDE] else "")

    def put(token: int, name: Tag) -> None:
        path[token] = places[name]
        if len(places) > len(names):
            names.append(name)

    for first, stop, label in given:
        if states.scheme is None:
            for token in range(first, stop):
                put(token, label if isinstance(names[0], str) else int(label))
            continue
        for token, changes in ((first - 1, {FIRST: ONLY, INNER: LAST}), (stop, {INNER: FIRST, LAST: ONLY})):
            if 0 <= token < len(path) and (own := split(names[path[token]]))[0] in changes:
                put(token, changes[own[0]] + own[1])
        for token, role in enumerate(roles_in_span(stop - first), first):
            put(token, role + joint + label if joint else role)
    return states._replace(names=names), path


def roles_in_span(length: int) -> str:
    return ONLY if length == 1 else FIRST + INNER * (length - 2) + LAST


def learn_states(
    tags: list[Tag], numbers: np.ndarray, bounds: np.ndarray, known: States | None = None
) -> tuple[States, np.ndarray]:
    """The states for these tags, after the `known` ones, and the state of each token, or -1. The tags are in order."""
    has_tag, own_bounds = annotated(numbers, bounds)
    sentence_of = np.repeat(np.arange(1, len(bounds)), np.diff(bounds))[has_tag]
    states, own = _learn_states(tags, numbers[has_tag], own_bounds, known, sentence_of)
    path = np.full(len(numbers), -1, np.int16)
    path[has_tag] = own
    if states.scheme:  # A span may go on into a gap, so its token next to one has no sure state.
        near_gap = np.zeros(len(path) + 1, bool)
        near_gap[1:-1] = has_tag[:-1] != has_tag[1:]
        near_gap[bounds] = False
        path[(near_gap[:-1] | near_gap[1:]) & (path != states.outside())] = -1
    return states, path


def _learn_states(
    tags: list[Tag], numbers: np.ndarray, bounds: np.ndarray, known: States | None, sentence_of: np.ndarray
) -> tuple[States, np.ndarray]:
    plain = _extended(known or States(None, []), tags, numbers)
    before = known.names if known else []
    if known and known.scheme is None:
        if before != [OUTSIDE]:
            return plain
        known = None  # Sentences without a span showed no scheme.
    notation = notation_of(dict(zip(tags, np.bincount(numbers).tolist(), strict=True)))
    if known and notation in (None, "bare"):  # A model of bare tags takes any type, and another model none.
        notation = "bare" if known.notation == "bare" else None
    if notation is None:
        strangers = quoted(tag for tag in tags if not look_like_spans(prefixed([tag], "suffix")))
        if known:
            raise InputError(
                f"The model's tags mark spans in the {known.scheme} scheme, and these do not: {strangers}. "
                "Correct them, or train a new model."
            )
        if 2 * sum(bool(split(tag)[1]) for tag in tags) > len(tags):
            notice(f"Most tags mark spans, but not {strangers}. So all are taken as plain tags, and scored one by one.")
        return plain

    as_given, tags = tags, prefixed(tags, notation)
    inside, starts, ends = spans(tags, numbers, bounds)
    roles = np.where(inside, 1 + 2 * ends + (starts == ends), 0)  # a place in "OBIES"
    codes, code_of = np.unique(numbers * 5 + roles, return_inverse=True)
    names: list[Tag] = ["OBIES"[code % 5] + split(tags[code // 5])[1] for code in codes.tolist()]
    if OUTSIDE not in names and not any(split(name)[0] == ONLY for name in names):
        names.append(ONLY + split(names[0])[1])  # Or a sentence of one token would have no path.
    lower_case = all(str(tag)[0].islower() for tag in tags)
    states, path = _extended(known or States(None, before, lower_case, notation), names, code_of)

    # The scheme is the one that would write the most tags as they are.
    written = np.array(tags, object)[numbers]
    candidates = [states._replace(scheme=scheme) for scheme in SCHEMES]
    differences = [
        each._replace(notation="prefix").spellings()[each.spelling_of(path, bounds)] != written for each in candidates
    ]
    best = int(np.argmin([np.count_nonzero(differs) for differs in differences]))
    faults = np.flatnonzero(differences[best])
    has_types, has_long_spans = any(split(tag)[1] for tag in tags), (starts != ends).any()
    if not known and not has_types and (len(faults) > 0.1 * len(path) or not has_long_spans):
        return plain  # Letters that happen to be those of a scheme.
    if len(faults):
        notice(
            f"The tags follow the {candidates[best].scheme} scheme, except for {counted(len(faults), 'tag')}, first "
            f"{quoted([as_given[numbers[faults[0]]]])} in sentence {sentence_of[faults[0]]:,}. "
            "A tag that continues no span is taken to start one."
        )
    shows_only_now = (
        known and known.scheme == "IO" and known.notation != "bare" and candidates[best].scheme in _WHERE_SPANS_TOUCH
    )
    if not known or shows_only_now:
        return candidates[best], path
    if np.count_nonzero(differences[list(SCHEMES).index(str(known.scheme))]) > len(faults):
        notice(
            f"These tags follow the {candidates[best].scheme} scheme. The model learns their spans, but goes on "
            f"writing {known.scheme}. To change that, train a new model."
        )
    return states, path


def _extended(known: States, names: list[Tag], numbers: np.ndarray) -> tuple[States, np.ndarray]:
    new = sorted(set(names) - set(known.names), key=lambda name: (name != OUTSIDE, name))
    places = {name: place for place, name in enumerate(known.names + new)}
    return known._replace(names=list(places)), np.array([places[name] for name in names], np.int16)[numbers]
