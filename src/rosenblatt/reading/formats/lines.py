"""One text to a line. In training, the file's name gives the class."""

import re
from pathlib import PurePath

from rosenblatt.errors import argument, notice
from rosenblatt.reading.formats.dialect import Dialect
from rosenblatt.reading.formats.headers import heads_texts
from rosenblatt.reading.formats.sources import STANDARD_INPUT, Source
from rosenblatt.reading.formats.table import Table, text_table
from rosenblatt.reading.numerals import is_gap, is_number
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names, fold
from rosenblatt.wording import quoted

_ENDINGS = re.compile(r"(?<=.)(\.(txt|text|csv|tsv))?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_JSON_LIST = re.compile(r'\s*\[\s*(\{|"[^"]*"\s*,|$)')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def recognises(source: Source, like: Schema | None) -> bool:
    """Whatever a model of one column of words is given to predict, unless it shows itself to be a table."""
    if like is None or like.width != 1 or not like.features or like.features[0] in like.numeric:
        return False
    head = [line for line in source.head[:100] if line.strip()]
    if head and _JSON_LIST.match(head[0]):
        return False
    if like.features[0] not in like.spelled and 2 * sum(is_number(line) or is_gap(line) for line in head) >= len(head):
        return False
    even = None
    for delimiter in dict.fromkeys("\t;|," + (like.delimiter or "")):
        rows = [row for _, row in Dialect(delimiter).sample(head)]
        if _is_table(rows, delimiter, like):
            if delimiter in ",;" and _may_be_prose(head, delimiter, like):
                notice(
                    f"{source.name} is read as a table, and each line is cut at its {Dialect(delimiter).name}. If each "
                    f"whole line is a text, pass {argument('format', 'lines')}."
                )
            return False
        if len(rows) > 2 and len(set(map(len, rows))) == 1 < len(rows[0]) and delimiter + " " not in head[0]:
            even = Dialect(delimiter).name
    if even:
        notice(
            f"{source.name}: each whole line is read as a text, though a {even} cuts them all alike. If this is a "
            f"table, name its column as in training, or pass {argument('delimiter', even)}."
        )
    elif len(head) > 10 and heads_texts(head[0], head[1:]):
        notice(
            f"{source.name}: the first line, {quoted([head[0].strip()])}, is read as a text. If it names the column, "
            f"remove it, or change it to {quoted(like.features)}."
        )
    return True


def _may_be_prose(head: list[str], delimiter: str, like: Schema) -> bool:
    """Whether a space follows each delimiter, as in sentences, and no first line has only the names of training."""
    text, known = "".join(head), set(map(fold, [*like.features, *like.columns]))
    headed = any(set(map(fold, line.split(delimiter))) <= known for line in head[:5])
    return not headed and 0 < text.count(delimiter) == text.count(delimiter + " ")


def _is_table(rows: list[list[str]], delimiter: str, like: Schema) -> bool:
    """By a header with a name that training had, by a known label in each row, or by training's count of fields."""
    for at, row in enumerate(rows[:5]):
        alike = sum(len(other) == len(row) for other in rows[at:]) >= 0.6 * len(rows[at:])
        if (alike and len(row) > 1) or (at == 0 and len(row) == 1):
            names = Names(list(dict.fromkeys(map(fold, row))), "")
            known = like.features if at or len(row) == 1 else [*like.features, *like.columns]
            if any(names.get(name) is not None for name in known):
                return True
    rows = rows[:-1] if len(rows) > 30 else rows
    if len(set(map(len, rows))) != 1 or len(rows[0]) == 1:
        return False
    if len(rows) < 5 and all(row[-1].startswith(" ") for row in rows):
        return False  # "No, thanks" is a sentence, even where "no" is a label.
    labels = {fold(str(label)) for label in like.labels}
    shaped = len(like.columns) - len(rows[0]) in (0, 1) and (delimiter == "\t" or len(rows[0]) < len(like.columns))
    as_in_training = shaped and not like.header and delimiter == like.delimiter
    return as_in_training or all(labels & set(map(fold, row)) for row in rows)


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    """An empty line is a row too, with no label. Unless this format was asked for, a line may be quoted as in CSV."""
    label = "" if source.name == STANDARD_INPUT else _ENDINGS.sub("", PurePath(source.name).name)
    texts = (line.removesuffix("\n") for line in source.lines())
    if options.format is None and options.quotes:
        texts = (found[1].replace('""', '"') if (found := _QUOTED.fullmatch(text)) else text for text in texts)
    rows = ((line, [text, label if text.strip() else ""]) for line, text in enumerate(texts, 1))
    return text_table(
        source.name, (row for row in rows if row[0] > (options.skip_rows or 0)), "a text on each line", like
    )
