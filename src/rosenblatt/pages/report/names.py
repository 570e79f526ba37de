"""Naming rows and files on a page that is meant for sharing, and so holds none of the user's folders."""

import re
from collections.abc import Callable, Sequence

from rosenblatt.plot.words import row_number, shortened
from rosenblatt.reading.dataset import Places

_PLACE = re.compile(r"(.*)(, \w+ [\d,]+)", re.DOTALL)  # such as "data/iris.csv, line 12"
_SEPARATOR = re.compile(r"[/\\](?=[^/\\])")


class RowNames:
    """Names a row as `place` does, but a file by its last name. Files that share one are numbered."""

    def __init__(self, place: Callable[[int], str] | None) -> None:
        self._place = place or row_number
        if isinstance(place, Places):
            self.paths = [phrase.rpartition(", ")[0] for phrase in place.files]
        else:
            self.paths = [found[1]] if (found := _PLACE.fullmatch(str(self._place(0)))) else []
        namesakes: dict[str, list[str]] = {}
        for path in self.paths:
            namesakes.setdefault(_last_name(path), []).append(path)
        self.files = {
            path: f"{name} ({number})" if len(paths) > 1 else name
            for name, paths in namesakes.items()
            for number, path in enumerate(paths, 1)
        }

    def __call__(self, row: int) -> str:
        name = str(self._place(row))
        if found := _PLACE.fullmatch(name):
            return shortened(self.files.get(found[1]) or _last_name(found[1])) + found[2]
        return shortened(name, 80)


def without_folders(lines: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The lines without the folders of these paths, wherever one starts a word."""
    folders = {path[: each.end()] for path in paths for each in _SEPARATOR.finditer(path) if each.start()}
    if not folders:
        return list(lines)
    longest_first = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
    return [re.sub(rf"(?<![^\s\"'(])(?:{longest_first})", "", line) for line in lines]


def _last_name(path: str) -> str:
    return _SEPARATOR.split(path)[-1]
