"""One update written out with its numbers, all of which come from the trace."""

import numpy as np

from rosenblatt.model.explaining.weights import without_residue
from rosenblatt.pages.rendering import Json
from rosenblatt.pages.report.names import RowNamer
from rosenblatt.plot.rows import dense
from rosenblatt.plot.updates import Planes, TracedUpdate, UpdateHistory
from rosenblatt.plot.views import MAX_NUMBERED
from rosenblatt.plot.words import number, row_number, shortened, vector

MAX_WRITTEN = 4  # features in a vector that is written out, and terms in a sum
MAX_LISTED = 8  # features in the table that stands for a longer vector

Passage = dict[str, Json]
"""A `head` and its `lines`, and perhaps a `table` whose first row is its header."""

_ORDERS = {
    "online": "An epoch visits each row in turn, and updates at each mistake.",
    "batch": "An epoch finds all its mistakes first, and then adds them. They are shown here one at a time.",
    "random": "Each update is made on a mistake that is drawn at random.",
}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Arithmetic:
    """Without `shows_values`, it gives neither a row's name nor any number from which its x would follow."""

    def __init__(self, history: UpdateHistory, place: RowNamer, shows_values: bool) -> None:
        self.history, self.place, self.shows_values = history, place, shows_values
        self.examples, self.arguments, self.margin = history.examples, history.arguments, history.attributes["margin_"]
        self.units, self.classes = self.examples.units, self.examples.class_names
        self.is_short = shows_values and self.units.width <= MAX_WRITTEN and self.examples.kernel != "precomputed"
        self.product = "xⱼ·x" if self.examples.kernel == "linear" else "K(xⱼ, x)"

    def start(self) -> list[Passage]:
        state, lines = self.history.start(), []
        if self.history.is_dual:
            lines.append("Every α is 0, and b = 0.")
        elif not state.coef.any() and not state.intercept.any():
            lines.append(f"w = {vector(state.coef[0]) if self.is_short else 0}, b = 0")
        elif self.is_short and len(state.coef) <= MAX_LISTED:
            for k, (w, b) in enumerate(zip(*state, strict=True)):
                lines.append(f"w{self._of(k)} = {vector(w)}, b{self._of(k)} = {number(b)}")
        else:
            lines.append("Training starts from the weights that it was given.")
        lines.append(f"The learning rate is η = {number(self.history.rate)}.")
        return [{"head": "Before any update", "lines": lines}, {"head": "The rule", "lines": self._rule()}]

    def blocks(self, update: TracedUpdate) -> list[Passage]:
        change = self._dual_change(update) if self.history.is_dual else self._primal_change(update)
        return [self._row(update), self._score(update), self._reason(update), change]

    def _rule(self) -> list[str]:
        classes, margin = self.classes, number(self.margin)
        score = f"Σ αⱼ yⱼ {self.product} + b" if self.history.is_dual else "w·x + b"
        if len(classes) > 2 and self.arguments["multiclass"] == "joint":
            labels, test = f"Each class has a score, {score}.", f"its class leads the best rival by {margin} or less"
            change = "A mistake raises the score of the row's class, and lowers that of the rival."
        else:
            labels = f"y = +1 stands for {classes[1]}, and y = −1 for {classes[0]}."
            if len(classes) > 2:
                labels = "Each class has its own plane, for which y is +1 on its rows and −1 on the rest."
            test = f"y·({score}) ≤ {margin}"
            change = "A mistake adds " + ("η to the row's α" if self.history.is_dual else "η·y·x to w")
            change += ", and η·y to b." if self.arguments["fit_intercept"] else "."
        if self.arguments["mistake"] == "prediction":
            test = "its prediction is wrong"
        if self.history.has_weighted_steps():
            change += " Each step is multiplied by the row's weight."
        return [labels, f"A row is a mistake when {test}.", change, _ORDERS[self.arguments["update"]]]

    def _of(self, plane: int) -> str:
        """What tells the planes of several classes apart."""
        return f"[{shortened(self.classes[plane], 24)}]" if len(self.classes) > 2 else ""

    def _row(self, update: TracedUpdate) -> Passage:
        classes, place, position = self.classes, self.place(update.row), row_number(update.row)
        own = classes[self.examples.labels[update.row]]
        lines = [f"{place}, class {own}" if self.shows_values else f"A row of class {own}"]
        # The picture, α and the Gram matrix count training rows, which need not be the lines of a file.
        is_counted = self.history.is_dual or len(self.examples) <= MAX_NUMBERED
        if self.shows_values and is_counted and not place.endswith(position):
            lines.append(f"It is training {position}.")
        if self.is_short:
            x = dense(self.examples.features[update.row : update.row + 1])[0]
            raw = (
                f", scaled from {vector(self.units.unscaled(x))}"
                if self.units.is_scaled and not self.units.axis_plans
                else ""
            )
            lines.append(f"x = {vector(x)}{raw}")
        if update.rival is not None:
            lines.append(f"Its best rival is {classes[update.rival]}.")
        else:
            plane = f" for the plane of {classes[update.plane]}" if len(classes) > 2 else ""
            lines.append(f"y = {_sign(update.y)}{plane}")
        return {"head": "The row", "lines": lines}

    def _score(self, update: TracedUpdate) -> Passage:
        agreement = number(_agreement(update))
        formula = f"Σ αⱼ yⱼ {self.product} + b" if self.history.is_dual else "w·x + b"
        if update.rival is None:
            terms = self._terms(update, update.plane)
            lines = [f"y·({formula}) = {_factor(update.y, signed=True)} × ({terms}) = {agreement}"]
        else:
            scores = without_residue(update.scoring.scores(update.x), update.size)
            planes = update.plane, update.rival
            lines = [f"score{self._of(k)} = {self._terms(update, k)} = {number(scores[k])}" for k in planes]
            lines.append(f"lead = {number(scores[update.plane])} − {_factor(scores[update.rival])} = {agreement}")
        batch = ", by the weights at the start of the epoch" if self.history.is_batch else ""
        return {"head": f"Its score{batch}", "lines": lines}

    def _terms(self, update: TracedUpdate, plane: int) -> str:
        """A score as a sum, in which all but the largest terms of a long one are gathered."""
        coef, x, dual = update.scoring.coef[plane], update.x, self.history.is_dual
        products = coef * x
        if not self.shows_values:
            total = float(without_residue(products.sum(), update.size))
            return f"{_factor(total)} + {_factor(update.scoring.intercept[plane])}"
        present = np.flatnonzero(coef if dual else x) if dual or not self.is_short else np.arange(len(x))
        shown = present if len(present) <= MAX_WRITTEN else _largest(products, present, MAX_WRITTEN - 1)
        terms = [
            f"{number(abs(coef[j]))}×{_factor(np.sign(coef[j]), signed=True)}×{_factor(x[j])}"
            if dual
            else f"{_factor(coef[j])}×{_factor(x[j])}"
            for j in np.sort(shown)
        ]
        if len(shown) < len(present):
            rest = float(without_residue(np.delete(products, shown).sum(), update.size))
            terms.append(f"[{len(present) - len(shown):,} more terms: {number(rest)}]")
        return " + ".join([*(terms or ["0"]), _factor(update.scoring.intercept[plane])])

    def _reason(self, update: TracedUpdate) -> Passage:
        agreement, margin, joint = _agreement(update), self.margin, update.rival is not None
        if agreement < 0:
            why = "the rival scores higher" if joint else "the row is on the wrong side"
        elif agreement > 0:
            why = f"the {'lead' if joint else 'side'} is right, but not by more than the margin"
        elif self.arguments["mistake"] == "prediction" and update.score:
            why = "it is 0 but for rounding, which leaves it just on the wrong side"
        elif self.arguments["mistake"] == "prediction":
            why = "a tie goes to the rival, which comes first" if joint else "a score of 0 predicts +1, but y is −1"
        else:
            why = "a tie counts as a mistake" if joint else "a score of 0 is on neither side, and counts as a mistake"
        return {"head": "Why that is a mistake", "lines": [f"{number(agreement)} ≤ {number(margin)}: {why}."]}

    def _moves(self, update: TracedUpdate) -> list[tuple[int, str, str]]:
        """Each plane that moves, with its step in symbols and in numbers."""
        rate, step = self._rate(update)
        if update.rival is None:
            return [(update.plane, f"+ {rate}·y", f"+ {step} × {_factor(update.y, signed=True)}")]
        return [(update.plane, f"+ {rate}", f"+ {step}"), (update.rival, f"− {rate}", f"− {step}")]

    def _rate(self, update: TracedUpdate) -> tuple[str, str]:
        """The size of the step, in symbols and in numbers."""
        rate = self.history.rate
        if update.step == rate:
            return "η", number(rate)
        return "η·weight", f"{number(rate)} × {number(update.step / rate)}"

    def _intercept(self, update: TracedUpdate, plane: int, symbols: str, numbers: str) -> list[str]:
        old, new = number(update.before.intercept[plane]), number(update.after.intercept[plane])
        b = f"b{self._of(plane)}"
        return [f"{b} ← {b} {symbols} = {old} {numbers} = {new}"] if self.arguments["fit_intercept"] else []

    def _primal_change(self, update: TracedUpdate) -> Passage:
        moves, x, lines = self._moves(update), update.x, []
        for plane, symbols, numbers in moves:
            w, old, new = f"w{self._of(plane)}", update.before.coef[plane], update.after.coef[plane]
            worked = f"{vector(old)} {numbers} × {vector(x)} = {vector(new)}" if self.is_short else f"{w} {numbers} × x"
            lines += [f"{w} ← {w} {symbols}·x = {worked}", *self._intercept(update, plane, symbols, numbers)]
        is_listed = self.shows_values and not self.is_short
        table = self._largest_changes(update, [plane for plane, _, _ in moves]) if is_listed else None
        return {"head": "The update", "lines": lines, "table": table}

    def _largest_changes(self, update: TracedUpdate, planes: list[int]) -> list[list[str]]:
        x, before, after = update.x, update.before.coef, update.after.coef
        present = np.flatnonzero(x)
        head = f"largest {MAX_LISTED} of {len(present):,}" if len(present) > MAX_LISTED else "feature"
        table = [[head, "scaled x" if self.units.is_scaled else "x", *(f"w{self._of(k)}, old → new" for k in planes)]]
        for j in _largest(x, present, MAX_LISTED):
            changes = [f"{number(before[k, j], 4)} → {number(after[k, j], 4)}" for k in planes]
            table.append([shortened(self.units.name(j), 32), number(x[j], 4), *changes])
        return table

    def _dual_change(self, update: TracedUpdate) -> Passage:
        lines, support = [], self.history.support
        own, (rate, step) = np.searchsorted(support, update.row), self._rate(update)
        for plane, symbols, numbers in self._moves(update):
            index = str(update.row + 1).translate(_SUBSCRIPTS) if self.shows_values else "ᵢ"
            alpha = f"α{index}{self._of(plane)}"
            old, new = (number(abs(state.coef[plane, own])) for state in (update.before, update.after))
            lines.append(f"{alpha} ← {alpha} + {rate} = {old} + {step} = {new}")
            lines += self._intercept(update, plane, symbols, numbers)
            if self.shows_values and len(self.examples) <= MAX_NUMBERED:
                lines.append(f"α{self._of(plane)} = {vector(self._alpha(update.after, plane))}")
            if self.is_short and self.examples.kernel == "linear":
                rows, coef = self.examples.features[support].T, update.after.coef[plane]
                w = without_residue(rows @ coef, abs(rows) @ np.abs(coef))
                lines.append(f"w{self._of(plane)} = Σ αⱼ yⱼ xⱼ = {vector(w)}")
        return {"head": "The update", "lines": lines}

    def _alpha(self, state: Planes, plane: int) -> np.ndarray:
        alpha = np.zeros(len(self.examples))
        alpha[self.history.support] = np.abs(state.coef[plane])
        return alpha


def _agreement(update: TracedUpdate) -> float:
    return float(without_residue(np.array(update.y * update.score), update.size))


def _largest(values: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    return among[np.argsort(-np.abs(values[among]), kind="stable")[:count]]


def _sign(value: float) -> str:
    return "+1" if value > 0 else "−1"


def _factor(value: float, signed: bool = False) -> str:
    """A number that follows an operator."""
    return f"({_sign(value)})" if signed else f"({number(value)})" if value < 0 else number(value)
