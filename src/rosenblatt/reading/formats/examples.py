"""The data sets that need no file."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading.formats.table import Cells, Table

PREFIX = "example:"
_SMALL = {
    "textbook": [(3, 3, 1), (4, 3, 1), (1, 1, -1)],  # Li Hang, Statistical Learning Methods, example 2.1
    "xor": [(0, 0, -1), (0, 1, 1), (1, 0, 1), (1, 1, -1)],
}
_IRIS = [f"{part} {measure} (cm)" for part in ("sepal", "petal") for measure in ("length", "width")]
_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols proanthocyanins "
    "color_intensity hue od280/od315_of_diluted_wines proline"
)
_NUCLEI = "radius,texture,perimeter,area,smoothness,compactness,concavity,concave points,symmetry,fractal dimension"
_CANCER = [form.format(measure) for form in ("mean {}", "{} error", "worst {}") for measure in _NUCLEI.split(",")]
_BUNDLED = {
    "iris": ("iris.csv", [*_IRIS, "species"]),
    "wine": ("wine_data.csv", [*_WINE.split(), "cultivar"]),
    "breast-cancer": ("breast_cancer.csv", [*_CANCER, "diagnosis"]),
    "digits": ("digits.csv.gz", [*(f"pixel_{at // 8}_{at % 8}" for at in range(64)), "digit"]),
}


def open_example(source: str) -> Table:
    """The table that a name such as `example:iris` stands for."""
    name = source.removeprefix(PREFIX)
    if name in _SMALL:
        names, columns = ["x1", "x2", "y"], list(np.array(_SMALL[name]).T)
    elif name in _BUNDLED:
        file, names = _BUNDLED[name]
        columns = _bundled(file)
    else:
        known = ", ".join(PREFIX + each for each in [*_SMALL, *_BUNDLED])
        raise InputError(f"There is no {source}. The examples are {known}; rosenblatt tagger has its own.")
    block = Cells(columns.__getitem__, np.arange(1, len(columns[0]) + 1))
    return Table(source, names, iter([block]), "built-in example", unit="row", decimal="point", label=names[-1])


def _bundled(file: str) -> list[np.ndarray]:
    """The columns of a file that comes with scikit-learn, which takes a second to import."""
    path = Path(getattr(find_spec("sklearn"), "origin", "")).parent / "datasets" / "data" / file
    if path.suffix == ".gz":
        return list(np.loadtxt(path, delimiter=",").T)
    first, *rows = path.read_text().splitlines()  # The counts of rows and columns, then the names of the classes.
    *features, classes = np.loadtxt(rows, delimiter=",").T
    return [*features, np.array(first.split(",")[2:], dtype=object)[classes.astype(int)]]
