"""The scratch cache of --stream."""

import numpy as np
from numpy.testing import assert_array_equal
from scipy import sparse

from rosenblatt.choosing import windows


def test_every_epoch_gives_every_row_in_the_same_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "CHUNK_BYTES", 2**8)
    monkeypatch.setattr(windows, "WINDOW_BYTES", 2**14)
    rng = np.random.default_rng(0)
    rows = rng.random((2000, 30)) * (rng.random((2000, 30)) < rng.random((2000, 1)))
    with (tmp_path / "cache").open("w+b", buffering=0) as file:
        cache, blocks = windows.Windows(file), []
        cache.add(sparse.csr_matrix(rows), numbers=np.arange(2000, dtype=np.int32))
        for mixer in (rng, rng, rng, None):
            seen = []
            for X, by_row in cache.read(mixer):
                numbers = by_row["numbers"]
                assert_array_equal(X.toarray(), rows[numbers])
                seen += numbers.tolist()
                blocks.append(numbers)
            assert sorted(seen) == list(range(2000))
    assert all(np.shares_memory(blocks[0], block) for block in blocks)
