"""A single record gets the features that it would get as a row of a table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from rosenblatt import InputError
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.table_statistics import TableStatistics
from rosenblatt.encoding.text import TextPlan

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
LETTERS = "abAB_1 .!'\t\x1c\x00é´İıß好不错あก\u0e34\u0301\u200d\u200b🇫🇷😀“ﬁ"


def table(seed, rows=120):
    random = np.random.default_rng(seed)

    def drawn(*cells):
        return np.array(cells, object)[random.integers(len(cells), size=rows)]

    start = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(24 * (90 + 60 * seed), size=rows), "h")
    words = ["good", "not", "Bad", "soup,", "İyi", "不错", "好", "goodness", f"new{seed}", "!"]
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "age": np.where(random.random(rows) < 0.2, np.nan, random.normal(40, 10 + seed, rows)),
            "amount": random.lognormal(3, 2, rows),
            "flag": drawn(0, 1),
            "price": drawn("1,200.5", "3", "12%", "?", 7.5, "9"),
            "colour": drawn("red", "Red ", "blue", None, "NA", True, 3, "03", f"new{seed}"),
            "start": start.strftime("%d/%m/%Y %H:%M"),
            "end": (start + pd.to_timedelta(random.integers(9, size=rows), "D")).where(random.random(rows) < 0.9),
            "review": [" ".join(random.choice(words, random.integers(7))) or "zqod" for _ in range(rows)],
        }
    )


def assert_alike(encoding, frame):
    expected = encoding.features(frame, quiet=True)
    expected = expected.toarray() if sparse.issparse(expected) else expected
    weights = np.random.default_rng(0).normal(size=encoding.n_features)
    scores = list(map(encoding.scorer(weights), frame.to_dict("records")))
    np.testing.assert_allclose(scores, expected @ weights, rtol=1e-12, atol=1e-12)
    for record, row in zip(frame.to_dict("records"), expected, strict=True):
        positions, values = encoding.record(record)
        assert len(set(positions)) == len(positions)
        np.testing.assert_allclose(np.bincount(positions, values, len(row)), row, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("seed", range(12))
def test_a_record_is_encoded_as_its_row_under_any_settings(seed):
    random = np.random.default_rng(seed)
    flags = ["scale", "keep_case", "mark_gaps", "tfidf", "mark_unknown", "tails", "dates"]
    arguments = dict(zip(flags, random.random(len(flags)) < 0.6, strict=True))
    arguments |= {"knots": [0, 1, 6][seed % 3], "char_ngrams": [None, (2, 5), (1, 3), "auto"][seed % 4]}
    arguments |= {"pairs": "age*amount,colour*age,flag*colour" if seed % 2 else None}
    encoding = TableStatistics(Settings(**arguments)).add(table(0)).encoding()
    assert {"number", "category", "text"} <= {plan.kind for plan in encoding.plans}
    assert_alike(encoding, table(1))
    stored = Encoding.from_state(*encoding.to_state())
    assert stored.plans == encoding.plans
    assert_alike(stored, table(2, 20))


@pytest.mark.parametrize(("splitting", "sizes"), [(1, None), (2, (1, 4)), (3, (2, 5)), (3, (4, 4))])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(texts=st.lists(st.text(LETTERS, max_size=30) | st.text("ab_1 .\x1f", max_size=60), min_size=2, max_size=6))
def test_any_text_has_the_same_ngrams_alone_as_in_a_table(splitting, sizes, texts):
    frame = pd.DataFrame({"text": ["a known text", *texts]}, dtype=object)
    encoding = TableStatistics(Settings(text="text", tfidf=True, char_ngrams=sizes)).add(frame).encoding()
    assert isinstance(encoding.plans[0], TextPlan)
    encoding.plans[0].splitting = splitting
    assert_alike(encoding, frame)


def test_a_missing_key_is_a_gap_and_infinity_is_refused():
    frame = pd.DataFrame({"age": [20, 40, None], "sex": ["m", "f", None]})
    encoding = TableStatistics(Settings(mark_gaps=True)).add(frame).encoding()
    assert encoding.feature_names() == ["age", "age=(missing)", "sex=f", "sex=m", "sex=(missing)"]
    assert encoding.record({"other": 1}) == ([0, 1, 4], [0.0, 1.0, 1.0])
    assert encoding.record({"age": "50 kg", "sex": "M"}) == ([0, 3], [2.0, 1.0])
    with pytest.raises(InputError, match='"age" is infinite'):
        encoding.record({"age": np.inf})


def test_a_record_of_sparse_data_goes_by_position():
    encoding = TableStatistics(Settings()).add(sparse.csr_matrix([[0, -4.0, 0], [0, 2, 1]])).encoding()
    assert encoding.record({1: 2.0, 0: 3.0, 7: 1.0}) == ([1, 0], [0.5, 3.0])
