"""A file that cannot be trusted gets a clear error. It never crashes the process, and never runs code."""

import copy
import io
import json
import operator
import os
import pickle
import warnings
import zipfile
from functools import reduce

import numpy as np
import pytest

from rosenblatt import InputError, load
from rosenblatt.cli.app import main
from rosenblatt.model.file import archive
from tests.model.file import samples
from tests.model.file.contents import places, repack, unpacked

FOLDER = samples.folder_of(archive.VERSION)
BOOK = FOLDER / "book.npz"
NAMES = sorted(path.stem for path in FOLDER.glob("*.npz"))


@pytest.fixture
def bad(tmp_path):
    return tmp_path / "bad.npz"


def npy(array=None, **claims):
    """An entry's bytes: an array, or a mere claim to be one."""
    stream = io.BytesIO()
    if claims:
        np.lib.format.write_array_header_1_0(stream, {"fortran_order": False, **claims})
    else:
        np.save(stream, array, allow_pickle=True)
    return stream.getvalue()


def with_entry(path, name, content, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(BOOK) as good, zipfile.ZipFile(path, "w", compression) as changed:
        for entry in good.namelist():
            if (data := content if entry == f"{name}.npy" else good.read(entry)) is not None:
                changed.writestr(entry, data)
    return path


@pytest.mark.slow
def test_a_file_cut_off_anywhere_is_called_so(bad):
    whole = BOOK.read_bytes()
    for length in range(len(whole)):
        bad.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"bad\.npz is damaged or cut off"):
            load(bad)


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_a_flipped_bit_in_any_byte_is_noticed_or_changes_nothing(bad):
    whole, harmless = BOOK.read_bytes(), 0
    _, arrays = unpacked(BOOK)
    for position in range(len(whole)):
        flipped = bytearray(whole)
        flipped[position] ^= 1 << position % 8
        bad.write_bytes(flipped)
        try:
            model = load(bad)
        except InputError:
            continue
        harmless += 1  # An archive has fields that nothing reads, such as its dates.
        assert (model.coef_.tolist(), model.intercept_.tolist(), model.classes_.tolist()) == ([[1, 1]], [-3], [-1, 1])
        assert (model.mistakes_.tolist(), model.shuffle) == ([2, 1, 1, 2, 1, 0], False)
        assert model.loss_curve_.tolist() == arrays["perceptron.loss_curve"].tolist()
    assert harmless < len(whole) / 3


@pytest.mark.parametrize("content", [b"x,y\n1,2\n", b"{}", npy(np.ones(3)), bytes(1000)], ids=range(4))
def test_a_foreign_file_is_called_so(bad, content):
    bad.write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.npz is not a Rosenblatt model file"):
        load(bad)


def test_another_programs_archive_is_foreign(bad):
    np.savez(bad, coef=np.ones(3))
    with pytest.raises(InputError, match="not a Rosenblatt model file"):
        load(bad)


def test_a_pipe_is_refused():
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w"), pytest.raises(InputError, match="is a pipe"):
        load(f"/dev/fd/{reading}")


class Trap:
    """Makes a folder when it is unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_pickle_is_never_opened(bad, tmp_path):
    trap = Trap(tmp_path / "sprung")
    bad.write_bytes(pickle.dumps(trap))
    with pytest.raises(InputError, match="looks like a pickle"):
        load(bad)
    for name in ("rosenblatt", "perceptron.classes"):
        for content in (pickle.dumps(trap), npy(np.array([trap, trap]))):
            with pytest.raises(InputError, match="damaged"):
                load(with_entry(bad, name, content))
    assert not (tmp_path / "sprung").exists()


def test_a_newer_file_asks_for_an_upgrade_whatever_else_it_holds(bad):
    repack(bad, {"version": archive.VERSION + 1}, {"novelty": np.array([None])})
    with pytest.raises(InputError, match=f"format {archive.VERSION + 1}, which is newer.*Upgrade"):
        load(bad)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("perceptron.coef", npy(descr="<f8", shape=(2**20, 2**20))),
        ("perceptron.classes", npy(descr="<U0", shape=(2**50,))),
        ("perceptron.coef", npy(np.ones((1, 2))) + b"more"),
        ("perceptron.last_updates", None),
        ("rosenblatt", npy(np.frombuffer(b"[" * 200_000, np.uint8))),
        ("rosenblatt", npy(np.frombuffer(b"[1]", np.uint8))),
        ("rosenblatt", npy(np.frombuffer(b'{"version": "1"}', np.uint8))),
    ],
    ids=["huge", "huge and empty", "overlong", "absent", "nested", "a list", "no version"],
)
def test_an_entry_that_is_not_what_it_claims_is_damage(bad, name, content):
    with pytest.raises(InputError, match="damaged"):
        load(with_entry(bad, name, content))


def test_a_compression_that_has_no_bound_is_refused(bad):
    with pytest.raises(InputError, match="compressed in an unknown way"):
        load(with_entry(bad, "nothing", None, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("MAX_BYTES", 500, "the model takes .* the limit"),
        ("MAX_HEADER_BYTES", 500, "columns and labels takes .* the limit"),
        ("memory_size", lambda: 500, "GB of memory"),
    ],
)
def test_a_file_that_is_too_large_is_refused(monkeypatch, name, value, message):
    monkeypatch.setattr(archive, name, value)
    with pytest.raises(InputError, match=message):
        load(BOOK)


def test_a_file_from_a_processor_of_the_other_byte_order_opens(bad):
    header, arrays = unpacked(FOLDER / "poly.npz")
    repack(bad, header, {name: array.astype(array.dtype.newbyteorder()) for name, array in arrays.items()})
    assert (
        load(bad).decision_function(samples.X).tolist()
        == load(FOLDER / "poly.npz").decision_function(samples.X).tolist()
    )


def assign(header, place, value):
    reduce(operator.getitem, place[:-1], header)[place[-1]] = value


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("book", "perceptron.coef", np.ones((1, 3))),
        ("book", "perceptron.coef", np.array([[1, np.nan]])),
        ("book", "perceptron.classes", np.array([1, 1])),
        ("book", "perceptron.classes", np.array([1, 2, 3])),
        ("book", "perceptron.last_lag", np.ones((1, 2))),
        ("book", ("perceptron", "type"), "os.system"),
        ("book", ("perceptron", "n_features"), 3),
        ("average", "perceptron.last_lag", np.ones((1, 3))),
        ("average", "perceptron.last_clock", np.array([5])),
        ("average", ("perceptron", "arguments", "random_state", "position"), 625),
        ("dual", "perceptron.support", np.array([0, 3])),
        ("dual", ("perceptron", "n_rows"), 2**40),
        ("dual", ("perceptron", "kernel", "kind"), "rbf"),
        ("precomputed", ("perceptron", "n_features"), 2),
        ("table", ("encoder", "plans", 1, "scale"), 0),
        ("table", ("encoder", "plans", 1, "fill"), "3"),
        ("table", ("encoder", "plans", 2, "rare"), 9),
        ("table", ("encoder", "plans", 2, "column"), "weight"),
        ("table", ("schema", "width"), 9),
        ("libsvm", "encoder.sizes", np.ones(4)),
        ("libsvm", ("schema", "first_index"), -5),
    ],
    ids=lambda value: "array" if isinstance(value, np.ndarray) else str(value),
)
def test_entries_that_contradict_each_other_are_damage(bad, name, place, value):
    header, arrays = unpacked(FOLDER / f"{name}.npz")
    assign(*((arrays, [place]) if isinstance(place, str) else (header, place)), value)
    with pytest.raises(InputError, match=r"bad\.npz is damaged"):
        load(repack(bad, header, arrays))


@pytest.mark.parametrize(
    ("name", "entry"),
    [("poly", f"vectors_{part}") for part in ("indices", "indptr")]
    + [("joint-vote", f"voters_{field}") for field in ("row", "plane", "rival")],
)
@pytest.mark.parametrize("index", [-2, 1000, 2**32])
def test_an_index_that_points_outside_is_damage(bad, name, entry, index):
    header, arrays = unpacked(FOLDER / f"{name}.npz")
    indices = arrays[f"perceptron.{entry}"] = arrays[f"perceptron.{entry}"].astype(np.int64)
    indices[1] = index
    with pytest.raises(InputError, match=entry):
        load(repack(bad, header, arrays))


def spoilt(name):
    """The sample with each entry in turn missing or wrong."""
    header, arrays = unpacked(FOLDER / f"{name}.npz")
    for place in places(header):
        for value in (None, -1, 2**70, float("nan"), "x", [[]]):
            changed = copy.deepcopy(header)
            assign(changed, place, value)
            yield (place, value), changed, arrays
    for entry, array in arrays.items():
        yield (entry, None), header, {key: value for key, value in arrays.items() if key != entry}
        for wrong in (array[1:], array[None], array[::-1], array.astype(str), np.zeros_like(array)):
            yield (entry, wrong), header, arrays | {entry: wrong}


@pytest.mark.parametrize(
    "name", ["average", "penalty", "poly", "precomputed", "joint-vote", "table", "libsvm", "orders"]
)
@pytest.mark.slow
def test_a_file_with_any_one_entry_wrong_is_refused_or_can_be_used(bad, tmp_path, monkeypatch, name):
    data = tmp_path / "data"
    data.write_text(samples.FILES[samples.COMMANDS.get(name, "table.csv").split()[0]], encoding="utf-8")
    for change, header, arrays in spoilt(name):
        # The archive itself is sound in all of these, and writing thousands would be slow.
        monkeypatch.setattr(archive, "read", lambda _, h=header, a=arrays: (json.loads(json.dumps(h)), a))
        try:
            with warnings.catch_warnings(action="ignore"):
                use(load(bad), bad, data)
        except InputError:
            pass
        except Exception as error:
            error.add_note(f"after the change {change}")
            raise


def use(model, path, data):
    if hasattr(model, "steps"):
        assert main(["evaluate", str(path), str(data)]) in (0, 2)
        assert main(["show", str(path)]) in (0, 2)
        return
    rows = np.ones((2, min(model.n_features_in_, 100)))
    labels = model.predict(rows)
    if hasattr(model, "partial_fit"):
        model.partial_fit(rows, labels)


def test_the_command_says_what_is_wrong_in_one_line(bad, capsys):
    bad.write_bytes(BOOK.read_bytes()[:-30])
    assert main(["show", str(bad)]) == 2
    assert capsys.readouterr().err.count("\n") == 1
