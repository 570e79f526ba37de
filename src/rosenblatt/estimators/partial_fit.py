"""What `partial_fit` asks of its caller, since it never sees all the rows."""

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.errors import InputError
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.labels import as_labels, find_classes, listed


def check_partial_arguments(arguments: Arguments, has_margin: bool) -> None:
    for refused, what, advice in (
        (arguments["keep"] == "pocket", "keep='pocket'", "Use fit, or keep='average'."),
        (arguments["early_stopping"], "early_stopping=True", "Use fit, or stop calling when a score stops rising."),
        (arguments["class_weight"] == "balanced", "class_weight='balanced'", "Give the weights as a dict."),
        (arguments["margin"] == "auto" and not has_margin, "margin='auto'", "Give a number, or fit first."),
    ):
        if refused:
            raise InputError(f"{what} is not supported for partial_fit, which never sees all the rows. {advice}")


def agreed_classes(known: np.ndarray | None, classes: ArrayLike | None) -> np.ndarray:
    """The classes of the model, from those that it knows and those that this call names."""
    if classes is None:
        if known is None:
            raise InputError("classes must be passed on the first call to partial_fit: list every label.")
        return known
    named = find_classes(as_labels(sorted(classes) if isinstance(classes, set) else classes))
    if known is None:
        return named
    if not set(known.tolist()) <= set(named.tolist()):
        raise InputError(
            f"classes={listed(named)} is not the same as on the last call to partial_fit: {listed(known)}. "
            "It may name more classes, but must name all of those."
        )
    return named if len(named) > len(known) else known
