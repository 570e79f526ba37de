"""`train --dask`."""

import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from numpy.testing import assert_array_equal

import rosenblatt
from rosenblatt import load
from rosenblatt.choosing import sample
from rosenblatt.distributed import cluster
from rosenblatt.jobs.train import clusters
from rosenblatt.reading import limits

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def test_a_local_cluster_gives_the_books_plane(run):
    result = run("train", "example:textbook", "--textbook", "--dask", "local", "--jobs", 1)
    assert "Converged after 6 epochs and 7 updates" in result.out
    assert "1·x1 + 1·x2 - 3 = 0" in result.out


def test_files_of_one_class_each_share_one_encoding(run, client, shared_data):
    head, *lines = (shared_data / "tables/penguins.csv").read_text().splitlines()
    names = ["Adelie", "Chinstrap", "Gentoo", "empty"]
    for name in names:
        Path(name).write_text("\n".join([head, *(line for line in lines if name in line)]))
    words = "train", *names, "--label", "species", "--epochs", 20, "--knots", 0, "--json"
    mixed, whole = run(*words, "--dask", client.scheduler.address, "-o", "mixed").json, run(*words, "-o", "whole").json
    assert (mixed["rows"], mixed["classes"]) == (344, names[:3])
    assert mixed["train_accuracy"] > whole["train_accuracy"] - 0.01
    assert_array_equal(load("mixed")[0].get_feature_names_out(), load("whole")[0].get_feature_names_out())


def test_a_large_file_is_cut_into_partitions(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 100)
    monkeypatch.setattr(sample, "MOST_ROWS", 200)
    monkeypatch.setattr(clusters, "PARTITION_VALUES", 400)
    (path := tmp_path / "rows.csv").write_text("a,kind\n" + "".join(f"{at % 7},{at % 7 > 2}\n" for at in range(1000)))
    with LocalCluster(processes=False, n_workers=1, protocol="tcp://", **LOOPBACK) as threads:  # They see the patches.
        result = rosenblatt.train(path, dask=threads.scheduler_address, epochs=5, knots=0, numbers="a")
    assert "Trained in 3 partitions" in str(result)
    assert (result.to_dict()["rows"], result.to_dict()["train_accuracy"]) == (1000, 1)


def drawn(rows, seed):
    """P(yes) is known for each row."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=rows), "year": rng.choice([2023, 2024], rows)})
    truth = 1 / (1 + np.exp(1 - 2 * table["x"] - 2 * (table["year"] == 2024)))
    return table.assign(label=np.where(rng.random(rows) < truth, "yes", "no")), truth


def test_a_folder_of_parquet_files_gives_a_figure_and_true_probabilities(run, client):
    drawn(8000, 0)[0].to_parquet("parts", partition_cols=["year"])
    words = "--label", "label", "--dask", client.scheduler.address, "-o", "model", "--predictions", "held.csv"
    found = run("train", "parts", *words, "--json").json
    table, truth = drawn(20_000, 1)
    predicted = rosenblatt.predict("model", table.drop(columns="label"), probabilities=True)
    assert found["rows"] == 8000
    assert found["held_out_accuracy"] == pytest.approx((predicted["prediction"] == table["label"]).mean(), abs=0.03)
    assert np.abs(predicted.iloc[:, -1] - truth).mean() < 0.03
    assert 1000 < len(pd.read_csv("held.csv")) < 2000


@pytest.mark.parametrize(("option", "split"), [("--time", "time"), ("--group", "group")])
def test_a_stricter_split_holds_on_a_cluster(run, client, option, split):
    table = drawn(600, 0)[0].assign(day=np.arange(600) // 10)
    table[:300].to_csv("a.csv", index=False), table[300:].to_csv("b.csv", index=False)
    words = "--label", "label", option, "day", "--epochs", 3, "--dask", client.scheduler.address
    assert run("train", "a.csv", "b.csv", *words, "--predictions", "held.csv", "--json").json["split"] == split
    held = pd.read_csv("held.csv")
    days = (held["line"] - 2) // 10 + 30 * held["file"].str.endswith("b.csv")
    assert set(days.value_counts()) == {10}
    assert (days.min() == 48) == (split == "time")


def test_a_workers_error_and_notices_reach_the_user(run, client):
    Path("rows.csv").write_text("a,kind\n1,x\n2,y\n3,\n1.5,x\n")
    assert "no label" in run("train", "rows.csv", "--dask", client.scheduler.address, "--epochs", 2).err
    Path("rows.csv").write_text("a,kind\n1,x\n2,y\n1,x\n2,y\n3,x,7\n")
    assert "line 6" in run("train", "rows.csv", "--dask", client.scheduler.address, status=2).err


def test_a_scheduler_that_does_not_answer_is_named(run, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert f"{address}: no scheduler" in run("train", "example:iris", "--dask", address, status=2).err


@pytest.mark.parametrize("option", ["--keep pocket", "--update batch", "--penalty l2", "--dual", "--stream", "--trace"])
def test_the_rest_is_refused_by_name(run, option):
    error = run("train", "example:iris", "--dask", "local", *option.split(), status=2).err
    assert "--dask" in error
    assert option.split()[0] in error


def test_a_spare_thread_of_the_client_does_not_train_in_the_clusters_place(client, monkeypatch, tmp_path):
    paths = [tmp_path / "first.csv", tmp_path / "second.csv"]
    for seed, path in enumerate(paths):
        drawn(300, seed)[0][["x", "label"]].to_csv(path, index=False)
    monkeypatch.setattr("rosenblatt.choosing.search._WORTH_THREADS", 0)
    weights = []
    for threads in (1, 2):
        monkeypatch.setattr("rosenblatt.choosing.search.usual_threads", lambda threads=threads: threads)
        weights.append(rosenblatt.train(paths, dask=client.scheduler.address, knots=0).model[1].coef_)
    assert_array_equal(*weights)
