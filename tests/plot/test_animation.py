import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.animation import AbstractMovieWriter

from rosenblatt import DualPerceptron, InputError, Perceptron
from rosenblatt.plot import animate
from tests.plot.cases import BOOK_B, BOOK_ROWS, BOOK_W, BOOK_X, BOOK_Y, ODD_X, ODD_Y, book, drawn

pytestmark = pytest.mark.filterwarnings("ignore:Animation was deleted")


def played(animation, look):
    """What `look` finds on the axes in each frame that matplotlib saves."""
    found = []

    class Watcher(AbstractMovieWriter):
        def setup(self, figure, *_):
            self.fig = figure

        def grab_frame(self, **_):
            found.append(look(self.fig.axes[0]))

        def finish(self):
            pass

    animation.save("unused", writer=Watcher())
    return found


@pytest.mark.parametrize("form", [Perceptron, DualPerceptron])
def test_the_line_moves_through_the_books_updates(form):
    def look(ax):
        cause = [line.get_xydata()[0].tolist() for line in ax.lines if line.get_gid() == "cause"]
        return ax.get_title("left"), cause, drawn(ax, "boundary").get_segments()

    start, *updates = played(animate(book(form), BOOK_X, BOOK_Y), look)
    assert start == ("Start", [], [])
    assert [cause for _, cause, _ in updates] == [[BOOK_X[row - 1].tolist()] for row in BOOK_ROWS]
    assert updates[-1][0] == "Update 7 of 7, epoch 5"
    for (_, _, lines), w, b in zip(updates, BOOK_W, BOOK_B, strict=True):
        assert len(lines) == (w != 0)
        np.testing.assert_allclose(w * np.sum(lines, axis=-1) + b * len(lines), 0, atol=1e-9)


def test_it_ends_on_the_weights_that_were_kept():
    animation = animate(book(keep="average"), BOOK_X, BOOK_Y)
    title, (line,) = played(animation, lambda ax: (ax.get_title("left"), drawn(ax, "boundary").get_segments()))[-1]
    assert title == "The model"
    assert line.sum(axis=1) == pytest.approx([23 / 31, 23 / 31])


def test_it_plays_in_a_notebook_whatever_the_names():
    model = Perceptron(trace=True, shuffle=False, max_updates=2, keep="last").fit(ODD_X, ODD_Y)
    assert animate(model, ODD_X, ODD_Y)._repr_html_().count("data:image/png") == 3


@pytest.mark.parametrize(
    ("arguments", "X", "message"),
    [
        ({}, BOOK_X, "trace=True"),
        ({"penalty": "l2"}, BOOK_X, "penalty keeps no trace"),
        ({"trace": True}, BOOK_X + 1, "not the rows that the trace was recorded on"),
    ],
)
def test_what_cannot_be_replayed_is_refused(arguments, X, message):
    with pytest.raises(InputError, match=message):
        animate(Perceptron(**arguments).fit(BOOK_X, BOOK_Y), X, BOOK_Y)
    assert not pyplot.get_fignums()
