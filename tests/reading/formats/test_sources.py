import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import struct
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from xopen import xopen

from rosenblatt import InputError, Notice, read
from rosenblatt.reading import limits
from rosenblatt.reading.formats.sources import opened

pytestmark = pytest.mark.filterwarnings("error")

TABLE = b"a,y\n" + b"".join(b"%d,%d\n" % (row, row % 2) for row in range(12))
LIBSVM = b"".join(b"%d 1:%d\n" % (row % 2, row) for row in range(12))


def zstd(content):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(content)
    return packed.getvalue()


@pytest.fixture(params=[gzip.compress, bz2.compress, lzma.compress, zstd])
def pack(request):
    return request.param


def test_compression_is_told_from_the_content(write, pack):
    assert read(write(pack(TABLE)))[0]["a"].tolist() == list(range(12))
    assert read(write(pack(LIBSVM), "wrong.gz"))[0].toarray().ravel().tolist() == list(range(12))
    assert len(read(write(TABLE, "unpacked.gz"))[1]) == 12


def test_damage_and_the_limit_on_size(write, pack, monkeypatch):
    packed = pack(TABLE * 5000)
    for damaged in packed[:-9], packed[:6] + b"\xff" * 30 + packed[36:]:
        with pytest.raises(InputError, match="cut off or damaged"):
            read(write(damaged))
    monkeypatch.setattr(limits, "MAX_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to about"):
        read(write(packed))


def test_binary_files_are_not_blamed_on_the_encoding(write, tmp_path):
    np.save(tmp_path / "rows.npy", np.arange(50.0))
    with sqlite3.connect(tmp_path / "rows.db") as database:
        database.execute("create table rows (a)")
    database.close()
    others = write(pickle.dumps({"a": list(range(50))}), "pickle"), write(np.random.default_rng(0).bytes(999))
    for path in tmp_path / "rows.npy", tmp_path / "rows.db", *others:
        with pytest.raises(InputError, match=r"not a format that we read.*CSV.*Parquet"):
            read(path)


def test_a_pattern_is_expanded_unless_a_file_has_that_name(write, tmp_path):
    write("a,y\n2,q\n", "part-2.csv"), write("a,y\n1,p\n", "part-1.csv"), write(TABLE, "part-[1].csv")
    assert read(tmp_path / "part-?.csv")[1].tolist() == ["p", "q"]
    assert len(read(tmp_path / "part-[1].csv")[1]) == 12
    with pytest.raises(InputError, match=r"Cannot read .*none-\*"):
        read(tmp_path / "none-*.csv")


def test_verbatim_lines(write):
    with opened(write("\ufeffa\r\nb\rc"), "utf-8") as source:
        assert list(source.lines()) == ["a\n", "b\n", "c"]
        assert list(source.lines(verbatim=True)) == ["\ufeffa\r\n", "b\r", "c"]


def test_a_pdf_and_a_zip_archive_are_named_as_the_cause(write, tmp_path):
    with pytest.raises(InputError, match="not a format that we read"):
        read(write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n"))
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("a.csv", "a,y\n1,p\n")
    with pytest.raises(InputError, match=r'zip archive of "a\.csv".*Unpack'):
        read(tmp_path / "data.zip")


def test_an_empty_part_is_skipped(write, tmp_path):
    write("", "part-0.csv")
    write("a,y\n1,p\n2,q\n", "part-1.csv")
    with pytest.warns(Notice, match="1 empty file; the first is .*part-0"):
        assert read(tmp_path / "part-*.csv")[1].tolist() == ["p", "q"]


def test_text_may_start_as_bzip2_does(write):
    assert list(read(write("BZh,y\n1,p\n2,q\n"))[0]) == ["BZh"]


@pytest.mark.parametrize("pack", [lzma.compress, bz2.compress], ids=["xz", "bzip2"])
def test_every_stream_of_a_file_is_read_or_the_damage_is_named(write, pack):
    first, second = pack(b"a,y\n" + b"1,p\n2,q\n" * 6), pack(b"3,r\n" * 12)
    for padding in (b"", b"\0" * 4, b"\0" * 70_000):
        assert len(read(write(first + padding + second + padding))[1]) == 24
    for later in (b"x" + second[1:], second[:-8], second[:14] + b"\xff" * 9 + second[23:]):
        with pytest.raises(InputError, match="cut off or damaged"):
            read(write(first + later))


def test_zstd_may_begin_with_a_frame_to_skip(write):
    frames = [pa.compress(text, "zstd", asbytes=True) for text in (b"a,y\n1,p\n", b"2,q\n")]
    packed = b"".join(struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame for frame in frames)  # as pzstd writes
    assert read(write(packed))[1].tolist() == ["p", "q"]
    with pytest.raises(InputError, match="cut off or damaged"):
        read(write(packed[:-3]))


@pytest.mark.skipif(sys.platform == "win32", reason="no cgroups")
@pytest.mark.parametrize(
    ("group", "file"),
    [
        ("4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
        ("4:memory:/jobs/7", "memory/jobs/memory.limit_in_bytes"),
        ("0::/jobs/7", "jobs/7/memory.max"),
    ],
)
def test_a_memory_limit_of_either_version_of_cgroups_is_seen(tmp_path, group, file):
    for name, text in {"proc/self/cgroup": f"5:cpu:/\n{group}\n", f"sys/fs/cgroup/{file}": "1234567\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert limits.memory_size(tmp_path) == 1234567
