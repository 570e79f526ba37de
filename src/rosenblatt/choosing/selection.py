"""The first of the two steps to a model: on a sample, select the candidate and the split. `finishing` is the second."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing import candidates, stricter
from rosenblatt.choosing.epochs import epochs_for
from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.request import Request
from rosenblatt.choosing.sample import Options, Sample
from rosenblatt.choosing.search import Search, is_dual
from rosenblatt.choosing.stricter import Split
from rosenblatt.encoding.encoding import Encoding


class Figure(NamedTuple):
    split: Split
    held: HeldOut


class Tried(NamedTuple):
    options: Options  # that give this model directly
    accuracy: float  # like the log loss, on the rows that judged it
    log_loss: float
    rows: int  # that it was tried on
    chosen: bool


@dataclass
class Selection:
    search: Search
    split: Split
    options: Options
    others: list[Figure] = field(default_factory=list)
    """The figure of the usual split, if a stricter one was clearly worse."""

    @property
    def encoding(self) -> Encoding:
        return self.search.sample.encoding(self.options)

    def tried(self, epochs: int | None) -> list[Tried]:
        """Every candidate. The winner has the `epochs` of its fit on all the rows."""
        search, found = self.search, []
        for attempt in search.screened + search.attempts:
            best, options, chosen = attempt.curve.best(), attempt.candidate.options, attempt is search.best()
            if best.stage.epochs:
                work = search.rows(options).totals.work(is_dual(options, search.request))
                options = options | {"epochs": epochs if chosen else epochs_for(best.stage, work), "tol": None}
            if self.split.by == "dates":
                options = options | {"time": self.split.column}
            found.append(
                Tried(options, float(1 - np.mean(best.errors)), float(np.mean(best.losses)), attempt.rows, chosen)
            )
        return found


def select(sample: Sample, request: Request) -> Selection:
    split = stricter.given(sample)
    search, others = Search(sample, request, split.keys_of(sample)), []
    if request.calibrates:
        candidates.run(search, {})
    if (
        search.attempts
        and request.gives_figure(search.rows({}).totals)
        and (worse := stricter.clearly_worse(search, split))
    ):
        # Codes start as categories: a split that hides their values from training cannot tell what they are worth.
        first = {name: value for name, value in search.best().candidate.options.items() if name == "categories"}
        others = [Figure(split, search.figure(search.rows({}).totals))]
        split, search = worse, candidates.run(Search(sample, request, worse.keys_of(sample)), first)
    winner = search.best().candidate if search.attempts else candidates.with_margin(search, {})
    return Selection(search, split, winner.options, others)
