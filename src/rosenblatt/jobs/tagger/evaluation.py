"""`tagger evaluate`: a model's figures on tagged sentences, a block at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.jobs.results import Result
from rosenblatt.jobs.tagger.reading import as_models_tags, corpus_for, numbers_caveat
from rosenblatt.model.file.model_file import opened_tagger
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.corpus.blocks import SentenceBlock
from rosenblatt.sequence.corpus.files import Location
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.selection import Purpose
from rosenblatt.sequence.measures import TagCounts
from rosenblatt.sequence.schemes import Tag
from rosenblatt.sequence.segmenter import Segmenter
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.wording import counted, percent, shortened, table

_MOST_CONFUSIONS = 10
_MOST_KINDS = 60  # in the table; the JSON has all


@dataclass(repr=False)
class TaggerEvaluation(Result):
    """For a segmenter a token is a true word, which is right if it was cut out exactly."""

    counts: TagCounts
    segments: bool
    unseen: dict[Tag, int]  # the tags that the model lacks, and their tokens
    caveats: list[str]

    @property
    def accuracy(self) -> float:
        return self.counts.right_tokens / max(self.counts.tokens, 1)

    @property
    def unknown_accuracy(self) -> float | None:
        return self.counts.right_unknown / self.counts.unknown if self.counts.unknown else None

    def confusions(self) -> list[tuple[Tag, Tag, int]]:
        wrong = [
            (true, predicted, count) for (true, predicted), count in self.counts.pairs.items() if true != predicted
        ]
        return sorted(wrong, key=lambda each: (-each[2], each))[:_MOST_CONFUSIONS]

    def headline(self, prefix: str = "") -> list[str]:
        counts, unit = self.counts, "word" if self.segments else "token"
        size = f"{counted(counts.tokens, unit)} in {counted(counts.sentences, 'sentence')}"
        lines = []
        if counts.of_spans:
            precision, recall, f1 = map(percent, counts.figures().values())
            spans = size if self.segments else counted(counts.true.total(), "span")
            lines.append(f"{prefix}F1 {f1} on {spans} (precision {precision}, recall {recall})")
        if not self.segments:
            commonest = percent(max(_true_tags(counts).values()) / counts.tokens)
            name = f"{prefix}accuracy".capitalize()
            lines.append(f"{name} {percent(self.accuracy)} on {size} (always guessing the commonest tag: {commonest})")
        if counts.unknown:
            lines.append(
                f"Words that training has not seen: {percent(self.unknown_accuracy)} of {counts.unknown:,} are right"
            )
        return lines

    def lines(self) -> list[str]:
        lines = self.headline() + self.caveats
        if not self.segments:
            lines += table_of_kinds(self.counts)
        if confusions := [[true, predicted, f"{count:,}"] for true, predicted, count in self.confusions()]:
            lines += ["", "Commonest confusions", *table([["true", "predicted", "times"], *confusions], left=2)]
        return lines

    def _figures(self) -> dict[str, Any]:
        counts = self.counts
        figures = {"sentences": counts.sentences, "tokens": counts.tokens, "accuracy": self.accuracy}
        unknown = {"unknown_tokens": counts.unknown, "unknown_accuracy": self.unknown_accuracy}
        kinds = (
            counts.figures() | {"per_type": counts.per_kind()} if counts.of_spans else {"per_tag": counts.per_kind()}
        )
        confusions = [dict(zip(("true", "predicted", "count"), each, strict=True)) for each in self.confusions()]
        return figures | unknown | kinds | {"unseen_tags": self.unseen, "confusions": confusions}


def evaluate(path: Location, sources: Sequence[Location], options: CorpusOptions) -> TaggerEvaluation:
    model = opened_tagger(path)
    return measured(model, corpus_for(model, sources, options, Purpose()).labelled_blocks())


def measured(model: SequenceEstimator, blocks: Iterable[SentenceBlock]) -> TaggerEvaluation:
    counts = TagCounts(model.chain_.states.scheme is not None)
    for block in blocks:
        if isinstance(model, StructuredPerceptron):
            counts.add(model.count(block.tokens, as_models_tags(model, block.tags)))
        elif isinstance(model, Segmenter):
            counts.add(model.count(block.tokens))  # type: ignore[arg-type]
    if not counts.tokens:
        raise InputError(f"No token has a tag to be scored against. Choose another column with {argument('label')}.")
    if not isinstance(model, StructuredPerceptron):
        return TaggerEvaluation(counts, True, {}, [])
    known = set(model.classes_)
    unseen = {tag: count for tag, count in _true_tags(counts).most_common() if tag not in known}
    if unseen:
        advice = f" Check {argument('label')}." if 2 * sum(unseen.values()) > counts.tokens else ""
        named = shortened([f"{tag} ({counted(count, 'token')})" for tag, count in unseen.items()])
        notice(f"Tags that the model has never seen count as wrong: {named}.{advice}")
    return TaggerEvaluation(counts, False, unseen, numbers_caveat(model))


def table_of_kinds(counts: TagCounts) -> list[str]:
    """After an empty line, a row for each type of span, or else each tag."""
    rows = [
        [kind, f"{figures['count']:,}", *(percent(figures[name]) for name in ("precision", "recall", "f1"))]
        for kind, figures in counts.per_kind().items()
    ]
    heading = ["type", "spans"] if counts.of_spans else ["tag", "tokens"]
    lines = ["", *table([[*heading, "precision", "recall", "F1"], *rows[:_MOST_KINDS]])] if rows else []
    if len(rows) > _MOST_KINDS:
        lines.append(f"and {len(rows) - _MOST_KINDS:,} more, which {argument('json')} gives")
    return lines


def _true_tags(counts: TagCounts) -> Counter[Tag]:
    tags: Counter[Tag] = Counter()
    for (true, _), count in counts.pairs.items():
        tags[true] += count
    return tags
