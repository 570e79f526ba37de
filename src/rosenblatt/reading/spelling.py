"""When two spellings are one value or one name."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.wording import quoted


def fold(text: str, keep_case: bool = False, loosely: bool = True) -> str:
    """What the spellings of one word have in common. `loosely`, İ and ı are i, and single quotes round it are not."""
    if keep_case and text not in ("True", "TRUE", "False", "FALSE"):  # pandas keeps no spelling of these.
        return unicodedata.normalize("NFC", text)
    text = unicodedata.normalize("NFKC", text).strip().strip("\0").casefold()
    if loosely:
        text = text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text
        text = text.replace("i\u0307", "i").replace("ı", "i")
    return text.removesuffix(".") or text


def unnamed(count: int) -> list[str]:
    """Names for columns that have none."""
    return [f"x{position}" for position in range(1, count + 1)]


class Names:
    """Finds columns by name: by the exact spelling first, and then by any other."""

    def __init__(self, names: Sequence[str], where: str, keep_case: bool = False, keys: Sequence[object] = ()) -> None:
        self.names, self.where, self.keep_case, self._keys = list(names), where, keep_case, keys
        self._exact: dict[str, list[int]] = {}
        self._folded: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._exact.setdefault(name, []).append(position)
            self._folded.setdefault(self._key(name), []).append(position)

    def _key(self, name: str) -> str:
        return fold(name, True) if self.keep_case else fold(name).replace("_", "").replace(" ", "")

    def get(self, name: str) -> int | None:
        """The position of the column with this name, if there is one."""
        found = self._exact.get(name) or self._folded.get(self._key(name), [])
        if len(found) > 1:
            raise InputError(
                f"{self.where}: {quoted([name])} could be column {found[0] + 1} or {found[1] + 1}. Rename one of them."
            )
        return found[0] if found else None

    def parts(self, item: object) -> list[int]:
        """The positions of the columns that a nested one was spread over, such as size.width or embedding[0]."""
        nested = isinstance(item, str) and not item.isdecimal() and self.get(item) is None
        return [at for at, name in enumerate(self.names) if name.startswith((f"{item}.", f"{item}["))] if nested else []

    def find(self, item: str | int, option: str) -> int:
        """The position of the column that an option gives by name, or else by its position from 1."""
        if not isinstance(item, str) and item in self._keys:
            at = self._keys.index(item)
            if 1 <= item <= len(self.names) and item != at + 1:
                notice(f"{option}: {item} is taken as the data frame's own name of a column, and not as a position.")
            return at
        text = str(item)
        position = self.get(text) if isinstance(item, str) else None
        if position is None and text.isdecimal() and 1 <= int(text) <= len(self.names):
            position = int(text) - 1
        if position is None:
            close = get_close_matches(text, self.names, 1)
            raise InputError(
                f"{option}: {self.where} has no column {quoted([text])}. "
                + (f"Did you mean {quoted(close)}? " if close else "")
                + f"Give a position from 1 to {len(self.names)}, or a name: {quoted(self.names, 20)}."
            )
        return position

    def present(self, wanted: Sequence[str]) -> dict[str, int]:
        """The position of each wanted column that is there."""
        found = {name: at for name in wanted if (at := self.get(name)) is not None}
        # "b" does not stand in for a missing "B" when both are wanted.
        exact = {at for name, at in found.items() if self.names[at] == name}
        found = {name: at for name, at in found.items() if self.names[at] == name or at not in exact}
        respelled = [(self.names[at], name) for name, at in found.items() if at not in exact]
        if respelled:
            notice(
                f"{self.where}: names are matched whatever their case and spacing, such as "
                f"{quoted(respelled[0][:1])} for {quoted(respelled[0][1:])}. "
                f"{argument('keep_case', True)} keeps them apart."
            )
        return found

    def require(self, wanted: Sequence[str], others: Sequence[str] = ()) -> list[int]:
        """The positions of the columns that a model needs. `others` are further columns to mention if one is absent."""
        found = self.present(wanted)
        missing = [name for name in wanted if name not in found]
        if missing:
            used = set(found.values())
            spare = [*others, *(name for at, name in enumerate(self.names) if at not in used)]
            it_has = f"; it has {quoted(spare, 12)}" if spare else ""
            raise InputError(
                f"{self.where} lacks {'the column' if len(missing) == 1 else 'the columns'} {quoted(missing)}, which "
                f"training had{it_has}. Add what is missing, or correct the header."
            )
        return list(found.values())
