"""What the package raises and warns with."""


class InputError(ValueError):
    """Data, a file or an argument cannot be used. The message says where, and what to do."""


class UndecidedError(ArithmeticError):
    """`separability` cannot reach a verdict that it can back with evidence."""


class Notice(UserWarning):
    """The job went on, but with a choice that its user should know of."""

    kind: str | None = None
    """What it has in common with notices that differ only in their line and value."""
