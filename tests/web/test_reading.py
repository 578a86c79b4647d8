"""The page's cells stay as written, and are read in one way whatever is edited."""

import json
import re

import pytest
from web.test_answers import D, ask, read, reply_to, table

import goodfit as gf
from goodfit import limits
from goodfit.web.choice import call_for
from goodfit.web.grid import table_of, values_of
from goodfit.web.question import question_of


def opened(text):
    return read(text.replace(" / ", "\n").encode())


def values(cells, name, **chosen):
    return values_of(table_of(question_of(json.dumps(cells | chosen).encode())), name)


def test_cells_come_back_as_written():
    rows = [
        ["25/03/2024", "1,50", "02134"],
        ["02/04/2024", "?", "2.O"],
        ["3/4/2024", "1.200,5", ""],
    ]
    assert opened(" / ".join(map(";".join, [["day", "mass", "zip"], *rows])))["rows"] == rows


def test_the_page_reads_every_messy_file_as_the_library_does(shared):
    compared = 0
    for path in sorted((shared / "messy").iterdir()):
        if not path.is_file() or path.stat().st_size > 100_000:
            continue
        if "error" in (cells := read(path.read_bytes())) or cells["is_series"]:
            continue
        whole = gf.read(path)
        whole.summary()  # finds the totals
        totals = whole.source.interpretation.total_rows
        for _ in range(2):  # as opened, and with the reading that the first fit gives back
            on_page = table_of(question_of(json.dumps(cells).encode()))
            for column in whole.columns:
                if column.missing is not None and column.name in cells["names"]:
                    numbered = enumerate(values_of(whole, column.name), 1)
                    expected = [value for row, value in numbered if row not in totals]
                    assert values_of(on_page, column.name) == expected, (path.name, column.name)
                    compared += 1
            cells["reading"] = ask("fit", cells)["reading"]
    assert compared > 100


@pytest.mark.parametrize(
    ("text", "rows", "expected"),
    [
        ("x;y / 1,5;1.250 / 2;1.100", [["1", "1.250"], ["2", "1.100"]], [1250, 1100]),
        ("x;y / 1,5;1 / 2;3", [["1", "3,500"], ["2", "3"]], [3.5, 3]),
        ("x,y / 1,1.120 / 2,1.100", [["1", "1.120"], ["2", "850"]], [1.12, 850]),
        ("x,y / 1,1.5 / 2,2.5", [["1", "1,5"], ["2", "2,25"]], [1.5, 2.25]),
        ("x,y / 1,59:30 / 2,1:02:10", [["1", "59:30"], ["2", "12:00"]], [3570, 720]),
        ("x,y / 1,2 / 2,3 / 3,4", [["1", "2"], ["2", "3"], ["3", "-999"]], [2, 3, -999]),
        ("x,y / 1,oak / 2,NA / 3,elm", [["1", "EU"], ["2", "NA"], ["3", "US"]], ["EU", None, "US"]),
    ],
    ids=["proof deleted", "no mark yet", "point", "all retyped", "times", "typed code", "NA"],
)
def test_an_edit_does_not_change_the_reading(text, rows, expected):
    assert values(opened(text), "y", rows=rows) == expected


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x;y / 1;1,5 / 2;1,250", ["1,250", "3.5", "4.5"]),
        ("x,y / 1,25/03/2024 / 2,01/04/2024", ["01/04/2024", "03/25/2024", "03/26/2024"]),
    ],
)
def test_cells_in_another_convention_are_refused_if_they_would_change_a_value(text, cells):
    scene = ask("fit", opened(text), rows=[[str(at), cell] for at, cell in enumerate(cells)])
    assert (scene["error"]["row"], scene["bad_columns"]) == (2, [1])


@pytest.mark.parametrize(
    ("text", "advice", "options", "expected"),
    [
        ("x\ty / 1\t1,234 / 2\t2,500", "set “Decimal mark” to 1,5", {"decimal": ","}, [1.234, 2.5]),
        ("x;y / 1;1.234 / 2;2.500", "set “Decimal mark” to 1,5", {"decimal": ","}, [1234, 2500]),
        (
            "x,y / 1,2 / 2,-999 / 3,4",
            "set “Missing mark” to -999",
            {"missing": "-999"},
            [2, None, 4],
        ),
        (
            "x,y / 1,2 / 2,-999 / 3,4",
            "if it is data, set “Missing mark” to nothing.",
            {"missing": "nothing"},
            [2, -999, 4],
        ),
        (
            "x,y / 1,5% / 2,6% / 3,0.07",
            "set “Percentages” to fractions;",
            {"percent": "fraction"},
            [0.05, 0.06, 0.07],
        ),
    ],
)
def test_a_doubt_names_the_field_that_settles_it(text, advice, options, expected):
    cells = opened(text)
    scene = ask("fit", cells)
    assert advice in scene["error"]["message"]
    assert ask("fit", cells, reading=scene["reading"])["error"] == scene["error"]
    assert values(cells, "y", options=options) == expected


def test_no_message_names_a_keyword_or_a_flag():
    texts = [
        "day,y / 01/02/2024,1 / 03/04/2024,2 / 05/06/2024,4",
        "1,2 / 2,3.O / 3,5 / 4,7",
        "g,y / oak,1 / NA,2 / elm,3 / oak,5",
        "g,y / EU,1 / NA,2 / US,3 / US,5",
        "g,y / a,1 / b,2 / c,4 / Total,7",
        "x,y / 1,2 / 2,3 /  / u,v / 1,2 / 3,4",
    ]
    for cells in map(opened, texts):
        said = json.dumps([cells, "error" in cells or ask("fit", cells)])
        assert not re.search(r"--[a-z]|gf\.|[a-z]=", said)


def test_totals_are_skipped_unless_they_are_asked_for():
    text = b"g,x,y\na,1,2\nb,2,3\nc,3,7\nTotal,6,12\n"
    cells = read(text)
    assert len(cells["rows"]) == 3 and "set “Totals” to data" in cells["notes"][0]
    kept = read(text, keep_totals="True") | {"predictors": [1]}
    assert ask("fit", kept, options={"keep_totals": "True"})["picture"]["count"] == 4


def test_a_lone_column_is_measured_with_the_one_that_numbers_it(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_CELLS", 5)
    assert "up to 2 rows of one column" in opened("y / 1 / 2 / 4")["error"]["message"]
    assert opened("y / 7 / 9")["rows"] == [["1", "7"], ["2", "9"]]


def test_only_the_cell_at_fault_is_named():
    cells = table({"x": [1, -2, 3, 4], "y": [1, 2, "x", 5]})
    assert ask("fit", cells)["bad_columns"] == [1]
    assert ask("fit", cells)["picture"]["rows"] == [0, 1, 3]
    cells["rows"][2][1] = "3"
    assert ask("fit", cells, curve="logarithmic")["bad_columns"] == [0]


def test_a_downloaded_table_opens_as_the_same_cells():
    cells = opened("id;t;y / 02134;-1,5;- / 1234567890123456789;2,250;-3 € / 7;3;4 €")
    again = read(reply_to("download", cells, topic="table.csv"))
    assert (again["rows"], again["reading"]) == (cells["rows"], cells["reading"])


@pytest.mark.parametrize(
    ("y", "written"),
    [
        ("1,5 2,5", (",", "")),
        ("5% 7%", (".", "%")),
        ("$5 $7", (".", "")),
        ("9:00 9:30", (None, "")),
    ],
)
def test_a_dragged_value_is_written_as_its_column_is(y, written):
    axis = ask("fit", table({"x": [1, 2], "y": y.split()}))["picture"]["y_axis"]
    assert (axis["decimal"], axis["unit"]) == written


def test_the_pickers_follow_a_formula():
    cells = table({"K": [1, 1, 2, 2], "t": D["x"], "y": D["y"], "z": [4, 2, 3, 1]})
    chosen = {"response": 3, "predictors": [0], "formula": "y = a*exp(-k*t)"}
    scene = ask("fit", cells, **chosen, curve="best", follows_formula=True)
    assert scene["picked"] == {"response": 2, "predictors": [1]}
    assert call_for(question_of(json.dumps(cells | chosen).encode())).model == "z ~ K"


DAYS = ["25/03/2024", "26/03/2024", "27/03/2024", "28/03/2024"]


@pytest.mark.parametrize(
    ("x", "y", "typed", "target", "forward", "backward"),
    [
        (["1,000", "2,000", "3,000", "4,000.0"], D["y"], "1,500", "2.2", "1.65", "2000"),
        (["1,0", "2,0", "3,0", "4,0"], D["y"], "1,500", "2,2", "1.65", "2"),
        (DAYS, D["y"], "01/04/2024", "2.2", "8.8", "2024-03-26"),
        ([2, 4, 6, 8], DAYS, "10", "01/04/2024", "2024-03-29", "16"),
    ],
)
def test_predictions_follow_the_reading(x, y, typed, target, forward, backward):
    answer = ask("predict", table({"x": x, "y": y}), inputs={"x": typed}, target=target)
    assert f"y ≈ {forward}<" in answer["forward"]["html"]
    assert f"x ≈ {backward}<" in answer["backward"]["html"]


def test_a_prediction_has_the_digits_of_its_interval():
    cells = table({"x": D["x"], "y": [101271 + y / 100 for y in D["y"]]})
    html = ask("predict", cells, inputs={"x": "2.5"})["forward"]["html"]
    # 101271.0275 ± 4.3027 × √(2.7 / 2 / 4) / 100
    assert "between 101271.003 and 101271.052" in html
