"""Naming rows and files on a page that is meant for sharing, and so holds none of the user's folders."""

import re
from collections.abc import Callable, Sequence

from rosenblatt.plot.words import row_number, shortened
from rosenblatt.reading.dataset import Places

RowNamer = Callable[[int], str]

_PLACE = re.compile(r"(.*)(, \w+ [\d,]+)", re.DOTALL)  # such as "data/iris.csv, line 12"
_SEPARATOR = re.compile(r"[/\\](?=[^/\\])")
_WORD_START = r"(?<![^\s\"'(])"


class FileNames:
    """Names each file that these places lie in by its last name. Files that share one are numbered."""

    def __init__(self, *places: RowNamer | None) -> None:
        namesakes: dict[str, list[str]] = {}
        for path in dict.fromkeys(path for place in places for path in paths_of(place)):
            namesakes.setdefault(_last_name(path), []).append(path)
        self._names = {
            path: f"{name} ({number})" if len(paths) > 1 else name
            for name, paths in namesakes.items()
            for number, path in enumerate(paths, 1)
        }

    def of_file(self, path: str) -> str:
        return self._names.get(path) or _last_name(path)

    def of_rows(self, place: RowNamer | None) -> RowNamer:
        def name_of(row: int) -> str:
            name = str((place or row_number)(row))
            found = _PLACE.fullmatch(name)
            return shortened(self.of_file(found[1])) + found[2] if found else shortened(name, 80)

        return name_of

    def in_lines(self, lines: Sequence[str]) -> list[str]:
        """The lines with these files by their names, and without their folders wherever one starts a word."""
        folders = {path[: each.end()]: "" for path in self._names for each in _SEPARATOR.finditer(path) if each.start()}
        if not (changes := folders | self._names):
            return list(lines)
        longest_first = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
        return [re.sub(f"{_WORD_START}(?:{longest_first})", lambda found: changes[found[0]], line) for line in lines]


def paths_of(place: RowNamer | None) -> list[str]:
    if isinstance(place, Places):
        return [phrase.rpartition(", ")[0] for phrase in place.files]
    return [found[1]] if place and (found := _PLACE.fullmatch(str(place(0)))) else []


def _last_name(path: str) -> str:
    return _SEPARATOR.split(path)[-1]
