"""`rosenblatt.train`, `evaluate` and `check` do what the commands do."""

import pickle

import numpy as np
import pytest

import rosenblatt
from rosenblatt import InputError

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")


@pytest.mark.parametrize(
    ("words", "keywords"),
    [
        ("--cv 3 --max-updates 50", {"cv": 3, "max_updates": 50}),
        ("--stream --no-shuffle --tol none --epochs 4", {"stream": True, "shuffle": False, "tol": None, "epochs": 4}),
        (
            "--features 1,2 --margin 0.5 --test example:iris",
            {"features": [1, 2], "margin": 0.5, "test": "example:iris"},
        ),
    ],
)
def test_train_gives_the_commands_json(run, words, keywords):
    expected = run("train", "example:iris", "--json", *words.split()).json
    assert rosenblatt.train("example:iris", **keywords).to_dict() == expected


def test_results_print_as_the_commands_do(run):
    trained = rosenblatt.train("example:wine", textbook=True, scale=True, output="model")
    assert f"{trained}\n" == run("train", "example:wine", "--textbook", "--scale", "-o", "model").out
    for model in (trained.model, "model"):
        assert f"{rosenblatt.evaluate(model, 'example:wine')!r}\n" == run("evaluate", "model", "example:wine").out
    checked = rosenblatt.check("example:iris")
    assert [verdict.separable for verdict in checked.verdicts.values()] == [True, False, False]
    assert checked.to_dict() == run("check", "example:iris", "--json").json


def test_a_message_names_the_keyword_or_the_flag(run):
    with pytest.raises(InputError, match=r"max_updates=5 does not go with update='batch'.*use `epochs`") as caught:
        rosenblatt.train("example:iris", max_updates=5, update="batch")
    assert pickle.loads(pickle.dumps(caught.value)).message == caught.value.message
    error = run("train", "example:iris", "--max-updates", 5, "--update", "batch", status=2).err
    assert "--max-updates 5 does not go with --update batch" in error
    assert "use --epochs" in error
    with pytest.raises(TypeError, match="Did you mean 'epochs'"):
        rosenblatt.train("example:iris", epoch=5)


def test_every_fold_has_the_models_columns(tmp_path):
    noise = np.random.default_rng(0).normal(size=(24, 3)).round(3)
    rows = "".join(f"{at + 1},{a},{b},{c},{'xy'[at // 12]}\n" for at, (a, b, c) in enumerate(noise))
    (path := tmp_path / "rows.csv").write_text("n,a,b,c,kind\n" + rows)
    found, expected = (rosenblatt.train(path, cv=4, ignore=ignore).to_dict() for ignore in (None, "n"))
    assert found["fold_accuracies"] == expected["fold_accuracies"]


def test_resuming_on_rows_that_are_already_right_keeps_the_average(run):
    X, y = rosenblatt.read("example:iris")
    first = rosenblatt.train("example:iris", epochs=20).model
    X.assign(species=y)[:5].to_csv("few.csv", index=False)
    result = rosenblatt.train("few.csv", resume=first, rate=1)
    assert (result.to_dict()["updates"], result.to_dict()["kept"]) == (0, "average")
    assert result.model.predict(X).tolist() == first.predict(X).tolist()


def test_a_report_of_a_resumed_model_with_a_penalty(run, tmp_path):
    run("train", "example:iris", "--penalty", "l2", "--epochs", 3, "-o", "model")
    run("train", "example:iris", "--resume", "model", "--rate", 1, "--report", "page.html")
    assert "--epochs" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_evaluate_refuses_what_is_no_model_of_rows():
    with pytest.raises(rosenblatt.InputError, match="not Segmenter"):
        rosenblatt.evaluate(rosenblatt.Segmenter(), "example:iris")
