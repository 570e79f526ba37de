"""`save` writes exactly one file, or leaves what was there."""

import datetime
import errno
import os

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import DualPerceptron, InputError, Perceptron, TableEncoder, load, save
from rosenblatt.model.file import archive

X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def book(**arguments):
    return Perceptron(shuffle=False, **arguments).fit(X, Y)


@pytest.fixture
def precious(tmp_path):
    """A file that must be there afterwards, unchanged and alone."""
    path = tmp_path / "model.npz"
    path.write_bytes(b"the earlier model")
    yield path
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"the earlier model"


@pytest.mark.parametrize("name", ["model", "model.bin", "model.npz", ".model", "模型 1.npz", "m" * 250])
@pytest.mark.parametrize("kind", [str, lambda path: path])
def test_the_file_is_at_exactly_the_path_given(tmp_path, name, kind):
    save(book(), kind(tmp_path / name))
    assert os.listdir(tmp_path) == [name]
    assert load(kind(tmp_path / name)).coef_.tolist() == [[1, 1]]


def test_numpy_alone_can_read_the_weights(tmp_path):
    save(book(), tmp_path / "model")
    with np.load(tmp_path / "model", allow_pickle=False) as stored:
        assert (stored["perceptron.coef"].tolist(), stored["perceptron.intercept"].tolist()) == ([[1, 1]], [-3])


def test_saving_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    save(book(), tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert load(tmp_path / "real").intercept_.tolist() == [-3]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere.model"):
        save(book(), tmp_path / "nowhere" / "model")


@pytest.mark.parametrize("room", [0, 300, 2000])
def test_a_disk_that_fills_leaves_the_earlier_file(precious, room):
    resource, model = pytest.importorskip("resource"), book()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match=r"model\.npz"):
            save(model, precious)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "error", [KeyboardInterrupt(), MemoryError(), OSError(errno.ENOSPC, "No space left")], ids=repr
)
@pytest.mark.parametrize("step", ["numpy.lib.format.write_array", "os.fsync"])
def test_a_failure_while_writing_leaves_the_earlier_file(precious, monkeypatch, step, error):
    def fail(*_, **__):
        raise error

    model = book()
    monkeypatch.setattr(step, fail)
    with pytest.raises(type(error)):
        save(model, precious)


@pytest.mark.parametrize("model", [Perceptron(), DualPerceptron(), make_pipeline(TableEncoder(), Perceptron())])
def test_an_unfitted_model_is_refused(precious, model):
    with pytest.raises(NotFittedError, match="not fitted yet"):
        save(model, precious)


def changed(model, **attributes):
    vars(model).update(attributes)
    return model


def with_function():
    return DualPerceptron(kernel=lambda a, b: a @ b.T).fit(X, Y)


class Subclass(Perceptron):
    pass


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (with_function, "callable kernel"),
        (lambda: with_function().set_params(kernel="linear"), "callable kernel"),
        (lambda: linear_model.Perceptron().fit(X, Y), "sklearn.*Perceptron"),
        (lambda: Subclass().fit(X, Y), "Subclass"),
        (lambda: make_pipeline(StandardScaler(), Perceptron()).fit(X, Y), "two steps"),
        (lambda: make_pipeline(TableEncoder().fit([[1], [2]]), book()), "makes 1 feature, but the perceptron takes 2"),
        (lambda: changed(Perceptron(), coef_=[[1, 1]], intercept_=[0]), "no classes_ and no n_features_in_"),
        (lambda: changed(book(), coef_=np.ones((1, 3))), r"coef_ has shape \(1, 3\)"),
        (lambda: changed(book(), coef_=np.array([[1, np.nan]])), "coef_ holds NaN"),
        (lambda: changed(book(), classes_=np.array([1, 1])), "classes"),
        (lambda: Perceptron().fit(X, [datetime.date(2020, 1, day) for day in (1, 1, 2)]), "numbers or text"),
        (lambda: book(random_state=np.random.RandomState(np.random.PCG64(0))), "PCG64"),
    ],
)
def test_what_could_not_be_loaded_is_not_saved(precious, make, message):
    with pytest.raises(InputError, match=message):
        save(make(), precious)


def test_arguments_in_the_wrong_order_are_told_so(precious):
    with pytest.raises(InputError, match=r"save\(model, path\)"):
        save(precious, book())


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_HEADER_BYTES"])
def test_a_model_past_a_limit_is_not_saved(precious, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 500)
    with pytest.raises(InputError, match="the limit of a model file"):
        save(book(), precious)
