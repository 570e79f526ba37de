"""How a prediction compares with the truth: by token, and by span."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.sequence.schemes import OUTSIDE, Notation, Tag, annotated, prefixed, spans, split
from rosenblatt.sequence.sentences import Tags

UNTYPED = "span"  # the type of spans whose tags name none
WORD = "word"


@dataclass
class TagCounts:
    """Counts of two parts of a corpus add up to those of the whole.

    The last three count spans of each type, if `of_spans`, and otherwise tokens of each tag.
    """

    of_spans: bool
    sentences: int = 0
    tokens: int = 0
    right_tokens: int = 0
    unknown: int = 0  # tokens whose word training has not seen
    right_unknown: int = 0
    pairs: Counter[tuple[Tag, Tag]] = field(default_factory=Counter)  # the truth, and the prediction
    true: Counter[Tag] = field(default_factory=Counter)
    predicted: Counter[Tag] = field(default_factory=Counter)
    right: Counter[Tag] = field(default_factory=Counter)

    @classmethod
    def of_tokens(cls, of_spans: bool, sentences: int, right: np.ndarray, unknown: np.ndarray | None) -> Self:
        among_unknown = right[:0] if unknown is None else right[unknown]
        return cls(of_spans, sentences, len(right), int(right.sum()), len(among_unknown), int(among_unknown.sum()))

    @classmethod
    def of_tags(
        cls, true: Tags, predicted: Tags, bounds: np.ndarray, unknown: np.ndarray | None, notation: Notation | None
    ) -> Self:
        """Of the tokens that are annotated. With a `notation`, the tags mark spans."""
        sentences, (known, bounds) = len(bounds) - 1, annotated(true.numbers, bounds)
        true, predicted = (Tags(each.names, each.numbers[known]) for each in (true, predicted))
        truth, given = (np.array(each.names, object)[each.numbers] for each in (true, predicted))
        right = truth == given
        counts = cls.of_tokens(notation is not None, sentences, right, None if unknown is None else unknown[known])
        counts.pairs.update(zip(truth, given, strict=True))
        if notation and counts.tokens:
            wanted, found = (set(typed_spans(each, bounds, notation)) for each in (true, predicted))
            items: list[list[Tag]] = [[kind for kind, _, _ in each] for each in (wanted, found, wanted & found)]
            counts.true, counts.predicted, counts.right = map(Counter, items)
        else:
            counts.true, counts.predicted, counts.right = map(Counter, (truth, given, truth[right]))
        return counts

    def add(self, other: Self) -> None:
        for name, value in vars(other).items():
            if name != "of_spans":
                vars(self)[name] += value

    def figures(self, kind: Tag | None = None) -> dict[str, float]:
        """For one tag or type, or for all together. As in seqeval, a share of nothing is 0."""
        true, predicted, right = (
            each.total() if kind is None else each[kind] for each in (self.true, self.predicted, self.right)
        )
        return {
            "precision": right / max(predicted, 1),
            "recall": right / max(true, 1),
            "f1": 2 * right / max(true + predicted, 1),
        }

    def per_kind(self) -> dict[Tag, dict[str, float]]:
        """For each type of span, or else each tag, the commonest first."""
        kinds = sorted(self.true | self.predicted, key=lambda kind: (-self.true[kind], kind))
        return {kind: {"count": self.true[kind], **self.figures(kind)} for kind in kinds}

    def score(self) -> float:
        if not self.tokens:
            raise InputError("There are no tokens to score. Give at least one sentence that is not empty.")
        return self.figures()["f1"] if self.of_spans else self.right_tokens / self.tokens


def typed_spans(tags: Tags, bounds: np.ndarray, notation: Notation) -> list[tuple[str, int, int]]:
    """The type, the first token and the last token of each span. A token that is not annotated is in none."""
    names = [*prefixed(tags.names, notation), OUTSIDE]
    _, starts, ends = spans(names, tags.numbers, bounds)
    kinds = np.array([split(tag)[1][1:] or UNTYPED for tag in names], object)[tags.numbers[starts]]
    return list(zip(kinds, np.flatnonzero(starts).tolist(), np.flatnonzero(ends).tolist(), strict=True))
