"""Raw text, corrections and confidence on the smaller public corpora."""

import copy

import pytest

from rosenblatt import Segmenter, StructuredPerceptron, read_sentences, save


@pytest.fixture(scope="module")
def folder(shared_data):
    return shared_data / "sequences"


@pytest.fixture(scope="module")
def entities(folder):
    return StructuredPerceptron(probability=True).fit(*read_sentences(folder / "en_ewt-ud-dev.iob2"))


def test_entities_are_found_in_raw_text_as_in_tokens(entities, folder, run):
    save(entities, "model")
    raw, cut = (
        run("tagger", "evaluate", "model", folder / "en_ewt-ud-test.iob2", "--json", *each).json
        for each in (["--raw"], [])
    )
    assert raw["f1"] > cut["f1"] - 0.01 > 0.57


def test_a_new_type_is_learnt_and_costs_the_others_little(entities, folder):
    test = read_sentences(folder / "en_ewt-ud-test.iob2")
    X = [["I", "take", "Aspirin", "daily", "."], ["She", "bought", "Vitamin", "C", "in", "Paris", "."]]
    y = [["O", "O", "B-DRUG", "O", "O"], ["O", "O", "B-DRUG", "I-DRUG", "O", "B-LOC", "O"]]
    corrected = copy.deepcopy(entities).set_params(warm_start=True).fit(X, y)
    assert corrected.predict(X) == y
    assert corrected.score(*test) > entities.score(*test) - 0.005
    assert corrected.annotate("He takes Aspirin.")["spans"][0]["label"] == "DRUG"
    assert corrected.temperature_ == entities.temperature_


def test_a_segmenter_learns_a_correction_and_forgets_nothing(folder):
    model = Segmenter(warm_start=True).fit(read_sentences(folder / "zh_gsdsimp-ud-train.iob2")[0])
    test = read_sentences(folder / "zh_gsdsimp-ud-test.iob2")[0]
    before, words = model.score(test), ["支持向量机", "是", "一", "种", "模型", "。"]
    assert model.predict_single("".join(words)) != words
    assert model.fit([words]).predict_single("".join(words)) == words
    assert "支持向量机" in model.predict_single("我们使用支持向量机分类")
    assert model.score(test) > before - 0.005
