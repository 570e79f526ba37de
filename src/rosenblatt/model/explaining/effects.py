"""What a column does to the score: its strongest values or words, its direction, or its curve."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.date import DatePlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.pair import PairPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.model.explaining.weights import coef_of, spans, typical_features

if TYPE_CHECKING:
    from rosenblatt.model.model import Model

_PUNCTUATION = ".,:;'\"()[]-、。‘’“”"


class Tendency(NamedTuple):
    """The values or words of a column that speak for each class, the strongest first."""

    by_class: list[tuple[list[str], str]]

    def text(self, room: int) -> str:
        """Such as "female → yes; male → no". To fit, it names fewer: a cut could join a value to the wrong class."""
        texts = (
            "; ".join(f"{', '.join(names[:values])} → {own}" for names, own in self.by_class[:classes])
            for classes, values in [(3, 2), (3, 1), (2, 1), (1, 1)]
        )
        return next((text for text in texts if len(text) <= room), "")


class ColumnCurve(NamedTuple):
    """What a column of numbers adds to the score. Straight lines join the points, and it is level beyond them."""

    column: str
    values: np.ndarray  # in the file's units
    scores: np.ndarray  # a row for each plane


def curves(model: "Model", columns: Sequence[int]) -> list[ColumnCurve]:
    """The curves of those of these columns that have knots or a long tail."""
    coef, places = coef_of(model), spans(model)
    return [
        ColumnCurve(plan.column, *plan.curve(coef[:, span]))
        for plan, span in (places[at] for at in columns if places)
        if isinstance(plan, NumberPlan) and plan.is_curved
    ]


def feature_effects(
    plan: Plan, coef: np.ndarray, most: int, among: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of a column's strongest features, and for each a row of what it adds to each plane's score.

    A category is measured from the column's usual mix. The mask `among` marks the features that may be named.
    """
    if isinstance(plan, NumberPlan):
        positions = np.arange(plan.density if plan.is_curved else 0, plan.width)[:most]
        return positions, coef[:, positions].T
    if isinstance(plan, CategoryPlan):
        coef = coef - (coef @ typical_features(plan))[:, None]
    if isinstance(plan, DatePlan):
        coef = _from_usual_dates(plan, coef)
    reach = reaches(plan)
    listed = np.flatnonzero(reach if among is None else reach * among)
    positions = listed[np.argsort(-(np.abs(coef).max(axis=0) * reach)[listed], kind="stable")[:most]]
    return positions, coef[:, positions].T


def _from_usual_dates(plan: DatePlan, coef: np.ndarray) -> np.ndarray:
    """A weekday is measured from the usual mix of weekdays, and so on. A gap is measured from the usual date."""
    parts, shares = np.array([value.partition("=")[0] for value in plan.values]), typical_features(plan)
    centred = coef - (coef @ shares)[:, None]
    for own in (np.flatnonzero(parts == part) for part in set(parts)):
        centred[:, own] = coef[:, own] - np.average(coef[:, own], axis=1, weights=shares[own])[:, None]
    return centred


def reaches(plan: Plan) -> np.ndarray:
    """How much each feature's weight counts in a list of the strongest: the more rows have the feature, the more.

    Pieces of words say little to a reader, and a word beside a sign only repeats the word, so they do not count.
    """
    if isinstance(plan, CategoryPlan | DatePlan):
        return np.sqrt(typical_features(plan))
    if isinstance(plan, PairPlan):  # Only a table of categories has weights that can be read one by one.
        return np.sqrt(typical_features(plan)) if _is_table(plan) else np.zeros(plan.width)
    if not isinstance(plan, TextPlan):
        return np.ones(plan.width)
    shares = np.array(plan.counts) / plan.rows if plan.counts else np.ones(len(plan.values))
    words = plan.values[: plan.words]
    listed = [" " not in each or each.replace(" ", "").isalnum() for each in words] + [False] * plan.pieces
    rarity = 1 - np.log(shares) if plan.is_weighed else 1.0
    return np.pad(np.sqrt(shares) * rarity * listed, (0, plan.width - len(plan.values)))


def _is_table(plan: PairPlan) -> bool:
    return isinstance(plan.first, CategoryPlan) and isinstance(plan.second, CategoryPlan)


def is_punctuation(word: str) -> bool:
    """Whether a word is only signs that part sentences. They have weights like any word, but tell a reader nothing."""
    return not word.strip(_PUNCTUATION)


def tendencies(
    model: "Model", columns: Sequence[int], classes: Sequence[str], among: np.ndarray | None = None
) -> list[Tendency]:
    """The mask `among` marks the features that may be named."""
    coef, places, found = coef_of(model), spans(model), []
    for column in columns:
        plan, span = places[column] if places else (None, slice(column, column + 1))
        by_class: dict[int, list[str]] = {}
        for name, effect in _signs(plan, coef[:, span], None if among is None else among[span]):
            if effect.any():
                by_class.setdefault(int(effect[0] > 0 if len(effect) == 1 else effect.argmax()), []).append(name)
        found.append(Tendency([(names, classes[own]) for own, names in by_class.items()]))
    return found


def _signs(plan: Plan | None, coef: np.ndarray, among: np.ndarray | None) -> list[tuple[str, np.ndarray]]:
    if isinstance(plan, NumberPlan) and plan.knots:
        values, scores = plan.curve(coef)
        scores = scores - scores.mean(axis=0) if len(coef) > 1 else scores
        peaks = scores.argmax(axis=1) if len(coef) > 1 else [scores.argmax(), scores.argmin()]
        strongest = sorted(dict.fromkeys(peaks), key=lambda at: -np.abs(scores[:, at]).max())
        names = ["low", *(f"about {float(f'{value:.4g}'):.12g}" for value in values[1:-1]), "high"]
        return [(names[at], scores[:, at]) for at in strongest]
    if isinstance(plan, PairPlan):
        return _corners(plan, coef, among)
    if plan is None or isinstance(plan, NumberPlan):
        return [("high", coef[:, 0]), ("low", -coef[:, 0])]
    positions, effects = feature_effects(plan, coef, 20, among)
    if isinstance(plan, TextPlan):
        words = zip((plan.values[at] for at in positions), effects, strict=True)
        return [(f'"{word}"', effect) for word, effect in words if not is_punctuation(word)]
    names = [name[len(plan.column) + 1 :] for name in np.array(plan.names(), object)[positions]]
    return list(zip(names, effects, strict=True))


def _corners(plan: PairPlan, coef: np.ndarray, among: np.ndarray | None) -> list[tuple[str, np.ndarray]]:
    """What a pair adds for each category, or each end of the numbers, of one column with each of the other."""
    (names, first), (other_names, second) = _landmarks(plan.first), _landmarks(plan.second)
    features = np.kron(first, second)
    effects = (features - typical_features(plan)) @ coef.T
    shares = np.outer(_shares(plan.first), _shares(plan.second)).ravel()
    allowed = np.ones(len(features), bool) if among is None else np.count_nonzero(features[:, ~among], axis=1) == 0
    order = np.argsort(-np.abs(effects).max(axis=1) * np.sqrt(shares), kind="stable")
    both = [f"{name} × {other}" for name in names for other in other_names]
    return [(both[at], effects[at]) for at in order[allowed[order]][:20]]


def _landmarks(side: NumberPlan | CategoryPlan) -> tuple[list[str], np.ndarray]:
    """Some values of a column, each with its row of features."""
    if isinstance(side, CategoryPlan):
        return [name[len(side.column) + 1 :] for name in side.names()], np.eye(side.width)
    return ["low", "high"], side.curve(np.eye(side.width))[1].T[[0, -1]]


def _shares(side: NumberPlan | CategoryPlan) -> np.ndarray:
    return typical_features(side) if isinstance(side, CategoryPlan) else np.full(2, 0.5)
