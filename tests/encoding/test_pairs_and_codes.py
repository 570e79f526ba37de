"""Features for pairs of columns, and the search for pairs and codes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit

from rosenblatt import InputError, Perceptron, TableEncoder
from rosenblatt.encoding.frames import CachedTable
from rosenblatt.encoding.searching import likely_codes, possible_codes, ranked_pairs
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.table_statistics import TableStatistics


def table(seed, rows=5000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 5)), columns=list("abcde"))
    whole = {"shop": random.integers(100, 300, rows), "age": random.integers(18, 80, rows)}
    return frame.assign(plan=random.choice(["x", "y", "z"], rows), **whole), random


def dense(features):
    return features.toarray() if sparse.issparse(features) else features


@pytest.mark.parametrize("categories", [None, "shop"], ids=["dense", "sparse"])
def test_a_pair_has_the_products_of_its_columns_features(categories):
    frame, _ = table(0, 900)
    encoder = TableEncoder(pairs=[("a", "b"), "plan*c", (2, 1)], categories=categories).fit(frame)
    found = pd.DataFrame(dense(encoder.transform(frame)), columns=encoder.get_feature_names_out())
    alone = TableEncoder(knots=3).fit(frame)
    sides = pd.DataFrame(alone.transform(frame), columns=alone.get_feature_names_out())
    products = found.filter(like=" × ")
    assert products.shape[1] == 4 * 4 + 3 * 4
    for name, values in products.items():
        first, second = name.split(" × ")
        np.testing.assert_allclose(values, sides[first] * sides[second])


def test_a_pair_lets_a_plane_learn_exclusive_or():
    (frame, _), (new, _) = table(1, 2000), table(2, 500)
    encoder = TableEncoder(pairs="a*b")
    model = Perceptron(keep="average", max_iter=10).fit(encoder.fit_transform(frame), frame.a * frame.b > 0)
    assert model.score(encoder.transform(new), new.a * new.b > 0) > 0.9


@pytest.mark.parametrize(
    ("pairs", "message"),
    [("a*a", "not two columns"), ("a", "not two"), ("a*q", "no column"), ("a*e", '"e" is not used')],
)
def test_what_is_no_pair_is_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        TableEncoder(pairs=pairs, ignore="e").fit(table(0, 50)[0])


@pytest.mark.parametrize("seed", range(3))
def test_the_pairs_that_made_the_labels_rank_first(seed):
    frame, random = table(seed)
    labels = random.random(len(frame)) < expit(frame.a * frame.b + 1.5 * frame.c * ((frame.plan == "x") - 1 / 3))
    statistics = TableStatistics(Settings(tails=True)).add(frame)
    ranked = ranked_pairs(statistics, statistics.encoding(), frame, np.eye(2)[labels.astype(int)] - 0.5)
    assert set(ranked[:2]) == {("a", "b"), ("c", "plan")}
    assert len(ranked) < 7  # of 28


@pytest.mark.parametrize("seed", range(3))
def test_a_code_is_told_from_a_quantity_with_a_curved_effect(seed):
    frame, random = table(seed)
    curve = ((frame.age - 50) / 15) ** 2 - 1
    statistics = TableStatistics(Settings()).add(frame)
    assert possible_codes(statistics) == ["shop", "age"]
    for by_shop, expected in [(random.normal(size=300)[frame.shop], ["shop"]), (0, [])]:
        labels = (random.random(len(frame)) < expit(curve + by_shop)).to_numpy(int)
        assert likely_codes(statistics, frame, labels) == expected


def test_encodings_from_one_count_are_those_of_new_encoders():
    frame, random = table(0, 600)
    frame["note"] = [" ".join(random.choice(list("pqrstuvw"), 6)) for _ in range(600)]
    cached = CachedTable(frame)
    statistics = TableStatistics(Settings(tails=True, tfidf=True)).add(cached)
    texts = []
    for changes in [{}, {"knots": 4}, {"knots": 14, "categories": ["shop"]}, {"pairs": "a*plan"}]:
        encoding = statistics.encoding(**changes)
        expected = TableEncoder(tails=True, tfidf=True, **changes).fit_transform(frame)
        np.testing.assert_array_equal(dense(encoding.features(cached)), dense(expected))
        texts += [plan.encode(column) for plan, column in encoding.columns(cached) if plan.kind == "text"]
    assert len(texts) == 4
    assert all(text is texts[0] for text in texts)
