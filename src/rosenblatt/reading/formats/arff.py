"""Weka's ARFF format, with dense or sparse rows."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Record, Table, in_blocks
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import counted, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\{{.*\}}|\w+).*", re.IGNORECASE)
_FIELD = re.compile(rf" *((?:{_QUOTED})(?= *(?:[,\t%]|$))|[^,\t%]*) *(,\s*|\t+|%.*|$)")
_WORD = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+")
_BRACES = re.compile(rf"(?:{_QUOTED}|[^'\"{{%]|(?<=\w)')*+\{{((?:{_QUOTED}|[^}}])*+)\}}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def recognises(source: Source, like: Schema | None) -> bool:
    return source.first_lines()[0].lstrip().lower().startswith(("@relation", "@attribute"))


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    """Read the attributes, and leave the rows for the blocks."""
    stripped = ((number, line.strip()) for number, line in enumerate(source.lines(), 1))
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    zeros: dict[str, str] = {}  # What a sparse row means by leaving an attribute out.
    kinds: dict[str, str] = {}
    label = None
    inputs: list[str] = []
    for number, line in lines:
        keyword, _, rest = line.replace("\t", " ").partition(" ")
        if keyword.lower().startswith("@data"):
            break
        if keyword.lower() in ("@output", "@outputs"):  # KEEL's, like @inputs.
            label = _unquoted(rest.strip())
        if keyword.lower() in ("@input", "@inputs"):
            inputs += map(_unquoted, filter(None, _fields(rest)))
        if keyword.lower() in ("@relation", "@input", "@inputs", "@output", "@outputs"):
            continue
        attribute = _ATTRIBUTE.fullmatch(line)
        if attribute is None or attribute[2].lower() == "relational" or _unquoted(attribute[1]) in zeros:
            raise InputError(
                f"{source.name}, line {number}: cannot use {quoted([line])}. Each line before @data must be "
                "@attribute, a new name, and a type: numeric, string, date or {a, b, c}."
            )
        name, kind = _unquoted(attribute[1]), attribute[2]
        kinds[name] = "nominal" if kind.startswith("{") else kind.lower()
        zeros[name] = [*(_fields if "," in kind else _words)(kind[1:-1]), ""][0] if kind.startswith("{") else "0"
        limits.check_columns(len(zeros), f"{source.name}, line {number}")
    if not zeros:
        raise InputError(
            f"{source.name} has no @attribute lines. If it is not ARFF, pass another {argument('format')}."
        )
    blocks = in_blocks(_records(lines, list(zeros.values()), source.name), len(zeros) + 1)
    table = Table(
        source.name, list(zeros), blocks, "ARFF", decimal="point", weighted=True, rows=source.size / 16 / len(zeros)
    )
    table.categories, table.texts = (
        frozenset(name for name in kinds if kinds[name] == kind) for kind in ("nominal", "string")
    )
    table.label, table.by_case = label if label in zeros else None, True
    if unknown := [name for name in inputs if name not in zeros]:
        raise InputError(f"{source.name}: @inputs lists {quoted(unknown)}, which is no @attribute. Correct it.")
    if inputs and (others := [name for name in zeros if name not in inputs]):
        table.label = table.label or others[-1]
        others = [name for name in others if name != table.label]
        table.row_names = frozenset(others)
        if others and not like and options.features is None:
            notice(f"{source.name}: left out {quoted(others)}, as @inputs does. {argument('features')} overrides this.")
    return table


def _records(lines: Iterator[tuple[int, str]], zeros: list[str], name: str) -> Iterator[Record]:
    """Each row's values, and then its weight."""
    for number, line in lines:
        sparse = _BRACES.match(line) if line.startswith("{") else None
        weight = _BRACES.match(line, sparse.end() if sparse else 0) if "{" in line else None
        if sparse:
            fields, words = zeros.copy(), _words(sparse[1])
            for index, value in zip_longest(words[::2], words[1::2], fillvalue=""):
                if not (index.isdecimal() and int(index) < len(zeros) and value):
                    raise InputError(
                        f"{name}, line {number}: cannot use {quoted([f'{index} {value}'])}. Write an index from 0 to "
                        f"{len(zeros) - 1}, a space and a value."
                    )
                fields[int(index)] = value
        else:
            line = line[: weight.start(1) - 1] if weight else line
            # Weka cuts at any run of commas and spaces. Other programs leave spaces unquoted, and gaps empty.
            fields = _words(line)
            if len(fields) != len(zeros) or ",," in line:
                cut = _fields(line)
                cut = cut[:-1] if len(cut) > len(zeros) and not cut[-1] else cut
                fields = fields if len(fields) == len(zeros) != len(cut) else cut
        if len(fields) != len(zeros):
            raise InputError(
                f"{name}, line {number}: {counted(len(fields), 'value')}, but {counted(len(zeros), 'attribute')}. "
                "Quote any value that contains a comma or %, and write ? for a missing one."
            )
        yield (
            number,
            [*("" if field in ("?", "<null>") else _unquoted(field) for field in fields), weight[1] if weight else "1"],
        )


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word[0] != "%"]


def _fields(text: str) -> list[str]:
    fields = []
    for field in _FIELD.finditer(text):
        fields.append(field[1].strip())
        if not field[2].startswith((",", "\t")):
            break
    return fields


def _unquoted(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), field[1:-1])
    return field
