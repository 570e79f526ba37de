"""A pickle of an encoder holds no value that the encoding does not use, and can still take more rows."""

import copy
import pickle
import struct

import numpy as np
import pandas as pd
import pytest
import sklearn

from rosenblatt import TableEncoder
from rosenblatt.encoding.encoder import encoder_of

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")
ROWS = range(300)
FRAME = pd.DataFrame(
    {
        "id": [7_000_001 + row for row in ROWS],
        "email": [f"user{row}@mail{row}.example" for row in ROWS],
        "born": [f"19{50 + row % 40}-03-{1 + row % 28:02}" for row in ROWS],
        "salary": [50_000.5 + row for row in ROWS],
        "age": [row % 50 for row in ROWS],
        "firm": [f"firm{row % 30}" if row else "Lonesome" for row in ROWS],
        "phone": [5_550_000 + row % 25 if row else 5_559_999 for row in ROWS],
        "note": [f"call me on line {row % 9} about order{row}" for row in ROWS],
    }
)
ARGUMENTS = {"ignore": "salary", "categories": "firm,phone", "knots": 2}
LEFT_OUT = ["user17@", "1967-03", 7_000_001, 7_000_017, 7_000_300, 50_000.5, 50_017.5]
RARE = ["Lonesome", 5_559_999, "order17"]


def holds(stored, value):
    if isinstance(value, str):
        return value.encode() in stored or value.encode("utf-32-le") in stored
    return struct.pack("<d", value) in stored or struct.pack(">d", value) in stored


def test_the_search_finds_each_value_in_the_whole_statistics():
    stored = pickle.dumps(TableEncoder(**ARGUMENTS).fit(FRAME)._statistics)
    assert [value for value in LEFT_OUT + RARE if not holds(stored, value)] == []


def test_a_fitted_encoder_pickles_only_what_it_uses():
    encoder = TableEncoder(**ARGUMENTS).fit(FRAME)
    encoder.encoding_.record(FRAME.iloc[0].to_dict())
    for kept in (encoder, encoder.encoding_):
        assert [value for value in LEFT_OUT + RARE if holds(pickle.dumps(kept), value)] == []
    again = pickle.loads(pickle.dumps(encoder)).partial_fit(FRAME[1:2])
    assert again.describe() == encoder.describe()


def test_between_blocks_a_pickle_keeps_the_rare_values_of_the_columns_in_use():
    stored = pickle.dumps(TableEncoder(**ARGUMENTS).partial_fit(FRAME))
    assert [value for value in LEFT_OUT if holds(stored, value)] == []
    later = FRAME.assign(id=FRAME.id + 300, email="x" + FRAME.email)
    expected = TableEncoder(**ARGUMENTS).fit(pd.concat([FRAME, later]))
    found = pickle.loads(stored).partial_fit(later)
    assert "firm=Lonesome" in found.get_feature_names_out()
    np.testing.assert_allclose(found.transform(FRAME).toarray(), expected.transform(FRAME).toarray())


def test_a_copy_is_whole_and_its_own():
    encoder = TableEncoder(**ARGUMENTS).fit(FRAME)
    encoder.mine = encoder.plans_[4]
    copied = copy.deepcopy(encoder).partial_fit(FRAME[:1])
    assert copied.mine == encoder.mine
    assert "firm=Lonesome" in copied.get_feature_names_out()
    assert "firm=Lonesome" not in encoder.partial_fit(FRAME[1:2]).get_feature_names_out()


def test_a_models_encoder_ignores_the_global_output_setting():
    encoder = encoder_of(TableEncoder(**ARGUMENTS).fit(FRAME).encoding_)
    with sklearn.config_context(transform_output="pandas"):
        assert encoder.transform(FRAME).format == "csr"
