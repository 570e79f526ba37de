"""The container of a model file: a compressed NumPy archive of plain arrays, one of which holds a JSON header."""

import io
import json
import math
import os
from importlib.metadata import version
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from rosenblatt.atomic import replacing
from rosenblatt.errors import InputError
from rosenblatt.reading.limits import memory_size

Arrays = dict[str, np.ndarray]
Contents = tuple[dict[str, Any], Arrays]  # the header and the arrays
Location = str | os.PathLike[str]

VERSION = 3
MAX_BYTES = 8 * 2**30  # unpacked
MAX_HEADER_BYTES = 64 * 2**20  # Parsed, JSON may take twenty times its size.
_HEADER = "rosenblatt"


def pack(header: dict[str, Any], arrays: Arrays) -> bytes:
    """The header as the file will hold it."""
    front = {"version": VERSION, "written_by": version("rosenblatt"), "arrays": sorted(arrays)}
    return json.dumps(front | header, allow_nan=False, default=_as_json).encode()


def write(path: Location, header: bytes, arrays: Arrays) -> None:
    """The same header and arrays always give the same bytes, since no entry carries the time."""
    entries = {_HEADER: np.frombuffer(header, np.uint8), **arrays}
    framing = 128  # in front of each array
    _check_size(path, "the description of the columns and labels", len(header) + framing, MAX_HEADER_BYTES)
    _check_size(path, "the model", sum(array.nbytes + framing for array in entries.values()), MAX_BYTES)
    with (
        replacing(path) as temporary,
        temporary.open("wb") as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in entries.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, array, version=(1, 0), allow_pickle=False)


def read(path: Location) -> Contents:
    with open(path, "rb") as file:
        if not file.seekable():
            raise InputError(f"{path} is a pipe or a device, and a model is read from a file. Save it as one first.")
        start = file.read(2)
        if start[:1] == b"\x80":
            raise InputError(
                f"{path} looks like a pickle, which Rosenblatt never opens, because a pickle can run code. If you "
                "trust it, open it in Python and write the model with rosenblatt.save."
            )
        if not b"PK".startswith(start):
            raise _foreign(path)
        try:
            with ZipFile(file) as archive:
                return _unpack(archive, path)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # Damage shows as an error of zipfile, zlib, NumPy or json, of a dozen kinds.
            raise damaged(path, error) from None


def damaged(path: Location, error: Exception) -> InputError:
    reason = f"{error} is missing" if isinstance(error, KeyError) else str(error) or "it ends too soon"
    return InputError(f"{path} is damaged or cut off ({reason[:200]}). Copy it again, or train it again.")


def _unpack(archive: ZipFile, path: Location) -> Contents:
    entries = {entry.filename.removesuffix(".npy"): entry for entry in archive.infolist()}
    if _HEADER not in entries:
        raise _foreign(path)
    _check_size(path, "the description of the columns and labels", entries[_HEADER].file_size, MAX_HEADER_BYTES)
    header = json.loads(_array(archive, entries.pop(_HEADER)).tobytes())
    check_version(header, path)

    size = sum(entry.file_size for entry in entries.values())
    _check_size(path, "the model", size, MAX_BYTES)
    if 2 * size > (memory := memory_size()):
        raise InputError(
            f"{path} needs about {2 * size / 1e9:,.1f} GB of memory, and there are {memory / 1e9:,.1f} GB. "
            "Open it on a machine with more."
        )
    # An archive's own list of entries has no checksum, and an array that went missing might be an optional one.
    if header["arrays"] != sorted(entries):
        raise ValueError("its arrays are not those that its header lists")
    return header, {name: _array(archive, entry) for name, entry in entries.items()}


def check_version(header: dict[str, Any], path: Location) -> None:
    found = header["version"]
    if type(found) is not int or found < 1:
        raise ValueError("it has no format version")
    if found > VERSION:
        raise InputError(
            f"{path} is a model file of format {found}, which is newer than this release reads (format {VERSION}). "
            "Upgrade Rosenblatt."
        )


def _array(archive: ZipFile, entry: ZipInfo) -> np.ndarray:
    """An entry's array in this machine's byte order. Nothing is parsed or allocated on the word of damaged bytes."""
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the other kinds without a bound.
        raise ValueError(f"{entry.filename} is compressed in an unknown way")
    with archive.open(entry) as stream:
        content = io.BytesIO(stream.read(entry.file_size + 1))  # zipfile compares the checksum at the end.
    _check_layout(content, content.seek(0, os.SEEK_END), entry.filename)
    content.seek(0)
    array = np.lib.format.read_array(content, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _check_layout(stream: IO[bytes], size: int, name: str) -> None:
    stream.seek(0)
    if np.lib.format.read_magic(stream) != (1, 0):
        raise ValueError(f"{name} is in an unknown layout")
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biufSUMm" or not dtype.itemsize:
        raise ValueError(f"{name} is not a plain array")
    if math.prod(shape) * dtype.itemsize != size - stream.tell():
        raise ValueError(f"{name} does not have the size that it claims")


def _as_json(value: object) -> object:
    if isinstance(value, np.bool_ | np.integer):
        return value.item()
    if isinstance(value, np.floating):
        return float(value)
    raise TypeError(f"a model file holds labels and arguments that are numbers or text, but not {value!r}")


def _check_size(path: Location, what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path}: {what} takes {size / 2**20:,.0f} MiB unpacked, and the limit of a model file is "
            f"{limit / 2**20:,.0f} MiB. Train with fewer features, classes or support vectors."
        )


def _foreign(path: Location) -> InputError:
    return InputError(f"{path} is not a Rosenblatt model file. Make one with `rosenblatt train DATA -o MODEL`.")
