import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from rosenblatt.training.scoring import linear_scores


@pytest.mark.parametrize("planes", [2, 3, 4, 15, 16, 17, 77, 2_000])  # The last outgrow the cache.
@pytest.mark.parametrize(("values", "weights"), [("f8", "f8"), ("f4", "f4"), ("f4", "f8")])
def test_a_sparse_row_of_any_length_is_summed_from_left_to_right(values, weights, planes):
    random = np.random.default_rng(planes)
    ranks = random.random((41, 40)).argsort(axis=1)
    X = sparse.csr_matrix(random.normal(size=ranks.shape) * (ranks < np.arange(41)[:, None]), dtype=values)
    coef = random.normal(size=(planes, 40)).astype(weights)
    expected = np.zeros((41, planes), weights)
    for row, total in zip(X, expected, strict=True):
        for feature, value in zip(row.indices, row.data, strict=True):
            total += value * coef[:, feature]
    assert_array_equal(linear_scores(X, coef, np.zeros(planes)), expected)
