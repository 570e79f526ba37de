"""`tagger evaluate --raw`: a model's figures from the raw text of tagged sentences, by offsets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from rosenblatt.errors import notice
from rosenblatt.jobs.results import Result
from rosenblatt.jobs.tagger.evaluation import table_of_kinds
from rosenblatt.jobs.tagger.prediction import Tagger
from rosenblatt.jobs.tagger.reading import as_models_tags, corpus_for, numbers_caveat
from rosenblatt.model.file.model_file import opened_tagger
from rosenblatt.sequence.annotation import Annotation
from rosenblatt.sequence.corpus.blocks import SentenceBlock
from rosenblatt.sequence.corpus.files import Location
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.selection import Purpose
from rosenblatt.sequence.measures import WORD, TagCounts, typed_spans
from rosenblatt.sequence.raw.running_text import RunningText, running_text
from rosenblatt.sequence.schemes import Tag
from rosenblatt.sequence.sentences import bounds_of, end_to_end, numbered
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.wording import counted, percent

Stretch = tuple[Tag, int, int]  # its kind, and its offsets in the joined lines


@dataclass(repr=False)
class RawEvaluation(Result):
    """A token, sentence or span is right only with its exact offsets."""

    labelled: TagCounts  # spans; or else tokens with their tags, which for a segmenter are just the tokens
    segments: bool
    caveats: list[str]
    # These two are empty if the file has no true ones.
    tokens: TagCounts = field(default_factory=lambda: TagCounts(True))
    sentences: TagCounts = field(default_factory=lambda: TagCounts(True))

    def lines(self) -> list[str]:
        parts = [(self.tokens, "token", "Tokens"), (self.sentences, "sentence", "Sentences, from whole paragraphs")]
        if not self.segments:
            parts.append(
                (self.labelled, "span", "Spans")
                if self.labelled.of_spans
                else (self.labelled, "token", "Tagged tokens")
            )
        lines = []
        for counts, unit, title in parts:
            if counts.true or counts is self.labelled:
                precision, recall, f1 = map(percent, counts.figures().values())
                lines.append(
                    f"{title}: F1 {f1} on {counted(counts.true.total(), unit)} (precision {precision}, recall {recall})"
                )
        return lines + self.caveats + ([] if self.segments else table_of_kinds(self.labelled))

    def _figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for name, counts in (("token", self.tokens), ("sentence", self.sentences)):
            figures[f"{name}s"] = counts.true.total() or None
            figures[f"{name}_f1"] = counts.figures()["f1"] if counts.true else None
        return (
            figures
            | self.labelled.figures()
            | {"per_type" if self.labelled.of_spans else "per_tag": self.labelled.per_kind()}
        )


def evaluate_raw(path: Location, sources: Sequence[Location], options: CorpusOptions) -> RawEvaluation:
    """Tokens and tags are found in the text of each sentence, and sentences in that of each paragraph."""
    model = cast(Tagger, opened_tagger(path))
    is_tagger = isinstance(model, StructuredPerceptron)
    result = RawEvaluation(TagCounts(model.chain_.states.scheme is not None), not is_tagger, numbers_caveat(model))
    corpus, guessed = corpus_for(model, sources, options, Purpose(raw=True)), 0
    for block in corpus.labelled_blocks():
        running = running_text(block.tokens, "sentences")
        found = model.annotate(running.lines)
        true_tokens, tokens = _true(running, running.tokens(), running.tokens()), _found(found, "tokens")
        if isinstance(model, StructuredPerceptron):
            _add(result.labelled, *_labelled(model, block, running, found))
        else:
            _add(result.labelled, true_tokens, tokens)
        if corpus.current.has_tokens:
            _add(result.tokens, true_tokens, tokens)
            paragraphs = running_text(block.tokens, "paragraphs")
            true = _true(paragraphs, paragraphs.bounds[:-1], paragraphs.bounds[1:] - 1)
            _add(result.sentences, true, _found(model.annotate(paragraphs.lines), "sentences"))
        guessed += running.guessed
    if guessed:
        notice(
            f"The data has no raw text that fits the tokens of {counted(guessed, 'sentence')}. There the spaces are "
            "guessed, as in training, so the figures are likely to be too high."
        )
    return result


def _labelled(
    model: StructuredPerceptron, block: SentenceBlock, running: RunningText, found: list[Annotation]
) -> tuple[set[Stretch], set[Stretch]]:
    """The true and the predicted spans or tagged tokens, but for those that touch a token that is not annotated."""
    tags, states = numbered(end_to_end(as_models_tags(model, block.tags))), model.chain_.states
    starts, ends = running.in_lines()
    if states.scheme:
        spans = typed_spans(tags, running.bounds, states.notation)
        true: set[Stretch] = {(label, int(starts[first]), int(ends[last])) for label, first, last in spans}
        predicted = _found(found, "spans", "label")
    else:
        tokens = running.tokens()
        tokens = tokens[tags.numbers[tokens] >= 0]
        true = _true(running, tokens, tokens, [tags.names[number] for number in tags.numbers[tokens]])
        predicted = _found(found, "tokens", "tag")
    gaps = np.flatnonzero(tags.numbers < 0)
    if not len(gaps):
        return true, predicted
    is_gap = np.zeros(ends[-1], bool)
    for gap in gaps:
        is_gap[starts[gap] : ends[gap]] = True
    scored = {each for each in true | predicted if not is_gap[each[1] : each[2]].any()}
    return true & scored, predicted & scored


def _true(running: RunningText, firsts: np.ndarray, lasts: np.ndarray, kinds: Sequence[Tag] = ()) -> set[Stretch]:
    starts, ends = running.in_lines()
    return set(zip(kinds or [WORD] * len(firsts), starts[firsts].tolist(), ends[lasts].tolist(), strict=True))


def _found(annotations: list[Annotation], part: str, kind: str | None = None) -> set[Stretch]:
    found = set()
    for annotation, offset in zip(
        annotations, bounds_of([each["text"] for each in annotations]).tolist(), strict=False
    ):
        for item in annotation[part]:
            start, end = item if part == "sentences" else (item["start"], item["end"])
            found.add((item[kind] if kind else WORD, offset + start, offset + end))
    return found


def _add(counts: TagCounts, true: set[Stretch], predicted: set[Stretch]) -> None:
    def kinds(stretches: Iterable[Stretch]) -> Counter[Tag]:
        return Counter(kind for kind, _, _ in stretches)

    counts.true += kinds(true)
    counts.predicted += kinds(predicted)
    counts.right += kinds(true & predicted)
