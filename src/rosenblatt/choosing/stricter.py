"""Splits that are stricter than drawing rows at random. Where the data suggests one, it is measured too."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rosenblatt.choosing import repeats, splits
from rosenblatt.choosing.epochs import Curve, Outcome
from rosenblatt.choosing.sample import Sample
from rosenblatt.choosing.search import Search
from rosenblatt.choosing.splits import Keys
from rosenblatt.errors import argument, notice
from rosenblatt.matrix_checks import Matrix
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.dates import instants
from rosenblatt.wording import quoted

_SURE = 3.0  # standard errors, by which a split must be worse to be clearly so,
_WORSE = 0.12  # and the share of the errors or of the log loss,
_LEAST = 0.01  # and the amount
_COPIES = 0.02  # of the rows
_LONG = 10  # epochs, from which it pays to look first after two
_LEAST_ROWS = 8  # on each side of a split by time


class Split(NamedTuple):
    by: Literal["chance", "time", "dates", "group", "key", "copies", "file order", "new rows"]
    # "time" and "group" were given as options, and "dates", "key" and "copies" were found. "new rows" are those that a
    # model goes on with, each scored before it is learnt.
    column: str | None = None
    order: str | None = None  # of day, month and year

    @property
    def kind(self) -> str:
        return {"chance": "random", "dates": "time", "key": "group", "copies": "group", "new rows": "time"}.get(
            self.by, self.by
        )

    def keys(self, rows: Dataset, features: Matrix) -> Keys:
        """For any block of the training rows. Groups that were given hold in every split."""
        groups = None if rows.groups is None else pd.util.hash_array(rows.groups)
        if self.by == "key":
            cells = rows.X[self.column].to_numpy()  # A row with a gap there is a group of its own.
            groups = np.where(pd.isna(cells), pd.util.hash_array(rows.lines), pd.util.hash_array(cells))
        if self.by == "copies":
            groups = repeats.fingerprints(features).view(np.uint64)
        if self.by == "dates":
            return Keys(groups, instants(rows.X[self.column].to_numpy(), self.order))
        return Keys(groups, rows.times if self.by == "time" else None)

    def keys_of(self, sample: Sample) -> Keys:
        return self.keys(sample.dataset, sample.rows({}, splits.NO_KEYS).block.X)


FILE_ORDER = Split("file order")


def at_random(rows: Dataset) -> Split:
    return Split("chance") if rows.groups is None else Split("group", rows.schema.group)


def given(sample: Sample) -> Split:
    """The split that the options ask for, unless it is by a time whose latest rows could not judge a model."""
    rows = sample.dataset
    if rows.times is None:
        return at_random(rows)
    if _can_judge(by_time := Split("time", rows.schema.time), sample):
        return by_time
    notice(
        f"{argument('time')} is not used: {quoted([by_time.column])} does not part the rows into earlier and later "
        f"ones with two classes and {_LEAST_ROWS} rows on each side. Rows are held out at random."
    )
    return at_random(rows)


def _can_judge(by_time: Split, sample: Sample) -> bool:
    """Not if the file was put together class by class, or the outcome of the latest rows is yet to come."""
    rows = sample.rows({}, by_time.keys_of(sample))
    if not (folds := rows.keys.folds(sample.labels, rows.weighed, 0)):
        return False
    sides = folds[0], np.setdiff1d(rows.weighed, folds[0], assume_unique=True)
    return all(len(side) >= _LEAST_ROWS and np.ptp(sample.labels[side]) for side in sides)


def clearly_worse(search: Search, usual: Split) -> Split | None:
    """Of the splits that the data suggests, that on which the search's best model does worst, if clearly.

    One by time leads unless another is clearly worse still.
    """
    found = []
    for split in _suggested(search, usual):
        rows = search.rows(search.best().candidate.options)
        folds = split.keys_of(search.sample).folds(rows.block.labels, rows.weighed, search.request.seed)
        # A sample holds only its share of a row's fellows, and so shows only about that share of the flattery.
        if curve := _if_worse(search, folds, search.sample.share if split.kind == "group" else 1.0):
            # A campaign looks like a key too, but it is time that ends it.
            found.append((curve.best().losses.mean() * (1 + _WORSE if split.kind == "time" else 1), split))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def in_file_order(search: Search) -> Curve | None:
    """Rows with no dates may still be in order of time: the last of each class, if they do clearly worse."""
    if "time" not in search.request.open or _dates(search.sample):
        return None
    rows = search.rows(search.best().candidate.options)
    # A drift shows at once. What is learnt by heart, as a key is, may take many epochs.
    return _if_worse(search, splits.last_of_each_class(rows.block.labels, rows.weighed), glance=True)


def _suggested(search: Search, usual: Split) -> Iterator[Split]:
    sample, options = search.sample, search.best().candidate.options
    if not isinstance(sample.dataset.X, pd.DataFrame) or usual.kind == "time":
        return
    if "time" in search.request.open and (dates := _dates(sample)) and _can_judge(dates, sample):
        yield dates
    if usual.kind == "random":
        encoding, prints = sample.encoding(options), repeats.fingerprints(search.rows({}).block.X)
        if key := repeats.key_column(sample.table, encoding, sample.labels, sample.share):
            yield Split("key", key)
        if repeats.share_of_copies(sample.dataset.X, prints, encoding) >= _COPIES * sample.share:
            yield Split("copies")


def _dates(sample: Sample) -> Split | None:
    """The column of dates that orders the rows: one that rises or falls with the file, and else the most recent.

    A column with many gaps, such as the day of leaving, is no date of the row.
    """
    found = []
    for name, order in sample.statistics.date_columns().items():
        times = instants(sample.dataset.X[name].to_numpy(), order)
        known = times[~np.isnan(times)]
        if len(known) > 0.9 * len(times) and np.ptp(known) > 0 and known.max() > 86_400:
            in_order = abs(np.corrcoef(known, np.arange(len(known)))[0, 1]) > 0.9
            found.append(((in_order, np.median(known)), Split("dates", name, order)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _if_worse(search: Search, folds: list[np.ndarray], shown: float = 1.0, glance: bool = False) -> Curve | None:
    """The best model's trials on these folds, with the probabilities that it would have given, if clearly worse.

    Only the share `shown` of the difference is expected to show. With `glance`, they end early if it has not begun to.
    """
    request, best = search.request, search.best()
    rows, usual = search.rows(best.candidate.options), best.curve.best()
    if (trials := rows.trials_of(folds, request.arguments_for(best.candidate.options, rows), request.start)) is None:
        return None
    curve = Curve(trials, best.curve.with_offsets, trials.weights)

    def is_worse_than(other: Outcome, factor: float) -> bool:
        curve.outcomes = [strict := curve.outcome(trials.stage(other.stage.epochs or None), other.calibration)]
        for these, those in ((strict.losses, other.losses), (strict.errors, other.errors)):
            # A row that both hold out, and that is hard in both, adds nothing to the noise.
            terms = np.zeros(len(rows.block.labels))
            terms[trials.rows] += (these - these.mean()) / len(these)
            terms[best.curve.trials.rows] -= (those - those.mean()) / len(those)
            least = max(_SURE * float(np.linalg.norm(terms)), shown * _WORSE * those.mean(), shown * _LEAST)
            if these.mean() - those.mean() > factor * least:
                return True
        return False

    if glance and usual.stage.epochs >= _LONG and not is_worse_than(best.curve.outcomes[1], 0.5):
        return None
    is_worse = is_worse_than(usual, 1.0)
    trials.finish()
    return curve if is_worse else None
