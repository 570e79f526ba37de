"""The limits of size and work. Work is counted, never timed, so an answer does not depend on the machine's speed."""

from rosenblatt.errors import UndecidedError

MAX_VALUES = 100_000_000  # stored values of X, and also its rows and its columns
MAX_CLASSES = 1_000
MAX_RANK = 2_000  # of the active-set method: the smaller of rows and columns
MAX_FACTOR = 20_000_000  # of the active-set method: that number times the columns

# A unit of work is about one multiplication and addition in a dense product.
VERDICT_WORK = 6e10
MARGIN_WORK = 3e10
QUICK_VERDICT_WORK = 6e8
QUICK_MARGIN_WORK = 1e8
STEP = 150_000  # the interpreter's share of one step of a solver
PASS = 80  # for each stored value: to scale, hash and check it


class OutOfWork(UndecidedError):
    """The search has met a limit of work or size."""


class Budget:
    """Work that may still be done. What is spent from a `share` is spent from the whole too."""

    def __init__(self, work: float, whole: "Budget | None" = None) -> None:
        self.left = work
        self._whole = whole

    def share(self, work: float) -> "Budget":
        return Budget(min(work, self.left), self)

    def spend(self, work: float) -> None:
        """Pay for work before doing it, or raise `OutOfWork`."""
        if work > self.left:
            raise OutOfWork(
                "The check reached its limit of work before it found a plane or a witness. "
                "Check a sample of the rows: if they are not separable, neither is the whole."
            )
        self.left -= work
        if self._whole is not None:
            self._whole.spend(work)
