"""The playground's own arithmetic, run in Chromium, against the library's."""

import warnings
from importlib.resources import files
from itertools import product

import numpy as np
import pytest
from scipy.optimize import nnls

from rosenblatt import DualPerceptron, Perceptron, separability

pytestmark = pytest.mark.slow

DEFAULTS = {"rate": 1, "w1": 0, "w2": 0, "b": 0, "kernel": "linear", "gamma": 1, "degree": 2, "epochs": 40}
TRAIN = """([points, settings]) => {
    const run = train(points, settings, []);
    return { ...run, kept: keptAfter(run, run.updates.length, run.time) };
}"""


@pytest.fixture(scope="module")
def script(browser):
    """A page in which the functions of the playground can be called, and give all their digits."""
    page = browser.new_page(offline=True)
    for name in ("numbers.js", "training.js", "geometry.js"):
        page.add_script_tag(
            content=files("rosenblatt.pages").joinpath("templates", "playground", name).read_text("utf-8")
        )
    yield page
    page.close()


def drawn_points(random, decimals):
    """Of both classes, and as often separable as not. On a coarse grid, many scores are 0 but for rounding."""
    while True:
        X = random.uniform(-3, 3, (random.integers(2, 30), 2)).round(decimals) + 0.0
        side = X @ random.normal(size=2) + random.normal() + random.choice([0, 1]) * random.normal(size=len(X))
        if len(set(y := np.where(side > 0, 1, -1))) == 2:
            return X, y


def both_runs(script, model, X, y, settings, **start):
    model.set_params(shuffle=False, tol=None, trace=True, max_iter=settings["epochs"], eta0=settings["rate"])
    with warnings.catch_warnings(action="ignore"):
        model.set_params(update=settings["update"], keep=settings["keep"]).fit(X, y, **start)
    run, steps = script.evaluate(TRAIN, [np.c_[X, y].tolist(), settings]), model.trace_.to_frame()
    assert [[each["row"], each["epoch"]] for each in run["updates"]] == steps[["row", "epoch"]].to_numpy().tolist()
    assert (run["converged"], run["epochs"]) == (model.converged_, model.n_iter_)
    return run, steps


@pytest.mark.parametrize(("update", "keep"), list(product(["online", "batch"], ["last", "average", "pocket"])))
def test_the_updates_are_the_librarys_to_the_last_bit(script, update, keep):
    random, endings = np.random.default_rng(0), set()
    for trial in range(30):
        X, y = drawn_points(random, [0, 1, 1, 12][trial % 4])
        w1, w2, b = (random.normal(size=3).round(1) * (trial % 3 == 0)).tolist()
        settings = DEFAULTS | {"update": update, "keep": keep, "rate": [1, 0.1][trial % 2], "w1": w1, "w2": w2, "b": b}
        model = Perceptron()
        run, steps = both_runs(script, model, X, y, settings, coef_init=[[w1, w2]], intercept_init=[b])
        assert [each["score"] for each in run["updates"]] == steps["score"].tolist()
        assert [*run["kept"]["w"], run["kept"]["b"]] == [*model.coef_[0], *model.intercept_]
        endings.add(run["converged"])
    assert endings == {True, False}


@pytest.mark.parametrize(("kernel", "keep"), list(product(["rbf", "poly"], ["last", "average", "pocket"])))
def test_a_kernel_makes_the_librarys_updates(script, kernel, keep):
    random = np.random.default_rng(1)
    for trial in range(12):
        X, y = drawn_points(random, 12)
        own = {"kernel": kernel, "gamma": [0.3, 1][trial % 2], "degree": 2 + trial % 3}
        model = DualPerceptron(**own)
        run, _ = both_runs(
            script, model, X, y, DEFAULTS | own | {"update": ["online", "batch"][trial // 6], "keep": keep}
        )
        assert np.abs(run["kept"]["signed"]) == pytest.approx(model.alpha_)
        assert run["kept"]["b"] == pytest.approx(model.intercept_[0])


def test_the_verdict_is_the_librarys(script):
    random = np.random.default_rng(2)
    cases = [drawn_points(random, [0, 1, 12][trial % 3]) for trial in range(150)]
    # A few points on a small grid often touch, coincide or lie in line. The units need not be near 1.
    for trial in range(250):
        count, (scale, shift) = random.integers(2, 7), [(1, 0), (0.125, 0), (1, 100), (1000, 0), (2**-7, 1)][trial % 5]
        cases.append((random.integers(0, 4, (count, 2)) * scale + float(shift), np.resize([1, -1], count)))
    found = script.evaluate("all => all.map(verdictOf)", [np.c_[X, y].tolist() for X, y in cases])
    for (X, y), ours in zip(cases, found, strict=True):
        theirs = separability(X, y)
        assert ours["separable"] == theirs.separable, (X, y)
        if theirs.separable:
            assert [ours["radius"], ours["margin"]] == pytest.approx([theirs.radius, theirs.margin], rel=1e-5)
            assert (y * (np.c_[X, np.ones(len(X))] @ ours["u"])).min() == pytest.approx(theirs.margin, rel=1e-5)
        else:
            assert all(is_a_mean(ours["meeting"], X[y == label]) for label in (-1, 1))
    assert 100 < sum(each["separable"] for each in found) < 300


def is_a_mean(place, rows):
    return nnls(np.r_[(rows - place).T, np.ones((1, len(rows)))], [0, 0, 1])[1] < 1e-8


def test_points_in_line_touch_although_their_decimals_are_rounded(script):
    assert not script.evaluate("verdictOf([[0.1, 0.7, 1], [0.2, 0.8, -1], [0.3, 0.9, 1]])")["separable"]
    assert script.evaluate("verdictOf([[0.1, 0.7, 1], [0.2, 0.8, 1], [0.3, 0.9, -1], [0.4, 1, -1]])")["separable"]
