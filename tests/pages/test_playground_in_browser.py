"""The playground as a reader meets it, in Chromium."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from rosenblatt import load, playground
from tests.plot.cases import BOOK_B, BOOK_ROWS, BOOK_W, cells

pytestmark = pytest.mark.slow

BOOK = [[3, 3, 1], [4, 3, 1], [1, 1, -1]]
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


def text(page, selector):
    return " ".join(page.inner_text(selector).replace("−", "-").split())


def points(page):
    fields = page.locator("#points :is(input, select)").evaluate_all("all => all.map(field => +field.value)")
    return np.reshape(fields, (-1, 3)).tolist()


def pixel(page, x1, x2):
    """Where a place is on the screen, by the ticks of the axes."""

    def tick(name, anchor, axis):
        return float(page.get_attribute(f'#frame text[text-anchor={anchor}]:text-is("{name}")', axis))

    # A tick's text is set 4 pixels low.
    zero, two = (np.array([tick(name, "middle", "x"), tick(name, "end", "y") - 4]) for name in "02")
    box = page.locator("#frame svg").bounding_box()
    return (zero + (two - zero) / 2 * [x1, x2] + [box["x"], box["y"]]).tolist()


def click_point(page, number):
    page.locator("#handles button").nth(number - 1).click()


def set_field(page, selector, value):
    page.fill(selector, value)
    page.press(selector, "Enter")


def test_the_books_seven_updates_in_both_forms(open_playground):
    page, alpha = open_playground(), [0, 0, 0]
    for row, w, b, score in zip(BOOK_ROWS, BOOK_W, BOOK_B, [0, -7, -4, -1, -2, -5, -2], strict=True):
        page.click("#next")
        alpha[row - 1] += 1
        assert text(page, "#moment").startswith(f"Point {row}:")
        assert text(page, "#primal").endswith(f"w = ({w}, {w}), b = {b}")
        assert f"α = {tuple(alpha)}, b = {b}" in text(page, "#dual")
        assert all(f"= {score} ≤ 0" in text(page, form) for form in ("#primal", "#dual"))
        assert ("no line: every point scores -2, and is called -1" in text(page, "#frame-note")) == (w == 0)
    assert "(-1) × (2×(+1)×6 + 4×(-1)×2 + (-2))" in text(page, "#dual")
    assert [row[3:] for row in cells(page, ".gram")] == [["18", "21", "6"], ["21", "25", "7"], ["6", "7", "2"]]
    assert page.locator("#verdict dd").all_inner_texts() == ["5.099", "0.4714", "117", "7"]
    assert text(page, "#outcome") == "This run converges after 7 updates and 6 epochs"


def test_picking_points_gives_the_books_second_solution(open_playground):
    page = open_playground()
    for number in [1, 3, 3, 3, 2, 3, 3, 3, 1, 3, 3]:
        click_point(page, number)
    assert text(page, "#primal").endswith("w = (2, 1), b = -5")
    click_point(page, 1)
    assert "causes no update" in text(page, "#help")
    assert text(page, "#command").endswith("--order 1,3,3,3,2,3,3,3,1,3,3")
    page.click("#forget")
    assert text(page, "#primal").endswith("w = (1, 1), b = -3")


def test_the_mouse_adds_drags_relabels_and_removes(open_playground):
    page = open_playground("#step=7")
    page.check('[value="negative"]')
    page.mouse.click(*pixel(page, 2, 0.5))
    assert points(page) == [*BOOK, [2, 0.5, -1]]
    page.mouse.move(*pixel(page, 2, 0.5))
    page.mouse.down()
    page.mouse.move(*pixel(page, 3.5, 3), steps=3)
    assert "No line separates" in text(page, "#verdict")  # before the button is let go
    page.mouse.up()
    assert points(page) == [*BOOK, [3.5, 3, -1]]
    page.check('[value="relabel"]')
    click_point(page, 4)
    assert text(page, "#frame-title").startswith("Update 7 of 7")  # The page stays at the end of the run.
    page.check('[value="remove"]')
    click_point(page, 1)
    assert points(page) == [*BOOK[1:], [3.5, 3, 1]]
    for _ in range(3):
        page.click("#undo")
    assert points(page) == [*BOOK, [2, 0.5, -1]]


def test_a_finger_adds_drags_and_picks(open_playground):
    page = open_playground(**PHONE)
    page.touchscreen.tap(*pixel(page, 1, 3))
    assert np.array(points(page)) == pytest.approx(np.array([*BOOK, [1, 3, 1]]), abs=0.11)
    touch = page.context.new_cdp_session(page)
    for kind, places in [("touchStart", [(1, 3)]), ("touchMove", [(2, 2)]), ("touchMove", [(3, 1)]), ("touchEnd", [])]:
        fingers = [dict(zip("xy", pixel(page, *place), strict=True)) for place in places]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert points(page)[3] == pytest.approx([3, 1, 1], abs=0.11)
    page.touchscreen.tap(*pixel(page, 1, 1))
    assert (text(page, "#order-rows"), len(points(page))) == ("Your order: 3", 4)


def test_the_keyboard_does_all_that_the_mouse_does(open_playground):
    page = open_playground()
    page.focus("#fit")
    for key in ["Tab", "n", "ArrowUp", "ArrowLeft", "ArrowLeft", "r"]:
        page.keyboard.press(key)
    assert points(page) == [BOOK[0], [3.8, 3.1, -1], BOOK[2]]
    assert text(page, "#frame-title") == "Start"
    page.keyboard.press("Enter")
    assert text(page, "#moment").startswith("Point 2:")
    for key in ["Delete"] * 3 + ["-", "+"]:
        page.keyboard.press(key)
    assert [y for *_, y in points(page)] == [-1, 1]
    page.keyboard.press("Control+z")
    assert len(points(page)) == 1


def test_the_table_takes_numbers_and_refuses_the_rest(open_playground):
    page, field = open_playground(), "#points tbody tr:nth-child(3) td:nth-child(2) input"
    for typed in ["1,5", "", "abc", "1e99", "0x10"]:
        set_field(page, field, typed)
        assert (page.get_attribute(field, "aria-invalid"), "points=" in page.url) == ("true", False)
        assert "Type a number" in text(page, "#points-fault")
    set_field(page, field, " −２０.５ ")
    page.select_option("#points tbody tr:nth-child(1) select", "-1")
    page.click("#points tbody tr:nth-child(2) button")
    assert points(page) == [[3, 3, -1], [-20.5, 1, -1]]
    assert page.locator("#handles button").nth(1).bounding_box()["x"] > page.locator("#frame").bounding_box()["x"]
    set_field(page, "#set-rate", "0")
    assert "above 0" in text(page, "#settings-fault")


def test_a_link_repeats_the_lesson(open_playground):
    page = open_playground()
    page.mouse.click(*pixel(page, 0.5, 3))
    set_field(page, "#set-rate", "0.5")
    set_field(page, "#set-b", "-1")
    page.select_option("#set-keep", "average")
    click_point(page, 2)
    page.click("#next")
    page.click("#language")
    again = open_playground("#" + page.url.partition("#")[2])
    assert (again.inner_text("main"), points(again)) == (page.inner_text("main"), points(page))
    assert again.inner_html("#frame") == page.inner_html("#frame")


def test_a_damaged_link_says_what_was_left_out(open_playground):
    page = open_playground("#data=constructor&points=1,2;<b>&rate=-1&order=9&keep=pocket")
    assert text(page, "#link-fault").endswith("data, points, rate, order.")
    assert (points(page), page.input_value("#set-keep")) == (BOOK, "pocket")


@pytest.mark.parametrize(
    "settings",
    [
        "rate=0.1&w1=-1&w2=0.5&b=-2&order=5,2,2&keep=average&epochs=30",
        "update=batch&keep=pocket&epochs=9",
        "kernel=rbf&gamma=0.7&order=4",
        "kernel=poly&degree=3&epochs=20",
        "points=1,5,1;2,5,-1;3,5,1;4,5,-1;5,5,1&epochs=5000",
    ],
)
def test_the_command_repeats_the_run_on_the_saved_points(open_playground, tmp_path, run, settings):
    random = np.random.default_rng(3)
    drawn = ";".join(f"{x1},{x2},{random.choice([-1, 1])}" for x1, x2 in random.uniform(-3, 3, (12, 2)).round(2))
    page = open_playground(f"#{settings}&points={drawn}&step=99999")
    with page.expect_download() as saving:
        page.click("#save")
    saving.value.save_as(tmp_path / saving.value.suggested_filename)
    result = run(*shlex.split(page.inner_text("#command"))[1:], "--json", "-o", "model.npz").json
    assert f"after {result['updates']:,} updates and {result['epochs']:,} epochs" in text(page, "#outcome")
    shown = [(int(row[1]), float(row[4].replace("−", "-"))) for row in cells(page, "#history") if row[1]]
    assert shown == [(each["epoch"], pytest.approx(each["b"])) for each in result["trace"][-len(shown) :]]
    (intercept,) = load("model.npz")[-1].intercept_
    assert float(re.findall(r", b = (\S+)", text(page, "#dual"))[-1]) == pytest.approx(intercept, rel=1e-4)


def test_xor_has_hulls_that_meet_and_a_kernel_bends_round_it(open_playground):
    page = open_playground()
    page.click('#examples [value="xor"]')
    assert "meet, at (0.5, 0.5)" in text(page, "#verdict")
    assert [page.locator(f"#frame .{name}").count() for name in ("hull", "meeting")] == [2, 1]
    for kernel in ("poly", "rbf"):
        page.select_option("#set-kernel", kernel)
        page.locator("#slider").press("End")
        assert "No mistake is left" in text(page, "#frame-note")
        inside = page.locator("#frame .region").last.evaluate("""region => [...document.querySelectorAll("#handles *")]
            .map(({ style }) => region.isPointInFill({ x: parseFloat(style.left), y: parseFloat(style.top) }))""")
        assert inside == [False, True, True, False]


def test_the_two_irises_take_the_known_updates(open_playground):
    page = open_playground("#data=iris&rate=0.1&w1=1&w2=1&step=1400")
    page.select_option("#speed", "20")
    page.click("#play")
    page.clock.run_for(8000)
    assert text(page, "#outcome").endswith("1,473 updates and 679 epochs")
    assert text(page, "#primal").endswith("w = (7.8, -10), b = -12.1")
    assert page.url.endswith("step=1473")


@pytest.mark.parametrize(("locale", "scheme"), [("en-GB", "light"), ("zh-CN", "dark")])
def test_every_example_fits_a_phone_in_the_browsers_language(open_playground, locale, scheme):
    page = open_playground(locale=locale, color_scheme=scheme, **PHONE)
    for button in page.locator("#examples button").all():
        button.click()
        for step in ("#next", "#last"):
            page.dispatch_event(step, "click")
            assert page.evaluate("document.documentElement.scrollWidth") == 320
            assert not re.search(r"NaN|undefined|Infinity|\{", page.inner_html("main"))
    english = set(re.findall("[A-Za-z]{3,}", page.inner_text("main"))) - {"English", "Gram", "Novikoff", "CSV"}
    assert bool(english - {"Enter", "Delete"}) == (locale == "en-GB")


def test_the_users_names_stay_text(open_page, tmp_path):
    table = pd.DataFrame({"</script><b>": [1, 2, 5], "{{ 7 * 7 }}": [0.5, 4, 2], "y": ["<i>", "<i>", "no"]})
    playground(tmp_path / "own.html", table)
    page = open_page(tmp_path / "own.html")
    assert points(page) == [[1, 0.5, -1], [2, 4, -1], [5, 2, 1]]
    assert page.locator("#frame text.name").all_text_contents() == list(table)[:2]
    assert (page.locator("b, i").count(), "-1: <i>" in text(page, "#legend")) == (0, True)
