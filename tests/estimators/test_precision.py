"""Hard problems, small and large, against exact rational arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from estimators.exact import ExactFit, fractions

import goodfit as gf
from goodfit.data.memory import MemorySource
from goodfit.design.evaluation import evaluate
from goodfit.formula.parser import parse_expression


def exact_fit(columns, y, weights=None):
    """The estimates and SSres, by elimination on fractions."""
    w = fractions(np.ones(len(y)) if weights is None else weights)
    fit = ExactFit([fractions(column) for column in columns], fractions(y), w)
    return np.array([*fit.estimates, fit.ss_res], dtype=float)


def found(fit):
    return [*fit.coef.values(), fit.ss_res]


@pytest.mark.parametrize("n", [50, 2500])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("offset", "apart", "noise"),
    [(0, 1, 1), (1e9, 1, 1), (0, 1e-3, 1), (0, 1, 1e-4), (1e3, 1e-9, 1e-3), (0, 1, 1e-11)],
)
def test_far_correlated_and_nearly_exact_columns(n, weighted, offset, apart, noise):
    rng = np.random.default_rng(5)
    a, b, e = rng.normal(size=(3, n))
    x, z = a + offset, a + apart * b
    y = 5 + 2 * x - 3 * z + noise * e
    w = rng.uniform(0.5, 2, n) if weighted else None
    fit = gf.fit("y ~ x + z", {"x": x, "z": z, "y": y}, weights=w)
    expected = exact_fit([np.ones(n), x, z], y, w)
    np.testing.assert_allclose(found(fit), expected, rtol=1e-10)


@pytest.mark.parametrize("levels", [3, 10])
def test_groups_far_apart_keep_their_digits(levels):
    rng = np.random.default_rng(6)
    g = np.arange(2100) % levels
    x = 1e6 * g + rng.normal(size=len(g))
    y = 3e6 * g + x + rng.normal(size=len(g))
    fit = gf.fit("y ~ x + factor(g)", {"x": x, "g": g, "y": y})
    columns = [np.ones(len(g)), x, *(1.0 * (g == k) for k in range(1, levels))]
    np.testing.assert_allclose(found(fit), exact_fit(columns, y), rtol=1e-12)


@pytest.mark.parametrize("model", ["y ~ t + I(t^2)", "y ~ I(t^2) + t", "y ~ poly(t, 2)"])
def test_a_quadratic_in_unix_seconds(model):
    rng = np.random.default_rng(7)
    seconds = np.arange(60.0)
    t, y = 1.7e9 + seconds, 3 + 0.01 * (seconds - 20) ** 2 + rng.normal(0, 0.1, 60)
    fit = gf.fit(model, {"t": t, "y": y})
    *estimates, ss_res = exact_fit([np.ones(60), t, [Fraction(v) ** 2 for v in t]], y)
    assert fit.ss_res == pytest.approx(ss_res, rel=1e-12)
    if "poly" not in model:
        ours = [fit.coef[name] for name in ("(Intercept)", "t", "I(t^2)")]
        np.testing.assert_allclose(ours, estimates, rtol=1e-12)
    expected = np.polyval(np.polyfit(seconds, y, 2), seconds)
    np.testing.assert_allclose(fit.predict(t)["predicted"], expected, rtol=1e-12)
    assert t[0] <= fit.x0 <= t[-1]


@pytest.mark.parametrize(
    "model",
    [
        "y ~ year",
        "y ~ year * g",
        "y ~ poly(year, 3) * g",
        "y ~ poly(t, 3, raw=TRUE) + I(z > 0)",
        "y ~ 0 + g + log(year):z",
        "y ~ year * z + offset(z - 1) + factor(k)",
    ],
)
def test_the_printed_equation_reproduces_the_fit(model):
    rng = np.random.default_rng(8)
    year, z = 2000.0 + np.arange(30), rng.normal(size=30)
    data = {"year": year, "t": year + 1.7e9, "z": z, "k": np.arange(30) % 4, "g": list("ab") * 15}
    data["y"] = 0.01 * (year - 2010) ** 2 + z + rng.normal(size=30)
    fit = gf.fit(model, data)
    columns = MemorySource.of(data).block(list(data), 0, 30).columns
    printed = evaluate(parse_expression(fit.equation.split(" = ", 1)[1]), columns)
    np.testing.assert_allclose(printed, fit.rows()["fitted"], atol=5e-4 * data["y"].std())


@pytest.mark.parametrize("n", [12, 5000])
def test_redundancy_is_told_from_ill_conditioning(n):
    rng = np.random.default_rng(9)
    a, b, c, y = rng.normal(size=(4, n))
    data = {"a": a, "b": b, "sum": 0.1 * a + 0.7 * b + 3, "near": a + 1e-11 * c, "y": y}
    fit = gf.fit("y ~ a + b + sum + near", data)
    assert [name for name, value in fit.coef.items() if np.isnan(value)] == ["sum"]


def test_a_redundant_lower_power_leaves_the_higher_one_estimated():
    x = np.arange(100.0, 110)
    y = np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3])
    fit = gf.fit("y ~ z + x + I(x^2)", {"x": x, "z": 2 * x, "y": y})
    assert np.isnan(fit.coef["x"])
    ours = [fit.coef[name] for name in ("(Intercept)", "z", "I(x^2)")]
    np.testing.assert_allclose(ours, exact_fit([np.ones(10), 2 * x, x * x], y)[:3], rtol=1e-12)


def test_shares_that_add_up_to_one_span_the_constant():
    share = np.array([0.1, 0.4, 0.3, 0.9, 0.7])
    data = {"a": share, "b": 1 - share, "y": [1, 3, 2, 5, 6]}
    spanned, plain = gf.fit("y ~ 0 + a + b", data), gf.fit("y ~ a", data)
    assert (spanned.r2, spanned.f) == pytest.approx((plain.r2, plain.f), rel=1e-12)


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_values_that_cannot_be_squared_are_refused(size):
    with pytest.raises(gf.GoodfitError, match=r"'x'.*other units"):
        gf.fit_xy(np.array([1, 2, 3, 4]) * size, [1, 3, 2, 5])


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("model", "reduced"),
    [
        ("a + b + total + c", "a + b + c"),
        ("a + b + total + twin", "a + b + twin"),
        ("0 + a + b + I(a - b) + c", "0 + a + b + c"),
        ("factor(town) + factor(region) + c", "factor(town) + c"),
        ("factor(town) + size + twin + a", "factor(town) + twin + a"),
    ],
)
def test_a_large_fit_with_redundant_columns_is_the_fit_without_them(model, reduced, weights):
    rng = np.random.default_rng(10)
    a, b, c, noise = rng.normal(5, 2, size=(4, 6000))
    town = rng.integers(30, size=6000)
    data = {"a": a, "b": b, "c": c, "total": a + b + 7, "twin": a + 1e-3 * c, "town": town}
    data |= {"region": town // 10, "size": np.sqrt(town), "w": 1 + c * c, "y": a + town + noise}
    fit, expected = (gf.fit(f"y ~ {m}", data, weights=weights) for m in (model, reduced))
    kept = fit.coefficients.drop_nulls("estimate")
    assert kept["term"].to_list() == list(expected.coef)
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(kept[column], expected.coefficients[column], rtol=1e-9)
    np.testing.assert_allclose(fit.predict(data)["predicted"], expected.rows()["fitted"], rtol=1e-9)


def test_columns_whose_ratio_cannot_be_squared_are_refused():
    with pytest.raises(gf.GoodfitError, match="other units"):
        gf.fit_xy(np.array([1, 2, 3, 4]) * 1e-100, np.array([1, 3, 2, 5]) * 1e100)
