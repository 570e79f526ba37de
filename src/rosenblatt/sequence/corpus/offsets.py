"""The spans of a text as annotation tools write them, and the signs that their offsets are not counted as ours are."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any, NamedTuple, Self

from rosenblatt.errors import InputError
from rosenblatt.sequence.dictionary import Phrase
from rosenblatt.sequence.raw.plain_rule import LETTER_OR_DIGIT
from rosenblatt.wording import counted, quoted

HOW_TO_COUNT = "Count offsets in code points from 0, with the end after the last one"
_INSIDE_A_WORD = re.compile(rf"(?<={LETTER_OR_DIGIT}){LETTER_OR_DIGIT}")
_FEWEST_TO_TELL = 5
_COVERED_KEYS = ("text", "entity", "mention")
# For each other way to count, the size of each code point of a text.
_COUNTINGS: dict[str, Callable[[str], list[int]]] = {
    "an emoji counts as two, as in JavaScript": lambda text: [1 + (sign > "\uffff") for sign in text],
    "CR LF counts as one": lambda text: [int(sign != "\r") for sign in text],
    "they count bytes": lambda text: [len(sign.encode(errors="replace")) for sign in text],
}


class GivenSpan(NamedTuple):
    start: int
    end: int
    label: str
    covered: object = None  # the text that it should cover, if it says
    was_inclusive: bool = False  # whether that text showed its end to be inside it, so that 1 was added


class Habits(NamedTuple):
    """How a file writes its spans. One span cannot tell: a type or a canonical name may be spelt like its text."""

    text_first: bool = False  # in a list, before the type
    exclusive: bool = False  # Its ends are, and only a text under a usual key can say otherwise.

    @classmethod
    def of(cls, records: Iterable[tuple[object, object]]) -> Self:
        """Those of most spans. A record is a text, and what stands under its key for spans."""
        known = [(text, given) for text, given in records if isinstance(text, str) and isinstance(given, list)]
        third_is_text = []
        for text, given in known:
            for span in given:
                match span:
                    case [int(start), int(end), str(third), str() | int(), *_]:
                        third_is_text.append(third.strip() in _readings(text, start, end))
        habits = cls(text_first=2 * sum(third_is_text) > len(third_is_text))
        inclusive = exclusive = 0
        for text, given in known:
            with suppress(InputError):  # Reading the record says what is wrong with it.
                for _, end, _, covered, was_inclusive in given_spans(given, "", text, habits):
                    inclusive += was_inclusive
                    exclusive += not was_inclusive and (covered is not None or not text[end : end + 1].strip())
        return habits._replace(exclusive=exclusive >= max(inclusive, 1))


def given_spans(given: object, key: str, text: str, habits: Habits) -> Iterator[GivenSpan]:
    """Those that stand under a key of a record, but for any that an annotator rejected."""
    if isinstance(given, dict) and all(isinstance(each, dict) for each in given.values()):
        given = [  # CLUENER's, by type and text
            {"within": within, "label": label, "text": covered}
            for label, by_text in given.items()
            for covered, places in by_text.items()
            for within in (places if isinstance(places, list) else [places])
        ]
    for span in given if isinstance(given, list) else [given]:
        if habits.text_first and isinstance(span, list) and len(span) > 3:
            span = {"start": span[0], "end": span[1], "text": span[2], "label": span[3]}
        match span:
            case {"answer": "reject" | "ignore"}:
                continue
            case (
                [int(start), int(end), str() | int() as label, *_]
                | {"start": int(start), "end": int(end), "label": str() | int() as label}
                | {"start": int(start), "end": int(end), "labels": [str() as label]}
                | {"start": int(start), "end": int(end), "type": str() as label}
                | {"start_offset": int(start), "end_offset": int(end), "label": str() | int() as label}
            ) if str(label).strip():
                without, with_end = _readings(text, start, end)
                covered = _covered(span, label, (without,) if habits.exclusive else (without, with_end))
                is_inclusive = isinstance(covered, str) and covered.strip() == with_end != without
                yield GivenSpan(start, end + 1 if is_inclusive else end, str(label).strip(), covered, is_inclusive)
            case {"within": [int(start), int(last)], "label": str(label), "text": covered} if label.strip():
                yield GivenSpan(start, last + 1, label.strip(), covered)
            case _:
                raise InputError(
                    f"{quoted([span])} under {quoted([key])} is no span. Give its start, its end and its type; or, for "
                    "one class to a text, use `rosenblatt train`"
                )


def _readings(text: str, start: int, end: int) -> tuple[str, str]:
    return text[start:end].strip(), text[start : end + 1].strip()


def _covered(span: Any, label: object, readings: tuple[str, ...]) -> object:
    """The text that a span gives: under a usual key, or else anywhere if it is one of these readings of its offsets."""
    usual = (span[key] for key in _COVERED_KEYS if isinstance(span, dict) and key in span)
    others = (each for each in (span.values() if isinstance(span, dict) else span) if each and each != label)
    return next(chain(filter(None, usual), (each for each in others if each in readings)), None)


def check_offsets(text: str, spans: Sequence[GivenSpan]) -> None:
    """Refuse spans that miss their text, or that cut words which another way of counting would leave whole."""
    for start, end, _, covered, _ in spans:
        shown = f"the span from {start} to {end}"
        if 0 <= start == end and covered is None and text[start : end + 1].strip():
            raise InputError(
                f"{shown} is empty, unless ends are inclusive and it covers {quoted([text[start]])}. If they are, "
                "add 1 to each end in the file. Otherwise remove this span"
            )
        if not 0 <= start < end <= len(text) or not text[start:end].strip():
            raise InputError(f"{shown} covers no word of a text of {counted(len(text), 'character')}. {HOW_TO_COUNT}")
        if isinstance(covered, str) and text[start:end].strip() != covered.strip():
            raise InputError(
                f"{shown} covers {quoted([text[start:end]])}, but should cover {quoted([covered])}. {HOW_TO_COUNT}"
            )
    cut = next((span for span in spans if span.covered is None and cuts_a_word(text, span.start, span.end)), None)
    if cut is None:
        return
    for counting, sizes in _COUNTINGS.items():
        places: dict[int, int] = {}
        for place, offset in enumerate(accumulate(sizes(text), initial=0)):
            places.setdefault(offset, place)
        if all(
            start in places and end in places and _stands_apart(text, places[start], places[end])
            for start, end, *_ in spans
        ):
            raise InputError(
                f"the span from {cut.start} to {cut.end} covers {quoted([text[cut.start : cut.end]])}, but would cover "
                f"{quoted([text[places[cut.start] : places[cut.end]]])} if {counting}. {HOW_TO_COUNT}"
            )


def ends_are_inclusive(spans: Iterable[tuple[str, Phrase]]) -> bool:
    """Whether nearly all of several different spans, each with its text, stop one letter short of a word's end."""
    is_short = {
        text[start:end]: cuts_a_word(text, end, end) and _stands_apart(text, start, end + 1)
        for text, (start, end, _) in spans
    }
    return len(is_short) >= _FEWEST_TO_TELL and sum(is_short.values()) >= 0.8 * len(is_short)


def cuts_a_word(text: str, start: int, end: int) -> bool:
    return bool(_INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end))


def _stands_apart(text: str, start: int, end: int) -> bool:
    """Whether it is whole words, with no white space at its ends."""
    own = text[start:end]
    return own == own.strip() != "" and not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
