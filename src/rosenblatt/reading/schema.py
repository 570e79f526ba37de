"""What training learnt about its file, so that later files are read the same way."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from numbers import Integral
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.labels import in_order
from rosenblatt.reading.values import FIRST, LATEST, ValueRule


@dataclass
class Schema:
    """The columns and labels of the training data. While blocks are being read, the labels grow."""

    features: list[str] = field(default_factory=list)
    """The names of the columns that were read as X; none for LIBSVM."""
    width: int = 0
    """The number of columns of X."""
    columns: list[str] = field(default_factory=list)
    """All the columns of the file in order, for files that have no header."""
    numeric: list[str] = field(default_factory=list)
    """The features that began with numbers."""
    spelled: list[str] = field(default_factory=list)
    """The features whose cells are kept as they are spelled, even where they look like numbers."""
    units: list[list[str]] = field(default_factory=list)
    """For each feature that had a unit: its name, and what stood before and after the number."""
    currencies: list[list[str]] = field(default_factory=list)
    """For each feature whose numbers had signs such as $: its name, and those signs."""
    categories: list[str] = field(default_factory=list)
    """The features that hold categories whatever their cells look like, as 02139 or NA may."""
    optional: list[str] = field(default_factory=list)
    """The features that a file may lack. They are then gaps."""
    sparse: bool = False
    """Whether X is a sparse matrix with a column for each of the `features`, made from records of many keys."""
    value_rule: int = LATEST
    """The version of the rule for what a value means."""
    label: str | None = None
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    time_order: str | None = None
    """The order of day, month and year in that column, such as "dmy", if its dates need one."""
    header: bool = False
    delimiter: str | None = None
    decimal: str | None = None
    thousands: bool = True
    """Whether numbers may have had a mark between the thousands."""
    keep_case: bool = False
    first_index: int | None = None
    """The LIBSVM index of the first column of X, 0 or 1; None for a table."""
    labels: list[Any] = field(default_factory=list)
    """The labels that were kept, before `positive` made two classes of them."""
    filtered: bool = False
    """Whether rows with any other label were left out."""
    positive: Any = None

    @property
    def classes(self) -> list[Any]:
        """The values of y. With `positive`, the second is the one to train as +1, wherever it would sort."""
        return in_order(self.labels, self.positive)

    @property
    def rule(self) -> ValueRule:
        return ValueRule(self.decimal, self.keep_case, self.value_rule)

    def known_units(self) -> dict[str, list[str]]:
        """For each feature that had any, the units and signs that its numbers may come with."""
        known = {name: signs for name, *signs in self.currencies}
        for name, *unit in self.units:
            known[name] = [*known.get(name, []), "".join(unit)]
        return known if self.value_rule > FIRST else {}

    @property
    def is_sparse(self) -> bool:
        """Whether X is a sparse matrix, and not a frame."""
        return self.sparse or self.first_index is not None

    @classmethod
    def plain(cls, features: int | Iterable[str], classes: Iterable[Any]) -> "Schema":
        """The schema of a model fitted in Python, from its feature names or their count, and its classes."""
        labels = [label.item() if hasattr(label, "item") else label for label in classes]
        if isinstance(features, int | Integral):
            return cls(width=int(features), labels=labels)
        names = [str(name) for name in features]
        return cls(features=names, width=len(names), header=True, labels=labels)

    def describes(self, width: int, names: Iterable[str] | None, classes: Iterable[Any]) -> bool:
        """Whether it fits a model with these columns, which may have no names, and these classes."""
        same_names = names is None or list(names) == self.feature_names()
        return same_names and (self.width, set(self.classes)) == (width, set(classes))

    def feature_names(self) -> list[str]:
        """The names of the columns of X. Without any of their own they are x1, x2..., by LIBSVM index or position."""
        first = 1 if self.first_index is None else self.first_index
        return self.features or [f"x{index}" for index in range(first, first + self.width)]

    def to_json(self) -> dict[str, Any]:
        """The schema as a dictionary that JSON can hold."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Schema":
        """The schema that `to_json` gave."""
        try:
            return cls(**stored)
        except TypeError as error:
            raise InputError(f"The model's description of its data is damaged ({error}). Train it again.") from None
