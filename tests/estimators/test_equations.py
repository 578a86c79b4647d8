"""Typed equations."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import goodfit as gf

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
X = np.linspace(0.5, 10, 40)


@pytest.mark.parametrize(
    ("model", "y", "equation"),
    [
        ("a*exp(-b*x) + c", 5 * np.exp(-0.4 * X) - 2, "5*exp(-0.4*x) - 2"),
        ("a*exp(-b*x)", 5 * np.exp(0.4 * X), "5*exp(0.4*x)"),
        ("V*x/(K + x)", 8 * X / (2.5 + X), "8*x/(2.5 + x)"),
        ("a*x**b", 2 * X**1.5, "2*x^1.5"),
        ("a*exp(-((x - m)/s)^2)", 3 * np.exp(-(((X - 7) / 0.6) ** 2)), "3*exp(-((x - 7)/0.6)^2)"),
        ("a*sin(2*pi*x/T + p)", 3 * np.sin(2 * np.pi * X / 1.7 - 2), "3*sin(2*pi*x/1.7 - 2)"),
        ("a*tanh(b*x) + atan(x)", 2 * np.tanh(0.3 * X) + np.arctan(X), "2*tanh(0.3*x) + atan(x)"),
        ("a + b*(x - k)*(x > k)", 1 + 2 * np.maximum(X - 6.1, 0), "1 + 2*(x - 6.1)*(x > 6.1)"),
        ("a*e^(b*x)", 2 * np.exp(0.1 * X), "2*e^(0.1*x)"),
    ],
)
def test_an_equation_needs_no_start(model, y, equation):
    fit = gf.fit(f"y = {model}", {"x": X, "y": y})
    assert fit.equation == f"y = {equation}"
    assert fit.converged


def test_a_logistic_in_years():
    year = np.arange(1900, 2021, 10)
    fit = gf.fit(
        "y = c/(1 + a*exp(-b*x))", {"x": year, "y": 300 / (1 + np.exp(78.8 - 0.04 * year))}
    )
    assert fit.coef == pytest.approx({"c": 300, "a": math.exp(78.8), "b": 0.04}, rel=1e-8)


def test_several_predictors_text_and_a_transformed_left_side():
    z, g = np.cos(X), np.where(np.arange(40) % 3, "u", "v")
    y = np.exp(2 * X**0.5 * np.exp(-0.3 * z) + 0.7 * (g == "v"))
    fit = gf.fit("ln(y) = a*x^b*exp(c*z) + d*(g == 'v')", {"x": X, "z": z, "g": g, "y": y})
    assert fit.coef == pytest.approx({"a": 2, "b": 0.5, "c": -0.3, "d": 0.7})
    assert fit.predict({"x": 4, "z": 0, "g": "v"})["predicted"][0] == pytest.approx(4.7)
    assert "Parameters: 'a', 'b', 'c' and 'd'. Columns: 'x', 'z' and 'g'." in fit.notes


def test_a_linear_equation_is_the_regression():
    fit = gf.fit("y = b - m*x", D)
    assert fit.coef == pytest.approx({"b": 0, "m": -1.1}, abs=1e-12)
    found = [fit.r2, fit.r, fit.f_p, fit.rse, fit.aic]
    assert found == pytest.approx([0.691429, 0.831522, 0.168478, 1.161895, 15.779338], rel=5e-6)


def test_an_equation_without_parameters_is_judged_as_it_stands():
    fit = gf.fit("y = x", D)
    assert (fit.coef, fit.df_resid, fit.ss_res) == ({}, 4, pytest.approx(3))
    assert fit.r2 == pytest.approx(1 - 3 / 8.75)
    assert fit.rows()["leverage"].to_list() == [0] * 4
    assert fit.predict(7, "confidence").row(0)[:3] == (7, 7, 7)
    assert "judged as it" in str(fit.summary())


def test_a_letter_is_not_taken_for_a_column_of_the_other_case():
    fit = gf.fit("y = a*x + b", {"X": D["x"], "Y": D["y"], "A": [9, 7, 8, 1]})
    assert fit.coef["a"] == pytest.approx(1.1)
    assert "'a' was taken as a parameter, not as the column 'A'." in fit.notes
    assert "'x' was taken to mean the column 'X'." in fit.notes


def test_a_start_chooses_among_equal_minima():
    data = {"x": X, "y": np.exp(-X) + 3 * np.exp(-0.1 * X)}
    for b, d in ((2, 0.05), (0.05, 2)):
        fit = gf.fit("y = a*exp(-b*x) + c*exp(-d*x)", data, start={"b": b, "d": d})
        assert fit.coef["b"] == pytest.approx(1 if b > d else 0.1)


def test_a_start_that_leads_nowhere_is_not_held_to():
    fit = gf.fit("y = a*exp(b*x)", {"x": X, "y": 2 * np.exp(0.3 * X)}, start={"a": 1, "b": 1000})
    assert fit.coef == pytest.approx({"a": 2, "b": 0.3})


def test_a_parameter_at_its_bound():
    fit = gf.fit("y = m*x + b", D, bounds={"b": (1, None)})
    assert fit.coef == pytest.approx({"m": 23 / 30, "b": 1})  # Σx(y − 1)/Σx²
    assert fit.converged
    assert [math.isnan(row.std_error) for row in fit.estimates.coefficients] == [False, True]


def test_a_fit_that_runs_off_is_not_reported_as_converged():
    fit = gf.fit("y = V*x/(K + x)", {"x": X, "y": 2 * X})
    assert not fit.converged
    assert "cannot determine 'V' and 'K'" in fit.notes[0]
    assert all(math.isnan(row.std_error) for row in fit.estimates.coefficients)


def test_threads_get_the_same_answer():
    def fitted(rate):
        return gf.fit("y = a*exp(-b*x) + c", {"x": X, "y": np.exp(-rate * X) + 1}).coef["b"]

    rates = np.linspace(0.1, 1, 8)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fitted, rates)) == pytest.approx(rates)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y = a*b*x + c", {}, "cannot determine 'a' and 'b':"),
        ("y = a*exp(b*x + c)", {}, "cannot determine 'a' and 'c':"),
        ("y = a*exp(b*tme)", {}, "'tme' is not a column. Did you mean 'time'"),
        ("y = a*x^2 + b*tme", {}, "cannot determine 'b' and 'tme'.*Did you mean 'time'"),
        ("y = a*log(x - 2)", {}, "row 1"),
        ("y = sqrt(b - x)*log(x - b)", {}, "no finite value"),
        ("y = a*open(x)", {}, "no function 'open'"),
        ("y = a*x + is.na(b)", {}, "no derivative"),
        ("y = a + b*x + c*x^2 + d*x^3 + e*x^4", {}, "5 parameters .* only 4 usable rows"),
        ("y = a*x", {"start": {"b": 1}}, "'b', which is not a parameter"),
        ("y = a*x", {"start": {"x": 1}}, "'x' is a column"),
        ("y = a*x", {"start": [1]}, "start is a dict"),
        ("y = a*x", {"start": {"a": math.nan}}, "finite number"),
        ("y = a*x", {"bounds": {"a": (2, 1)}}, r"Give \(low, high\)"),
        ("y = a*x", {"bounds": {"a": 3}}, r"Give \(low, high\)"),
        ("y = a*x", {"start": {"a": 5}, "bounds": {"a": (0, 1)}}, "outside its bounds"),
        ("y = " + "+".join(f"(a{i}*x + b{i})" for i in range(51)), {}, "the limit is 100"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, D | {"time": [1, 4, 2, 8]}, **options)
