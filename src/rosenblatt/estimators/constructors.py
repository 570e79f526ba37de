"""The estimators' constructors, which are those of the dataclasses that hold the defaults.

An estimator must not be a dataclass itself: Dask, for one, would take two that differ only in their fit for the same.
"""

from typing import TYPE_CHECKING

from rosenblatt.fitting.defaults import DualArguments, PrimalArguments

if TYPE_CHECKING:
    PrimalConstructor = PrimalArguments
    DualConstructor = DualArguments
else:

    class PrimalConstructor:
        __init__ = PrimalArguments.__init__
        __init__.__qualname__ = "Perceptron.__init__"  # The error for an unknown argument shows it.

    class DualConstructor:
        __init__ = DualArguments.__init__
        __init__.__qualname__ = "DualPerceptron.__init__"
