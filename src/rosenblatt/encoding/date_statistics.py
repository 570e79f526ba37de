"""What the encoder remembers of a column of dates."""

from dataclasses import dataclass, field

import numpy as np

from rosenblatt.encoding.frames import Column
from rosenblatt.reading.dates import Orders, common_orders, date_orders, instants

ORDERS = ("dmy", "mdy", "ymd")
DAY = 86_400  # seconds
PARTS = {
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "hour": [str(hour) for hour in range(24)],
}


def orders_of(column: Column) -> Orders:
    return column.kept("orders", lambda: date_orders(column.cells) if column.cells.dtype == object else None)


def seconds_of(column: Column, order: str | None) -> np.ndarray:
    """Each cell's time on its writer's clock, in seconds since 1970, or NaN."""
    if column.cache is not None and orders_of(column) is None:  # Then one reading serves for every order.
        order = None
    return column.kept(f"seconds {order}", lambda: instants(column.cells, order, as_written=True))


def are_bare_times(column: Column) -> bool:
    """Whether the cells are times of day with no date."""
    return orders_of(column) is None and not (np.abs(seconds_of(column, None)) > DAY).any()


def parts_of(seconds: np.ndarray) -> dict[str, np.ndarray]:
    """The position in each of `PARTS`, and the day of the month from 0."""
    days, rest = np.divmod(np.floor(seconds).astype(np.int64), DAY)
    months = days.astype("datetime64[D]").astype("datetime64[M]")
    return {
        "weekday": (days + 3) % 7,  # 1970 began on a Thursday.
        "month": months.astype(np.int64) % 12,
        "hour": rest // 3600,
        "day": days - months.astype("datetime64[D]").astype(np.int64),
    }


@dataclass(frozen=True)
class DateStatistics:
    """A later block may be the first to show whether 05/01 is in May, so the dates are counted in each order."""

    orders: Orders = None
    counts: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)
    """For each order that fits and each part, how many rows have each value."""

    @classmethod
    def of(cls, column: Column) -> "DateStatistics":
        orders = orders_of(column)
        if orders is None:
            return cls(None, dict.fromkeys(ORDERS, _counts(seconds_of(column, None))))
        return cls(orders, {order: _counts(seconds_of(column, order)) for order in orders})

    def plus(self, later: "DateStatistics") -> "DateStatistics":
        if self.is_empty or later.is_empty:
            return later if self.is_empty else self
        counts = {
            order: {part: own + later.counts[order][part] for part, own in parts.items()}
            for order, parts in self.counts.items()
            if order in later.counts
        }
        return DateStatistics(common_orders(self.orders, later.orders), counts)

    @property
    def is_empty(self) -> bool:
        return self.orders is None and not self.counts

    def order(self, usual: str | None = None) -> str | None:
        """The order of day, month and year, if the cells leave only one, or leave the `usual` one."""
        if self.orders is None:
            return usual or ORDERS[-1]
        return next(iter(self.orders)) if len(self.orders) == 1 else usual if usual in self.orders else None


def _counts(seconds: np.ndarray) -> dict[str, np.ndarray]:
    return {part: np.bincount(values, minlength=31) for part, values in parts_of(seconds[~np.isnan(seconds)]).items()}
