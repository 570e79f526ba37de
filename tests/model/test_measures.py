"""Every figure agrees with scikit-learn's, with weights and ties, however the rows are cut into blocks."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from rosenblatt.model import ranked_scores
from rosenblatt.model.measures import UNANSWERED, ScoredRows, measure


def random_rows(n_classes, weighted, count=600):
    random = np.random.default_rng(n_classes)
    truth = random.choice(n_classes, count, p=softmax(np.arange(n_classes) * -0.7))
    logits = (random.normal(size=(count, n_classes)) + np.eye(n_classes)[truth]).round(1)
    scores = (logits[:, 1:] - logits[:, :1]).round(1) if n_classes == 2 else logits
    weights = random.choice([0, 0.5, 1, 7.25], count) if weighted else None
    return ScoredRows(truth, scores, softmax(logits, axis=1), weights)


def in_blocks(rows, size):
    for start in range(0, len(rows.truth), size):
        yield ScoredRows(*(None if each is None else each[start : start + size] for each in rows))


@pytest.mark.parametrize("size", [7, 600])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_figures_are_those_of_scikit_learn(n_classes, weighted, size):
    truth, scores, probabilities, weights, _ = rows = random_rows(n_classes, weighted)
    found, given = measure(range(n_classes), in_blocks(rows, size)), {"sample_weight": weights}
    predicted = (scores[:, 0] >= 0).astype(int) if n_classes == 2 else scores.argmax(axis=1)
    assert found.rows == (np.count_nonzero(weights) if weighted else 600)
    assert found.confusion == pytest.approx(metrics.confusion_matrix(truth, predicted, **given))
    assert found.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted, **given))
    assert found.baseline == pytest.approx(metrics.accuracy_score(truth, 0 * truth, **given))
    assert found.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro", **given))
    assert found.log_loss == pytest.approx(metrics.log_loss(truth, probabilities, **given))
    expected = np.transpose(metrics.precision_recall_fscore_support(truth, predicted, **given))
    per_class = [[each[name] for name in ("precision", "recall", "f1", "rows")] for each in found.per_class()]
    assert np.array(per_class) == pytest.approx(expected)


@pytest.mark.parametrize("in_memory", [10, 100_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_ranking_of_two_classes(weighted, in_memory, monkeypatch):
    monkeypatch.setattr(ranked_scores, "ROWS_IN_MEMORY", in_memory)
    truth, scores, probabilities, weights, _ = rows = random_rows(2, weighted, 60_000)
    found, given = measure("ab", in_blocks(rows, 7000)), {"sample_weight": weights}
    assert found.auc == pytest.approx(metrics.roc_auc_score(truth, scores, **given))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(truth, scores, **given))
    assert found.ranks.average_precisions[0] == pytest.approx(
        metrics.average_precision_score(1 - truth, -scores, **given)
    )
    by_score = measure("ab", [rows._replace(probabilities=None)])
    for ranks, values in (found.ranks, probabilities[:, 1]), (by_score.ranks, scores[:, 0]):
        assert len(ranks.thresholds) == 5
        for each in ranks.thresholds:
            taken = values >= each["threshold"]
            assert each["precision"] == pytest.approx(metrics.precision_score(truth, taken, **given))
            assert each["recall"] == pytest.approx(metrics.recall_score(truth, taken, **given))


def test_unanswered_rows_and_unseen_labels():
    predicted = np.array([0, 1, 1, UNANSWERED, 0, 1])
    found = measure("ab", [ScoredRows(np.array([0, 0, 0, 1, 2, 1]), np.zeros((6, 1)), predicted=predicted)], ["c"])
    assert (found.rows, found.coverage, found.accuracy, found.unseen) == (6, 5 / 6, 2 / 5, ["c"])
    assert found.confusion.tolist() == [[1, 2, 0], [0, 1, 0], [1, 0, 0]]
    assert found.commonest_confusions(5) == [("a", "b", 2), ("c", "a", 1)]


@pytest.mark.parametrize(("ones", "rare"), [(0, None), (5, 1), (50, None), (95, 0)])
def test_either_class_may_be_rare(ones, rare):
    found = measure("ab", [ScoredRows((np.arange(100) < ones).astype(int), np.zeros((100, 1)))])
    assert found.rare_class == rare
    assert found.auc == (0.5 if ones else None)
