"""Reading data: whole, in blocks, or as a trained model's data was read."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import Any, TypeAlias, TypeGuard, cast, get_args

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import sparse, tables
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.formats import examples, libsvm
from rosenblatt.reading.formats.folders import Folder
from rosenblatt.reading.formats.frame import Frame, open_frame
from rosenblatt.reading.formats.records import open_list
from rosenblatt.reading.formats.sources import Source, expanded, opened
from rosenblatt.reading.formats.table import Table
from rosenblatt.reading.options import ColumnOptions, Format, ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.scratch import Spool, scratch_file
from rosenblatt.wording import counted

Location = str | os.PathLike[str]
Sources: TypeAlias = Location | Frame | Sequence[Location | Frame | Source]
Found: TypeAlias = Source | Folder | Table
_TAGGED = re.compile(r"\.(conllu?|iob2?|bio)(\.(gz|bz2|xz|zst))?$")
_GUESSED = ColumnOptions()
# The other modules have their format's name.
_MODULES = {"csv": "delimited", "xlsx": "spreadsheet", "parquet": "arrow", "feather": "arrow"}


def read(
    source: Sources, *, label: str | int | None = None, categories: str | Sequence[str] | None = None, **options: Any
) -> tuple[pd.DataFrame | csr_matrix, np.ndarray]:
    """Read a file as the command does, and return `(X, y)`.

    `source` is a path, `"-"`, a name such as `"example:iris"`, a data frame, a list of dictionaries, or a list of
    such sources. X is a frame of raw columns for `TableEncoder`, or a CSR matrix for a LIBSVM file or sparse records.
    The options are the command's: `features`, `ignore`, `classes`, `positive`, `format`, `delimiter`, `header`,
    `encoding`, `sheet`, `decimal`, `skip_rows`, `quotes`, `keep_case` and `trust_label`. Columns are names, or
    positions from 1. Those named in `categories` keep the spelling of their numbers, such as 02139.

    >>> X, y = read("example:iris", classes=["setosa", "virginica"], features=[1, 2])
    >>> X.shape, y[0]
    ((100, 2), 'setosa')
    """
    for role in {"weight", "group"}.intersection(options):
        raise InputError(
            f"read gives only X and y, so it takes no {argument(role)}. Take the column out of X with "
            f"X.pop({options[role]!r}), or use rosenblatt.train."
        )
    options["label"] = label
    dataset = read_dataset(source, ReadOptions(**options), ColumnOptions(categories=cast(str, categories)))
    if dataset.weights is not None:
        notice("The file gives its rows weights, which are in neither X nor y. rosenblatt.train uses them.")
    X, schema = dataset.X, dataset.schema
    if not schema.is_sparse:
        X = X.reset_index(drop=True)
        X.attrs = {"decimal": schema.decimal, "keep_case": schema.keep_case}  # For a TableEncoder given neither.
    return X, dataset.y


def read_dataset(sources: Sources, options: ReadOptions, kinds: ColumnOptions = _GUESSED) -> Dataset:
    """All the training rows at once. Columns that `kinds` makes categories or text keep their spelling."""
    with _inputs(sources, options, None) as inputs:
        return inputs.training(kinds).whole()


@contextmanager
def read_blocks(sources: Sources, options: ReadOptions, kinds: ColumnOptions = _GUESSED) -> Iterator[Iterable[Dataset]]:
    """The rows of `read_dataset` in bounded memory, as blocks that can be gone through again and again.

    The files are parsed once, on entry. Each block has the complete schema and description.
    """
    with scratch_file() as file:
        parsed = Spool[Any](file)
        with _inputs(sources, options, None) as inputs:
            training = inputs.training(kinds)
            for part in training.parts():
                parsed.add(part)
        yield _Blocks(parsed, training)


@dataclass
class _Blocks:
    parsed: Spool[Any]
    training: sparse.LibsvmReader | tables.TableReader

    def __iter__(self) -> Iterator[Dataset]:
        return filter(None, map(self.training.dataset, self.parsed))


def read_like(
    sources: Sources,
    schema: Schema,
    options: ReadOptions,
    *,
    labelled: bool,
    id_column: str | None = None,
    needed: Sequence[str] = (),
    extend: bool = False,
) -> Iterator[Dataset]:
    """Blocks of rows with the columns and spellings of training, in bounded memory.

    If `labelled`, rows with no label or one that `classes` left out are skipped. If not, every row is kept. `needed`
    are the columns that the model cannot do without. A Series, or a list among the sources, is one column of text.
    To `extend` a model, new columns and labels are kept, and the blocks share a copy of the schema that gains them.
    """
    schema = deepcopy(schema) if extend else schema
    # To the formats, a model that uses only one column is a model of that column.
    like = replace(schema, features=list(needed), width=1) if len(needed) == 1 else schema
    shaping = (id_column, options.label, options.delimiter, options.header or None)
    with _inputs(sources, options, like, plain=not labelled and all(each is None for each in shaping)) as inputs:
        if not inputs.libsvm:
            yield from tables.like(inputs.tables, schema, options, labelled, id_column, needed, extend)
        elif id_column is None:
            yield from sparse.like(inputs.libsvm, schema, options, labelled, extend)
        else:
            raise InputError(f"{inputs.libsvm[0].name} is a LIBSVM file, which has no id column to copy.")


class _Inputs:
    """The sources of one job: all LIBSVM files, or all tables."""

    def __init__(self, found: list[Found], options: ReadOptions, like: Schema | None, plain: bool) -> None:
        self.found, self.options, self.like = found, options, like
        self.formats = {each: _format(each, options, like, plain) for each in found if isinstance(each, Source)}
        self.libsvm = [each for each, module in self.formats.items() if module is libsvm]
        if 0 < len(self.libsvm) < len(found):
            raise InputError(f"{self.libsvm[0].name} is a LIBSVM file, and cannot be read together with tables.")

    def training(self, kinds: ColumnOptions) -> sparse.LibsvmReader | tables.TableReader:
        if self.libsvm:
            return sparse.LibsvmReader(self.libsvm, self.options)
        return tables.TableReader(self.tables, self.options, kinds)

    def tables(self, like: Schema | None, start: int) -> Iterator[Table]:
        for each in self.found[start:]:
            if isinstance(each, Source):
                yield self.formats[each].open_table(each, self.options, self.like or like)
            else:
                yield each.open_table(self.options, self.like or like) if isinstance(each, Folder) else each


def _format(source: Source, options: ReadOptions, like: Schema | None, plain: bool) -> ModuleType:
    """The module of the format, told from the content: names of files mislead, and standard input has none.

    Only where no label is needed may the content be `plain` lines.
    """
    if options.format is None and _TAGGED.search(source.name):
        notice(f"{source.name} is read as a table. For sentences with a tag on each word, use rosenblatt tagger.")
    for name in [options.format] if options.format else [each for each in get_args(Format) if plain or each != "lines"]:
        module = import_module(f"rosenblatt.reading.formats.{_MODULES.get(name, name)}")
        if options.format or module.recognises(source, like):
            return module
    raise InputError(
        f"{source.name} looks like JSON, XML or HTML. Save it as CSV, or as JSON Lines with an object on each line; if "
        f"it is delimited text, pass {argument('format', 'csv')}."
    )


@contextmanager
def _inputs(sources: Sources, options: ReadOptions, like: Schema | None, plain: bool = False) -> Iterator[_Inputs]:
    for name, allowed in {"format": get_args(Format), "decimal": ("point", "comma")}.items():
        if getattr(options, name) not in (None, *allowed):
            raise InputError(f"{argument(name)} must be one of {', '.join(allowed)}, not {getattr(options, name)!r}.")
    if options.skip_rows is not None and options.skip_rows < 0:
        raise InputError(f"{argument('skip_rows')} must be 0 or more, not {options.skip_rows}.")
    listed = sources if isinstance(sources, list | tuple) and not _are_records(sources) else [sources]
    if not listed or not all(
        isinstance(source, str | os.PathLike | Source | Frame) or _are_records(source) for source in listed
    ):
        raise InputError(
            'Name the data to read: a path, "-" for standard input, a data frame, dictionaries or "example:iris".'
        )
    with ExitStack() as stack:
        found: list[Found] = []
        for source in listed:
            if isinstance(source, str) and source.startswith(examples.PREFIX):
                found.append(examples.open_example(source))
            elif isinstance(source, Source):
                found.append(source)
            elif _are_records(source):
                found.append(open_list(source, like))
            elif not isinstance(source, str | os.PathLike):
                found.append(open_frame(source))
            else:
                for name in expanded(source):
                    if name != "-" and os.path.isdir(os.path.expanduser(name)):
                        found += (folder := Folder(name)).parquet_parts() or [folder]
                    else:
                        found.append(stack.enter_context(opened(name, options.encoding)))
        empty = [each for each in found if isinstance(each, Source) and not each.start]
        if 0 < len(empty) < len(found):
            notice(f"Skipped {counted(len(empty), 'empty file')}; the first is {empty[0].name}.")
            found = [each for each in found if not isinstance(each, Source) or each.start]
        try:
            yield _Inputs(found, options, like, plain)
        except InputError as error:
            if like or options.format or len(found) < 2 or not all(map(_may_be_lines, found)):
                raise
            advice = f"If each file holds the texts of one class, pass {argument('format', 'lines')}."
            raise InputError(f"{error.message} {advice}") from None


def _are_records(source: object) -> TypeGuard[Sequence[Mapping[Any, Any]]]:
    return isinstance(source, list | tuple) and bool(source) and all(isinstance(each, Mapping) for each in source)


def _may_be_lines(source: Found) -> bool:
    return isinstance(source, Source) and ".txt" in source.name.lower()
