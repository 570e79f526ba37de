import pytest

from rosenblatt.reading import limits


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a short file come in many blocks."""
    monkeypatch.setattr(limits, "BLOCK_CELLS", 12)
    monkeypatch.setattr("rosenblatt.reading.formats.libsvm._CHUNK", 16)
