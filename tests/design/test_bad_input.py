from datetime import date

import numpy as np
import pytest

import goodfit as gf

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5], "g": list("aabb")}


@pytest.mark.parametrize(
    ("model", "changes", "options", "message"),
    [
        ("y ~ log(x - 2)", {}, {}, r"log\(x - 2\).*'x' is 1, in row 1. log needs a value above 0"),
        ("y ~ I(1/(x - 3))", {}, {"exclude": [1]}, "'x' is 3, in row 3"),
        ("y ~ I(sqrt(2 - x) > 0)", {}, {}, r"sqrt\(2 - x\).*row 3"),
        ("y ~ x", {"x": [1, None, np.inf, 4]}, {}, "'x' is infinite in row 3"),
        ("y ~ x", {"x": [1, 2, "3o", 4]}, {}, "'3o' in row 3"),
        ("y ~ x", {"y": ["1", "3", "two", "5"]}, {}, "'y' should hold numbers.*'two' in row 3"),
        ("y ~ x", {"x": [1, 2, 3]}, {}, "'x' has 3 values but 'y' has 4"),
        ("y ~ x", {"x": [None] * 4}, {}, "No rows are left.*4 in 'x'"),
        ("y ~ x", {}, {"weights": [1, 1, -1, 1]}, "weight is -1 in row 3"),
        ("y ~ x", {}, {"weights": "1/(x - 2)^2"}, "'x' is 2, in row 2"),
        ("y ~ x", {}, {"weights": [1, 1, 1]}, "3 weights"),
        ("y ~ x", {}, {"weights": [1] * 5}, "5 weights"),
        ("y ~ x", {}, {"where": "x = 1"}, "write =="),
        ("y ~ x", {}, {"where": "x + 1"}, "needs a condition"),
        ("y ~ x", {}, {"where": "x > 9"}, "No rows are left.*where"),
        ("y ~ x", {}, {"exclude": [0]}, "counted from 1"),
        ("y ~ x", {}, {"exclude": [5]}, "row 5, but the table has 4"),
        ("y ~ poly(x, 4)", {}, {}, "at least 5 different values"),
        ("y ~ x * g + I(x^2)", {}, {}, "Too few rows"),
        ('y ~ relevel(g, "c")', {}, {}, "levels are 'a' and 'b'"),
    ],
)
def test_the_error_names_the_cause_and_the_place(model, changes, options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, D | changes, **options)


def test_the_first_bad_row_of_a_large_table_is_named():
    x = np.ones(100_000)
    x[5:] = -1
    with pytest.raises(gf.GoodfitError, match="in row 6"):
        gf.fit("y ~ log(x)", {"x": x, "y": x})


def test_a_typo_does_not_turn_measurements_into_a_factor():
    x = [str(k) for k in range(30)] * 2
    x[40] = "1O"
    with pytest.raises(gf.GoodfitError, match="'1O' in row 41"):
        gf.fit("y ~ x", {"x": x, "y": range(60)})


@pytest.mark.parametrize("rows", [30, 200_000])
def test_an_id_column_is_refused(rows):
    with pytest.raises(gf.GoodfitError, match="names rows rather than groups"):
        gf.fit("y ~ .", {"id": [f"r{k}" for k in range(rows)], "y": np.arange(rows)})


def test_where_understands_text_dates_and_missing_values():
    data = {
        "day": [date(2024, 1, k) for k in range(1, 7)],
        "g": ["a", "b", "a", None, "c", "a"],
        "y": [1, 2, 4, 8, 16, 32],
    }

    def mean(where):
        return gf.fit("y ~ 1", data, where=where).coef["(Intercept)"]

    assert mean('g != "a"') == 9
    assert mean('g %in% c("b", "c") | is.na(g)') == pytest.approx(26 / 3)
    assert mean('day >= "2024-01-05" and not g == "c"') == 32
    assert mean('g == "b" | y == 8') == 5


def test_no_prediction_where_the_data_did_not_determine_one():
    fit = gf.fit("y ~ x + z", D | {"z": [2, 4, 6, 8]})
    table = fit.predict({"x": [5, 5, None], "z": [10, 11, 1]})
    assert table["predicted"].to_list() == [pytest.approx(5.5), None, None]
    assert table["extrapolated"].to_list() == [True, True, False]
