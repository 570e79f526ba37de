"""The data sets that need no file."""

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading.formats.table import Cells, Table

PREFIX = "example:"
_SMALL = {
    "textbook": [(3, 3, 1), (4, 3, 1), (1, 1, -1)],  # Li Hang, Statistical Learning Methods, example 2.1
    "xor": [(0, 0, -1), (0, 1, 1), (1, 0, 1), (1, 1, -1)],
}
_BUNDLED = {"iris": "species", "wine": "cultivar", "breast-cancer": "diagnosis", "digits": "digit"}


def open_example(source: str) -> Table:
    """The table that a name such as `example:iris` stands for."""
    name = source.removeprefix(PREFIX)
    if name in _SMALL:
        names, columns = ["x1", "x2", "y"], list(np.array(_SMALL[name]).T)
    elif name in _BUNDLED:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{name.replace('-', '_')}")()
        names = [*map(str, bunch.feature_names), _BUNDLED[name]]
        columns = [*bunch.data.T, bunch.target_names[bunch.target].astype(object)]
    else:
        known = ", ".join(PREFIX + each for each in [*_SMALL, *_BUNDLED])
        raise InputError(f"There is no {source}. The examples are {known}; rosenblatt tagger has its own.")
    block = Cells(columns, np.arange(1, len(columns[0]) + 1))
    return Table(source, names, iter([block]), "built-in example", unit="row", decimal="point", label=names[-1])
