"""The page as a user meets it, in real Chromium. Any error in the console fails the test."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from web.driving import cell, centre, download, drag, paste, point, settle

D = "x\ty\n1\t1\n2\t3\n3\t2\n4\t5\n"  # by hand: y = 1.1x, SSres 2.7, SStot 8.75
CALCULATOR = "x\ty\n2\t20\n4\t9\n6\t6\n8\t11\n10\t21\n12\t30\n"
pytestmark = [pytest.mark.browser, pytest.mark.slow]


def table(page):
    texts = page.locator("#sheet tbody input").evaluate_all("all => all.map(each => each.value)")
    return np.array([float(text) for text in texts if text]).reshape(-1, 2)


def assert_shows_the_line_of_its_table(page):
    settle(page)
    expected = np.corrcoef(table(page).T)[0, 1] ** 2
    assert float(page.inner_text("#r2")) == pytest.approx(expected, abs=5.1e-5)


def area_of_squares(page):
    sides = re.findall(r"h([\d.e-]+)v([\d.e-]+)", page.get_attribute("#squares path", "d"))
    assert all(width == height for width, height in sides)
    return sum(float(width) ** 2 for width, _ in sides)


def test_opens_on_a_fitted_example_and_downloads_it(page):
    assert_shows_the_line_of_its_table(page)
    expect(page.locator("#verdict button")).to_have_text("Adequate")
    assert b"score" in download(page, "report.html")
    assert download(page, "fit.png").startswith(b"\x89PNG")
    assert download(page, "table.csv").decode("utf-8-sig").startswith("hours,score\n1,45\n")


def test_the_squares_areas_give_r2(page):
    paste(page, D)
    expect(page.locator("#r2")).to_have_text("0.6914")
    from_curve = area_of_squares(page)
    page.click("[data-measure=mean]")
    assert from_curve / area_of_squares(page) == pytest.approx(2.7 / 8.75)


def test_points_are_dragged_added_and_removed(page):
    paste(page, D)
    x, y = centre(point(page, 2))
    drag(page, point(page, 2), 30, -150)
    assert centre(point(page, 2)) == pytest.approx((x + 30, y - 150), abs=1.5)
    assert table(page)[2, 1] > 3
    assert_shows_the_line_of_its_table(page)

    page.mouse.click(x, y)
    assert table(page)[4] == pytest.approx([3, 2], abs=0.02)
    assert_shows_the_line_of_its_table(page)
    point(page, 0).dblclick()
    assert table(page)[0].tolist() == [2, 3]
    assert_shows_the_line_of_its_table(page)

    for _ in range(3):
        page.keyboard.press("Control+z")
    expect(page.locator("#r2")).to_have_text("0.6914")


def test_a_late_reply_never_overwrites_a_newer_one(page):
    paste(page, D)
    # Holds back the next reply, for longer than the one after it takes.
    page.evaluate("""() => {
        const real = window.fetch;
        window.fetch = async (...given) => {
            window.fetch = real;
            const reply = await real(...given);
            await new Promise((resume) => setTimeout(resume, 400));
            window.lateReplyCame = true;
            return reply;
        };
    }""")
    cell(page, 3, 1).fill("50")
    cell(page, 3, 1).fill("4")
    page.wait_for_function("() => window.lateReplyCame")
    settle(page)
    assert page.inner_text("#r2") == "0.6400"


def test_my_own_line_falls_below_zero(page):
    paste(page, D)
    page.click("[data-measure=own]")
    mine = page.locator("#legend .from-own strong")
    expect(mine).to_have_text("R² = 0.0000")
    drag(page, page.locator("#handles .dot").nth(1), 0, 250)
    slope, sign, size = re.search(
        r"y = (\S+)·x ([+−]) (\S+)", page.locator("#sums p").nth(1).text_content()
    ).groups()
    slope, intercept = (float(text.replace("−", "-")) for text in (slope, sign + size))
    x, y = table(page).T
    expected = 1 - ((y - slope * x - intercept) ** 2).sum() / 8.75
    assert expected < 0
    assert float(mine.inner_text()[5:].replace("−", "-")) == pytest.approx(expected, abs=0.01)


def test_curves_and_what_is_a_click_away(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    paste(page, CALCULATOR)
    page.click("[data-curve=best]")
    expect(page.locator("#legend")).to_contain_text("Best: Quadratic")
    expect(page.locator("#r2")).to_have_text("0.9574")
    expect(page.locator("#verdict button")).to_contain_text("Too few points")
    page.click("[data-curve=quadratic]")
    expect(page.locator("#equation")).to_have_text("y = 0.678571·x^2 − 8.2·x + 32.4")
    for panel, shown in [("working", "410.83"), ("summary", "0.9574"), ("curves", "Cubic")]:
        page.click(f"[data-panel={panel}]")
        expect(page.locator("#record")).to_contain_text(shown)
    page.click("[data-panel=predict]")
    page.fill("#inputs input", "12")
    page.fill("#target", "25")
    expect(page.locator("#forward h3")).to_have_text("y ≈ 31.7143")
    expect(page.locator("#backward h3")).to_have_text(["x ≈ 0.982286", "x ≈ 11.1019"])
    page.click("[data-panel=python]")
    page.click("#record button")
    expect(page.locator("#record button")).to_have_text("Copied")
    assert 'curve="quadratic"' in page.evaluate("navigator.clipboard.readText()")

    paste(page, "1\t15\n2\t37\n3\t52\n4\t59\n5\t83\n6\t92")
    page.click("[data-curve=exponential]")
    expect(page.locator("#r2")).to_have_text("0.9309")
    page.check("#log-fit")
    expect(page.locator("#r2")).to_have_text("0.8544")
    expect(page.locator("#facts")).to_contain_text("0.8797")


def test_errors_show_in_place_and_survive_a_reload(page):
    paste(page, D)
    paste(page, "<html>no table</html>")
    expect(page.locator("#reading-error")).to_contain_text("not a table")
    paste(page, "hello")
    expect(page.locator("#reading-error")).to_contain_text("no rows")
    cell(page, 1, 1).fill("3.O")
    expect(page.locator("#data-error")).to_contain_text("'3.O' in row 2. Correct that cell")
    expect(cell(page, 1, 1)).to_have_attribute("aria-invalid", "true")
    page.click("[data-curve=formula]")
    page.fill("#formula", "y ~ sqr(x)")
    page.reload()
    expect(page.locator("#formula")).to_have_value("y ~ sqr(x)")
    expect(cell(page, 1, 1)).to_have_value("3.O")
    cell(page, 1, 1).fill("3")
    expect(page.locator("#formula-error")).to_contain_text("Did you mean 'sqrt'?")
    page.fill("#formula", "y = a*x + b")
    expect(page.locator("#r2")).to_have_text("0.6914")
    expect(page.locator(".error:visible")).to_have_count(0)


def test_by_keyboard_alone(page):
    page.locator("#clear").press("Enter")
    page.keyboard.type("1\n")
    page.keyboard.press("ArrowUp")
    for x, y in [(1, 1), (2, 3), (3, 2), (4, 5)]:
        page.keyboard.type(str(x))
        page.keyboard.press("Tab")
        page.keyboard.type(f"{y}\n")
    expect(page.locator("#r2")).to_have_text("0.6914")
    page.keyboard.press("Escape")
    for _ in range(15):
        page.keyboard.press("Tab")
        if page.locator("#points :focus").count():
            break
    for key in ["PageDown", "ArrowUp", "ArrowUp"]:
        page.keyboard.press(key)
    assert table(page)[1, 0] == 2
    assert table(page)[1, 1] > 3
    page.keyboard.press("Delete")
    assert table(page).tolist() == [[1, 1], [3, 2], [4, 5]]
    assert_shows_the_line_of_its_table(page)


def test_columns_are_pasted_one_at_a_time(page):
    page.click("#clear")
    paste(page, "1\n2\n9\n3\n4\n")
    cell(page, -1, 1).focus()
    paste(page, "mass\r\n1\r\n3\r\n\r\n2\r\n5\r\n")  # the blank keeps its row
    expect(page.locator("#r2")).to_have_text("0.6914")
    expect(page.locator("#equation")).to_contain_text("mass = 1.1")


def test_a_dropped_file_keeps_its_hostile_names_as_text(page):
    names = ["<img src=x onerror=alert(1)>", "$x_1$ * `2`", "<script>alert(1)</script>"]
    levels = ["<b>50%_a</b>", "=1+1"]
    rows = (f"{levels[i % 2]};{i};{i * 2 + i % 3},5" for i in range(12))
    dropped = page.evaluate_handle(
        """text => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([text], "../../names.csv"));
            return dropped;
        }""",
        "\n".join([";".join(names), *rows]),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#axes .title")).to_have_text(names[1:])
    page.click("#add-predictor")
    expect(page.locator("#legend .level")).to_have_text(levels)
    expect(page.locator("#fitted path")).to_have_count(2)
    for text in (*names, levels[1]):
        expect(page.locator("#equation")).to_contain_text(text)
    for panel in ("summary", "working", "checks", "predict", "python"):
        page.click(f"[data-panel={panel}]")
        expect(page.locator("#panel")).to_contain_text(names[2])
        expect(page.locator("main script, main img[onerror], #record b")).to_have_count(0)


def test_a_long_table_scrolls_to_its_last_row(page):
    paste(page, "x\ty\n" + "".join(f"{i}\t{i % 97 + i}\n" for i in range(1, 6001)))
    expect(page.locator("#plot-hint")).to_contain_text("The fit uses all 6,000")
    page.locator("#sheet").evaluate("sheet => sheet.scrollTo(0, sheet.scrollHeight)")
    expect(cell(page, 5999, 0)).to_be_in_viewport()
    expect(cell(page, 5999, 0)).to_have_value("6000")
    assert page.locator("#sheet input").count() < 200


def test_a_finger_drags_a_point_on_a_phone(open_page):
    page = open_page(360, 740, has_touch=True, is_mobile=True, color_scheme="dark")
    before, (x, y) = table(page), centre(point(page, 5))
    screen = page.context.new_cdp_session(page)
    for kind, up in [("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", None)]:
        touches = [] if up is None else [{"x": x, "y": y - up}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    assert_shows_the_line_of_its_table(page)
    assert table(page)[5, 1] > before[5, 1] + 5
    assert page.evaluate("scrollY") == 0
    page.tap("[data-panel=summary]")
    expect(page.locator("#record table").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_remedies_follow_a_drag_and_are_not_sought_during_it(page):
    ys = [2.1, 3.9, 6.2, 8.0, 9.8, 12.1, 14.1, 16.0, 17.9, 20.2]
    paste(page, "x\ty\n" + "".join(f"{x}\t{y}\n" for x, y in enumerate(ys, 1)))
    expect(page.locator("#verdict button")).to_have_text("Adequate")
    asked = []
    page.on("request", lambda sent: asked.append(sent.url.rpartition("/")[2]))
    x, y = centre(point(page, 5))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 120, steps=3)
    settle(page)
    expect(page.locator("#verdict button")).not_to_have_text("Adequate")
    expect(page.locator("#remedies")).to_be_hidden()
    assert "fit" in asked and "verdict" not in asked
    page.mouse.up()
    expect(page.locator("#remedies li").first).to_contain_text("Leave out row 6")
    assert asked.count("verdict") == 1
    page.keyboard.press("Control+z")
    settle(page)
    expect(page.locator("#remedies")).to_be_hidden()


def test_a_late_remedy_is_not_shown_for_another_table(page):
    held = []
    page.route("**/api/verdict", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/verdict"):
        page.click('[data-curve="quadratic"]')
    with page.expect_response("**/api/fit"):
        page.click('[data-curve="linear"]')
    page.evaluate("""() => new MutationObserver(() => {
        if (document.body.textContent.includes("stale")) console.error("stale");
    }).observe(document.querySelector("#verdict"), {childList: true, subtree: true})""")
    held[0].fulfill(json={"name": "inadequate", "text": "stale", "remedies": []})
    settle(page)
    expect(page.locator("#verdict")).not_to_contain_text("stale")


def choose_example(page, title):
    page.click("#examples summary")
    page.click(f"#examples >> text={title}")
    settle(page)


def test_best_is_the_first_of_the_ranking(page):
    choose_example(page, "Dose and response")
    page.click("[data-curve=best]")
    page.click("[data-panel=curves]")
    expect(page.locator("#legend")).to_contain_text("Best: Michaelis–Menten")
    expect(page.locator("#record tbody tr").first).to_contain_text("Michaelis–Menten")


def test_the_large_number_is_the_calculators(page):
    paste(page, "1\t15\n2\t37\n3\t52\n4\t59\n5\t83\n6\t92")
    page.click("[data-curve=exponential]")
    page.click("#show-options")
    page.check("[name=calculator]")
    expect(page.locator(".headline")).to_contain_text("r² = 0.8797")
    expect(page.locator("#facts")).to_contain_text("0.8544")


def test_an_s_curve_has_squares_only_when_asked(page):
    choose_example(page, "Pass or fail")
    expect(page.locator("#squares path")).to_have_count(0)
    page.check("#show-squares")
    expect(page.locator("#squares path")).to_have_count(1)


def test_an_equation_breaks_only_between_its_parts(page):
    heights = "all => all.map((part) => part.offsetHeight)"
    for title in ("Pass or fail", "Cooling tea"):
        choose_example(page, title)
        assert max(page.locator("#equation .term .term").evaluate_all(heights)) < 30


def test_undo_is_beside_the_plot_on_a_phone(open_page):
    page = open_page(375, 667)
    drag(page, point(page, 3), 0, -40)
    for part in ("#undo", "#plot"):
        expect(page.locator(part)).to_be_in_viewport()
