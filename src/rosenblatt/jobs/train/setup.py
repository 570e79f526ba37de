"""From the options of `train` to what the layers below take: the settings of an encoding, and a request."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from rosenblatt.choosing.decisions import Decision
from rosenblatt.choosing.request import Request
from rosenblatt.choosing.sample import Sample
from rosenblatt.choosing.splits import NO_KEYS
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.table_statistics import TableStatistics
from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.arguments import Arguments, Limits, check_limits
from rosenblatt.fitting.start import Start
from rosenblatt.jobs.train.options import DUAL, ChoiceOptions, EncodingOptions, TrainingOptions
from rosenblatt.labels import RARE_SHARE
from rosenblatt.reading.options import ColumnOptions
from rosenblatt.reading.schema import Schema

_MOST_WEIGHTS = 2**23  # of a column of text, over all the classes,
_LEAST_NGRAMS = 30_000  # unless that would leave it fewer n-grams


@dataclass(frozen=True)
class Setup:
    training: TrainingOptions
    choice: ChoiceOptions
    encoding: EncodingOptions
    columns: ColumnOptions
    trace: bool = False
    finds_time: bool = True
    """Whether the rows may turn out to have an order in time."""
    tested: bool = False
    """Whether there is test data."""
    kinds: dict[str, list[str]] = field(default_factory=dict)
    """Settings that say how to take each column, in place of the options."""

    @property
    def holds_out(self) -> bool:
        return self.choice.tune or (not self.training.textbook if self.choice.holdout is None else self.choice.holdout)

    @property
    def gives_probabilities(self) -> bool:
        if self.choice.probabilities is None:
            return not self.training.textbook or self.choice.threshold is not None
        return self.choice.probabilities

    @property
    def seed(self) -> int:
        return self.training.seed or 0

    @property
    def decision(self) -> Decision | None:
        training, threshold = self.training, self.choice.threshold
        if threshold is None:
            moves = training.balanced and training.can_move_decision and not training.textbook
            return Decision("balanced") if moves else None
        for other, clashes in (
            (argument("balanced"), training.balanced),
            (argument("intercept", False), training.intercept is False),
            (argument("keep", "vote"), training.keep == "vote"),
        ):
            if clashes:
                raise InputError(f"{argument('threshold')} does not go with {other}: it moves the model's intercept.")
        return Decision.parse(threshold)

    def check(self) -> None:
        """So that a fault in the options shows before the reading."""
        self.training.arguments(self.trace), self.training.start(), self.decision, Settings(**self._settings())

    def statistics(self, schema: Schema) -> TableStatistics:
        """Empty ones, that can give the encoding of every candidate."""
        if len(schema.labels) < 2:
            raise InputError(
                f"Every row has the label {schema.labels[0]!r}, but training needs two or more classes. "
                f"Check {argument('label')} and {argument('classes')}."
            )
        settings: dict[str, Any] = self._settings() | {"keep_case": schema.keep_case, "decimal": schema.decimal}
        if "knots" in self._open() and not schema.is_sparse:
            settings["knots"] = 1
        if not self.training.textbook:
            settings["max_ngrams"] = min(Settings.max_ngrams, max(_LEAST_NGRAMS, _MOST_WEIGHTS // _planes(schema)))
        return TableStatistics(Settings(**settings))

    @property
    def plain(self) -> dict[str, Any]:
        """How the simplest encoding differs from the settings of those statistics."""
        return {"knots": self.encoding.knots or 0}

    def request(self, sample: Sample) -> Request:
        schema, width = sample.dataset.schema, sample.encoding({}).n_features
        shares = sample.rows({}, NO_KEYS).totals.shares
        has_rare_class = len(shares) == 2 and shares.min() < RARE_SHARE
        decision, start, open_choices = self.decision, self.training.start(), self._open(has_rare_class)
        if decision and decision.aim != "balanced" and len(schema.classes) > 2:
            raise InputError(
                f"{argument('threshold')} needs two classes, and the data has {len(schema.classes)}. Use "
                f"{argument('positive')} to set one against the rest, or {argument('balanced', True)}."
            )
        decision = decision and decision.about(schema, shares)
        if schema.is_sparse or isinstance(start.coef, list):
            open_choices -= {"tails", "knots", "columns", "pairs"}
        arguments, start = self.training.arguments(self.trace), _for_each_plane(start, _planes(schema), width)
        weighs, tune = has_rare_class and "class_weight" in open_choices, self.choice.tune
        return Request(arguments, start, open_choices, self.holds_out, self.gives_probabilities, decision, tune, weighs)

    def primal_within(self, limits: Limits, way: str) -> None:
        """Refuse what the option `way` cannot do."""
        require_primal_within(self.training.arguments(self.trace), limits, way)

    def _settings(self) -> dict[str, Any]:
        training, given = (
            self.training,
            {name: value for name, value in asdict(self.columns).items() if value is not None},
        )
        settings = self.encoding.arguments(training.textbook) | given | self.kinds | {"scale": training.scales}
        return settings | {"tails": training.scales and settings.get("tails", False)}

    def _open(self, has_rare_class: bool = False) -> frozenset[str]:
        """The choices that no option has settled. `textbook` leaves none to the defaults, but for those asked for."""
        training, tune, linear = self.training, self.choice.tune, self.training.kernel in (None, "linear")
        searches = tune or not training.textbook
        # A pocket makes its own choice among the epochs, and its plane has the fewest errors where it is. But
        # beside a rare class, any plane that always says no has about the fewest.
        moves = training.can_move_decision and (training.keep != "pocket" or has_rare_class) and not training.textbook
        is_primal = training.dual is False or training.penalty or training.init or training.init_intercept
        free_kernel = training.kernel is None and not is_primal
        choices = {
            "epochs": (training.epochs, training.tol, training.max_updates) == (None,) * 3
            and training.keep != "pocket",
            "margin": searches and training.margin is None and training.mistake != "prediction",
            "offsets": not training.textbook,
            "intercept": moves,
            "class_weight": moves and training.mistake != "prediction",
            "knots": searches and linear and self.encoding.knots is None,
            "tails": self.encoding.tails is None and not training.textbook,
            "columns": searches,
            "pairs": tune and linear and self.encoding.pairs is None,
            "kernel": tune and free_kernel,
            "gamma": tune and (free_kernel or (not linear and training.gamma is None)),
            "time": self.finds_time,
        }
        return frozenset(name for name, is_open in choices.items() if is_open)


def require_primal_within(arguments: Arguments, limits: Limits, way: str) -> None:
    if "kernel" in arguments:
        raise InputError(f"{DUAL} does not go with {argument(way)}: the dual form needs all the rows in memory.")
    check_limits(arguments, limits, argument(way))


def _planes(schema: Schema) -> int:
    return 1 if len(schema.classes) == 2 else len(schema.classes)


def _for_each_plane(start: Start, planes: int, width: int) -> Start:
    if isinstance(start.coef, list):
        if len(start.coef) != width:
            raise InputError(
                f"{argument('init')} has {len(start.coef)} values. Give one, or {width}: one for each feature."
            )
        start = start._replace(coef=np.tile(start.coef, (planes, 1)))
    if start.intercept is None:
        return start
    if len(start.intercept) not in (1, planes):
        raise InputError(
            f"{argument('init_intercept')} has {len(start.intercept)} values. Give one, or one for each plane."
        )
    return start._replace(intercept=np.resize(start.intercept, planes))
