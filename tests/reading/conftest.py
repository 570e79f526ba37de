import pytest

from rosenblatt.reading import limits


@pytest.fixture
def write(tmp_path):
    """Save text or bytes, exactly as given, and return the path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a short file come in many blocks."""
    monkeypatch.setattr(limits, "BLOCK_CELLS", 12)
    monkeypatch.setattr("rosenblatt.reading.formats.libsvm._CHUNK", 16)
