"""Stata, SPSS and SAS files: value labels, dates and declared missing values."""

import sys
from datetime import date

import pandas as pd
import pyreadstat
import pytest
from data.tables import upload, values

import goodfit as gf
from goodfit.data.opening import open_source
from goodfit.errors import GoodfitError

DAY = 86_400
SINCE_1960, SINCE_1582 = 3653, (date(1970, 1, 1) - date(1582, 10, 14)).days


@pytest.fixture
def write(tmp_path):
    def write(kind, columns, **settings):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), tmp_path / "f.csv", **settings)
        return tmp_path / "f.csv"

    return write


def test_the_reported_stata_file(shared):
    fit = gf.fit("y ~ x", shared / "reported" / "stata.dta")
    assert fit.r2 == pytest.approx(0.049823, abs=5e-7)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("dta", {}),
        ("dta", {"version": 8}),
        ("sav", {}),
        ("sav", {"compress": True}),
        ("xport", {}),
        ("xport", {"file_format_version": 5}),
    ],
)
def test_each_format_is_told_by_its_content(write, kind, settings):
    path = write(kind, {"x": [1.5, None, 3], "g": ["a", "", "b"]}, **settings)
    expected = {"x": [1.5, None, 3], "g": ["a", None, "b"]}
    assert values(path) == values(upload(path.read_bytes())) == expected
    with pytest.raises(GoodfitError, match="cannot be read"):
        upload(path.read_bytes()[:90])


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_value_labels_are_levels_in_the_order_of_their_codes(write, kind):
    labels = {"g": {1: "low", 2: "high", 3: "other", 4: "other"}}
    source = open_source(write(kind, {"g": [2, 1, None, 4]}, variable_value_labels=labels))
    assert values(source) == {"g": ["high", "low", None, "other (4)"], "g_code": [2, 1, None, 4]}
    assert source.column_type("g").declared_levels == ("low", "high", "other (3)", "other (4)")
    assert source.index_columns == {"g_code"}


def test_a_scale_with_labelled_ends_is_numbers(write):
    labels = {"q": {1: "never", 5: "always"}}
    path = write("sav", {"q": [1, 2, 4, 5]}, variable_value_labels=labels)
    assert values(path) == {"q": [1, 2, 4, 5]}


@pytest.mark.parametrize("code", [-1, 99])
def test_a_labelled_code_apart_from_the_numbers_is_asked_about(write, code):
    columns = {"x": [1, 2, 3], "age": [0, code, 40]}
    path = write("dta", columns, variable_value_labels={"age": {code: "refused"}})
    assert values(path, "x") == {"x": [1, 2, 3]}
    with pytest.raises(GoodfitError, match=f"{code} is labelled 'refused'.*missing="):
        values(path)
    assert values(gf.read(path, missing=[code]))["age"] == [0, None, 40]


def test_declared_missing_values(write):
    path = write(
        "sav",
        {"x": [1, 97, 99, -1], "g": [1, 2, 9, 1], "s": ["a", "zz", "b", "a"]},
        missing_ranges={"x": [{"lo": 97, "hi": 99}, -1], "g": [9], "s": ["zz"]},
        variable_value_labels={"g": {1: "no", 2: "yes", 9: "refused"}, "s": {"a": "Alpha"}},
    )
    assert values(path, "x", "g", "s") == {
        "x": [1, None, None, None],
        "g": ["no", "yes", None, "no"],
        "s": ["Alpha", None, "b", "Alpha"],
    }
    path = write(
        "dta",
        {"x": [1, "a", 3], "g": [1, "a", 1]},
        missing_user_values={"x": ["a"], "g": ["a"]},
        variable_value_labels={"x": {"a": "refused"}, "g": {1: "yes", "a": "refused"}},
    )
    assert values(path, "x", "g") == {"x": [1, None, 3], "g": ["yes", None, "yes"]}


@pytest.mark.parametrize(
    ("kind", "display", "stored", "read_as", "expected"),
    [
        ("dta", "%td", SINCE_1960 + 2, "date", 2),
        ("dta", "%tdDD/NN/CCYY", 0, "date", -SINCE_1960),
        ("dta", "%tc", SINCE_1960 * DAY * 1000 + 1500, "datetime", 1.5),
        ("dta", "%tm", 700, "number", 700),
        ("sav", "EDATE10", (SINCE_1582 + 2) * DAY, "date", 2),
        ("sav", "DATETIME20", SINCE_1582 * DAY + 90, "datetime", 90),
        ("sav", "TIME8", 30 * 3600, "number", 30 * 3600),
        ("xport", "DDMMYY10.", SINCE_1960 + 2, "date", 2),
        ("xport", "DATETIME20.", SINCE_1960 * DAY + 90, "datetime", 90),
        ("xport", "TIME8.", 30 * 3600, "number", 30 * 3600),
    ],
)
def test_dates_and_times(write, kind, display, stored, read_as, expected):
    path = write(kind, {"t": [float(stored), None], "x": [1, 2]}, variable_format={"t": display})
    assert open_source(path).column_type("t").kind == read_as
    assert values(path)["t"] == [expected, None]


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(GoodfitError, match=r"of SAS.*uv tool install '\.\[readstat\]'"):
        upload(bytes(12) + b"\xc2\xea\x81\x60\xb3\x14\x11\xcf")
