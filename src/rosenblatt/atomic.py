"""Writing a file so that a failure, a full disk or Ctrl-C leaves the file that was there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` if the block succeeds, and is removed if not."""
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device cannot be replaced, only written to.
        yield Path(path)
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".{secrets.token_hex(6)}{target.suffix[:10]}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename) == str(temporary)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        temporary.unlink(missing_ok=True)
