"""JSON Lines from annotation tools: a text with spans by offset, or tokens with a list of tags."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.formats import jsonl
from rosenblatt.reading.formats.sources import Source
from rosenblatt.sequence.corpus import blocks
from rosenblatt.sequence.corpus.blocks import SentenceBlock, Tagging, TagReader, Token
from rosenblatt.sequence.corpus.offsets import (
    HOW_TO_COUNT,
    GivenSpan,
    Habits,
    check_offsets,
    cuts_a_word,
    ends_are_inclusive,
    given_spans,
)
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.selection import Purpose, are_tags
from rosenblatt.sequence.dictionary import Phrase
from rosenblatt.sequence.raw.running_text import Sentence
from rosenblatt.sequence.schemes import OUTSIDE, States, look_like_spans, with_spans
from rosenblatt.sequence.sentences import bounds_of
from rosenblatt.wording import counted, quoted, spell

_TEXT_KEYS, _TOKEN_KEYS = ("text", "data", "content", "sentence"), ("tokens", "words")
_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations")
_TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "upos")
_TAG = str | int | float | None  # pandas writes 1.0 for 1, and NaN for a gap.
_TOKEN_TAG = re.compile(r"([BI])-([A-Z]+(?:[-_][A-Z]+)*)")  # Some mark each token with its tag. B-cell is a type.
_JSON = re.compile(r'\s*(\{\s*"[^"]*"\s*:|\[\s*(\{\s*"|\[\s*"|".*",\s*\{))')
_ON_MANY_LINES = re.compile(r'\s*(\[\s*[\[{]?|\{)[ \t]*\r?\n\s*["\[{]')


class TaggedRecord(NamedTuple):
    line: int
    fields: dict[str, Any]


def recognises(head: list[str]) -> bool:
    """Whether a file is JSON. It may not be JSON Lines, which reading it then says."""
    start = "".join(line for line in head[:20] if not line.lstrip().startswith(("#", "//", "```"))).lstrip("\ufeff")
    return bool(_JSON.match(start) or _ON_MANY_LINES.match(start))


class RecordFile:
    """Which keys hold what is told from the first records."""

    def __init__(self, source: Source, options: CorpusOptions, purpose: Purpose) -> None:
        self.source, self.name, self.purpose = source, source.name, purpose
        self.tag_reader = TagReader(self.name, options.tag_names(), {"-100": None})
        first = [record.fields for record in next(self.batches())]
        keys = list(dict.fromkeys(key for fields in first for key in fields))
        self.text = options.word or next((key for key in _TEXT_KEYS if key in keys), "text")
        filled = {key for fields in first for key, value in fields.items() if value}
        self.span_keys = [options.label] if options.label else sorted(_SPAN_KEYS, key=lambda key: key not in filled)
        self.tokens, tags = _token_keys(first, options) if first else (None, None)
        spans = next(filter(None, map(self._span_key, first)), None)
        has_offsets = spans in filled and not any(_is_list_of(each.get(spans) or None, _TAG) for each in first)
        needs_tags = purpose.labelled and not purpose.segment
        if needs_tags and self.text in keys and (tags is None or (has_offsets and tags not in _TAG_KEYS)):
            self.tokens = None
        self.label = tags if self.tokens else spans
        if self.tokens and not purpose.labelled:
            self.label = options.label or _key_to_fill(first, tags, purpose)
        self.habits = Habits.of((each.get(self.text), each.get(str(spans))) for each in first)
        self.cut_words: list[tuple[int, str]] = []  # the line and the text of each span that ends or starts in a word
        self.inclusive_line = self.unchecked_line = 0  # the first with an inclusive end, and with a span without text
        if first and purpose.labelled:
            self._check(keys)

    def describe(self) -> str:
        if self.tokens is None:
            return f"spans from {quoted([self.label])}, in the text of {quoted([self.text])}"
        words = f"words from {quoted([self.tokens])}"
        return words if self.purpose.segment else f"tags from {quoted([self.label])}, {words}"

    def batches(self) -> Iterator[list[TaggedRecord]]:
        part, size = [], 0
        for line, value in jsonl.values(self.source):
            holds_many = isinstance(value, list) and not any(isinstance(each, str) for each in value[:1])
            for each in value if holds_many else [value]:
                part.append(record := TaggedRecord(line, self._as_fields(each, line)))
                size += 1 + sum(len(field) for field in record.fields.values() if isinstance(field, str | list))
                if size >= 4 * blocks.BLOCK_SIZE:
                    yield part
                    part, size = [], 0
        yield part

    def blocks(self) -> Iterator[SentenceBlock]:
        refused = 0
        for part in self.batches():
            records = [record for record in part if record.fields.get("answer") not in ("reject", "ignore")]
            refused += len(part) - len(records)
            if self.tokens is None:
                yield self._cut(records)
            else:
                records = [record for record in records if self.sentence_of(record)]
                tagging = [] if self.purpose.segment else list(map(self._tags_of, records))
                yield SentenceBlock(list(map(self.sentence_of, records)), tagging)
        if refused:
            notice(f'{self.name}: left out {counted(refused, "record")} whose "answer" is "reject" or "ignore".')
        if self.cut_words:
            line, text = self.cut_words[0]
            notice(
                f"{self.name}: words are cut at the ends of {counted(len(self.cut_words), 'span')}, first "
                f"{quoted([text])} in line {line:,}. If that is not meant, correct the offsets. {HOW_TO_COUNT}."
            )

    def text_of(self, record: TaggedRecord) -> str:
        if not isinstance(text := record.fields.get(self.text), str):
            raise self._fault(
                record, f"there is no text under {quoted([self.text])}. Name its key with {argument('word')}"
            )
        return text

    def sentence_of(self, record: TaggedRecord) -> Sentence:
        if not _is_list_of(tokens := record.fields.get(str(self.tokens)), str):
            raise self._fault(record, f"{quoted([self.tokens])} is no list of strings. Give each token as one")
        sentence = Sentence(tokens or ())
        sentence.text = text if isinstance(text := record.fields.get("text"), str) else None
        return sentence

    def _check(self, keys: Iterable[str]) -> None:
        if self.purpose.segment and self.tokens is None:
            raise InputError(f'{self.name} does not say where words end. Give each record a list of "tokens".')
        if not self.purpose.segment and self.label is None:
            raise InputError(
                f'{self.name} has no spans or tags under the keys {quoted(keys)}. Give each record a "text" and its '
                f'"spans", or "tokens" and as many "tags"; or name the keys with {argument("word")} and '
                f"{argument('label')}."
            )

    def _span_key(self, fields: dict[str, Any]) -> str | None:
        """Files that were joined may have different ones."""
        return next((key for key in self.span_keys if isinstance(fields.get(key), list | dict)), None)

    def _as_fields(self, value: object, line: int) -> dict[str, Any]:
        match value:
            case dict():
                return value
            case [str(text), dict(rest)]:  # spaCy's tuple
                return {"text": text} | rest
        raise self._fault(TaggedRecord(line, {}), "this is no record. Give each line a JSON object")

    def _tags_of(self, record: TaggedRecord) -> list[str | None]:
        tags, tokens = record.fields.get(str(self.label)), len(record.fields[str(self.tokens)])
        if not isinstance(tags, list) or not _is_list_of(tags, _TAG) or len(tags) != tokens or "" in tags:
            raise self._fault(
                record, f"{quoted([self.label])} needs a tag for each of {counted(tokens, 'token')}. Correct it"
            )
        return [None if tag is None or tag != tag else self.tag_reader.read(spell(tag), record.line) for tag in tags]

    def _cut(self, records: list[TaggedRecord]) -> SentenceBlock:
        """As the model would cut them, but so that each span is whole tokens of one sentence."""
        texts = list(map(self.text_of, records))
        whole, offsets = "".join(texts), bounds_of(texts)
        of_each = list(map(self._spans_of, records))
        if ends_are_inclusive((text, span) for text, own in zip(texts, of_each, strict=True) for span in own):
            line, text = self.cut_words[0]
            raise InputError(
                f"{self.name}: the spans stop one letter short, such as {quoted([text])} in line {line:,}. "
                "Add 1 to each end."
            )
        spans = [
            Phrase(offset + start, offset + end, label)
            for own, offset in zip(of_each, offsets.tolist(), strict=False)
            for start, end, label in own
        ]
        (tokens, bounds, _), starts, ends = self.purpose.splitter.split(texts, spans=[span[:2] for span in spans])
        firsts = np.searchsorted(starts, offsets)
        bounds = np.unique(firsts) if self.purpose.raw else bounds
        like = self.purpose.states if self.purpose.states and self.purpose.states.scheme else States("BIO", [OUTSIDE])
        like = like._replace(names=list(dict.fromkeys([OUTSIDE, *like.names])))
        among_tokens = [
            (int(starts.searchsorted(start)), int(starts.searchsorted(end)), label) for start, end, label in spans
        ]
        states, path = with_spans(like, np.zeros(len(tokens), np.int16), among_tokens)
        tags = states.spellings()[states.spelling_of(path, bounds)].tolist()

        sentences: list[list[Token]] = []
        tagging: Tagging = []
        openers = set(firsts.tolist())
        for first, stop in pairwise(bounds.tolist()):
            sentences.append(sentence := Sentence(tokens[first:stop]))
            sentence.text = whole[starts[first] : ends[stop - 1]]
            if first in openers or "\n" in whole[ends[first - 1] : starts[first]]:
                sentence.opens = "paragraph"
            tagging.append(tags[first:stop])
        return SentenceBlock(sentences, tagging)

    def _spans_of(self, record: TaggedRecord) -> list[Phrase]:
        """In order, and without white space at their ends."""
        text, key = self.text_of(record), self._span_key(record.fields) or str(self.label)
        try:
            given = list(given_spans(record.fields.get(key) or [], key, text, self.habits))
            check_offsets(text, given)
        except InputError as error:
            raise self._fault(record, str(error)) from None
        self._check_ends(record, given)
        spans = set()
        for start, end, label, *_ in given:
            own, name = text[start:end], self.tag_reader.read(label, record.line)
            if name is not None and name != OUTSIDE:
                spans.add(Phrase(end - len(own.lstrip()), start + len(own.rstrip()), name))
        for first, second in pairwise(ordered := sorted(spans)):
            if second.start < first.end:
                both = " and ".join(f"{quoted([text[start:end]])} ({label})" for start, end, label in (first, second))
                raise self._fault(record, f"the spans {both} overlap. Keep one, or train a model for each layer")
        joined = _joined_by_tags(text, ordered)
        self.cut_words += [(record.line, text[start:end]) for start, end, _ in joined if cuts_a_word(text, start, end)]
        return joined

    def _check_ends(self, record: TaggedRecord, spans: list[GivenSpan]) -> None:
        """Once a file has an inclusive end, only a span's own text says where it stops."""
        if any(span.was_inclusive for span in spans):
            self.inclusive_line = self.inclusive_line or record.line
        if not all(isinstance(span.covered, str) for span in spans):
            self.unchecked_line = self.unchecked_line or record.line
        if self.inclusive_line and self.unchecked_line:
            raise InputError(
                f"{self.name}, line {self.inclusive_line:,}: the text of a span shows that its end is inclusive, but a "
                f"span in line {self.unchecked_line:,} has no text to tell by. Add 1 to each inclusive end."
            )

    def _fault(self, record: TaggedRecord, message: str) -> InputError:
        return InputError(f"{self.name}, line {record.line:,}: {message}.")


def _joined_by_tags(text: str, spans: list[Phrase]) -> list[Phrase]:
    """Spans that have B-LOC and I-LOC for types are the parts of one."""
    joined: list[Phrase] = []
    for start, end, label in spans:
        letter, kind = match.groups() if (match := _TOKEN_TAG.fullmatch(label)) else ("B", label)
        if letter == "I" and joined and joined[-1].label == kind and not text[joined[-1].end : start].strip():
            start = joined.pop().start
        joined.append(Phrase(start, end, kind))
    return joined


def _token_keys(records: list[dict[str, Any]], options: CorpusOptions) -> tuple[str | None, str | None]:
    """The key of the tokens, and that of their tags: a usual one, or else the likeliest with a list as long."""
    fields, wanted = records[0], [options.word] if options.word else _TOKEN_KEYS
    tokens = next((key for key in wanted if _is_list_of(fields.get(key), str)), None)
    if tokens is None:
        return None, None
    lists = [key for key, value in fields.items() if key != tokens and _is_list_of(value, _TAG)]
    values = {key: set(_cells(records, key)) for key in reversed(lists) if len(fields[key]) == len(fields[tokens])}
    as_long = sorted(values, key=lambda key: (len(values[key]) < 2, not look_like_spans(values[key])))
    return tokens, next(
        (key for key in ([options.label] if options.label else [*_TAG_KEYS, *as_long]) if key in lists), None
    )


def _key_to_fill(records: list[dict[str, Any]], tags: str | None, purpose: Purpose) -> str:
    """Where predicted tags overwrite nothing but the model's own."""
    keys = chain(filter(None, [tags]), ["tags"], (f"tags_{number}" for number in count(2)))
    return next(
        key
        for key in keys
        if all(isinstance(fields.get(key), list | None) for fields in records)
        and are_tags(_cells(records, key), purpose.tags)
    )


def _cells(records: list[dict[str, Any]], key: str) -> list[str]:
    """What the lists under a key hold, but for gaps."""
    lists = (fields[key] for fields in records if isinstance(fields.get(key), list))
    return [str(each) for each in chain.from_iterable(lists) if each not in (None, -100)]


def _is_list_of(value: object, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, kind) for each in value)
