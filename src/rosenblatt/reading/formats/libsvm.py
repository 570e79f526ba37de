"""LIBSVM (SVMlight) text: a label, then index:value pairs, on each line."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.errors import InputError, argument
from rosenblatt.reading import limits
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.schema import Schema
from rosenblatt.threads import in_threads
from rosenblatt.wording import quoted

_CHUNK = 2**22
_LINE = re.compile(r"\s*(?:[^\s:]+\s+)?(?:qid:\d+\s+)?\d+:[^\s:,;]+(?:\s+\S+:\S*)*\s*")
_CLOCK = re.compile(r"\b([01]?\d|2[0-4])(:[0-5]\d){1,2}(?!\S)")
_LABEL = re.compile(r"\s*[-+]?[\d.]*\s*")


class LibsvmRows(NamedTuple):
    """A block of rows, with their indices as the file has them. A missing label is NaN."""

    labels: np.ndarray
    lines: np.ndarray
    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray


class _LineError(Exception):
    """A fault, and its line counted from 0 within a chunk."""


def recognises(source: Source, like: Schema | None) -> bool:
    # A long line is cut after its last whole pair.
    lines = [re.sub(r"\s\S*$", "", line[:2000]) if len(line) > 2000 else line for line in source.first_lines()]
    lines = [line.partition("#")[0] for line in lines]
    matches = [bool(_LINE.fullmatch(line)) for line in lines if not _LABEL.fullmatch(line)]
    if not any(matches[:2]) or 2 * sum(matches) < len(matches):
        return False
    if like and (like.columns or like.first_index is not None) and any(map(_CLOCK.search, lines)):
        return like.first_index is not None
    rows = [line.split() for line in lines]
    if len(set(map(len, rows))) > 1:
        return True
    if not matches[0] and ":" not in lines[0] and len(rows[0]) > 1:  # A header.
        return False
    pairs = [word for row in rows for word in row if ":" in word]
    if all(map(_CLOCK.fullmatch, pairs)):
        raise InputError(
            f"{source.name}: {quoted(pairs[:1])} may be a time of day in a table, or an index and a value. Pass "
            f"{argument('format', 'csv')} or {argument('format', 'libsvm')}."
        )
    return True


def read_rows(source: Source, size: int | None = None) -> Iterator[LibsvmRows]:
    """The file's rows, a block at a time."""
    line = 1
    try:
        for rows, lines in in_threads(_parse, source.chunks(size or _CHUNK), limits.PARSING_THREADS):
            if len(rows.labels):
                yield rows._replace(lines=rows.lines + line)
            line += lines
    except _LineError as fault:
        if fault.args[1] is None:
            raise limits.long_line(source.name, line) from None
        raise InputError(f"{source.name}, line {line + fault.args[0]}: {fault.args[1]}") from None


def read_all(source: Source) -> Iterator[LibsvmRows]:
    """The file's rows as one block. Each part is copied into place while the next are parsed, and then freed."""
    parts: list[LibsvmRows] = []
    chunk = _CHUNK // 4  # What the threads have once used is not given back, so they get little.
    indices, values, size = np.empty(0, np.int32), np.empty(0), 0
    for rows in read_rows(source, chunk):
        end = size + len(rows.values)
        limits.check_fits(12 * end, source.name)
        if end > len(values):
            # At first, guess the total from this part's share of the file.
            room = 2 * end if size else int(1.2 * end * max(1, source.size / chunk))
            indices, values = _grown(indices, size, room), _grown(values, size, room)
        indices[size:end], values[size:end] = rows.indices, rows.values
        parts.append(LibsvmRows(rows.labels, rows.lines, rows.starts[1:] + size, np.empty(0), np.empty(0)))
        size = end
    if parts:
        labels, lines, ends = (np.concatenate([part[field] for part in parts]) for field in range(3))
        yield LibsvmRows(labels, lines, np.concatenate([[0], ends]), indices[:size], values[:size])


def _grown(array: np.ndarray, used: int, room: int) -> np.ndarray:
    larger = np.empty(room, array.dtype)
    larger[:used] = array[:used]
    return larger


def as_matrix(rows: LibsvmRows, first_index: int, width: int) -> sparse.csr_matrix:
    """The rows as a matrix, without the values whose index lies outside it. Their arrays are used up."""
    starts, indices, values = rows.starts, rows.indices, rows.values
    indices -= first_index
    if indices.view(np.uint32).max(initial=0) >= width:
        inside = indices.view(np.uint32) < width
        starts = np.concatenate([[0], np.cumsum(inside)])[starts]
        indices, values = indices[inside], values[inside]
    return sparse.csr_matrix((values, indices, starts), shape=(len(starts) - 1, width))


def _parse(chunk: bytes) -> tuple[LibsvmRows, int]:
    from rosenblatt.reading.formats.libsvm_parser import BIG_INDEX, SOUND, scan

    if len(chunk) > limits.MAX_LINE and chunk.find(b"\n") > limits.MAX_LINE:
        raise _LineError(0, None)
    # Room for the most that the text could hold. Pages that are never written to cost nothing.
    most = len(chunk) // 2 + 1
    labels, lines, starts = np.empty(most), np.empty(most, np.int64), np.empty(most + 1, np.int64)
    indices, values, unread = np.empty(most, np.int32), np.empty(most), np.empty((most, 4), np.int32)
    text = np.frombuffer(chunk, np.uint8)
    fault, at, line, count, left, rising = scan(text, limits.MAX_INDEX, labels, lines, starts, indices, values, unread)
    for slot, start, end, on_line in unread[:left].tolist():
        value = _slow_number(chunk[start:end].decode(errors="replace"), slot < 0, on_line)
        (labels if slot < 0 else values)[-1 - slot if slot < 0 else slot] = value
    if fault != SOUND:
        word = quoted([chunk[at : at + 100].split(b" ")[0].decode(errors="replace").splitlines()[0]])
        if fault == BIG_INDEX:
            raise _LineError(line, f"the index of {word} is past the limit of {limits.MAX_INDEX:,}. Renumber them.")
        raise _LineError(line, f"{word} is not index:value, such as 3:0.5. Correct it, or check {argument('format')}.")
    size = starts[count]
    filled = labels[:count], lines[:count], starts[: count + 1], indices[:size], values[:size]
    rows = LibsvmRows(*(array.copy() for array in filled))
    return (rows if rising else _sorted(rows)), line


def _slow_number(word: str, is_label: bool, line: int) -> float:
    try:
        value = math.nan if "_" in word else float(word.replace("−", "-"))
    except ValueError:
        value = math.nan
    if math.isfinite(value) or (is_label and word == "?"):
        return value
    if is_label and re.fullmatch(r"\d+(,\d+)+", word):
        raise _LineError(
            line, f"the label {quoted([word])} is not a number but several. A row may have only one label."
        )
    if is_label:
        raise _LineError(line, f"the label {quoted([word])} is not a number. Start each row with one, such as +1.")
    raise _LineError(line, f"the value {quoted([word])} is not a finite number. Correct it, or leave the pair out.")


def _sorted(rows: LibsvmRows) -> LibsvmRows:
    row_of = np.repeat(np.arange(len(rows.labels)), np.diff(rows.starts))
    keys = row_of * (limits.MAX_INDEX + 1) + rows.indices
    order = np.argsort(keys)
    twice = order[1:][np.diff(keys[order]) == 0]
    if len(twice):
        line = int(rows.lines[row_of[twice[0]]])
        raise _LineError(line, f"the index {rows.indices[twice[0]]} comes twice. Keep one of its values.")
    return rows._replace(indices=rows.indices[order], values=rows.values[order])
