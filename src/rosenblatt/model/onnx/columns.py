"""A table's columns in ONNX: an input for each, encoded as its plan does it, and multiplied by the weights."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.features import is_sparse
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.model.onnx.graph import Graph
from rosenblatt.model.onnx.spellings import spelling_table
from rosenblatt.model.onnx.sums import dense_dots
from rosenblatt.wording import quoted


class Numbers:
    def __init__(self, graph: Graph, name: str, plan: NumberPlan, origin: str) -> None:
        graph.input(name, np.float64, 1, f"{origin}a number, or NaN for a gap")
        self.graph, self.width = graph, plan.width
        gaps = graph.apply("IsNaN", name)
        values = graph.apply("Where", gaps, graph.constant(plan.fill, np.float64), name)
        if plan.knots:
            lows, highs = graph.constant(plan.knots[:-1], np.float64), graph.constant(plan.knots[1:], np.float64)
            clipped = graph.apply("Min", graph.apply("Max", values, lows), highs)
            ramps = self._scaled(clipped, plan.knots[:-1], np.diff(plan.knots))
            self.parts = [self._scaled(ramps, plan.centres, plan.spread)]
        else:
            self.parts = [self._scaled(values, plan.offset, plan.scale)]
        if plan.marks_gaps:
            self.parts.append(graph.cast(gaps, np.float64))

    def _scaled(self, values: str, offset: ArrayLike, scale: ArrayLike) -> str:
        shifted = self.graph.apply("Sub", values, self.graph.constant(offset, np.float64))
        return self.graph.apply("Div", shifted, self.graph.constant(scale, np.float64))

    def features(self) -> list[str]:
        return self.parts

    def terms(self, weights: np.ndarray) -> list[str]:
        """What the features add to each plane's score, in order."""
        graph, each = self.graph, self.parts
        if len(each) < self.width:
            joined = graph.apply("Concat", *each, axis=1)
            each = [graph.take(joined, [at], axis=1) for at in range(self.width)]
        return [graph.apply("Mul", one, graph.constant(own[None])) for one, own in zip(each, weights, strict=True)]


class Categories:
    def __init__(self, graph: Graph, name: str, plan: CategoryPlan, origin: str) -> None:
        graph.input(name, object, 1, f'{origin}a category, or "" for a gap')
        self.graph, self.width, self.positions = graph, plan.width, graph.look_up(name, *spelling_table(plan))

    def features(self) -> list[str]:
        each = self.graph.constant(np.arange(self.width), np.int64)
        return [self.graph.cast(self.graph.apply("Equal", self.positions, each), np.float64)]

    def terms(self, weights: np.ndarray) -> list[str]:
        """The weights are looked up, however many there are. The last row is for a cell that sets no feature."""
        table = self.graph.constant(np.vstack([weights, np.zeros_like(weights[:1])]))
        return [self.graph.apply("Gather", table, self.graph.take(self.positions, 0, axis=1))]


_INPUTS: dict[str, Callable[..., Numbers | Categories]] = {"number": Numbers, "category": Categories}


def table_dots(graph: Graph, plans: Sequence[Plan], coef: np.ndarray) -> str:
    """Add the inputs, and return x · w with a column for each plane, summed in the order of dense or sparse rows."""
    inputs = [
        _INPUTS[plan.kind](graph, name, plan, f"the column {quoted([plan.column])}: " * (name != plan.column))
        for name, plan in zip(graph.input_names([plan.column for plan in plans]), plans, strict=True)
    ]
    if is_sparse(plans):
        weights = np.split(coef.T, np.cumsum([plan.width for plan in plans[:-1]], dtype=int))
        terms = [term for column, own in zip(inputs, weights, strict=True) for term in column.terms(own)]
        return reduce(partial(graph.apply, "Add"), terms)
    features = [feature for column in inputs for feature in column.features()]
    return dense_dots(graph, graph.apply("Concat", *features, axis=1), coef)
