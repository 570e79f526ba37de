"""What a job returns: the command's summary when printed, and its JSON as a dictionary."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rosenblatt.errors import argument, spelled
from rosenblatt.model.measure_lines import accuracy as accuracy
from rosenblatt.wording import counted, inert

_KEPT = {
    "last": "the last weights",
    "average": "the average weights",
    "pocket": "the weights with the fewest errors (the pocket)",
    "vote": "all the weights, to vote",
}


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


def how_it_stopped(attributes: Mapping[str, Any], lesson: bool = False, chosen: bool | None = None) -> str:
    """From a classifier's attributes. Not converging is the normal end on real data: only in a `lesson` is it news.

    A saved model does not tell whether its epochs were `chosen` on held-out rows.
    """
    work = f"{counted(attributes['n_iter_'], 'epoch')} and {counted(attributes['n_updates_'], 'update')}"
    kept, stop_reason = f"kept {_KEPT[attributes['kept_']]}", attributes["stop_reason_"]
    if stop_reason == "converged":
        return f"Converged after {work}; {kept}"
    if chosen is None and stop_reason == "max_iter":
        return f"Stopped after {work}; {kept}"
    reason = {
        "max_iter": "as held-out rows advised" if chosen else f"reached the limit of {argument('epochs')}",
        "max_updates": f"reached the limit of {argument('max_updates')}",
        "no_improvement": "it had stopped improving",
    }[stop_reason]
    outcome = "Did not converge: stopped" if lesson and not attributes["converged_"] else "Stopped"
    return f"{outcome} after {work} ({reason}); {kept}"
