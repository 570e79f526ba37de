"""The one place where the default of each argument of a fit is written. The estimators take their constructors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from rosenblatt.labels import Label
from rosenblatt.matrix_checks import Matrix


@dataclass(kw_only=True, eq=False, repr=False)
class SharedArguments:
    fit_intercept: bool = True
    max_iter: int = 1000
    tol: float | str | None = "auto"
    shuffle: bool = True
    verbose: int = 0
    eta0: float = 1.0
    n_jobs: int | None = None
    random_state: int | np.random.RandomState | None = 0
    n_iter_no_change: int = 5
    class_weight: Mapping[Label, float] | str | None = None
    update: str = "online"
    mistake: str = "margin"
    margin: float | str = 0.0
    keep: str = "auto"
    multiclass: str = "ovr"
    max_updates: int | None = None
    trace: bool = False
    probability: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class PrimalArguments(SharedArguments):
    penalty: str | None = None
    alpha: float = 0.0001
    l1_ratio: float = 0.15
    early_stopping: bool = False
    validation_fraction: float = 0.1
    warm_start: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class DualArguments(SharedArguments):
    kernel: str | Callable[[Matrix, Matrix], Matrix] = "linear"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 1.0
    cache_size: float = 200
