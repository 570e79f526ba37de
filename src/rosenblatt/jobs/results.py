"""What a job returns: the command's summary when printed, and its JSON as a dictionary."""

from typing import Any

import numpy as np

from rosenblatt.errors import spelled
from rosenblatt.wording import inert


class Result:
    def lines(self) -> list[str]:
        """The summary, in which arguments are still marks (see `errors.argument`)."""
        raise NotImplementedError

    def _figures(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What the command prints as JSON."""
        return _as_json(self._figures())

    def __repr__(self) -> str:
        return "\n".join(inert(spelled(line)) for line in self.lines())


def _as_json(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
