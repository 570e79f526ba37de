"""How to make a new model, before its data is known."""

import math
from dataclasses import dataclass, replace
from typing import Any, Protocol

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import InputError, argument
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.arguments import Limits, check_limits
from rosenblatt.fitting.start import Start
from rosenblatt.jobs.options import DUAL, ChoiceOptions, EncodingOptions, TrainingOptions
from rosenblatt.reading.options import ColumnOptions
from rosenblatt.reading.schema import Schema


class Rows(Protocol):
    """Encoded rows, in memory or not. The means are of those that have any weight."""

    def mean_square(self) -> float: ...

    def mean_weight(self) -> float: ...


@dataclass(frozen=True)
class Setup:
    training: TrainingOptions
    choice: ChoiceOptions
    encoding: EncodingOptions
    columns: ColumnOptions
    trace: bool = False

    @property
    def holds_out(self) -> bool:
        return self.choice.tune or (not self.training.textbook if self.choice.holdout is None else self.choice.holdout)

    @property
    def gives_probabilities(self) -> bool:
        return not self.training.textbook if self.choice.probabilities is None else self.choice.probabilities

    @property
    def chooses_epochs(self) -> bool:
        """A pocket makes its own choice among the epochs."""
        given = self.training.epochs, self.training.tol, self.training.max_updates
        return self.holds_out and given == (None, None, None) and self.training.keep != "pocket"

    @property
    def start(self) -> Start:
        return Start(None if self.training.init is None else float(self.training.init))

    @property
    def seed(self) -> int:
        return self.training.seed or 0

    def estimator(self, chosen: bool = False) -> BasePerceptron:
        """Where the epochs are `chosen`, nothing else gives up."""
        estimator = self.training.estimator(self.trace)
        return estimator.set_params(tol=None) if chosen else estimator

    def encoder(self, schema: Schema) -> TableEncoder:
        encoder = new_encoder(self.training.scales, self.columns, schema)
        return encoder.set_params(**self.encoding.arguments(self.training.textbook))

    def step(self, rows: Rows) -> float:
        """The usual size of a step, with the rows' weights to the nearest power of ten."""
        return (self.training.rate or 1.0) * 10.0 ** round(math.log10(rows.mean_weight() or 1.0))

    def margin_for(self, encoder: TableEncoder, rows: Rows) -> float:
        """The automatic margin for that step, in which weighted text counts four times.

        Nearly any texts can be separated, so a small margin is met at once, and the rest is learnt by heart.
        """
        return self.step(rows) * (rows.mean_square() + 3 * _text_squares(encoder))

    def for_features(self, encoder: TableEncoder, rows: Rows) -> "Setup":
        """The same, with a margin that suits text, or weights far from 1, if the choice is open."""
        training, rescaled = self.training, self.step(rows) != (self.training.rate or 1.0)
        if training.margin is not None or training.textbook or training.mistake == "prediction":
            return self
        if training.kernel in ("rbf", "poly"):
            return self.given({"margin": rounded(self.step(rows))}) if rescaled and training.kernel == "rbf" else self
        wanted = rescaled or _text_squares(encoder)
        return self.given({"margin": rounded(self.margin_for(encoder, rows))}) if wanted else self

    def given(self, options: dict[str, Any]) -> "Setup":
        """The same, as if these options had been given too."""
        training = {name: value for name, value in options.items() if name != "knots"}
        encoding = replace(self.encoding, knots=options.get("knots", self.encoding.knots))
        return replace(self, training=replace(self.training, **training), encoding=encoding)


def rounded(value: float) -> float:
    """Short enough to type, so that printed options give the very same model."""
    return float(f"{value:.2g}")


def _text_squares(encoder: TableEncoder) -> float:
    return sum(plan.length**2 for plan in encoder.plans_ if isinstance(plan, TextPlan) and encoder.tfidf)


def new_encoder(scale: bool, columns: ColumnOptions, schema: Schema) -> TableEncoder:
    return TableEncoder(scale, keep_case=schema.keep_case, decimal=schema.decimal, **columns.encoder_arguments())


def primal_within(estimator: BasePerceptron, limits: Limits, way: str) -> Perceptron:
    """The estimator, unless it asks for what the option `way` cannot do."""
    if not isinstance(estimator, Perceptron):
        raise InputError(f"{DUAL} does not go with {argument(way)}: the dual form needs all the rows in memory.")
    check_limits(estimator.get_params(), limits, argument(way))
    return estimator
