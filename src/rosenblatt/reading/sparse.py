"""From LIBSVM files to data sets."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.checks import check_label
from rosenblatt.reading.dataset import Dataset, Places, as_frame
from rosenblatt.reading.formats import libsvm
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.labels import Labeller
from rosenblatt.reading.numerals import distinct
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema

NamedRows = tuple[str, libsvm.LibsvmRows]  # With the name of their file.


class LibsvmReader:
    """The rows of the training files. Their width and their labels are known once `parts` has given the last."""

    def __init__(self, sources: Sequence[Source], options: ReadOptions) -> None:
        self.sources, self.options, self.schema = sources, options, Schema()
        self.labeller = Labeller(self.schema, options)

    def parts(self, whole_files: bool = False) -> Iterator[NamedRows]:
        first, last, name = 1, 0, self.sources[0].name
        for file, rows in _blocks(self.sources, self.options, whole_files):
            first, last = int(rows.indices.min(initial=first)), int(rows.indices.max(initial=last))
            self.labeller.count(distinct(rows.labels), Places.within(f"{file}, line", rows.lines))
            if self.labeller.overflows and self.options.classes is None:
                break
            yield file, rows
        self.schema.first_index, self.schema.width = first, last + 1 - first
        if not self.schema.width:
            raise InputError(f"{name} has no rows with index:value pairs. Check the file and {argument('format')}.")
        check_label(self.labeller, {}, name)
        self.labeller.learn(name)

    def dataset(self, *parts: NamedRows) -> Dataset | None:
        return _dataset(parts, self.schema, self.labeller)

    def whole(self) -> Dataset:
        limits.check_fits(sum(source.size for source in self.sources) / 2, self.sources[0].name)
        dataset = self.dataset(*self.parts(whole_files=True))
        assert dataset is not None  # With no rows, `learn` has raised.
        return dataset


def like(
    sources: Sequence[Source], schema: Schema, options: ReadOptions, labelled: bool, extend: bool
) -> Iterator[Dataset]:
    """The rows of further files, with each index in the column that it had in training."""
    if schema.first_index is None and schema.columns:
        raise InputError(f"{sources[0].name} is a LIBSVM file, but the model was trained on a table. Give it a table.")
    labeller = Labeller(schema, options, extend=extend) if labelled else None
    first = 1 if schema.first_index is None else schema.first_index
    told, name = False, None
    for name, rows in _blocks(sources, options):
        if extend and not schema.features:
            schema.width = max(schema.width, int(rows.indices.max(initial=0)) + 1 - first)
        unknown = (rows.indices < first) | (rows.indices >= first + schema.width)
        if not told and unknown.any():
            told, at = True, int(np.argmax(unknown))
            place = f"{name}, line {rows.lines[np.searchsorted(rows.starts, at, side='right') - 1]}"
            if schema.first_index is None and rows.indices.min() == 0:
                raise InputError(f"{place}: a model fitted in Python counts its features from 1. Renumber the indices.")
            notice(
                f"{place}: training had the features {first} to {first + schema.width - 1}. "
                f"Others, such as {rows.indices[at]}, are ignored."
            )
        if labeller:
            labeller.count(distinct(rows.labels), Places.within(f"{name}, line", rows.lines))
        block = _dataset([(name, rows)], schema, labeller)
        for dataset in block.in_parts(len(schema.classes) + len(schema.features)) if block else ():
            if schema.features:
                columns = dict(zip(schema.features, dataset.X.toarray().T, strict=True))
                dataset.X = as_frame(columns, dataset.places, frozenset())
            yield dataset
    if name is None:
        raise InputError(f"{sources[0].name} has no rows. Check that it was saved completely.")
    if labeller:
        labeller.report(name)


def _blocks(sources: Sequence[Source], options: ReadOptions, whole_files: bool = False) -> Iterator[NamedRows]:
    for option in ("label", "features", "ignore", "weight", "group", "time", "skip_rows"):
        if getattr(options, option) not in (None, "none"):
            raise InputError(
                f"{argument(option)} is for tables, and {sources[0].name} is a LIBSVM file: each line is a label and "
                "then its features. Leave the option out."
            )
    reader = libsvm.read_all if whole_files else libsvm.read_rows
    return ((source.name, rows) for source in sources for rows in reader(source))


def _dataset(found: Sequence[NamedRows], schema: Schema, labeller: Labeller | None) -> Dataset | None:
    first = 1 if schema.first_index is None else schema.first_index
    matrices = [libsvm.as_matrix(rows, first, schema.width) for _, rows in found]
    X = matrices[0] if len(found) == 1 else sparse.vstack(matrices, format="csr")
    places = Places.joined([Places.within(f"{name}, line", rows.lines) for name, rows in found])
    names = ", ".join(dict.fromkeys(name for name, _ in found))
    dataset = Dataset(X, None, places, schema, [f"{names}: LIBSVM, indices {first} to {first + schema.width - 1}"])
    return labeller(dataset, distinct(np.concatenate([rows.labels for _, rows in found]))) if labeller else dataset
