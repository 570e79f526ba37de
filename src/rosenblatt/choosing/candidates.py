"""What to try. Each step looks at the search so far, and tries candidates that build on its best.

An option that was given holds for every candidate, and rules out those that it does not go with.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from rosenblatt.choosing.calibration import calibrate
from rosenblatt.choosing.epochs import excess
from rosenblatt.choosing.request import LEAST_ROWS, rounded
from rosenblatt.choosing.sample import Options
from rosenblatt.choosing.search import MOST_WORK, Attempt, Candidate, Search
from rosenblatt.choosing.trials import silent
from rosenblatt.encoding.searching import likely_codes, ranked_pairs
from rosenblatt.errors import argument, notice
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.reading.options import listed

_WIDTH = 4  # A wide margin makes each step small beside the weights, and the average smooth.
_MANY_EPOCHS = 50
_KNOTS = (4, 14)
_PAIRS = (2, 8)
_GAMMAS = (0.3, 1, 3, 10)  # over the summed variance of the features
_SMALL, _LARGE = 2, 6  # what a step adds to the complexity
_KERNEL_ROWS = 5_000  # With more, kernels are first tried on this many.
_MOST_COLUMNS = 1_000  # Without `tune`, a wider table gets a plane.
_MOST_VALUES = 2**27  # of the features of all the rows, with knots
_MOST_KNOT_WORK = 3e8  # of an epoch on the sample, without `tune`


def run(search: Search, first: Options) -> Search:
    """Take every step that the request leaves open, from a plane with the `first` options."""
    request = search.request
    search.attempt([with_margin(search, first)])
    if first:  # What looked like a code may be a quantity, such as an income, that only told its owner.
        search.attempt([with_margin(search, {}, _SMALL)])
    is_wide = len(search.sample.statistics.columns) > _MOST_COLUMNS and not request.tune
    for choice, step in () if is_wide else _STEPS:
        if search.attempts and request.may_choose(choice, search.rows(first).totals):
            step(search)
    return search


def with_margin(search: Search, options: Options, complexity: float = 0, width: float | None = None) -> Candidate:
    """A candidate whose margin, if that is open, is `width` times the mean of x·x, in steps of the rows' weight."""
    request, totals = search.request, search.rows(options).totals
    kernel, step = options.get("kernel", request.arguments.get("kernel", "linear")), request.step(totals)
    if "margin" not in request.open or kernel == "poly":
        return Candidate(options, complexity)
    if kernel == "rbf":
        width = width or 0.5  # K(x, x) is 1.
        return Candidate(options | {"margin": rounded(width * step)}, complexity, width)
    # Nearly any texts can be separated, so a narrow margin is met at once, and the rest is learnt by heart.
    width = width or (_WIDTH if totals.rows >= LEAST_ROWS or _is_text(search) else 1)
    margin = width * step * totals.squares / max(totals.rows, 1)
    return Candidate(options | {"margin": rounded(margin)}, complexity, width)


def _building_on(search: Search, base: Attempt, complexity: float, **options: object) -> Candidate:
    width = base.candidate.width / 4 if _is_slow(base) else base.candidate.width
    return with_margin(search, base.candidate.options | options, base.candidate.complexity + complexity, width)


def _is_slow(attempt: Attempt) -> bool:
    """Whether it needed many epochs, or more than it was given. A narrower margin gets as far in fewer."""
    best = attempt.curve.best()
    cut_short = best is attempt.curve.outcomes[-1] and best.stage.epochs and not best.stage.converged
    return attempt.candidate.width >= 1 and bool(best.stage.epochs >= _MANY_EPOCHS or cut_short)


def _tails(search: Search) -> None:
    """Long tails as they are, and as logarithms. How an amount acts, only the labels can tell."""
    plane = search.attempts[0]
    if any(getattr(plan, "tail", None) for plan in search.sample.encoding(plane.candidate.options).plans):
        search.attempt(
            [_building_on(search, plane, -_SMALL, tails="none"), _building_on(search, plane, 0, tails="log")]
        )


def _codes(search: Search) -> None:
    """Whole numbers such as postcodes, as categories: in the plane, and beside the knots if those have won."""
    sample, statistics, best = search.sample, search.sample.statistics, search.best().candidate
    if "categories" in best.options or not (found := likely_codes(statistics, sample.table, sample.labels)):
        return
    names = [*listed(statistics.settings.categories, statistics.columns), *found]
    plane = Candidate({name: value for name, value in best.options.items() if name != "knots"}, min(best.complexity, 0))
    # Each category has few rows to learn from, so the margin is narrow.
    search.attempt(
        [
            with_margin(search, base.options | {"categories": names}, base.complexity + _SMALL * len(found), width=1)
            for base in (plane, best)
        ]
    )


def _short_lived(search: Search) -> None:
    """Without the categories of which the latest rows mostly have new ones, such as campaigns."""
    if search.keys.times is None or not search.sample.statistics.columns:
        return
    held, options = search.best().curve.trials.rows, search.best().candidate.options
    columns = search.sample.encoding(options).columns(search.sample.table)
    values = {plan.column: column.distinct()[0] for plan, column in columns if plan.kind == "category"}
    found = [name for name, codes in values.items() if np.isin(codes[held], np.delete(codes, held)).mean() < 0.5]
    if 0 < len(found) < len(columns):
        search.attempt([_building_on(search, search.best(), _SMALL, ignore=found)])


def _knots(search: Search) -> None:
    """Curves in place of weights. More knots are tried unless fewer were clearly worse than none."""
    plane, sample = search.best(), search.sample
    totals, width = search.rows(plane.candidate.options).totals, sample.encoding(plane.candidate.options).n_features
    last = plane
    for knots in _KNOTS:
        options = plane.candidate.options | {"knots": knots}
        more = sample.encoding(options).n_features - width
        work = totals._replace(values=totals.values + more * totals.rows).work()
        if more * sample.total > _MOST_VALUES or (work > _MOST_KNOT_WORK and not search.request.tune):
            if search.request.tune:
                notice(f"{argument('knots', knots)} was not tried: the features would take over a gigabyte.")
            return
        if not more or sample.encoding(last.candidate.options).n_features == width + more:
            return
        search.attempt([_building_on(search, last, _LARGE if last is plane else _SMALL, knots=knots)])
        last = search.attempts[-1]
        loss, noise = excess(last.curve.best().losses, plane.curve.best().losses)
        if loss > noise and not search.request.tune:
            return


def _pairs(search: Search) -> None:
    """Features for the pairs of columns that best explain what the best model so far gets wrong."""
    sample, best = search.sample, search.best()
    if len(sample.statistics.columns) < 2:
        return
    rows, outcome = search.rows(best.candidate.options), best.curve.best()
    trainer = rows.trainer(silent(search.request.arguments_for(best.candidate.options, rows)), search.request.start)
    trainer.train_to(outcome.stage.epochs or None)
    classifier = Classifier.of(trainer.fit)
    scores = best.curve.trials.on_scale_of(classifier.scores, outcome.stage, shift=True)
    calibration = calibrate(scores, best.curve.trials.labels, best.curve.weights, np.zeros(len(rows.classes)))
    errors = np.eye(len(rows.classes))[sample.labels] - calibration.probabilities(classifier.scores(rows.block.X))
    found = ranked_pairs(sample.statistics, sample.encoding(best.candidate.options), sample.table, errors)
    price = 2 * math.log(len(sample.statistics.columns))  # what the best of so many pairs gains by chance
    counts = sorted({min(len(found), count) for count in _PAIRS} - {0})
    search.attempt([_building_on(search, best, count * price, pairs=found[:count]) for count in counts])


def _margins(search: Search) -> None:
    """A narrower margin where many epochs were needed, and a wider one where few were."""
    best, tune = search.best(), search.request.tune
    (options, complexity, width), stage = best.candidate, best.curve.best().stage
    if width and (tune or not (_is_text(search) or stage.converged)):
        factors = [1 / 4, 4] if tune else [1 / 4] if _is_slow(best) else [4] if 0 < stage.epochs <= 2 else []
        search.attempt([with_margin(search, options, complexity + (factor > 1), factor * width) for factor in factors])


def _kernels(search: Search) -> None:
    """The RBF kernel, on the features of a plane. Text alone is wide enough for a plane."""
    request, sample = search.request, search.sample
    options = {
        name: value
        for name, value in search.best().candidate.options.items()
        if name in ("tails", "categories", "ignore")
    }
    rows, given = search.rows(options), "kernel" not in request.open
    if not given:
        if _is_text(search):
            return
        if 3 * rows.totals.work(dual=True) * (sample.total / len(sample.labels)) ** 2 > MOST_WORK:
            notice(
                f"No kernel was tried: on {sample.total:,} rows it would take long. Try {argument('kernel', 'rbf')}."
            )
            return
        options["kernel"] = "rbf"
    X = rows.block.X[rows.weighed]
    means = np.asarray(X.mean(axis=0)).ravel()
    spread = rows.totals.squares / rows.totals.rows - means @ means if sparse.issparse(X) else X.var(axis=0).sum()
    gammas = [rounded(factor / (max(spread, 0.0) or 1.0)) for factor in _GAMMAS]
    complexity = 0 if given else search.best().candidate.complexity + _SMALL
    search.screen([with_margin(search, options | {"gamma": each}, complexity) for each in gammas], _KERNEL_ROWS)
    kernels = [each for each in search.attempts if "gamma" in each.candidate.options and each.candidate.width]
    if kernels:
        best = min(kernels, key=lambda each: each.curve.best().losses.mean()).candidate
        search.attempt([with_margin(search, best.options, complexity, 4 * best.width)])


def _is_text(search: Search) -> bool:
    return {plan.kind for plan in search.sample.encoding({}).plans if plan.width} == {"text"}


# In order: the choice that must be open, and the step.
_STEPS: list[tuple[str, Callable[[Search], None]]] = [
    ("tails", _tails),
    ("knots", _knots),
    ("columns", _codes),
    ("columns", _short_lived),
    ("pairs", _pairs),
    ("margin", _margins),
    ("gamma", _kernels),
]
