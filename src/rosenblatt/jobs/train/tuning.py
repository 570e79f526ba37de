"""`tune`: choosing among a plane, knots and a kernel. It is bounded by work, so that a seed gives one result."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from scipy import sparse
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.encoding.frames import Table
from rosenblatt.errors import argument, notice, without_notices
from rosenblatt.jobs.train import holdout
from rosenblatt.jobs.train.choosing import Chosen, Problem, train_as_tried, train_on, try_out
from rosenblatt.jobs.train.holdout import Curve, HeldOut, Outcome
from rosenblatt.jobs.train.setup import Setup, rounded
from rosenblatt.training.progress import stage

_PLANE, _KNOTS, _KERNEL = range(3)  # The kinds of model, the simplest first.
_MARGINS = {_PLANE: (1, 4), _KNOTS: (1, 4), _KERNEL: (0.5,)}  # times the automatic one
_KNOT_COUNTS = (4, 14)
_GAMMAS = (0.3, 1, 3, 10)  # over the summed variance of the features
_SCREEN_ROWS = 5_000  # With more rows, all candidates are tried on this many, and the best of each kind on all.
_MOST_VALUES = 2**27  # of the features with knots
_MOST_WORK = 3e10  # of a candidate's trials
_MOST_THREADS = 4


class Tried(NamedTuple):
    options: dict[str, Any]  # that give this model directly
    accuracy: float  # on the rows that judged it
    rows: int  # that it was tried on
    chosen: bool


@dataclass
class _Candidate:
    kind: int
    options: dict[str, Any]
    encoder: TableEncoder
    problem: Problem


def tune(
    X: Table, encoder: TableEncoder, problem: Problem, held: list[np.ndarray], setup: Setup
) -> tuple[TableEncoder, Problem, Chosen, list[Tried]]:
    """The winner's encoder and features, its estimator, and all that was tried. The `encoder` gave the `problem`."""
    candidates = _candidates(X, encoder, problem, setup)
    tried: list[Tried] = []
    if len(problem.rows) > _SCREEN_ROWS:
        candidates, tried = _screen(candidates, np.setdiff1d(problem.rows, np.concatenate(held)), setup)
    curves = _try_all(candidates, [each.problem for each in candidates], held, setup)

    def outcome(rows: np.ndarray) -> Outcome:
        return curves[_winner(candidates, curves, rows)].best(rows)

    at = _winner(candidates, curves, slice(None))
    winner, curve, final = candidates[at], curves[at], setup.given(candidates[at].options)
    work = winner.problem.work(final.training.is_dual)
    estimator = train_as_tried(curve, final, work, train_on(winner.problem, final))
    tried += [
        _tried(*pair, len(problem.rows), setup, pair[0] is winner) for pair in zip(candidates, curves, strict=True)
    ]
    measured = HeldOut.of(np.concatenate(held), curve.trials, outcome, problem.groups, problem.block.weights)
    return winner.encoder, winner.problem, Chosen(estimator, measured, setup.chooses_epochs), tried


def _candidates(X: Table, encoder: TableEncoder, problem: Problem, setup: Setup) -> list[_Candidate]:
    """An option that was given holds for all of them, and rules out those that it does not go with."""
    training, block = setup.training, problem.block
    found: list[_Candidate] = []

    def add(kind: int, options: dict[str, Any], encoder: TableEncoder, problem: Problem) -> None:
        if training.margin is not None or training.mistake == "prediction" or training.kernel == "poly":
            return found.append(_Candidate(kind, options, encoder, problem))
        unit = setup.step(problem) if kind == _KERNEL else setup.margin_for(encoder, problem)
        for factor in _MARGINS[kind]:
            found.append(_Candidate(kind, options | {"margin": rounded(factor * unit)}, encoder, problem))

    if training.kernel in (None, "linear"):
        add(_PLANE, {}, encoder, problem)
        numbers = sum(plan.kind == "number" for plan in encoder.plans_)
        for knots in _KNOT_COUNTS if setup.encoding.knots is None and numbers else ():
            if len(block.labels) * numbers * knots > _MOST_VALUES:
                notice(f"{argument('knots', knots)} was not tried: the features would take over a gigabyte.")
                continue
            with without_notices():
                bent = clone(encoder).set_params(knots=knots)
                features = bent.fit_transform(X)
            if features.shape != found[-1].problem.block.X.shape:
                add(_KNOTS, {"knots": knots}, bent, problem._replace(block=block._replace(X=features)))
    if training.kernel not in (None, "linear") or (
        training.kernel is None and _suits_a_kernel(encoder, problem, setup)
    ):
        spread = max(_summed_variance(problem), 0.0) or 1.0
        for gamma in [{"gamma": rounded(factor / spread)} for factor in _GAMMAS] if training.gamma is None else [{}]:
            add(_KERNEL, ({} if training.kernel else {"kernel": "rbf"}) | gamma, encoder, problem)
    return found


def is_wordy(encoder: TableEncoder) -> bool:
    """Whether the model has only text, which is wide enough for a plane."""
    return {plan.kind for plan in encoder.plans_ if plan.width} == {"text"}


def _suits_a_kernel(encoder: TableEncoder, problem: Problem, setup: Setup) -> bool:
    if setup.training.penalty or setup.training.init is not None or is_wordy(encoder):
        return False
    if too_large := 3 * problem.work(dual=True) > _MOST_WORK:
        notice(
            f"No kernel was tried: on {len(problem.rows):,} rows it would take long. Try {argument('kernel', 'rbf')}."
        )
    return not too_large


def _screen(candidates: list[_Candidate], rows: np.ndarray, setup: Setup) -> tuple[list[_Candidate], list[Tried]]:
    """Try all on a sample of these rows. The best of each kind goes on, but a slow kernel only if it has won."""
    sample = np.sort(np.random.default_rng(setup.seed).permutation(rows)[:_SCREEN_ROWS])
    problems = [each.problem.only(sample) for each in candidates]
    if not (held := problems[0].held_out(setup.seed)):
        return candidates, []
    curves = _try_all(candidates, problems, held, setup)
    winner = _winner(candidates, curves, slice(None))
    kept = [
        at
        for at in _best_of_each_kind(candidates, curves, slice(None))
        if candidates[at].kind != _KERNEL or at == winner
    ]
    dropped = [at for at in range(len(candidates)) if at not in kept]
    return [candidates[at] for at in kept], [_tried(candidates[at], curves[at], len(sample), setup) for at in dropped]


def _try_all(
    candidates: list[_Candidate], problems: list[Problem], held: list[np.ndarray], setup: Setup
) -> list[Curve]:
    def attempt(candidate: _Candidate, problem: Problem) -> Curve:
        return try_out(problem, setup.given(candidate.options), held, setup.chooses_epochs, _MOST_WORK)

    curves: list[Curve] = []
    threads = min(cpu_count(), _MOST_THREADS, sum(each.kind == candidates[-1].kind for each in candidates))
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1 if threads > 1 else None):
            for pending in [pool.submit(attempt, *pair) for pair in zip(candidates, problems, strict=True)]:
                stage(f"Trying {len(curves) + 1} of {len(candidates)} models on {len(problems[0].rows):,} rows")
                curves.append(pending.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return curves


def _best_of_each_kind(candidates: list[_Candidate], curves: list[Curve], rows: np.ndarray | slice) -> list[int]:
    losses = [curve.best(rows).losses[rows].mean() + curve.best(rows).errors[rows].mean() for curve in curves]
    kinds = sorted({each.kind for each in candidates})
    return [
        min((at for at, each in enumerate(candidates) if each.kind == kind), key=losses.__getitem__) for kind in kinds
    ]


def _winner(candidates: list[_Candidate], curves: list[Curve], rows: np.ndarray | slice) -> int:
    """A less simple kind must make fewer errors on these rows by more than the noise."""
    winner, *others = _best_of_each_kind(candidates, curves, rows)
    for at in others:
        extra, noise = curves[winner].best(rows).extra_errors(curves[at].best(rows), rows)
        winner = at if extra > noise else winner
    return winner


def _tried(candidate: _Candidate, curve: Curve, rows: int, setup: Setup, chosen: bool = False) -> Tried:
    best, options = curve.best().stage, dict(candidate.options)
    if best.epochs:
        work = candidate.problem.work(setup.given(options).training.is_dual)
        options |= {"epochs": holdout.epochs_for(best, work), "tol": None}
    return Tried(options, float(1 - curve.best().errors.mean()), rows, chosen)


def _summed_variance(problem: Problem) -> float:
    X = problem.block.only(problem.rows).X
    means = np.asarray(X.mean(axis=0)).ravel()
    return float(problem.mean_square() - means @ means if sparse.issparse(X) else X.var(axis=0).sum())
