"""What came of learning a batch of rows."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.labels import Label
from rosenblatt.model.measure_lines import headline
from rosenblatt.model.measures import Measures, ScoredRows, measure
from rosenblatt.model.parts import Parts
from rosenblatt.wording import counted, quoted


@dataclass
class Gained:
    """What a model has that it did not have before. Categories and words are by column."""

    classes: list[Label] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    categories: dict[str, int] = field(default_factory=dict)
    ngrams: dict[str, int] = field(default_factory=dict)

    @classmethod
    def between(cls, before: Parts, after: Parts) -> "Gained":
        assert before.encoding is not None
        assert after.encoding is not None
        classes, columns = set(before.classifier.classes.tolist()), set(before.encoding.needed or _sparse_names(before))
        gained = cls(
            [label for label in after.classifier.classes.tolist() if label not in classes],
            [name for name in after.encoding.needed or _sparse_names(after) if name not in columns],
        )
        earlier = {plan.column: getattr(plan, "values", ()) for plan in before.encoding.plans if plan.width}
        for plan in after.encoding.plans:
            if not (isinstance(plan, CategoryPlan | TextPlan) and plan.column in earlier):
                continue
            if count := len(set(plan.values).difference(earlier[plan.column])):
                (gained.ngrams if isinstance(plan, TextPlan) else gained.categories)[plan.column] = count
        return gained

    def lines(self) -> list[str]:
        found = [
            f"the {one if len(names) == 1 else several} {quoted(names)}"
            for names, one, several in ((self.classes, "class", "classes"), (self.columns, "column", "columns"))
            if names
        ]
        for counts, thing in ((self.categories, "value"), (self.ngrams, "n-gram")):
            if counts:
                found.append(f"{counted(sum(counts.values()), thing)} in {quoted(counts)}")
        return [f"Gained {'; '.join(found)}"] if found else []


def _sparse_names(parts: Parts) -> list[str]:
    return parts.schema.feature_names() if parts.schema.is_sparse else []


@dataclass
class Lesson:
    """Print it for a summary. The figures are of the new rows, each as it was scored before it was learnt."""

    classes: list[Label]
    rows: int
    gained: Gained
    scored: ScoredRows
    """In file order. Of very many rows, an even sample."""
    numbers: np.ndarray
    """Which rows those are, from 0."""
    sought: int = 1
    """Of two classes, the number of the one that the user wants found."""

    @cached_property
    def measures(self) -> Measures:
        return replace(measure(self.classes, [self.scored]), sought=self.sought)

    @property
    def accuracy(self) -> float | None:
        return self.measures.accuracy

    def to_dict(self) -> dict[str, Any]:
        figures = {"held_out_accuracy": self.accuracy, "held_out": self.measures.headline()}
        return {"classes": self.classes, "rows": self.rows, **figures, "gained": asdict(self.gained)}

    def __str__(self) -> str:
        detail = f" on {counted(len(self.numbers), 'row')}, each scored before it was learnt"
        figure = headline(self.measures, "Held-out accuracy", detail)
        return "\n".join([f"Learnt {counted(self.rows, 'row')}", *self.gained.lines(), *figure])
