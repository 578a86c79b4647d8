"""The table is as safe as a spreadsheet: its reading, paste, Undo, tabs and reloads."""

import io
import random

import numpy as np
import pytest
import xlsxwriter
from playwright.sync_api import expect
from web.driving import (
    cell,
    centre,
    download,
    drag,
    left_out_rows,
    paste,
    point,
    send_paste,
    settle,
    shown_cells,
)

pytestmark = [pytest.mark.browser, pytest.mark.slow]
D = "x,y / 1,1 / 2,3 / 3,2 / 4,5"


def open_file(page, text, name="table.csv"):
    """A text's lines are parted by slashes."""
    content = text.replace(" / ", "\n").encode() if isinstance(text, str) else text
    with page.expect_response("**/api/read?*"):
        page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": content})
    settle(page)


def shown(page):
    return " / ".join(map("|".join, shown_cells(page)))


def paste_at(page, row, column, *texts):
    cell(page, row, column).focus()
    paste(page, *texts)


def choose(page, **fields):
    page.locator("#reading details").evaluate("details => (details.open = true)")
    for name, value in fields.items():
        field = page.locator(f"#reading [name={name}]")
        if name in ("header", "missing", "table"):
            field.fill(value)
            field.blur()
        else:
            field.select_option(value)
        settle(page)


def reload(page):
    page.reload()
    settle(page)


def assert_plotted(page, row, x, y):
    label = f"Row {row + 1}: {x}, {y}"
    expect(page.locator(f'#points [data-row="{row}"]')).to_have_attribute("aria-label", label)


def test_a_corrected_cell_leaves_the_others_as_they_were_read(page):
    open_file(page, "Preis;Menge / 1,5;1.250 / 2,5;1.100 / 3,5;95O / 4,5;820 / 5,5;700 / 6,5;560")
    expect(page.locator("#sheet [aria-invalid=true]")).to_have_value("95O")
    cell(page, 2, 1).fill("950")
    expect(page.locator("#equation")).to_contain_text("−136.571")
    expect(page.locator("#data")).not_to_contain_text("95O")
    assert shown(page).startswith("Preis|Menge / 1,5|1.250")


def test_typed_cells_follow_the_decimal_mark(page):
    open_file(page, "age;height / 1;1,250 / 2;2,375 / 3;3")
    choose(page, decimal=",")
    cell(page, 2, 1).fill("3,500")
    assert_plotted(page, 2, 3, 3.5)


def test_typed_dates_follow_the_order_after_its_proof_has_gone(page):
    open_file(page, "day,y / 25/03/2024,1 / 02/03/2024,2 / 03/03/2024,4")
    cell(page, 0, 0).fill("01/04/2024")
    assert_plotted(page, 0, 19814, 1)


def test_a_typed_table_holds_its_reading_but_not_a_half_typed_cells(page):
    page.click("#clear")
    paste(page, "1\t1.5\n2\t7\n3\t9\n")
    for text in ("1,2", "1,250"):
        cell(page, 0, 0).fill(text)
        settle(page)
    assert_plotted(page, 0, 1250, 1.5)
    cell(page, 0, 1).fill("2")
    assert_plotted(page, 0, 1250, 2)


def test_the_download_is_as_on_screen(page):
    text = "zip;id;t;y / 02134;1234567890123456789;-1,5;1 / 10001;1234567890123456788;2,50;3"
    open_file(page, text)
    assert download(page, "table.csv").decode("utf-8-sig") == text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("row", "column", "text", "expected"),
    [
        (4, 0, "C\t\t10\n", "x|y|z / 1|1| / 2|3| / 3|2| / 4|5| / C||10"),
        (0, 1, "7\r\n8\r\n\r\n\r\n", "x|y / 1|7 / 2|8 / 3| / 4|"),
        (0, 1, "l.5\n7\n8\n9\n", "x|y / 1|l.5 / 2|7 / 3|8 / 4|9"),
        (0, 1, "1,5\n2,5\n3,25\n4,5", "x|y / 1|1,5 / 2|2,5 / 3|3,25 / 4|4,5"),
        (1, 1, "7\t8\n9\t10\n", "x|y|z / 1|1| / 2|7|8 / 3|9|10 / 4|5|"),
        (-1, 1, "mass\n7\n", "x|mass / 1|7 / 2| / 3| / 4|"),
        (-1, 1, "7\n8\n", "x|y / 1|7 / 2|8 / 3|2 / 4|5"),
        (0, 1, "7, 8, 9.5", "x|y / 1|7 / 2|8 / 3|9.5 / 4|5"),
        (0, 1, "7 8 9 10 11\n", "x|y / 1|7 / 2|8 / 3|9 / 4|10 / |11"),
        (0, 1, "{7,8,9}", "x|y / 1|7 / 2|8 / 3|9 / 4|5"),
        (0, 1, "7,5; 8,5", "x|y / 1|7,5 / 2|8,5 / 3|2 / 4|5"),
        (0, 1, "1,234,567\n", "x|y / 1|1,234,567 / 2|3 / 3|2 / 4|5"),
        (0, 1, "1 250\n", "x|y / 1|1 250 / 2|3 / 3|2 / 4|5"),
        (1, 1, "7\r\n", "x|y / 1|1 / 2|7 / 3|2 / 4|5"),
    ],
)
def test_a_paste_lands_on_its_cell(page, row, column, text, expected):
    open_file(page, D)
    paste_at(page, row, column, text)
    assert shown(page) == expected
    page.keyboard.press("Control+z")
    assert shown(page) == D.replace(",", "|")


def test_each_spreadsheets_text_gives_the_same_cells(page):
    lines = ['"a\tb"\t1', '"two\nlines"\t2', '"say ""hi"""\t3', '5" pipe\t']
    page.click("#clear")
    cell(page, -1, 0).fill("kind")
    for excel_or_libreoffice_or_sheets in (
        "\r\n".join([*lines, ""]),
        "\n".join([*lines, ""]),
        "\n".join(lines),
    ):
        paste_at(page, 0, 0, excel_or_libreoffice_or_sheets, "<table>" + "<tr></tr>" * 4)
        saved = download(page, "table.csv").decode("utf-8-sig")
        assert saved == 'kind,y\na\tb,1\n"two\nlines",2\n"say ""hi""",3\n"5"" pipe",\n'
        page.click("#undo")
    open_file(page, D)
    paste_at(page, 0, 1, "7\n8\n", "<table>" + "<tr></tr>" * 3)  # Sheets, with a blank last cell
    assert shown(page) == "x|y / 1|7 / 2|8 / 3| / 4|5"


def test_a_whole_table_can_be_pasted_on_a_cell(page):
    page.click("#clear")
    paste(page, "t,mass\n1,2\n2,5\n")
    assert shown(page) == "t|mass / 1|2 / 2|5"
    paste_at(page, 1, 0, "u\tv\n3\t4\n5\t7\n")
    page.click("#paste-as-table")
    expect(cell(page, -1, 0)).to_have_value("u")
    assert shown(page) == "u|v / 3|4 / 5|7"


def test_too_much_leaves_the_table_as_it_was(page):
    before = shown(page)
    paste_at(page, 0, 1, "1\n" * 600_000)
    expect(page.locator("#reading-error")).to_contain_text("up to 1,000,000 cells")
    assert shown(page) == before


def test_a_drag_writes_only_what_moved_and_as_the_table_does(page):
    open_file(page, "x;y / 0;1,5 / 1234,5;2,5 / 50000;3,5 / 90000;2")
    page.keyboard.down("Shift")
    drag(page, point(page, 1), 40, -35)
    x, y = shown_cells(page)[2]
    assert x == "1234,5"
    assert 2.5 < float(y.replace(",", ".")) < 3.5 and "," in y
    assert_plotted(page, 1, 1234.5, y.replace(",", "."))


def test_undo_and_redo_cover_the_table_the_model_and_my_line(page):
    def seen():
        settle(page)
        return shown(page), page.inner_text("#equation"), page.inner_text("#legend")

    steps = [seen()]
    for step in (
        lambda: open_file(page, D),
        lambda: page.click("[data-curve=quadratic]"),
        lambda: page.click("[data-measure=own]"),
        lambda: drag(page, page.locator("#handles .dot").first, 0, -90),
    ):
        step()
        steps.append(seen())
    assert len(set(steps)) == 5
    for expected in reversed(steps[:-1]):
        page.click("#undo")
        assert seen() == expected
    expect(page.locator("#undo")).to_be_disabled()
    for expected in steps[1:]:
        page.keyboard.press("Control+Shift+z")
        assert seen() == expected
    expect(page.locator("#redo")).to_be_disabled()


def test_my_line_keeps_its_slope_at_the_edge(page):
    page.click("[data-measure=own]")
    settle(page)
    ends = page.locator("#handles .dot")
    drag(page, ends.last, 0, -80)
    (x1, y1), (x2, y2) = centre(ends.first), centre(ends.last)
    page.mouse.move((x1 + x2) / 2 + 14, (y1 + y2) / 2 + 14 * (y2 - y1) / (x2 - x1))
    page.mouse.down()
    page.mouse.move(x1, 5, steps=3)
    page.mouse.up()
    settle(page)
    assert centre(ends.first)[1] < y1 - 30
    assert centre(ends.last)[1] - centre(ends.first)[1] == pytest.approx(y2 - y1, abs=0.1)


def test_tabs_keep_their_own_edits(page):
    def another():
        tab = page.context.new_page()
        tab.goto(page.url)
        settle(tab)
        return tab

    second = another()
    cell(page, 0, 1).fill("11")
    reload(page)
    second.click("[data-panel=summary]")
    reload(second)
    reload(page)
    expect(cell(page, 0, 1)).to_have_value("11")
    expect(cell(another(), 0, 1)).to_have_value("11")
    cell(second, 0, 1).fill("22")
    for tab, kept in [(second, "22"), (page, "11")]:
        reload(tab)
        expect(cell(tab, 0, 1)).to_have_value(kept)


def test_corrections_outlast_another_reading_and_a_reload(page):
    open_file(page, "2023;2024 / 1;1,250 / 2;2,5OO / 3;3,125")
    cell(page, 1, 1).fill("2,500")
    choose(page, decimal=",")
    reload(page)
    choose(page, header="0")
    assert shown(page) == "V1|V2 / 2023|2024 / 1|1,250 / 2|2,500 / 3|3,125"
    choose(page, header="1")
    assert shown(page) == "2023|2024 / 1|1,250 / 2|2,500 / 3|3,125"
    reload(page)
    expect(page.locator("[name=header]")).to_have_value("1")
    expect(page.locator("[name=decimal]")).to_have_value(",")
    assert_plotted(page, 1, 2, 2.5)


def test_sheets_are_listed_and_each_keeps_its_corrections(page):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for sheet, name in ((book.add_worksheet("Sheet"), "a"), (book.add_worksheet("Later"), "b")):
            for at, row in enumerate((["x", name], [1, 2], [2, 5])):
                sheet.write_row(at, 0, row)
    open_file(page, file.getvalue(), "book.xlsx")
    cell(page, 0, 1).fill("3")
    reload(page)
    expect(page.locator("[name=sheet] option")).to_have_text(["Sheet", "Later"])
    choose(page, sheet="Later")
    assert shown(page) == "x|b / 1|2 / 2|5"
    choose(page, sheet="Sheet")
    assert shown(page) == "x|a / 1|3 / 2|5"


def test_totals_come_back_under_the_corrected_rows(page):
    open_file(page, "g,x,y / a,1,2 / b,2,3 / c,3,7 / Total,6,12")
    cell(page, -1, 1).fill("dose")
    cell(page, 0, 2).fill("1")
    choose(page, keep_totals="True")
    assert shown(page) == "g|dose|y / a|1|1 / b|2|3 / c|3|7 / Total|6|12"
    expect(page.locator("#points .dot")).to_have_count(4)


def test_points_are_clicked_into_a_cleared_table_and_deleted_to_the_last(page):
    page.click("#clear")
    settle(page)
    x, y = centre(page.locator("#plot"))
    for step in (0, 60, 120):
        page.mouse.click(x + step, y - step)
        settle(page)
    assert len(shown_cells(page)) == 4
    point(page, 0).click()
    for _ in range(3):
        page.keyboard.press("Delete")
    assert shown(page) == "x|y"
    expect(page.locator("#plot")).to_be_focused()


def test_a_double_click_removes_one_row(page):
    open_file(page, D)
    page.get_by_label("Remove row 2", exact=True).dblclick()
    assert shown(page) == "x|y / 1|1 / 3|2 / 4|5"


def test_an_arrow_just_after_delete_moves_the_next_point(page):
    open_file(page, D)
    point(page, 1).click()
    held = []
    page.route("**/api/fit", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/fit"):
        page.keyboard.press("Delete")
    page.keyboard.press("ArrowUp")
    x, y = shown_cells(page)[2]
    assert x == "3" and 2 < float(y) < 2.2
    held[0].continue_()
    settle(page)
    page.click("#remove-point")
    assert shown(page) == "x|y / 1|1 / 4|5"
    expect(page.locator('#points [data-row="1"]')).to_be_focused()


def test_best_and_the_ranking_use_a_formulas_columns(page):
    rows = (f"{t % 2},{t},{round(8 * 0.7**t + 1 + t % 3 / 50, 3)}" for t in range(9))
    open_file(page, " / ".join(["run,t,conc", *rows]))
    page.click("[data-curve=formula]")
    page.fill("#formula", "conc = a*exp(-k*t) + c")
    page.click("[data-curve=best]")
    expect(page.locator("#predictors select")).to_have_value("1")
    expect(page.locator("#axes .title")).to_have_text(["t", "conc"])
    expect(page.locator("#legend")).to_contain_text("Best")


def test_predicts_boxes_follow_the_model_while_they_have_the_focus(page):
    page.click("[data-panel=predict]")
    page.focus("#inputs input")
    open_file(page, "day,mass / 25/03/2024,1 / 26/03/2024,3 / 27/03/2024,2 / 28/03/2024,5")
    expect(page.locator("#inputs")).to_have_text("When day is")
    expect(page.locator("#inputs input")).to_be_focused()
    page.fill("#inputs input", "01/04/2024")
    expect(page.locator("#forward h3")).to_have_text("mass ≈ 8.8")


def test_a_bad_cell_is_brought_into_view_under_its_own_plot(page):
    rows = [f"{at},{'3.O' if at == 250 else at % 7}" for at in range(300)]
    open_file(page, " / ".join(["u,v", *rows]))
    expect(page.locator("#sheet [aria-invalid=true]")).to_be_in_viewport()
    expect(page.locator("#axes .title")).to_have_text(["u", "v"])
    expect(page.locator("#points .dot")).to_have_count(299)
    expect(page.locator("#fitted path")).to_have_count(0)


class PlainTable:
    """What the page should hold: the names, then the rows, with every earlier and undone table."""

    def __init__(self, lines):
        self.lines, self.past, self.future = lines, [], []
        self.left_out, self.is_log = set(), False

    def edit(self, lines, left_out=None):
        self.past.append((self.lines, self.left_out, self.is_log))
        left_out = self.left_out if left_out is None else left_out
        self.lines, self.future = lines, []
        self.left_out = {row for row in left_out if row < len(lines) - 1}

    def write(self, top, left, block):
        height = max(len(self.lines), top + 1 + len(block))
        lines = [list(line) for line in self.lines] + [["", ""] for _ in range(height)]
        for down, cells in enumerate(block, top + 1):
            lines[down][left : left + len(cells)] = cells
        while lines[-1] == ["", ""]:
            lines.pop()
        self.edit(lines)

    def travel(self, origin, destination):
        if origin:
            destination.append((self.lines, self.left_out, self.is_log))
            self.lines, self.left_out, self.is_log = origin.pop()

    def points(self):
        complete = [line for line in self.lines[1:] if all(line)]
        return [[float(c.replace(".", "").replace(",", ".")) for c in line] for line in complete]


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_agree_with_a_plain_table(page, seed):
    rng = random.Random(seed)
    open_file(page, "x;y / 1,5;1.250 / 2,5;1.100 / 3,5;950 / 4,5;820")
    plain = PlainTable(shown_cells(page))

    def text():
        return rng.choice(["", "{}", "{},5", "{},250", "{}.500", "-{},75"]).format(
            rng.randint(1, 9)
        )

    actions = [
        "type",
        "paste",
        "remove",
        "undo",
        "redo",
        "reload",
        "leave out",
        "put all back",
        "log",
    ]
    for action in rng.choices(actions, [5, 5, 3, 4, 3, 1, 5, 1, 2], k=50):
        count = len(plain.lines) - 1
        row, column = rng.randrange(min(count, 8) + 1), rng.randrange(2)
        if action == "type" and (typed := text()) != cell(page, row, column).input_value():
            cell(page, row, column).fill(typed)
            cell(page, row, column).blur()
            plain.write(row, column, [[typed]])
        elif action == "paste":
            width, end = rng.randint(1, 2 - column), rng.choice(["\n", "\r\n"])
            block = [[text() for _ in range(width)] for _ in range(rng.randint(1, 3))]
            paste_at(page, row, column, "".join("\t".join(line) + end for line in block))
            plain.write(row, column, block)
        elif action == "remove" and row < count:
            cell(page, row, column).press("Control+Delete")
            left_out = {each - (each > row) for each in plain.left_out - {row}}
            plain.edit(plain.lines[: row + 1] + plain.lines[row + 2 :], left_out)
        elif action == "leave out" and row < count:
            cell(page, row, column).press("Control+Enter")
            plain.edit(plain.lines, plain.left_out ^ {row})
        elif action == "put all back" and plain.left_out:
            page.click("#in-force [data-key=exclude]")
            plain.edit(plain.lines, set())
        elif action == "log" and page.is_enabled("#logx"):
            page.click("#logx")
            plain.edit(plain.lines)
            plain.is_log = not plain.is_log
        elif action == "undo" and plain.past:
            page.click("#undo")
            plain.travel(plain.past, plain.future)
        elif action == "redo":
            page.keyboard.press("Control+y")
            plain.travel(plain.future, plain.past)
        elif action == "reload":
            reload(page)
            plain.past, plain.future = [], []
        assert shown_cells(page) == plain.lines, action
        page.wait_for_selector("main[aria-busy=false]")
        labels = page.locator("#points g").evaluate_all("all => all.map((g) => g.ariaLabel)")
        plotted = [np.fromstring(label.partition(":")[2], sep=",").tolist() for label in labels]
        assert plotted == plain.points(), action
        assert left_out_rows(page) == sorted(plain.left_out), action
        assert page.is_checked("#logx") == plain.is_log, action
        if page.is_visible("#answer"):
            used = [
                at
                for at, line in enumerate(plain.lines[1:])
                if all(line) and at not in plain.left_out
            ]
            assert page.inner_text("#facts dd") == str(len(used)), action


def test_a_click_in_a_tab_with_an_older_table_loses_no_edit(page):
    second = page.context.new_page()
    second.goto(page.url)
    settle(second)
    cell(page, 0, 1).fill("11")
    reload(page)
    second.click("[data-curve=quadratic]")
    reload(second)
    third = page.context.new_page()
    for tab in (page, second):
        tab.close()
    third.goto(page.url)
    expect(cell(third, 0, 1)).to_have_value("11")


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_no_edit_is_taken_while_a_file_opens(page, is_cancelled):
    before, held = shown(page), []
    cell(page, 0, 1).click()
    page.route("**/api/read?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/read?*"):
        file = {"name": "slow.csv", "mimeType": "text/csv", "buffer": b"u,v\n1,2\n2,5"}
        page.set_input_files("#file", file)
    expect(page.locator("#opening p")).to_have_text("Opening slow.csv…")
    page.keyboard.type("7\n")
    send_paste(page, "a\tb\n5\t6\n7\t9\n")
    assert shown(page) == before
    if is_cancelled:
        page.click("#opening button")
    held[0].continue_()
    settle(page)
    assert shown(page) == (before if is_cancelled else "u|v / 1|2 / 2|5")
    expect(page.locator("#opening")).to_be_hidden()


def test_typing_replaces_a_clicked_cell_and_escape_cancels(page):
    box = cell(page, 1, 1)
    box.click()
    page.keyboard.type("71")
    expect(box).to_have_value("71")
    page.keyboard.press("Escape")
    expect(box).to_have_value("50")
    expect(page.locator("#undo")).to_be_disabled()
    expect(page.locator("#redo")).to_be_disabled()
    page.keyboard.type("8")
    box.click(position={"x": 2, "y": 10})
    page.keyboard.type("1")
    expect(box).to_have_value("18")


@pytest.mark.parametrize("text", ["t\tv\n1\t2\n2\t5\n", "t,v\n1,2\n2,5\n"])
def test_a_table_pasted_on_an_example_replaces_it(page, text):
    paste_at(page, -1, 0, text)
    assert shown(page) == "t|v / 1|2 / 2|5"


def test_a_formula_follows_a_renamed_column(page):
    page.click("#examples summary")
    page.click("text=Cooling tea")
    settle(page)
    r2 = page.inner_text("#r2")
    cell(page, -1, 0).click()
    page.keyboard.type("age (min)\n")  # on its way, the name is that of the unknown a
    expect(page.locator("#formula")).to_have_value("temp = a*exp(-k*`age (min)`) + room")
    cell(page, -1, 0).fill("t")
    settle(page)
    expect(page.locator("#formula")).to_have_value("temp = a*exp(-k*t) + room")
    assert page.is_visible("#r2") and page.inner_text("#r2") == r2
