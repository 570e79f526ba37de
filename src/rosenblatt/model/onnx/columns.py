"""A table's columns in ONNX: an input for each, encoded as its plan does it, and multiplied by the weights."""

from functools import partial, reduce

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.features import is_sparse
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.pair import PairPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.model.onnx.graph import Graph
from rosenblatt.model.onnx.spellings import spelling_table
from rosenblatt.model.onnx.sums import dense_dots
from rosenblatt.wording import quoted


class PlanNodes:
    """The part of the graph that does what one plan does."""

    graph: Graph

    def features(self) -> str:
        """A column for each feature."""
        raise NotImplementedError

    def terms(self, weights: np.ndarray) -> list[str]:
        """What the features add to each plane's score, in order."""
        graph, features = self.graph, self.features()
        return [
            graph.apply("Mul", graph.take(features, [at], axis=1), graph.constant(own[None]))
            for at, own in enumerate(weights)
        ]


class NumberNodes(PlanNodes):
    def __init__(self, graph: Graph, name: str, plan: NumberPlan) -> None:
        self.graph, self._name, self._plan = graph, name, plan

    def features(self) -> str:
        graph, plan = self.graph, self._plan
        gaps = graph.apply("IsNaN", self._name)
        values = graph.apply("Where", gaps, graph.constant(plan.fill, np.float64), self._name)
        graph.require_finite(values)
        if plan.tail:
            distances = self._scaled(values, *plan.tail)
            logarithms = graph.apply("Log", graph.apply("Add", graph.apply("Abs", distances), graph.constant(1.0)))
            values = graph.apply("Mul", graph.apply("Sign", distances), logarithms)
        if plan.knots:
            knots = plan.squashed(plan.knots)
            lows, highs = graph.constant(knots[:-1], np.float64), graph.constant(knots[1:], np.float64)
            clipped = graph.apply("Min", graph.apply("Max", values, lows), highs)
            features = self._scaled(self._scaled(clipped, knots[:-1], np.diff(knots)), plan.centres, plan.spread)
        else:
            features = self._scaled(values, plan.offset, plan.scale)
        return graph.apply("Concat", features, graph.cast(gaps, np.float64), axis=1) if plan.marks_gaps else features

    def _scaled(self, values: str, offset: ArrayLike, scale: ArrayLike) -> str:
        shifted = self.graph.apply("Sub", values, self.graph.constant(offset, np.float64))
        return self.graph.apply("Div", shifted, self.graph.constant(scale, np.float64))


class CategoryNodes(PlanNodes):
    def __init__(self, graph: Graph, name: str, plan: CategoryPlan) -> None:
        self.graph, self._width, self._positions = graph, plan.width, graph.look_up(name, *spelling_table(plan))

    def features(self) -> str:
        each = self.graph.constant(np.arange(self._width), np.int64)
        return self.graph.cast(self.graph.apply("Equal", self._positions, each), np.float64)

    def terms(self, weights: np.ndarray) -> list[str]:
        """The weights are looked up, however many there are. The last row is for a cell that sets no feature."""
        table = self.graph.constant(np.vstack([weights, np.zeros_like(weights[:1])]))
        return [self.graph.apply("Gather", table, self.graph.take(self._positions, 0, axis=1))]


class PairNodes(PlanNodes):
    def __init__(self, graph: Graph, inputs: dict[str, str], plan: PairPlan) -> None:
        self.graph, self._plan = graph, plan
        self._sides = _nodes(graph, inputs, plan.first), _nodes(graph, inputs, plan.second)

    def features(self) -> str:
        graph, positions = self.graph, np.divmod(np.arange(self._plan.width), self._plan.second.width)
        factors = (graph.take(side.features(), own, axis=1) for side, own in zip(self._sides, positions, strict=True))
        return graph.apply("Mul", *factors)


def _nodes(graph: Graph, inputs: dict[str, str], plan: Plan) -> PlanNodes:
    if isinstance(plan, PairPlan):
        return PairNodes(graph, inputs, plan)
    if isinstance(plan, CategoryPlan):
        return CategoryNodes(graph, inputs[plan.column], plan)
    assert isinstance(plan, NumberPlan)
    return NumberNodes(graph, inputs[plan.column], plan)


def table_dots(graph: Graph, encoding: Encoding, coef: np.ndarray) -> str:
    """Add the inputs, and return x · w with a column for each plane, summed in the order of dense or sparse rows."""
    spans, inputs = [(plan, span) for plan, span in encoding.spans() if plan.width], _inputs(graph, encoding)
    if is_sparse(encoding.plans):
        terms = [term for plan, span in spans for term in _nodes(graph, inputs, plan).terms(coef.T[span])]
        return reduce(partial(graph.apply, "Add"), terms)
    features = [_nodes(graph, inputs, plan).features() for plan, _ in spans]
    return dense_dots(graph, graph.apply("Concat", *features, axis=1), coef)


def _inputs(graph: Graph, encoding: Encoding) -> dict[str, str]:
    """From each column in use to the name of its input."""
    sides = [side for plan in encoding.plans if isinstance(plan, PairPlan) for side in (plan.first, plan.second)]
    categories = {plan.column for plan in [*encoding.plans, *sides] if isinstance(plan, CategoryPlan)}
    inputs = dict(zip(encoding.needed, graph.input_names(encoding.needed), strict=True))
    for column, name in inputs.items():
        origin = "" if name == column else f"the column {quoted([column])}: "
        if column in categories:
            graph.input(name, object, 1, f'{origin}a category, or "" for a gap')
        else:
            graph.input(name, np.float64, 1, f"{origin}a number, or NaN for a gap")
    return inputs
