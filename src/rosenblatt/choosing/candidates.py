"""What to try. Each step looks at the search so far, and tries candidates that build on its best.

An option that was given holds for every candidate, and rules out those that it does not go with.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from rosenblatt.choosing.calibration import calibrate
from rosenblatt.choosing.epochs import excess
from rosenblatt.choosing.request import LEAST_ROWS, rounded
from rosenblatt.choosing.sample import Options
from rosenblatt.choosing.search import MOST_WORK, Candidate, Search
from rosenblatt.choosing.trials import silent
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.searching import likely_codes, ranked_pairs
from rosenblatt.errors import argument, notice
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.reading.options import listed

_MARGIN = 4  # times the mean of x·x. A wide margin makes each step small beside the weights, and the average smooth.
_MANY_EPOCHS = 50  # A narrower margin gets as far in fewer.
_KNOTS = (4, 14)
_PAIRS = (2, 8)
_GAMMAS = (0.3, 1, 3, 10)  # over the summed variance of the features
_KERNEL = 100  # its complexity, above that of any linear model
_KERNEL_ROWS = 5_000  # With more, kernels are first tried on this many.
_MOST_VALUES = 2**27  # of the features of all the rows, with knots
_MOST_KNOT_WORK = 3e8  # of an epoch on the sample, without `tune`


def run(search: Search, first: Options) -> Search:
    """Take every step that the request leaves open, from a plane with the `first` options."""
    request = search.request
    search.attempt([with_margin(search, first)])
    for choice, step in _STEPS:
        if search.attempts and request.may_choose(choice, search.rows(first).totals):
            step(search)
    return search


def with_margin(search: Search, options: Options, complexity: int = 0, factor: float | None = None) -> Candidate:
    """A candidate whose margin, if that is open, is in step with the length of its rows and with their weights."""
    request, totals = search.request, search.rows(options).totals
    kernel, step = options.get("kernel", request.arguments.get("kernel", "linear")), request.step(totals)
    if "margin" not in request.open or kernel == "poly":
        return Candidate(options, complexity)
    if kernel == "rbf":
        return Candidate(options | {"margin": rounded(step / 2)}, complexity)
    # Nearly any texts can be separated, so a small margin is met at once, and the rest is learnt by heart.
    usual = _MARGIN if totals.rows >= LEAST_ROWS or _kinds(search.sample.encoding(options)) == {"text"} else 1
    margin = (factor or usual) * step * totals.squares / max(totals.rows, 1)
    return Candidate(options | {"margin": rounded(margin)}, complexity)


def _building_on(search: Search, **options: object) -> Candidate:
    best = search.best().candidate
    return with_margin(search, best.options | options, best.complexity + 1)


def _codes(search: Search) -> None:
    """Whole numbers such as postcodes, as categories."""
    sample, statistics = search.sample, search.sample.statistics
    if "categories" in search.best().candidate.options:
        return
    if found := likely_codes(statistics, sample.table, sample.labels):
        given = listed(statistics.settings.categories, statistics.columns)
        search.attempt([_building_on(search, categories=[*given, *found])])


def _short_lived(search: Search) -> None:
    """Without the categories of which the latest rows mostly have new ones, such as campaigns."""
    if search.keys.times is None or not search.sample.statistics.columns:
        return
    held, options = search.best().curve.trials.rows, search.best().candidate.options
    columns = search.sample.encoding(options).columns(search.sample.table)
    values = {plan.column: column.distinct()[0] for plan, column in columns if plan.kind == "category"}
    found = [name for name, codes in values.items() if np.isin(codes[held], np.delete(codes, held)).mean() < 0.5]
    if 0 < len(found) < len(columns):
        search.attempt([_building_on(search, ignore=found)])


def _knots(search: Search) -> None:
    """Curves in place of weights. More knots are tried unless fewer were clearly worse than none."""
    plane, sample = search.best(), search.sample
    totals, width = search.rows(plane.candidate.options).totals, sample.encoding(plane.candidate.options).n_features
    for knots in _KNOTS:
        options = plane.candidate.options | {"knots": knots}
        more = sample.encoding(options).n_features - width
        work = totals._replace(values=totals.values + more * totals.rows).work()
        if more * sample.total > _MOST_VALUES or (work > _MOST_KNOT_WORK and not search.request.tune):
            if search.request.tune:
                notice(f"{argument('knots', knots)} was not tried: the features would take over a gigabyte.")
            return
        if not more or sample.encoding(search.attempts[-1].candidate.options).n_features == width + more:
            return
        factor = _MARGIN / 4 if search.attempts[-1].curve.best().stage.epochs >= _MANY_EPOCHS else None
        search.attempt([with_margin(search, options, plane.candidate.complexity + 1, factor)])
        loss, noise = excess(search.attempts[-1].curve.best().losses, plane.curve.best().losses)
        if loss > noise and not search.request.tune:
            return


def _pairs(search: Search) -> None:
    """Features for the pairs of columns that best explain what the best model so far gets wrong."""
    sample, best = search.sample, search.best()
    if len(sample.statistics.columns) < 2:
        return
    # The errors on the training rows, since those on the held-out rows would flatter the pairs that they suggest.
    rows, outcome = search.rows(best.candidate.options), best.curve.best()
    trainer = rows.trainer(silent(search.request.arguments_for(best.candidate.options, rows)), search.request.start)
    trainer.train_to(outcome.stage.epochs or None)
    classifier = Classifier.of(trainer.fit)
    scores = best.curve.trials.on_scale_of(classifier.scores, outcome.stage, shift=True)
    calibration = calibrate(scores, best.curve.trials.labels, best.curve.trials.weights, np.zeros(len(rows.classes)))
    errors = np.eye(len(rows.classes))[sample.labels] - calibration.probabilities(classifier.scores(rows.block.X))
    found = ranked_pairs(sample.statistics, sample.encoding(best.candidate.options), sample.table, errors)
    search.attempt(
        [_building_on(search, pairs=found[:count]) for count in sorted({min(len(found), n) for n in _PAIRS} - {0})]
    )


def _margins(search: Search) -> None:
    """A narrower margin where many epochs were needed, and a wider one where few were."""
    best = search.best()
    options, epochs = best.candidate.options, best.curve.best().stage.epochs
    if search.request.tune:
        factors = [_MARGIN / 4, _MARGIN * 4]
    elif _kinds(search.sample.encoding(options)) == {"text"} or best.curve.best().stage.converged:
        factors = []
    else:
        factors = [_MARGIN / 4] if epochs >= _MANY_EPOCHS else [_MARGIN * 4] if 0 < epochs <= 2 else []
    search.attempt([with_margin(search, options, best.candidate.complexity, factor) for factor in factors])


def _kernels(search: Search) -> None:
    """The RBF kernel, on the features of a plane. Text alone is wide enough for a plane."""
    request, sample = search.request, search.sample
    options = {
        name: value for name, value in search.best().candidate.options.items() if name in ("categories", "ignore")
    }
    rows, given = search.rows(options), "kernel" not in request.open
    if not given:
        if _kinds(sample.encoding(options)) == {"text"}:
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
    search.screen(
        [with_margin(search, options | {"gamma": each}, 0 if given else _KERNEL) for each in gammas], _KERNEL_ROWS
    )


def _kinds(encoding: Encoding) -> set[str]:
    return {plan.kind for plan in encoding.plans if plan.width}


# In order: the choice that must be open, and the step.
_STEPS: list[tuple[str, Callable[[Search], None]]] = [
    ("columns", _codes),
    ("columns", _short_lived),
    ("knots", _knots),
    ("pairs", _pairs),
    ("margin", _margins),
    ("gamma", _kernels),
]
