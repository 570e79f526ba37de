"""`distributed.fit` on a real cluster of worker processes."""

import os
import signal
import sys

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits, load_svmlight_files
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import DualPerceptron, InputError, Perceptron, distributed, load, save
from rosenblatt.training.progress import watching
from tests import reference


def cut(X, y, sizes):
    sizes = tuple(map(len, np.array_split(y, sizes))) if isinstance(sizes, int) else sizes
    return da.from_array(X, chunks=(sizes, -1), asarray=False), da.from_array(y, chunks=(sizes,))


def noisy(classes=2, rows=600, width=5):
    """The classes take turns, so partitions whose size is a multiple of their number are alike."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    return rng.normal(size=(rows, width)) + rng.normal(size=(classes, width))[y], y


def assert_same(model, other):
    for name in ("coef_", "intercept_", "mistakes_", "loss_curve_", "n_updates_", "converged_", "kept_", "t_"):
        assert_array_equal(getattr(model, name), getattr(other, name), err_msg=name)


@pytest.mark.parametrize(
    ("classes", "storage", "arguments"),
    [
        (2, np.asarray, {"keep": "last"}),
        (2, np.float32, {"class_weight": "balanced", "eta0": 0.1}),
        (2, sparse.csr_matrix, {"tol": 0.001, "n_iter_no_change": 1, "fit_intercept": False}),
        (4, np.asarray, {"mistake": "prediction", "class_weight": {0: 2, 1: 0}}),
        (4, np.asarray, {"multiclass": "joint", "margin": "auto"}),
    ],
)
def test_one_partition_unshuffled_equals_fit(client, classes, storage, arguments):
    X, y = noisy(classes)
    estimator = Perceptron(**{"shuffle": False, "max_iter": 6, "tol": None} | arguments)
    model = distributed.fit(estimator, *cut(storage(X), y, 1), client)
    assert not hasattr(estimator, "coef_")
    assert_same(model, estimator.fit(storage(X), y))


@pytest.mark.parametrize("keep", ["last", "average"])
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "joint")])
def test_mixing_equals_the_plain_loop(client, classes, multiclass, keep):
    X, y = noisy(classes, rows=180)
    X[y == 0] += 8 * (classes > 2)  # One against the rest, this class converges before the others.
    sizes = (12, 30, 6, 18, 24, 12, 6, 36, 12, 24)
    estimator = Perceptron(shuffle=False, max_iter=7, tol=None, keep=keep, multiclass=multiclass, margin=0.5)
    model = distributed.fit(estimator, *cut(X, y, sizes), client)

    positives = [1] if classes == 2 else range(classes)
    runs = [(y, classes)] if multiclass == "joint" else [(np.where(y == k, 1, -1), 1) for k in positives]
    ends, kept, mistakes = np.cumsum(sizes)[:-1], [], 0
    for labels, planes in runs:
        pairs = list(zip(np.split(X, ends), np.split(labels, ends), strict=True))
        path, last = reference.mixed(pairs, planes, margin=0.5, max_iter=7)
        kept.append(last if keep == "last" else path.average())
        mistakes += sum(path.mistakes)
    assert_allclose(model.coef_, np.vstack([coef for coef, _ in kept]), atol=1e-10)
    assert_allclose(model.intercept_, np.concatenate([intercept for _, intercept in kept]), atol=1e-10)
    assert model.n_updates_ == mistakes


def test_the_result_depends_on_the_seed_and_not_on_the_workers(client, start_cluster):
    X, y = noisy(3)
    data, estimator = cut(X[np.argsort(y)], np.sort(y), 5), Perceptron(max_iter=4, tol=None)
    model = distributed.fit(estimator, *data, client)
    with start_cluster(1) as alone:
        assert_same(model, distributed.fit(estimator, *data, alone))
    assert_same(model, distributed.fit(estimator, *data))
    with client.as_current():
        assert not np.array_equal(model.coef_, distributed.fit(estimator.set_params(random_state=1), *data).coef_)


def test_empty_partitions_change_nothing(client):
    X, y = noisy()
    estimator = Perceptron(max_iter=3, tol=None)
    with_empty = distributed.fit(estimator, *cut(X, y, (0, 200, 0, 400, 0)), client)
    assert_same(with_empty, distributed.fit(estimator, *cut(X, y, (200, 400)), client))


def test_every_kind_of_collection_gives_one_model(client):
    X, y = noisy()
    y, estimator = np.array(["no", "yes"], dtype=object)[y], Perceptron(max_iter=3, tol=None)
    expected = distributed.fit(estimator, *cut(X, y, 3), client)
    frame = dd.from_pandas(pd.DataFrame(X, columns=list("abcde")).assign(label=y), npartitions=3)
    unsized = frame[list("abcde")].to_dask_array()
    for rows, labels in [
        (da.from_array(X, chunks=(200, 2)), da.from_array(y, chunks=250)),
        (da.from_array(X, chunks=(200, 2)).map_blocks(sparse.coo_matrix), y),
        (unsized, frame["label"]),
        (unsized, y),
        (da.from_array(X, chunks=(200, 5)), frame[["label"]]),
        (frame[list("abcde")], frame["label"].repartition(npartitions=2)),
        (frame[list("abcde")], frame["label"]),
    ]:
        model = distributed.fit(estimator, rows, labels, client)
        assert_allclose(model.coef_, expected.coef_)
        assert model.classes_.tolist() == ["no", "yes"]
    assert model.feature_names_in_.tolist() == list("abcde")


def test_the_result_is_an_ordinary_model(client, tmp_path):
    X, y = noisy()
    with pytest.warns(ConvergenceWarning):
        model = distributed.fit(Perceptron(max_iter=2), *cut(X, y, 2), client)
    save(model, tmp_path / "model")
    assert_same(load(tmp_path / "model").partial_fit(X, y), model.partial_fit(X, y))


def test_it_converges_on_separable_data(client, shared_data):
    table = np.loadtxt(shared_data / "tables/hw1_15_train.dat")
    model = distributed.fit(Perceptron(), *cut(table[:, :-1], table[:, -1], 4), client)
    assert model.converged_
    assert model.score(table[:, :-1], table[:, -1]) == 1


@pytest.mark.parametrize("by_class", [False, True])
def test_a9a_in_8_partitions_scores_within_a_point_of_one_machine(client, shared_data, by_class):
    X, y, X_test, y_test = load_svmlight_files([shared_data / "libsvm/a9a", shared_data / "libsvm/a9a.t"])
    order = np.argsort(y, kind="stable") if by_class else np.arange(len(y))
    model = distributed.fit(Perceptron(), *cut(X[order], y[order], 8), client)
    assert model.score(X_test, y_test) > Perceptron().fit(X, y).score(X_test, y_test) - 0.01


def test_ten_sorted_classes_in_more_partitions_than_deal_to_each_other(client):
    X, y = load_digits(return_X_y=True)
    order, estimator = np.argsort(y), Perceptron(multiclass="joint", max_iter=30, tol=None)
    assert distributed.fit(estimator, *cut(X[order], y[order], 20), client).score(X, y) > 0.95


def received(dask_worker):
    return sum(transfer["total"] for transfer in dask_worker.transfer_incoming_log)


def test_during_training_only_weights_travel(client):
    X, y = noisy(rows=200_000, width=20)
    so_far = []
    with watching(lambda *_: so_far.append(sum(client.run(received).values()))):
        distributed.fit(Perceptron(max_iter=8, tol=None), *cut(X, y, (150_000, 20_000, 20_000, 10_000)), client)
    assert 0 < so_far[-1] - so_far[0] < 100_000  # The smallest partition has 1,600,000 bytes.


@pytest.mark.parametrize("moment", ["between epochs", "within an epoch"])
def test_a_killed_worker_changes_nothing(client, start_cluster, moment):
    X, y = noisy(3)
    data, estimator = cut(X[np.argsort(y)], np.sort(y), 4), Perceptron(max_iter=5, tol=None)

    def die_at_the_next_block():
        from rosenblatt.training.run import Run

        Run.train_block = lambda *_: os.kill(os.getpid(), signal.SIGKILL)

    with start_cluster(2) as doomed:
        victim, pid = min(doomed.run(os.getpid).items())

        def kill(epochs, _):
            if epochs == 2 and moment == "between epochs":
                os.kill(pid, signal.SIGKILL)
            elif epochs == 2:
                doomed.run(die_at_the_next_block, workers=[victim])

        with watching(kill):
            model = distributed.fit(estimator, *data, doomed)
        assert victim not in doomed.nthreads()
    assert_same(model, distributed.fit(estimator, *data, client))


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (DualPerceptron(), "DualPerceptron"),
        (Perceptron(keep="pocket"), "keep='pocket'"),
        (Perceptron(update="batch"), "update='batch'"),
        (Perceptron(update="random"), "update='random'"),
        (Perceptron(penalty="l2"), "penalty='l2'"),
        (Perceptron(max_updates=5), "max_updates=5"),
        (Perceptron(trace=True), "trace=True"),
        (Perceptron(early_stopping=True), "early_stopping=True"),
    ],
)
def test_the_rest_is_refused_by_name(estimator, name):
    with pytest.raises(InputError, match=f"{name} does not go with"):
        distributed.fit(estimator, *cut(*noisy(), 2))


def test_bad_input_is_named(client):
    X, y = noisy()
    holed = X.copy()
    holed[305, 1] = np.nan
    words = dd.from_pandas(pd.DataFrame({"a": ["x", "y"]}), npartitions=1)
    for rows, labels, message in [
        (X, y, "must be a two-dimensional Dask array"),
        (*cut(holed, y, 2), r"Partition 1: .*NaN, first at X\[5, 1\]"),
        (*cut(X * 1e307, y, 2), "overflowed"),
        (*cut(X, y * 0, 2), "two or more classes"),
        (*cut(X[:0], y[:0], (0,)), "no rows"),
        (cut(X, y, 2)[0], y[1:], "600 rows, but 599 labels"),
        (words, [0, 1], "Partition 0: could not convert"),
    ]:
        with pytest.raises(InputError, match=message):
            distributed.fit(Perceptron(), rows, labels, client)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[dask\]"):
        distributed.fit(Perceptron(), None, None)


def separable_frame(rows=800):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 2)), columns=["a", "b"])
    frame["a"] += np.sign(frame["a"])
    return frame.assign(key=np.arange(rows) % 37, label=(frame["a"] > 0).astype(int))


@pytest.mark.parametrize(
    "reorder",
    [
        lambda frame: frame.shuffle("key"),
        lambda frame: frame.merge(dd.from_pandas(pd.DataFrame({"key": range(37), "more": 1}), 3), broadcast=False),
    ],
)
def test_rows_and_labels_of_one_frame_stay_together_with_no_client(reorder):
    whole = separable_frame()
    frame = reorder(dd.from_pandas(whole, npartitions=8))
    model = distributed.fit(Perceptron(max_iter=10, tol=None), frame[["a", "b"]], frame["label"])
    assert model.score(whole[["a", "b"]], whole["label"]) == 1


def test_rows_and_labels_of_several_parquet_files(client, tmp_path):
    whole = separable_frame()
    dd.from_pandas(whole, npartitions=8).to_parquet(tmp_path, compute_kwargs={"scheduler": "sync"})
    frame = dd.read_parquet(tmp_path)
    model = distributed.fit(Perceptron(max_iter=10, tol=None), frame[["a", "b"]], frame["label"], client)
    assert model.score(whole[["a", "b"]], whole["label"]) == 1


def test_an_address_in_dasks_configuration_does_not_get_in_the_way(client):
    X, y = da.from_array(np.array([[3.0, 3], [4, 3], [1, 1]])), np.array([1, 1, -1])
    with dask.config.set({"scheduler-address": client.scheduler.address}):
        assert distributed.fit(Perceptron(shuffle=False), X, y).coef_.tolist() == [[1, 1]]


def test_probabilities_are_near_the_true_ones(client):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 3))
    truth = 1 / (1 + np.exp(-X @ [2, -1, 0]))
    estimator = Perceptron(probability=True, keep="average", margin="auto", max_iter=3)
    model = distributed.fit(estimator, *cut(X, rng.random(6000) < truth, (3000, 3000)), client)
    assert np.abs(model.predict_proba(X)[:, 1] - truth).mean() < 0.03
