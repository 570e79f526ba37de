"""rosenblatt show"""

from rosenblatt.cli.parameters import Json, Model
from rosenblatt.cli.terminal import say_result


def show(model: Model, /, *, top: int = 20, json: Json = False) -> None:
    """Show a model's columns by importance, its settings, and its weights in the file's own units.

    Parameters
    ----------
    top
        Show at most this many columns, and as many weights. --json gives all.
    """
    from rosenblatt.jobs.show import show

    say_result(show(model, top=top), json)
