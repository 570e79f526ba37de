"""The entries of a `DualPerceptron`: its kernel, its support vectors and their α, and the voters of a vote."""

from typing import Any

import numpy as np
from scipy import sparse

from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import kernel_of, signed_alpha, voters_of
from rosenblatt.fitting.dual_fit import dual_attributes
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.labels import positive_classes
from rosenblatt.model.file.archive import MAX_BYTES, Arrays
from rosenblatt.model.file.entries import count, require, take_floats, take_integers, typed
from rosenblatt.training.keeping.votes import Voters
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.state import NO_RIVAL, UPDATE

_LARGEST = 2**63 - 1


def store(estimator: DualPerceptron) -> tuple[dict[str, Any], Arrays]:
    kernel, vectors, voters = kernel_of(estimator), estimator.support_vectors_, voters_of(estimator)
    state: dict[str, Any] = {
        "kernel": {name: getattr(kernel, name) for name in ("kind", "degree", "gamma", "coef0")},
        "n_rows": estimator.alpha_.shape[-1],
        "voters": voters and {"joint": voters.joint, "fit_intercept": voters.fit_intercept},
    }
    state["kernel"]["capacity"] = min(kernel.capacity, _LARGEST)
    arrays = {"support": estimator.support_, "signed_alpha": signed_alpha(estimator)}
    arrays["intercept"] = np.asarray(estimator.intercept_, np.float64)
    if sparse.issparse(vectors):
        arrays |= {f"vectors_{part}": getattr(vectors, part) for part in ("data", "indices", "indptr")}
    elif kernel.kind != "precomputed":
        arrays["vectors"] = vectors
    if hasattr(estimator, "coef_"):
        arrays["coef"] = estimator.coef_
    if voters:
        arrays |= {f"voters_{field}": voters.updates[field] for field in ("row", "plane", "rival", "time", "step")}
        arrays["voters_clock"] = voters.clocks
    return state, arrays


def restore(state: dict[str, Any], arrays: Arrays, n_classes: int, width: int) -> Attributes:
    planes, rows, kernel = len(positive_classes(n_classes)), count(state, "n_rows", 1), _kernel(state["kernel"])
    precomputed = kernel.kind == "precomputed"
    require(8 * planes * rows <= MAX_BYTES and (rows == width or not precomputed), "n_rows")
    support = take_integers(arrays, "support", (None,), high=rows)
    require((support[:-1] < support[1:]).all(), "support")
    signed = np.zeros((planes, rows))
    signed[:, support] = take_floats(arrays, "signed_alpha", (planes, len(support)))
    intercept = take_floats(arrays, "intercept", (planes,))
    vectors = np.empty((0, 0)) if precomputed else _vectors(arrays, len(support), width)
    voters = None if state["voters"] is None else _voters(state["voters"], arrays, planes, len(support))
    coef = take_floats(arrays, "coef", (planes, width)) if kernel.kind == "linear" and not voters else None
    return dual_attributes(kernel, signed, intercept, support, vectors, coef, voters)


def _kernel(stored: dict[str, Any]) -> Kernel:
    require(stored["kind"] in ("linear", "poly", "rbf", "precomputed") and typed(stored, "gamma", float) >= 0, "kernel")
    gamma, coef0 = float(stored["gamma"]), float(typed(stored, "coef0", float))
    return Kernel(stored["kind"], count(stored, "degree"), gamma, coef0, count(stored, "capacity"))


def _vectors(arrays: Arrays, height: int, width: int) -> Matrix:
    if "vectors" in arrays:
        return take_floats(arrays, "vectors", (height, width))
    data = take_floats(arrays, "vectors_data", (None,))
    indices = take_integers(arrays, "vectors_indices", data.shape, high=width)
    starts = take_integers(arrays, "vectors_indptr", (height + 1,))
    require(starts[0] == 0 and starts[-1] == len(data) and (starts[:-1] <= starts[1:]).all(), "vectors_indptr")
    return sparse.csr_matrix((data, indices, starts), shape=(height, width))


def _voters(stored: dict[str, Any], arrays: Arrays, planes: int, vectors: int) -> Voters:
    joint, rows = typed(stored, "joint", bool), take_integers(arrays, "voters_row", (None,), high=vectors)
    rivals = (0, planes) if joint else (NO_RIVAL, NO_RIVAL + 1)
    updates = np.zeros(len(rows), UPDATE)
    updates["row"] = rows
    updates["plane"] = take_integers(arrays, "voters_plane", rows.shape, high=planes)
    updates["rival"] = take_integers(arrays, "voters_rival", rows.shape, *rivals)
    updates["time"] = take_integers(arrays, "voters_time", rows.shape)
    updates["step"] = take_floats(arrays, "voters_step", rows.shape)
    clocks = take_integers(arrays, "voters_clock", (planes,)).astype(np.int64)
    return Voters(updates, clocks, joint, typed(stored, "fit_intercept", bool))
