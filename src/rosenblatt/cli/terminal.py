"""Writing for a person: results to standard output, notices to standard error, and users' text as mere text."""

import json
import shlex
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rosenblatt.errors import Notice, caller_spelling, spelled
from rosenblatt.wording import inert

if TYPE_CHECKING:
    from rosenblatt.jobs.results import Result

_MOST_OF_A_KIND = 3


def as_flag(name: str, *value: object) -> str:
    """An argument as it is typed on the command line."""
    flag = name.replace("_", "-")
    if not value or value[0] is True:
        return f"--{flag}"
    if value[0] is False:
        return f"--no-{flag}"
    text = "none" if value[0] is None else str(value[0])
    return f"--{flag} {shlex.quote(text) if len(text.split()) > 1 else text}"


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(inert(spelled(line, as_flag)))


def say_result(result: "Result", as_json: bool) -> None:
    if as_json:
        say_json(result.to_dict())
    else:
        say(result.lines())


def say_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)))


def tell(message: str) -> None:
    print(inert(spelled(message, as_flag)), file=sys.stderr)


@contextmanager
def notices() -> Iterator[None]:
    """Show each distinct warning once, as a plain line, and only the first few of one kind."""
    told = set()
    kinds: Counter[str] = Counter()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        kind = getattr(message, "kind", None) or str(message)
        if str(message) not in told and kinds[kind] < _MOST_OF_A_KIND:
            told.add(str(message))
            kinds[kind] += 1
            text = message.message if isinstance(message, Notice) else message
            is_last = kinds[kind] == _MOST_OF_A_KIND
            tell(f"Note: {text} Further notes like this are not shown." if is_last else f"Note: {text}")

    with warnings.catch_warnings():
        warnings.filterwarnings("always", category=UserWarning)
        warnings.showwarning = show
        token = caller_spelling.set(as_flag)
        try:
            yield
        finally:
            caller_spelling.reset(token)
