"""Trying candidates on one split, and telling which is best. It is bounded by work, so a seed gives one result."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing.epochs import EVERY_ROW, Curve, Part, excess
from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.request import Request
from rosenblatt.choosing.rows import Rows, RowsInMemory, Totals
from rosenblatt.choosing.sample import Options, Sample
from rosenblatt.choosing.splits import Keys
from rosenblatt.choosing.trials import Trainer
from rosenblatt.threads import in_threads, usual_threads
from rosenblatt.training.progress import stage

MOST_WORK = 3e10  # of the trials of a candidate in dual form, in multiplications
_USUAL_WORK = 1e8  # in primal form
_WORTH_THREADS = 1e6  # multiplications in an epoch
_MOST_WEIGHTS = 6e6  # of a fit that runs beside another
_LEAST_GAIN = 0.005  # of the log loss


class Candidate(NamedTuple):
    options: Options  # of `train`, that give it directly
    complexity: float = 0  # how much log-likelihood of the held-out rows it must gain, beside another's
    width: float = 0  # of the margin, over the mean of x·x, if it is open


class Attempt(NamedTuple):
    candidate: Candidate
    curve: Curve
    rows: int  # that it was tried on


@dataclass
class Search:
    sample: Sample
    request: Request
    keys: Keys
    part: np.ndarray | None = None  # of the sample, if not all of it is used
    attempts: list[Attempt] = field(default_factory=list)
    screened: list[Attempt] = field(default_factory=list)
    """Those that lost on a part of the sample."""
    head_start: tuple[Options, Trainer] | None = None
    """The first candidate on all the rows, trained beside its trials in case it wins."""

    def rows(self, options: Options) -> RowsInMemory:
        rows = self.sample.rows(options, self.keys)
        return rows if self.part is None else rows.only(self.part)

    def attempt(self, candidates: Sequence[Candidate]) -> None:
        """Try those that have not been tried. Where no row can be held out, there are no attempts."""
        known = [each.candidate.options for each in self.attempts]
        pairs = []
        for candidate in candidates:
            if candidate.options not in known:
                known.append(candidate.options)
                pairs.append((candidate, self.rows(candidate.options)))
        if not pairs:
            return
        stage(f"Trying model {len(self.attempts) + len(self.screened) + 1} on held-out rows")
        side_by_side = len(pairs) > 1 and pairs[0][1].totals.work("kernel" in pairs[0][0].options) > _WORTH_THREADS
        with _one_blas_thread() if side_by_side else nullcontext():
            found = list(in_threads(self._attempt, pairs, None if side_by_side else 1))
        self.attempts += filter(None, found)

    def _attempt(self, pair: tuple[Candidate, RowsInMemory]) -> Attempt | None:
        candidate, rows = pair
        curve = curve_of(candidate.options, rows, self.request)
        if curve is None:
            return None
        options, request, meanwhile = candidate.options, self.request, None
        is_first = self.sample.is_all and self.part is None and not self.attempts
        if is_first and self.has_spare_thread(options, rows) and not request.arguments["trace"]:
            self.head_start = options, self.trainer(options, rows)
            meanwhile = self.head_start[1].train_to
        chooses, work = request.may_choose("epochs", rows.totals), rows.totals.work(is_dual(options, request))
        return Attempt(candidate, curve.follow(chooses, work, most_work(options, request), meanwhile), rows.totals.rows)

    def has_spare_thread(self, options: Options, rows: Rows) -> bool:
        """Whether a fit on all these rows may run beside another, and would gain by it."""
        return (
            usual_threads() > 1
            and rows.trains_side_by_side
            and not is_dual(options, self.request)
            and rows.totals.work() >= _WORTH_THREADS
            and len(rows.classes) * self.sample.encoding(options).n_features <= _MOST_WEIGHTS
        )

    def trainer(self, options: Options, rows: Rows) -> Trainer:
        """A fit on all the rows. It takes over the head start, if this candidate has it."""
        begun, self.head_start = self.head_start, None
        if begun and begun[0] == options:
            return begun[1]
        return rows.trainer(self.request.arguments_for(options, rows), self.request.start)

    def screen(self, candidates: Sequence[Candidate], most_rows: int) -> None:
        """`attempt` for slow candidates. They first meet the best on a few rows that are not held out."""
        free = np.setdiff1d(self.rows({}).weighed, self.best().curve.trials.rows)
        if self.best().rows <= most_rows or len(free) < most_rows / 2:
            return self.attempt(candidates)
        part = np.sort(np.random.default_rng(self.request.seed).permutation(free)[:most_rows])
        small = replace(self, part=part, attempts=[], screened=[])
        small.attempt([self.best().candidate])
        small.attempt(candidates)
        if small.attempts:
            self.screened += [each for each in small.attempts[1:] if each is not small.best()]
            self.attempt([small.best().candidate])

    def best(self, rows: Part = EVERY_ROW) -> Attempt:
        """By the log loss of these held-out rows. A less simple candidate must win by over a standard error."""
        winner, *others = sorted(self.attempts, key=lambda attempt: attempt.candidate.complexity)
        for other in others:
            standing, challenge = (each.curve.best(rows).losses[rows] for each in (winner, other))
            gain, noise = excess(standing, challenge)
            price = other.candidate.complexity - winner.candidate.complexity
            if gain > (max(price / len(standing), noise, _LEAST_GAIN * standing.mean()) if price else 0):
                winner = other
        return winner

    def figure(self, totals: Totals, curve: Curve | None = None) -> HeldOut:
        """Of this curve, or else of the choice among the attempts."""
        moves = self.request.moves_intercept(totals)
        return HeldOut.of(lambda rows: curve or self.best(rows).curve, self.request.decision, totals.shares, moves)


def most_work(options: Options, request: Request) -> float:
    return MOST_WORK if is_dual(options, request) else _USUAL_WORK * (5 if request.tune else 1)


def is_dual(options: Options, request: Request) -> bool:
    return "kernel" in options or "kernel" in request.arguments


def curve_of(options: Options, rows: Rows, request: Request) -> Curve | None:
    """The trials of a candidate, not yet trained. None if no row can be held out."""
    trials = rows.trials(request.arguments_for(options, rows), request.start, request.seed)
    if trials is None:
        return None
    if not request.has_offsets(rows.totals):
        return Curve(trials, False, trials.weights)
    return Curve(trials, True, trials.weights_for(rows.totals.shares))


def _one_blas_thread() -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)
