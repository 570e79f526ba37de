"""Noticing a label that was left in its record. A model that began empty does not know the label's name."""

from collections.abc import Callable, Mapping

from rosenblatt.errors import notice
from rosenblatt.reading.values import as_cell
from rosenblatt.wording import quoted

_CHANGES = 20  # of the label from one record to the next. A column that follows so many does not do so by chance.


class Echoes:
    """The keys whose value has been the label in every record so far."""

    def __init__(self) -> None:
        self.are_settled = False
        self._changes = 0
        self._keys: list[str] | None = None
        self._last: object = None

    def hear(self, record: Mapping[str, object], label: object, is_unused: Callable[[str], bool]) -> None:
        label, keys = as_cell(label), record if self._keys is None else self._keys
        self._keys = [key for key in keys if as_cell(record.get(key)) == label and not is_unused(key)]
        self._changes, self._last = self._changes + (label != self._last), label
        self.are_settled = not self._keys or self._changes > _CHANGES
        if self.are_settled and self._keys:
            notice(
                f"In every record so far, {quoted(self._keys)} has been the label, and the model learns from it. If it "
                "is the label's own column, take it out of the records and begin again."
            )
