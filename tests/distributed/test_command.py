"""`train --dask`."""

import socket
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from rosenblatt import load
from rosenblatt.distributed import cluster
from rosenblatt.jobs.train.options import ChoiceOptions, EncodingOptions, TrainingOptions
from rosenblatt.jobs.train import clusters
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.reading import limits
from rosenblatt.reading.options import ColumnOptions, ReadOptions


def test_a_local_cluster_gives_the_books_plane(run):
    result = run("train", "example:textbook", "--textbook", "--dask", "local", "--jobs", 1)
    assert "Converged after 6 epochs and 7 updates" in result.out
    assert "1·x1 + 1·x2 - 3 = 0" in result.out


def test_files_of_one_class_each_share_one_encoding(run, client, shared_data):
    head, *lines = (shared_data / "tables/penguins.csv").read_text().splitlines()
    names = ["Adelie", "Chinstrap", "Gentoo", "empty"]
    for name in names:
        Path(name).write_text("\n".join([head, *(line for line in lines if name in line)]))
    words = "train", *names, "--label", "species", "--epochs", 20, "--json"
    mixed, whole = run(*words, "--dask", client.scheduler.address, "-o", "mixed").json, run(*words, "-o", "whole").json
    assert (mixed["rows"], mixed["classes"]) == (344, names[:3])
    assert mixed["train_accuracy"] > whole["train_accuracy"] - 0.01
    assert_array_equal(load("mixed")[0].get_feature_names_out(), load("whole")[0].get_feature_names_out())


def test_a_large_file_is_cut_into_partitions(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 100)
    monkeypatch.setattr(clusters, "PARTITION_VALUES", 400)
    (path := tmp_path / "rows.csv").write_text("a,kind\n" + "".join(f"{at % 7},{at % 2}\n" for at in range(1000)))
    setup = Setup(TrainingOptions(scale=False), ChoiceOptions(), EncodingOptions(), ColumnOptions())
    survey = clusters._survey([str(path)], ReadOptions(), setup)
    blocks = clusters._read(str(path), survey, ReadOptions())
    assert len(blocks) > 1
    assert [value for block in blocks for value in block.X[:, 0]] == [at % 7 for at in range(1000)]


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
