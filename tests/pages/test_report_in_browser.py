"""The report as a reader meets it, in Chromium."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from rosenblatt import DualPerceptron, Perceptron
from tests.plot.cases import (
    BOOK_B,
    BOOK_ROWS,
    BOOK_W,
    BOOK_X,
    BOOK_Y,
    BRIEF,
    ODD_NAMES,
    ODD_X,
    ODD_Y,
    XOR_X,
    XOR_Y,
    assigned,
    blobs,
    book,
    cells,
)


def arithmetic(page):
    return [line.replace("−", "-") for line in page.locator("#arithmetic p").all_text_contents()]


def result(page, start):
    """The right-hand side of the line that starts so."""
    (line,) = [line for line in arithmetic(page) if line.startswith(start)]
    return line.rpartition(" = ")[2]


def title(page):
    return page.inner_text("#frame-title")


def test_the_books_seven_updates(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    assert (title(page), arithmetic(page)[0]) == ("Start", "w = (0, 0), b = 0")
    seen = []
    for _ in range(7):
        page.click("#next")
        row = int(re.match(r"row (\d)", arithmetic(page)[0])[1])
        seen.append((row, int(result(page, "y·(w·x + b)")), result(page, "w ←"), int(result(page, "b ←"))))
    scores = [0, -7, -4, -1, -2, -5, -2]
    assert seen == list(zip(BOOK_ROWS, scores, [f"({w}, {w})" for w in BOOK_W], BOOK_B, strict=True))
    assert arithmetic(page) == [
        "row 3, class -1",
        "x = (1, 1)",
        "y = -1",
        "y·(w·x + b) = (-1) × (2×1 + 2×1 + (-2)) = -2",
        "-2 ≤ 0: the row is on the wrong side.",
        "w ← w + η·y·x = (2, 2) + 1 × (-1) × (1, 1) = (1, 1)",
        "b ← b + η·y = -2 + 1 × (-1) = -3",
        "Converged after 6 epochs and 7 updates.",
    ]


def test_the_books_dual_form(open_report):
    page = open_report(book(DualPerceptron), BOOK_X, BOOK_Y)
    assert [row[1:] for row in cells(page, ".gram")] == [["18", "21", "6"], ["21", "25", "7"], ["6", "7", "2"]]
    alpha = [0, 0, 0]
    for row, b in zip(BOOK_ROWS, BOOK_B, strict=True):
        page.locator("#player").press("ArrowRight")
        alpha[row - 1] += 1
        assert (result(page, "α ="), result(page, "b ←")) == (str(tuple(alpha)), str(b))
        assert page.inner_text(".gram .current th") == f"i = {row}"
    assert (result(page, "α ="), result(page, "w =")) == ("(2, 0, 5)", "(1, 1)")


def test_a_batch_is_scored_by_the_weights_at_the_start_of_its_epoch(open_report):
    page = open_report(book(update="batch"), BOOK_X, BOOK_Y)
    for w in ["(3, 3)", "(7, 6)", "(6, 5)"]:
        page.click("#next")
        assert (result(page, "y·("), result(page, "w ←")) == ("0", w)
    page.locator("#slider").press("End")
    assert (result(page, "w ←"), result(page, "b ←")) == ("(3, 1)", "-7")


def test_the_joint_rule_raises_one_class_and_lowers_its_rival(open_report):
    y = ["a", "b", "c"]
    page = open_report(Perceptron(multiclass="joint", shuffle=False, trace=True, **BRIEF).fit(BOOK_X, y), BOOK_X, y)
    page.locator("#slider").fill("2")  # After the first update, a scores 22 on (4, 3), and b scores −22.
    assert [result(page, start) for start in ("lead", "w[b] ←", "w[a] ←")] == ["-44", "(1, 0)", "(-1, 0)"]


def test_the_picture_has_the_line_and_the_row_of_the_update(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    page.locator("#slider").fill("7")

    def box(selector):
        return page.locator(f"#frame {selector}").first.evaluate(
            "path => { const b = path.getBBox(); return [b.x, b.y, b.x + b.width, b.y + b.height] }"
        )

    def tick(text, anchor, axis):
        return float(page.get_attribute(f'#frame text[text-anchor={anchor}]:text-is("{text}")', axis))

    zero = np.array([tick("0", "middle", "x"), tick("0", "end", "y") - 4])  # A tick's text is set 4 pixels low.
    unit = np.array([tick("1", "middle", "x"), tick("1", "end", "y") - 4]) - zero
    line, cause = ((np.reshape(box(name), (2, 2)) - zero) / unit for name in (".boundary", ".cause"))
    assert line.sum(axis=1) == pytest.approx([3, 3], abs=0.02)
    assert cause.mean(axis=0) == pytest.approx([1, 1], abs=0.02)


def test_buttons_keys_and_slider(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    page.locator("#player").press("ArrowLeft")
    assert title(page) == "Start"
    page.locator("#slider").fill("5")
    assert title(page) == "Update 5 of 7, epoch 4"
    page.locator("#slider").press("ArrowRight")  # One step, although both the slider and the page know this key.
    assert title(page) == "Update 6 of 7, epoch 4"
    page.click("#back")
    page.locator("#player").press("ArrowLeft")
    assert (title(page), page.input_value("#slider")) == ("Update 4 of 7, epoch 3", "4")


def test_the_keys_step_only_while_the_player_has_the_focus(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    page.keyboard.press("ArrowRight")
    assert title(page) == "Start"
    page.click("#frame")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    assert page.inner_text("#frame-note") == "With w = 0 there is no line: every point scores b = −2, and is called −1."
    page.click("#verdict h2")
    page.keyboard.press("ArrowRight")
    assert title(page).startswith("Update 4 of")


def test_play_pause_and_play_again(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    page.click("#play")
    page.clock.run_for(1500)
    assert (title(page), page.inner_text("#play")) == ("Update 2 of 7, epoch 1", "Pause")
    page.click("#play")
    page.clock.run_for(60_000)
    assert (title(page), page.inner_text("#play")) == ("Update 2 of 7, epoch 1", "Play")
    page.click("#play")
    page.clock.run_for(60_000)
    assert (title(page), page.inner_text("#play")) == ("Update 7 of 7, epoch 5", "Play")
    page.click("#play")
    assert title(page) == "Start"


@pytest.mark.slow
def test_the_iris_run_on_a_phone_is_steady_quick_and_free_of_residue(open_report):
    X, y = (part[:100] for part in load_iris(return_X_y=True))
    model = Perceptron(shuffle=False, trace=True, eta0=0.1).fit(X[:, :2], y, coef_init=[[1, 1]])
    steps = model.trace_.to_frame()
    assert steps[["score", "w1", "w2"]].abs().stack().between(1e-20, 1e-12).any()  # Rounding leaves some of a 0.
    page = open_report(model, X[:, :2], y, viewport={"width": 360, "height": 700})
    assert not re.search(r"\de−\d", page.content())

    layouts = page.evaluate("""() => {
        const [slider, text] = ["slider", "arithmetic"].map((id) => document.getElementById(id));
        const seen = new Set();
        for (let at = +slider.max; at >= 0; at -= at > 60 ? 31 : 1) {
            slider.value = at;
            slider.dispatchEvent(new Event("input"));
            seen.add(`${text.offsetTop} ${document.body.offsetHeight} ${text.scrollHeight - text.clientHeight}`);
        }
        return [...seen];
    }""")
    assert len(layouts) == 1
    assert layouts[0].endswith(" 0")

    page.locator("#epoch").fill("300")
    page.locator("#epoch").press("Enter")
    assert title(page) == f"Update {steps['update'][steps['epoch'] == 300].min()} of 1,473, epoch 300"
    page.select_option("#speed", "20")
    page.click("#play")
    page.clock.run_for(5000)
    assert title(page).startswith("Update 1,473 of")


def test_a_jump_by_epoch_and_a_change_of_speed(open_report):
    page = open_report(book(), BOOK_X, BOOK_Y)
    reached = []
    for button in ["#epoch-next"] * 5 + ["#epoch-back"] * 5:
        page.click(button)
        reached.append(int(page.input_value("#slider")))
    assert reached == [1, 3, 4, 5, 7, 5, 4, 3, 1, 0]
    page.click("#play")
    page.select_option("#speed", "4")
    page.clock.run_for(950)
    assert (title(page), page.input_value("#epoch")) == ("Update 4 of 7, epoch 3", "3")


def test_the_sections_of_a_model_without_a_trace(open_report):
    page = open_report(assigned([[2, 0]], [-7]), BOOK_X, BOOK_Y)
    assert "trace=True" in page.inner_text("#updates")
    assert "Accuracy 66.7% on the 3 given rows" in page.inner_text("#summary")
    assert cells(page, ".confusion") == [["-1", "1", "0"], ["1", "1", "1"]]
    assert [row[:2] for row in cells(page, ".weights")] == [["x1", "2"], ["x2", "0"], ["intercept b", "−7"]]
    assert all(figure in page.inner_text("#verdict") for figure in ["R = 5.099", "γ = 0.4714", "= 117 updates"])
    assert page.locator("#curve svg .curve").count() == 2


def test_the_witness_of_xor(open_report):
    page = open_report(Perceptron(**BRIEF).fit(XOR_X, XOR_Y), XOR_X, XOR_Y)
    assert "No plane separates them" in page.inner_text("#verdict")
    assert "the same mean, (0.5, 0.5)" in page.inner_text("#verdict")
    assert sorted((row[0], row[2]) for row in cells(page, ".witnesses")) == [(f"row {k}", "0.5") for k in (1, 2, 3, 4)]


def test_names_stay_text_everywhere(open_report):
    words = {"summary": ["<b>summary</b> $data"], "place": lambda row: f"<i>{row}</i>"}
    page = open_report(Perceptron(shuffle=False, trace=True).fit(ODD_X, ODD_Y), ODD_X, ODD_Y, words=words)
    page.click("#next")
    assert page.locator("b, i, u").count() == 0
    assert page.inner_text("#summary") == "<b>summary</b> $data"
    assert arithmetic(page)[0] == "<i>0</i>, class _<i>$x$"
    assert page.locator("#frame text.name").all_text_contents() == ODD_NAMES
    assert [row[0] for row in cells(page, ".weights")][:2] == ODD_NAMES
    assert [row[0] for row in cells(page, ".confusion")] == sorted(set(ODD_Y))
    assert ODD_Y.name in page.inner_text("#player .legend")


@pytest.mark.parametrize(
    ("width", "classes", "model"),
    [
        (1, 2, Perceptron(update="random", keep="pocket")),
        (2, 3, Perceptron(fit_intercept=False, mistake="prediction")),
        (9, 2, Perceptron(class_weight={0: 3}, margin=1.0)),
        (9, 35, Perceptron(multiclass="joint")),
        (2, 2, DualPerceptron(kernel="rbf")),
        (9, 3, DualPerceptron(keep="vote", multiclass="joint")),
    ],
)
def test_every_frame_of_every_view_draws(open_report, width, classes, model):
    X, y = blobs(70, width, classes)
    page = open_report(model.set_params(trace=True, max_updates=12, **BRIEF).fit(X, y), X, y)
    for update in range(1, model.n_updates_ + 1):
        page.locator("#player").press("ArrowRight")
        assert title(page).startswith(f"Update {update} of ")
        assert not re.search("NaN|undefined", page.inner_html("#player"))


def test_a_phone_needs_no_sideways_scrolling(open_report):
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = Perceptron(multiclass="joint", trace=True, max_updates=5).fit(X, y)
    page = open_report(model, X, y, words={"textbook": True}, viewport={"width": 320, "height": 700})
    page.click("#next")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("#arithmetic:has(table)").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert not any("…" in name for name in page.locator("#frame text.name").all_text_contents())


def test_long_names_of_classes_do_not_push_the_arithmetic_off_a_phone(open_report):
    X, y = blobs(30, 9, 3)
    y = [f"a_long_name_with_no_space_{label}" for label in y]
    model = Perceptron(multiclass="joint", trace=True, max_updates=3).fit(X, y)
    page = open_report(model, X, y, words={"report_rows": True}, viewport={"width": 320, "height": 700})
    page.locator("#slider").fill("3")
    assert page.locator("#arithmetic:has(table)").evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_lines_stand_out_in_both_schemes(open_report, scheme):
    page = open_report(book(), BOOK_X, BOOK_Y, color_scheme=scheme)

    def luminance(selector, style):  # as the Web Content Accessibility Guidelines define it
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{style}")
        return ((np.array(re.findall(r"\d+", colour), float) / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]

    card = luminance("section", "backgroundColor")
    assert (card < 0.5) == (scheme == "dark")
    for ink in [("#arithmetic p", "color"), ("h4", "color"), ("svg text", "fill"), ("#scene .boundary", "stroke")]:
        darker, lighter = sorted([card, luminance(*ink)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, ink
