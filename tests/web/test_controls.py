"""In the browser: remedies, rows left out, options, named curves, log axes and the classroom."""

import numpy as np
import pytest
from playwright.sync_api import expect
from web.driving import cell, centre, drag, left_out_rows, paste, point, settle, shown_cells
from web.test_remedies import faulty_tables, run_python
from web.test_table import choose, open_file, reload

pytestmark = [pytest.mark.browser, pytest.mark.slow]
SLIP = "x,y / 1,1 / 2,3 / 9,90 / 3,2 / 4,5"
DECADES = "x,y / 0,1 / 0.01,2 / 0.1,5 / 1,9 / 10,40 / 100,300"


def example(page, title):
    page.click("#examples summary")
    page.click(f"#examples button:has-text('{title}')")
    settle(page)


def copied_fit(page):
    page.click("[data-panel=python]")
    code = page.inner_text("#record pre")
    page.click("[data-panel=python]")
    return run_python(code)


def assert_python_agrees(page):
    settle(page)
    assert copied_fit(page).r2 == pytest.approx(float(page.inner_text("#r2")), abs=5e-5)


@pytest.mark.parametrize(("kind", "state"), faulty_tables().items())
def test_a_remedy_is_applied_and_undone(page, kind, state):
    names = [f"<b>{name}" for name in state["names"]]
    paste(page, "".join("\t".join(line) + "\n" for line in [names, *state["rows"]]))
    page.select_option("#response", "1")
    page.select_option("#predictors select", "0")
    if "predictors" in state:
        page.click("#add-predictor")
    settle(page)
    before = page.inner_text("#result")
    button = page.locator(f"#remedies [data-kind={kind}]").first
    promise = button.locator("+ span").inner_text()
    button.press("Enter")
    settle(page)
    verdict = page.locator("#verdict button")
    expect(verdict).to_be_focused()
    assert promise.endswith(f"then {verdict.inner_text().lower()}.")
    assert page.is_visible("#formula") or page.is_visible("#in-force")
    assert_python_agrees(page)
    page.keyboard.press("Control+z")
    settle(page)
    assert page.inner_text("#result") == before
    expect(page.locator("#in-force button")).to_have_count(0)


def test_a_point_is_left_out_and_put_back(page):
    open_file(page, SLIP)
    whole = page.inner_text("#r2")
    point(page, 2).click()
    page.click("#leave-out")
    expect(page.locator("#r2")).to_have_text("0.6914")
    expect(page.locator("#points [aria-pressed=true]")).to_have_attribute("data-row", "2")
    expect(page.locator("#crosses")).to_be_visible()
    expect(page.locator("#leave-out")).to_have_text("Put back")
    assert left_out_rows(page) == [2]
    assert_python_agrees(page)
    page.locator('#points [data-row="2"]').press("Enter")
    expect(page.locator("#r2")).to_have_text(whole)
    page.get_by_label("Leave out row 3").click()
    reload(page)
    expect(page.locator("#in-force")).to_have_text("Left out: row 3")
    page.click("#in-force button")
    expect(page.locator("#r2")).to_have_text(whole)


def test_the_mark_follows_its_row(page):
    open_file(page, f"{SLIP} / Total,101")
    cell(page, 2, 0).press("Control+Enter")
    settle(page)
    point(page, 0).click()
    page.keyboard.press("Delete")
    assert left_out_rows(page) == [1]
    choose(page, header="0")
    assert [shown_cells(page)[row + 1] for row in left_out_rows(page)] == [["9", "90"]]


def test_error_bars_are_drawn_and_follow_their_column(page):
    open_file(page, "id,x,<i>sd,y / a,1,1,1 / b,2,1,3 / c,3,1,2 / d,4,0.5,5")
    page.click("#show-options")
    page.select_option("[name=sigma]", label="<i>sd")
    settle(page)
    assert page.get_attribute("#bars", "d").count("V") == 4
    page.get_by_label("Remove column 1").click()
    expect(page.locator("#in-force")).to_have_text("Error bars: <i>sd")
    settle(page)
    slope = np.polyfit([1, 2, 3, 4], [1, 3, 2, 5], 1, w=[1, 1, 1, 2])[0]
    assert copied_fit(page).coef["m"] == pytest.approx(slope)
    page.locator("#plot").click(position={"x": 150, "y": 40})
    settle(page)
    expect(page.locator("#facts dd").first).to_have_text("5")
    page.select_option("[name=weights]", label="x")
    expect(page.locator("#in-force")).to_have_text("Weights: x")
    expect(page.locator("#bars")).to_have_attribute("d", "")
    assert_python_agrees(page)


def test_a_named_curve_shows_its_parameters(page):
    example(page, "Dose and response")
    names = ["bottom", "top", "ec50", "hill", "log_ec50", "span"]
    expect(page.locator("#parameters tbody th")).to_have_text(names)
    low, high = copied_fit(page).summary().profile_limits[2]
    shown = page.locator("#parameters tbody tr").nth(2).locator("td").last.inner_text()
    assert list(map(float, shown.split(" to "))) == pytest.approx([low, high], rel=1e-3)
    page.select_option("#more-curves", "michaelis_menten")
    expect(page.locator("#parameters tbody th")).to_have_text(["Vmax", "Km"])
    page.click("[data-panel=curves]")
    expect(page.locator("#record")).to_contain_text("Dose–response (4PL)")


def test_points_and_my_line_move_on_log_axes(page):
    open_file(page, DECADES)
    r2 = page.inner_text("#r2")
    page.check("#logx")
    page.check("#logy")
    settle(page)
    assert page.inner_text("#r2") == r2
    across = [centre(point(page, row))[0] for row in range(6)]
    decade = across[2] - across[1]
    assert across[0] < across[1] and np.diff(across[1:]) == pytest.approx(decade, abs=0.5)
    drag(page, point(page, 2), decade / 2, 0)
    x, y = shown_cells(page)[3]
    assert (float(x), y) == (pytest.approx(0.1 * 10**0.5, rel=0.05), "5")
    page.locator('#points [data-row="1"]').press("Shift+ArrowLeft")
    assert 0 < float(shown_cells(page)[2][0]) < 0.01
    settle(page)
    page.click("[data-measure=own]")
    settle(page)
    end = page.locator('#handles [data-end="1"] .dot')
    (x, y), score = centre(end), page.inner_text("#legend .from-own")
    drag(page, end, 20, -30)
    assert centre(end) == pytest.approx((x + 20, y - 30), abs=1)
    assert page.inner_text("#legend .from-own") != score
    assert "NaN" not in page.inner_html("#plot")


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("no", "yes")])
def test_a_yes_no_outcome_has_an_s_curve(page, no, yes):
    rows = (f"{x},{yes if y == '1' else no}" for x, y in enumerate("0010010111", 1))
    open_file(page, " / ".join(["x,y", *rows]))
    if yes == "1":
        page.click("[data-curve=binomial]")
    expect(page.locator("#legend")).to_contain_text("S curve")
    expect(page.locator("#axes .title")).to_have_text(["x", f"probability that y is {yes}"])
    assert_python_agrees(page)


def test_a_count_moves_in_whole_numbers(page):
    page.click("#show-options")
    page.select_option("[name=family]", "poisson")
    settle(page)
    drag(page, point(page, 3), 0, -37)
    assert shown_cells(page)[4][1].isdecimal()
    assert_python_agrees(page)


def test_the_classrooms_views(page):
    open_file(page, "x,y / 1,1 / 2,3 / 3,2 / 4,5")
    expect(page.locator("#r")).to_have_text("r = 0.8315")
    expect(page.locator("#trend")).to_contain_text("rises by 1.1 (the slope)")
    page.click("[data-panel=working]")
    expect(page.locator("#record")).to_contain_text("The slope")
    page.click("[data-panel=residuals]")
    expect(page.get_by_alt_text("The residuals, against x")).to_be_visible()
    page.click("[data-panel=curves]")
    expect(page.locator("#record")).to_contain_text("'Median-median' is not ranked")
    page.click("#show-options")
    page.check("[name=calculator]")
    expect(page.locator("#screen")).to_contain_text("r² = 0.6914285714")
    expect(page.locator("#record")).to_contain_text("r²")
    page.click("[data-curve=exponential]")
    expect(page.locator("#r")).to_contain_text("r of ln y")
