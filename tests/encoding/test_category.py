import numpy as np
import pandas as pd
import pytest

from rosenblatt import Notice, TableEncoder

pytestmark = pytest.mark.filterwarnings("error")


def fitted(cells, **arguments):
    return TableEncoder(categories="c", **arguments).fit(pd.DataFrame({"c": cells}))


def features_set(encoder, cells):
    features = encoder.transform(pd.DataFrame({"c": cells}))
    return encoder.get_feature_names_out()[features.nonzero()[1]].tolist()


def test_numbers_that_are_spelled_differently_stay_apart_when_asked():
    encoder = fitted(["3.1", "3.10", "3.10", "3.9"], keep_case=True)
    assert features_set(encoder, ["3.1", "3.10", "3.9"]) == ["c=3.1", "c=3.10", "c=3.9"]
    assert features_set(encoder, [3.1, 3.9]) == ["c=3.10", "c=3.9"]
    with pytest.warns(Notice, match='never saw "3.90"'):
        assert features_set(encoder, ["3.90"]) == []


def test_otherwise_they_are_one_with_a_notice_and_the_commonest_names_it():
    with pytest.warns(Notice, match='such as "2139" and "02139" are read as one'):
        encoder = fitted(["02139", "02139", "2139", "10001"])
    assert features_set(encoder, ["2139", "02139"]) == features_set(encoder, [2139, 2139]) == ["c=02139"] * 2


def test_numbers_that_had_no_spelling_in_training_match_any():
    assert features_set(fitted([3.1, 7], keep_case=True), ["3.10", "07"]) == ["c=3.1", "c=7"]


def test_codes_too_long_for_a_float_stay_apart():
    codes = ["12345678901234567890", "12345678901234567891"]
    assert features_set(fitted(codes), codes) == [f"c={code}" for code in codes]


def test_each_feature_knows_its_rows():
    common = [f"v{number:02}" for number in range(25)]
    plan = fitted([*common, *common, "v00", "once", "twice?", 7, None]).plans_[0]
    assert plan.counts == [3, *[2] * 24, 3, 1]


def test_a_declared_category_may_be_spelled_like_a_gap():
    encoder = fitted(pd.Categorical(["NA", "EU", None]))
    assert features_set(encoder, ["NA", "EU", "?", None]) == ["c=NA", "c=EU", "c=(missing)", "c=(missing)"]


def test_true_and_1_are_one_value_whichever_training_had():
    for trained, given in [([True, False], [1, 0]), ([1, 0], [True, False]), ([1, 0], ["TRUE", "false"])]:
        encoder = TableEncoder().fit(pd.DataFrame({"ok": trained}))
        expected = encoder.transform(pd.DataFrame({"ok": trained}))
        np.testing.assert_array_equal(encoder.transform(pd.DataFrame({"ok": given})), expected)


def test_na_among_codes_and_grades_with_signs_are_categories():
    frame = pd.DataFrame({"region": ["EU", "NA", "AS", ""], "grade": ["1+", "1", "1-", "2+"]})
    names = TableEncoder().fit(frame).get_feature_names_out().tolist()
    assert names[:4] == ["region=AS", "region=EU", "region=NA", "region=(missing)"]
    assert names[4:] == ["grade=1", "grade=1+", "grade=1-", "grade=2+"]


def test_a_stored_encoding_reads_values_by_its_own_rule():
    frame = pd.DataFrame({"share": [10.0, 30.0], "ok": [True, False]})
    state, arrays = TableEncoder(scale=False).fit(frame).to_state()
    new = pd.DataFrame({"share": ["12%"], "ok": [1]})
    assert TableEncoder.from_state(state, arrays).transform(new).tolist() == [[0.12, 0, 1]]
    del state["value_rule"], state["plans"][1]["value_rule"]
    with pytest.warns(Notice, match="never saw"):
        assert TableEncoder.from_state(state, arrays).transform(new).tolist() == [[12, 0, 0]]
