"""What `boundary` draws is read back from the axes, and compared with the model's own plane and predictions."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from rosenblatt import DualPerceptron, InputError, Model, Perceptron, TableEncoder, save
from rosenblatt.plot import boundary
from tests.plot.cases import BOOK_X, BOOK_Y, BRIEF, assigned, blobs, book, drawn, region_colours, says, spots


def line(ax):
    (segment,) = drawn(ax, "boundary").get_segments()
    return segment


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_the_books_line(form):
    ax = boundary(book(form), BOOK_X, BOOK_Y)
    assert line(ax).sum(axis=1) == pytest.approx([3, 3])
    assert spots(ax, "class-1").tolist() == [[3, 3], [4, 3]]
    assert spots(ax, "class-0").tolist() == [[1, 1]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["-1", "1", "boundary"]
    assert ax.get_title("left") == "No errors in 3 rows"


def test_a_vertical_line_and_its_error():
    ax = boundary(assigned([[2, 0]], [-7]), BOOK_X, BOOK_Y)
    assert line(ax)[:, 0] == pytest.approx([3.5, 3.5])
    assert sorted(line(ax)[:, 1]) == pytest.approx(ax.get_ylim())
    assert spots(ax, "mistakes").tolist() == [[3, 3]]
    assert ax.get_title("left") == "1 error in 3 rows (accuracy 66.7%)"


@pytest.mark.parametrize(
    ("coef", "intercept", "reason"),
    [([0, 0], 0, "no line: every point scores b = 0, and is called 1"), ([1, 1], 50, "all of it is 1")],
)
def test_a_picture_with_no_line_says_why(coef, intercept, reason):
    ax = boundary(assigned([coef], [intercept]), BOOK_X, BOOK_Y)
    assert says(ax, reason)
    assert drawn(ax, "boundary").get_segments() == []
    assert spots(ax, "mistakes").tolist() == [[1, 1]]  # A score of 0 predicts +1.


def test_one_feature():
    X, y = [[4], [5]], [0, 1]
    assert line(boundary(Perceptron(shuffle=False).fit(X, y), X, y))[:, 0] == pytest.approx([4.5, 4.5])  # 2x − 9


@pytest.mark.parametrize("scaler", [TableEncoder, StandardScaler, MinMaxScaler])
def test_the_axes_have_the_datas_own_names_and_units(scaler):
    X, y = blobs(40, 2, 2)
    X = pd.DataFrame(X * [100, 0.01] + [5000, 3], columns=["price", "width"])
    model = make_pipeline(scaler(), Perceptron(**BRIEF)).fit(X, y)
    ax = boundary(model, X, y)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("price", "width")
    np.testing.assert_allclose(spots(ax, "class-1"), X[y == 1])
    assert model.decision_function(pd.DataFrame(line(ax), columns=X.columns)) == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("rows", [np.asarray, sparse.csr_matrix])
def test_many_features_show_the_distance_from_the_plane(rows):
    X, y = blobs(60, 3, 2)
    X[:, 2] *= 1000
    ax = boundary(assigned([[3, 4, 0]], [-1], X, y), rows(X), y)
    across, up = spots(ax, "class-1").T
    np.testing.assert_allclose(up, (X[y == 1] @ [3, 4, 0] - 1) / 5)
    np.testing.assert_allclose(across, X[y == 1, 2], atol=0.01)
    assert line(ax)[:, 1] == pytest.approx([0, 0], abs=1e-12)
    assert says(ax, "the boundary is exact")


@pytest.mark.parametrize(
    ("width", "classes", "model"),
    [
        (1, 3, Perceptron()),
        (2, 5, Perceptron(multiclass="joint")),
        (6, 2, Perceptron()),
        (6, 3, Perceptron()),
        (2, 2, DualPerceptron(kernel="rbf")),
        (2, 3, DualPerceptron(kernel="poly", degree=2)),
        (2, 2, DualPerceptron(keep="vote")),
        (6, 2, DualPerceptron(kernel="rbf")),
    ],
)
def test_each_row_lies_in_the_region_of_its_prediction(width, classes, model):
    X, y = blobs(45, width, classes)
    predicted = model.set_params(**BRIEF).fit(X, y).predict(X)
    ax = boundary(model, X, y)
    colours = [to_hex(drawn(ax, f"class-{own}").get_facecolor()[0]) for own in range(classes)]
    for own in range(classes):
        found = [region_colours(ax, spot) for spot in spots(ax, f"class-{own}")]
        assert found == [[colours[winner]] for winner in predicted[y == own]]
    assert len(spots(ax, "mistakes")) == (predicted != y).sum()


def test_a_view_that_is_not_exact_says_so_and_draws_no_regions():
    X, y = blobs(100, 6, 10)
    ax = boundary(Perceptron(**BRIEF).fit(X, y), X, y)
    assert says(ax, "No flat view of these 10 classes is exact")
    assert not ax.patches
    marks = [drawn(ax, f"class-{own}") for own in range(10)]
    assert len({to_hex(each.get_facecolor()[0]) for each in marks}) == 10
    assert len({each.get_paths()[0].vertices.tobytes() for each in marks}) == 10


def test_a_precomputed_kernel_is_drawn_by_its_scores():
    gram = BOOK_X @ BOOK_X.T
    ax = boundary(DualPerceptron(kernel="precomputed", shuffle=False).fit(gram, BOOK_Y), gram, BOOK_Y)
    assert spots(ax, "class-1")[:, 1].tolist() == [3, 4]


def test_it_draws_on_the_axes_given():
    _, (left, right) = pyplot.subplots(1, 2)
    assert boundary(book(), BOOK_X, BOOK_Y, ax=right) is right
    assert not left.collections
    assert len(pyplot.get_fignums()) == 1


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (Perceptron, BOOK_X, BOOK_Y, "not fitted"),
        (LogisticRegression, BOOK_X, BOOK_Y, "LogisticRegression"),
        (book, BOOK_X, [1, 1, 7], r"y\[2\] is 7"),
        (book, BOOK_X, [1, 1], "3 rows"),
        (book, BOOK_X[:, :1], BOOK_Y, "1 feature"),
        (book, BOOK_X * [1, np.nan], BOOK_Y, "no finite number"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        boundary(model(), X, y)
    assert not pyplot.get_fignums()


def test_the_power_of_ten_of_large_values_keeps_clear_of_the_note():
    ax = boundary(assigned([[0, 0]], [0]), BOOK_X * 1e12, BOOK_Y)
    assert says(ax, "1e12")
    (note,) = [text for text in ax.texts if "no line" in text.get_text()]
    assert not ax.yaxis.get_offset_text().get_window_extent().overlaps(note.get_window_extent())


def test_a_long_tail_and_a_pair_keep_the_columns_own_axes(tmp_path):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"id": np.arange(200), "amount": random.lognormal(2, 1.2, 200), "u": random.normal(size=200)})
    y = (np.log(X["amount"]) - 2) * X["u"] > 0
    encoder = TableEncoder(tails=True, pairs="amount*u", ignore="id")
    pipeline = make_pipeline(encoder, Perceptron(keep="average", **BRIEF)).fit(X, y)
    save(pipeline, tmp_path / "model.npz")
    for model in pipeline, tmp_path / "model.npz", Model.load(tmp_path / "model.npz"):
        ax = boundary(model, X, y)
        np.testing.assert_allclose(spots(ax, "class-1"), X.loc[y, ["amount", "u"]])
        border = pd.DataFrame(np.concatenate(drawn(ax, "boundary").get_segments()), columns=["amount", "u"])
        assert np.median(np.abs(pipeline.decision_function(border))) < 0.01 * pipeline.decision_function(X).std()


def test_a_model_that_learns_row_by_row_can_be_drawn_once_it_has_two_classes():
    model, X = Model(), pd.DataFrame(BOOK_X, columns=["a", "b"])
    for record, label in zip(X.to_dict("records"), BOOK_Y.tolist(), strict=True):
        with pytest.raises(InputError, match="learn"):
            boundary(model, X, BOOK_Y)
        model.learn_one(record, label)
    np.testing.assert_allclose(spots(boundary(model, X, BOOK_Y), "class-1"), BOOK_X[:2])
