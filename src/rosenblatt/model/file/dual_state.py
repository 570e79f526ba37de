"""The entries of a `DualPerceptron`: its kernel, its support vectors and their α, and the voters of a vote."""

from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct
from scipy import sparse

from rosenblatt.fitting.dual_fit import dual_attributes
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.labels import positive_classes
from rosenblatt.model.file.archive import MAX_BYTES, Arrays
from rosenblatt.model.file.entries import Count, NotNegative, PositiveCount, require, take_floats, take_integers
from rosenblatt.training.keeping.votes import Voters
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.state import NO_RIVAL, UPDATE

_LARGEST = 2**63 - 1


class _KernelEntries(Struct):
    kind: Literal["linear", "poly", "rbf", "precomputed"]
    degree: Count
    gamma: NotNegative
    coef0: float
    capacity: Count


class _VoteEntries(Struct):
    joint: bool
    fit_intercept: bool
    mirrored: bool


class _DualEntries(Struct):
    kernel: _KernelEntries
    n_rows: PositiveCount
    voters: _VoteEntries | None


def store(attributes: Attributes) -> tuple[dict[str, Any], Arrays]:
    kernel, vectors, voters = attributes["_kernel"], attributes["support_vectors_"], attributes["_voters"]
    state: dict[str, Any] = {
        "kernel": {name: getattr(kernel, name) for name in ("kind", "degree", "gamma", "coef0")},
        "n_rows": attributes["alpha_"].shape[-1],
        "voters": voters and {name: getattr(voters, name) for name in _VoteEntries.__struct_fields__},
    }
    state["kernel"]["capacity"] = min(kernel.capacity, _LARGEST)
    arrays = {"support": attributes["support_"], "signed_alpha": attributes["_signed"]}
    arrays["intercept"] = np.asarray(attributes["intercept_"], np.float64)
    if sparse.issparse(vectors):
        arrays |= {f"vectors_{part}": getattr(vectors, part) for part in ("data", "indices", "indptr")}
    elif kernel.kind != "precomputed":
        arrays["vectors"] = vectors
    if attributes["_coef"] is not None:
        arrays["coef"] = attributes["_coef"]
    if voters:
        arrays |= {f"voters_{field}": voters.updates[field] for field in ("row", "plane", "rival", "time", "step")}
        arrays["voters_clock"] = voters.clocks
    return state, arrays


def restore(state: dict[str, Any], arrays: Arrays, n_classes: int, width: int) -> Attributes:
    entries, planes = msgspec.convert(state, _DualEntries), len(positive_classes(n_classes))
    rows, kernel = entries.n_rows, Kernel(**msgspec.structs.asdict(entries.kernel))
    precomputed = kernel.kind == "precomputed"
    require(8 * planes * rows <= MAX_BYTES and (rows == width or not precomputed), "n_rows")
    support = take_integers(arrays, "support", (None,), high=rows)
    require((support[:-1] < support[1:]).all(), "support")
    signed = np.zeros((planes, rows))
    signed[:, support] = take_floats(arrays, "signed_alpha", (planes, len(support)))
    intercept = take_floats(arrays, "intercept", (planes,))
    vectors = np.empty((0, 0)) if precomputed else _vectors(arrays, len(support), width)
    voters = None if entries.voters is None else _voters(entries.voters, arrays, planes, len(support))
    coef = take_floats(arrays, "coef", (planes, width)) if kernel.kind == "linear" and not voters else None
    return dual_attributes(kernel, signed, intercept, support, vectors, coef, voters)


def _vectors(arrays: Arrays, height: int, width: int) -> Matrix:
    if "vectors" in arrays:
        return take_floats(arrays, "vectors", (height, width))
    data = take_floats(arrays, "vectors_data", (None,))
    indices = take_integers(arrays, "vectors_indices", data.shape, high=width)
    starts = take_integers(arrays, "vectors_indptr", (height + 1,))
    require(starts[0] == 0 and starts[-1] == len(data) and (starts[:-1] <= starts[1:]).all(), "vectors_indptr")
    return sparse.csr_matrix((data, indices, starts), shape=(height, width))


def _voters(stored: _VoteEntries, arrays: Arrays, planes: int, vectors: int) -> Voters:
    rows = take_integers(arrays, "voters_row", (None,), high=vectors)
    rivals = (0, planes) if stored.joint else (NO_RIVAL, NO_RIVAL + 1)
    updates = np.zeros(len(rows), UPDATE)
    updates["row"] = rows
    updates["plane"] = take_integers(arrays, "voters_plane", rows.shape, high=planes)
    updates["rival"] = take_integers(arrays, "voters_rival", rows.shape, *rivals)
    updates["time"] = take_integers(arrays, "voters_time", rows.shape)
    updates["step"] = take_floats(arrays, "voters_step", rows.shape)
    clocks = take_integers(arrays, "voters_clock", (planes,)).astype(np.int64)
    return Voters(updates, clocks, **msgspec.structs.asdict(stored))
