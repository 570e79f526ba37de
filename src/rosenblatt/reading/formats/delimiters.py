"""Which delimiter a file uses: the one that explains every line, the header included."""

import re
from collections import Counter
from itertools import islice

from rosenblatt.errors import InputError, argument
from rosenblatt.reading import limits
from rosenblatt.reading.formats.dialect import DELIMITERS, Dialect
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.numerals import is_number, is_run

_QUOTED = {
    quote: re.compile(r"Q(?<![^\t;|, \n]Q)(?:[^Q]++|QQ)*+Q(?![^\t;|, \n])".replace("Q", quote)) for quote in "\"'"
}
_OPEN = re.compile(r'"(?<![^\t;|, \n]")(?:[^"]++|"")*+\Z')
_UNLIKE_PROSE = re.compile(r"[\t|]|[,;](?! \S)|.\0|\0.")
_ENOUGH = 30  # rows


def masked(lines: list[str], quote: str) -> list[str]:
    """A line for each row, with a NUL in place of each quoted value."""
    text = "".join(lines)
    return (_QUOTED[quote].sub("\\0", text) if quote else text).split("\n")


def head_of(source: Source, skip: int, quotes: bool) -> list[str]:
    """The first lines below those to skip: more than usual where quoted values take up many, and ending with a row."""
    count = len(source.head)
    usual = head = list(islice(source.lines(), skip, skip + count)) if skip else source.head
    while quotes and len(head) == count and sum(map(len, head)) <= 2 * limits.MAX_LINE:
        text = "\n".join(masked(head, '"'))
        cut_off = text.count("\n", found.start()) if (found := _OPEN.search(text)) else 0
        if text.count("\n") - cut_off >= min(_ENOUGH, count - 1):
            return head[: count - cut_off]
        count *= 4
        head = list(islice(source.lines(), skip, skip + count))
    return usual if _OPEN.search("\n".join(masked(head, '"'))) else head


def guess_delimiter(lines: list[str], name: str, usual: str | None) -> str:
    """The delimiter that cuts most of these masked lines into rows of one length. The `usual` one wins a tie."""
    lines = [line for line in lines if line.strip("\t;|, ")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    lines = [line.replace("\\|", "") if line.startswith("|") else line for line in lines]
    explained = {each: _explained(lines, each) for each in DELIMITERS.values()}
    spaces = len(explained[" "])
    most = max(len(found) for each, found in explained.items() if each != " ")
    if 2 * most < len(lines) <= 2 * spaces:
        words = [word for line in lines[-20:] for word in line.split()[:50]]
        return (
            " " if spaces > 0.8 * (len(lines) - (spaces > 2)) or sum(map(is_number, words)) > 0.3 * len(words) else ","
        )
    if not most:
        return ","
    rivals = [each for each, found in explained.items() if 2 * len(found) >= most and len(found) >= 0.9 * most - 3]
    if " " in rivals and (spaces < most or "\t" in rivals):
        rivals.remove(" ")
    best = rivals[0] if len(rivals) == 1 else _decide(lines, {each: explained[each] for each in rivals}, name, usual)
    # Tabs may only align the columns; or spaces may stand between the numbers, and a tab before the label.
    runs = best == "\t" and 2 * sum(any(map(is_run, line.split("\t"))) for line in lines[:20]) > len(lines[:20])
    return " " if best == "\t" and spaces > len(explained[best]) * (0.9 if runs else 1) else best


def _explained(lines: list[str], delimiter: str) -> set[int]:
    """The lines that have the commonest count of this delimiter, but for titles that have it by chance."""
    counts = [
        (len(line.split()) - 1) * (", " not in line) if delimiter == " " else line.count(delimiter) for line in lines
    ]
    tally = Counter(filter(None, counts))
    commonest = max(tally, key=lambda count: (tally[count], count), default=None)
    found = {at for at, count in enumerate(counts) if count == commonest}
    padded = {at for at in found if lines[at].count(delimiter + " ") == commonest and delimiter in ",;"}
    top = range(min(5, len(lines) // 3))
    start = max((at + 1 for at in top if at not in found or (at in padded and 2 * len(padded) < len(found))), default=0)
    return {at for at in found if at >= start}


def _leaves_none(lines: list[str], delimiter: str) -> bool:
    """Whether other delimiters hardly ever remain in the cells, but as a number or a sentence has them."""
    some = lines[:20] + lines[20:][-20:]
    cells = ([cell.strip() for cell in line.split(delimiter.strip(" ") or None)[:200]] for line in some)
    return 4 * sum(any(_UNLIKE_PROSE.search(cell) and not is_number(cell) for cell in row) for row in cells) <= len(
        some
    )


def _decide(lines: list[str], explained: dict[str, set[int]], name: str, usual: str | None) -> str:
    most = max(map(len, explained.values()))
    best = [each for each, found in explained.items() if len(found) == most]
    clean = [each for each in explained if _leaves_none(lines, each)]
    if set(best) & set(clean):
        best = [each for each in best if each in clean]
    else:  # What looks like a header to one may be a title, such as "Sales, Europe", to another.
        tops = {each: [lines[at] for at in explained[best[0]] - explained[each]] for each in clean}
        above = [
            each for each in clean if explained[each] >= {at for at in explained[best[0]] if at > min(explained[each])}
        ]
        best += [each for each in above if not any(map(_UNLIKE_PROSE.search, tops[each]))]
    if len(best) > 1 and usual not in best:
        first, second = (Dialect(each).name for each in best[:2])
        raise InputError(
            f"{name}: a {first} cuts its lines into rows of one length, and so does a {second}. Pass the delimiter "
            f"that is meant: {argument('delimiter', first)} or {argument('delimiter', second)}."
        )
    return usual if usual and usual in best else best[0]
