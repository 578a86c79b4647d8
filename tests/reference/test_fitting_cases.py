"""Small fits on which other tools have gone wrong. The answers are R's, or worked by hand."""

import math

import numpy as np
import pytest

import goodfit as gf

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


def near(value):
    return pytest.approx(value, abs=5e-7)


def noted(fit, *words):
    return any(all(word in note for word in words) for note in fit.notes)


def assert_as_d(fit, slope_scale=1):
    slope = fit.estimates.coefficients[1]
    assert (slope.estimate * slope_scale, fit.r2, slope.p) == near((1.1, 0.691429, 0.168478))
    assert (fit.rse, fit.rmse, fit.aic) == near((1.161895, 0.821584, 15.779338))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-12, 0), (1e15, 0), (1, 1e9)])
def test_units_and_origin_of_x_change_nothing(scale, shift):
    assert_as_d(gf.fit("y ~ x", D | {"x": np.array(D["x"]) * scale + shift}), scale)


def test_through_the_origin_both_r2s_are_labelled():
    fit = gf.fit("y ~ 0 + x", {"x": [1, 2, 3], "y": [11, 12, 13]})
    assert (fit.r2, fit.r2_uncentered) == near((-20.428571, 0.901251))
    assert "Centred R-squared:  -20.43," in str(fit)
    assert "Uncentred R-squared:  0.9013," in str(fit)


def test_columns_that_span_a_constant_count_as_an_intercept():
    data = {"g": ["a", "a", "b", "b"], "y": [10, 12, 13, 15]}
    fit = gf.fit("y ~ 0 + g", data)
    assert (fit.r2, fit.f) == near((0.692308, 4.5))
    assert math.isnan(fit.r2_uncentered)


def test_a_constant_response_has_no_r2():
    fit = gf.fit("y ~ x", {"x": [1, 2, 3], "y": [0.1, 0.1, 0.1]})
    assert math.isnan(fit.r2)
    assert noted(fit, "R²", "undefined")
    assert "R² is undefined" in str(fit.summary())


def test_no_rows():
    with pytest.raises(gf.GoodfitError, match="rows"):
        gf.fit("y ~ x", {"x": [], "y": []})


def test_one_row():
    try:
        fit = gf.fit("y ~ x", {"x": [1], "y": [2]})
    except gf.GoodfitError as error:
        assert "row" in str(error)
    else:
        assert math.isnan(fit.r2) and math.isnan(fit.coef["x"]) and fit.notes


def test_a_constant_predictor_is_named():
    fit = gf.fit("y ~ dose", {"dose": [2, 2, 2], "y": [1, 2, 6]})
    assert math.isnan(fit.coef["dose"])
    assert fit.coef["(Intercept)"] == near(3)
    assert noted(fit, "dose")


def test_two_points_give_a_line_and_no_tests():
    fit = gf.fit("y ~ x", {"x": [1, 3], "y": [4, 10]})
    assert (*fit.coef.values(), fit.r2) == near((1, 3, 1))
    assert all(
        math.isnan(row.std_error) and math.isnan(row.p) for row in fit.estimates.coefficients
    )
    assert "ALL 2 residuals are 0: no residual degrees of freedom!" in str(fit.summary())
    assert "F-statistic:   NaN on 1 and 0 DF,  p-value: NA" in str(fit.summary())


def test_a_redundant_column_is_named_and_left_out():
    fit = gf.fit("y ~ x + z", D | {"z": [2, 4, 6, 8]})
    assert math.isnan(fit.coef["z"]) and noted(fit, "z")
    assert_as_d(fit)


def test_a_duration_is_redundant_beside_its_two_timestamps():
    rng = np.random.default_rng(0)
    start = np.round(1.7e9 + rng.uniform(0, 1e6, 50), 3)
    duration = np.round(rng.uniform(1, 100, 50), 3)
    end = np.round(start + duration, 3)
    data = {"start": start, "end": end, "duration": duration, "y": rng.normal(size=50)}
    fit = gf.fit("y ~ start + end + duration", data)
    assert [term for term, value in fit.coef.items() if math.isnan(value)] == ["duration"]


@pytest.mark.parametrize("shift", [0, 100])
def test_weighted_r2_is_about_the_weighted_mean(shift):
    data = D | {"y": np.array(D["y"]) + shift}
    assert gf.fit("y ~ x", data, weights=[1, 1, 1, 5]).r2 == near(0.836877)


def test_a_zero_weight_drops_its_row():
    fit = gf.fit("y ~ 1", {"y": [0, 10, 99], "w": [1, 4, 0]}, weights="w")
    assert (fit.coef["(Intercept)"], fit.n) == near((8, 2))


def test_missing_values_drop_their_rows():
    fit = gf.fit("y ~ x", {"x": [1, 2, 3, 50, None], "y": [2, 4, 6, None, 7]})
    assert (fit.coef["x"], fit.n, fit.n_dropped) == near((2, 3, 2))


@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_narrow_types_neither_wrap_nor_round(dtype):
    x = np.array([99_998, 99_999, 100_001, 100_004])
    narrow = gf.fit("y ~ I(x^2)", {"x": x.astype(dtype), "y": np.array(D["y"], dtype)})
    squares = x**2 - 10**10
    assert narrow.coef["I(x^2)"] == pytest.approx(np.polyfit(squares, D["y"], 1)[0], rel=1e-10)


def test_a_bare_square_is_the_quadratic():
    fit = gf.fit("y ~ x + x^2", D)
    assert fit.coef == near({"(Intercept)": 1.25, "x": -0.15, "I(x^2)": 0.25})


def test_an_unknown_function_is_refused_at_its_place():
    with pytest.raises(gf.GoodfitError) as refusal:
        gf.fit("y ~ print(x)", D)
    lines = str(refusal.value).split("\n")
    at = next(index for index, line in enumerate(lines) if line.strip().startswith("^"))
    assert lines[at - 1][lines[at].index("^") :].startswith("print")


def test_sequential_sums_of_squares():
    rows = gf.fit("y ~ x + g", D | {"g": ["a", "a", "b", "b"]}).anova().rows
    assert {row.term: row.ss for row in rows} == near({"x": 6.05, "g": 2.45, "Residuals": 0.25})


def test_an_unseen_level_is_named():
    fit = gf.fit("y ~ colour", D | {"colour": ["red", "blue", "red", "blue"]})
    with pytest.raises(gf.GoodfitError, match="green"):
        fit.predict({"colour": ["green"]})
