"""The defaults of the segmenter and the tagger, and their constructors, made as in `estimators/constructors.py`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.sequence.dictionary import Phrases


@dataclass(kw_only=True, eq=False, repr=False)
class SequenceArguments:
    max_iter: int = 10
    keep: Literal["average", "last"] = "average"
    margin: float | Literal["auto"] = "auto"
    dropout: float = 0.125
    miss_cost: float = 4.0
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = 0
    warm_start: bool = False
    n_jobs: int | None = None
    dictionary: Phrases | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class TaggerArguments(SequenceArguments):
    probability: bool = False
    learn_splitting: bool = True


if TYPE_CHECKING:
    SequenceConstructor = SequenceArguments
    TaggerConstructor = TaggerArguments
else:

    class SequenceConstructor:
        __init__ = SequenceArguments.__init__
        __init__.__qualname__ = "Segmenter.__init__"  # The error for an unknown argument shows it.

    class TaggerConstructor:
        __init__ = TaggerArguments.__init__
        __init__.__qualname__ = "StructuredPerceptron.__init__"
