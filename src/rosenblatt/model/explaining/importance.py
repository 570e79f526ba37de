"""How far each column moves the score: the standard deviation, over the rows, of what it adds.

With several planes only the differences between scores matter. So each weight is first taken from its mean over the
planes, and the variances are averaged.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

import numpy as np
from scipy import sparse

from rosenblatt.compiled import compiled
from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.explaining.terms import row_blocks
from rosenblatt.model.explaining.weights import contrasts, plans_of, spans, term_names
from rosenblatt.training.ops.rows import Csr, as_rows

if TYPE_CHECKING:
    from rosenblatt.model.model import Model


def importance(model: "Model", blocks: Iterable[Matrix]) -> dict[str, float]:
    """From each column to its importance on these encoded rows, the greatest first. It reads each block once."""
    return measured_ranking(model, blocks).to_dict()


def measured_ranking(model: "Model", blocks: Iterable[Matrix]) -> Ranking:
    """The columns of a linear model, ranked on these encoded rows."""
    return Ranking(model, term_names(model), deviations(model, blocks), "given rows")


def deviations(model: "Model", blocks: Iterable[Matrix]) -> np.ndarray:
    weights = contrasts(model)
    # Where a row has at most one of a column's features, their own sums say all. Other columns must be scored.
    scored = [span for plan, span in spans(model) if plan.width > 1 and not isinstance(plan, CategoryPlan)]
    count, sums, squares, scored_squares = 0, np.zeros(len(weights)), np.zeros(len(weights)), np.zeros(len(scored))
    span_of = np.full(len(weights), -1, np.int32)
    for number, span in enumerate(scored):
        span_of[span] = number
    for block in blocks:
        count += block.shape[0]
        if sparse.issparse(block):
            rows_of_block = cast(Csr, as_rows(block))
            _add_sparse(rows_of_block, weights, span_of, np.zeros(weights.shape[1]), sums, squares, scored_squares)
            continue
        for rows in row_blocks(block, weights.shape[1]):
            part = block[rows].astype(np.float64, copy=False)
            sums += part.sum(axis=0)
            squares += np.einsum("ij,ij->j", part, part)
            scored_squares += [np.square(part[:, span] @ weights[span]).sum() for span in scored]
    known = dict(zip([span.start for span in scored], (scored_squares / max(count, 1)).tolist(), strict=True))
    variances = _variances(model, weights, sums / max(count, 1), squares / max(count, 1), known)
    return np.sqrt(np.nan_to_num(variances).clip(0))


@compiled
def _add_sparse(
    X: Csr, weights: np.ndarray, span_of: np.ndarray, term: np.ndarray,
    sums: np.ndarray, squares: np.ndarray, scored_squares: np.ndarray,
) -> None:  # fmt: skip
    """The sums of `deviations` in one pass. In an encoded row, the entries of a column lie together."""
    for i in range(len(X.indptr) - 1):
        end = X.indptr[i + 1]
        for entry in range(X.indptr[i], end):
            j, value = X.indices[entry], np.float64(X.data[entry])
            sums[j] += value
            squares[j] += value * value
            span = span_of[j]
            if span < 0:
                continue
            for k in range(len(term)):
                term[k] += value * weights[j, k]
            if entry + 1 == end or span_of[X.indices[entry + 1]] != span:
                for k in range(len(term)):
                    scored_squares[span] += term[k] * term[k]
                    term[k] = 0


def _variances(
    model: "Model", weights: np.ndarray, means: np.ndarray, squares: np.ndarray, known: dict[int, float]
) -> np.ndarray:
    """E[term²] − E[term]² for each column. `known` has the first part for some, by their first feature."""
    sizes = np.einsum("ij,ij->i", weights, weights)
    if not plans_of(model):
        return sizes * (squares - means**2)
    return np.array(
        [
            known.get(span.start, sizes[span] @ squares[span]) - np.square(means[span] @ weights[span]).sum()
            if plan.width
            else 0.0
            for plan, span in spans(model)
        ]
    )
