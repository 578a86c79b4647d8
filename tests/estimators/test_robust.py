"""Robust fits: breakdown, exact fits, curves, long tables, and the rest of a Fit."""

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.errors import kind_of
from goodfit.estimators.solvers.mm import mm_regression

SHORT_AND_LONG = pytest.mark.parametrize("rows", [60, 9000])


def robust(model, data, **options):
    return gf.fit(model, data, method="robust", **options)


def table(rows=60, mean=lambda x: 2 + x, noise=0.1, share=0.25):
    """The `bad` rows are raised by 20 to 100."""
    rng = np.random.default_rng(1)
    x, bad = np.linspace(0.5, 10, rows), rng.permutation(rows) < share * rows
    y = mean(x) + noise * rng.normal(size=rows) + bad * rng.uniform(20, 100, rows)
    g, w = rng.choice(list("abc"), rows), rng.uniform(0.5, 2, rows)
    return pl.DataFrame({"x": x, "y": y, "g": g, "w": w, "bad": bad})


def numbers(fit):
    return [*fit.coef.values(), *fit.coefficients["std_error"], fit.rse, fit.r2, fit.r2_robust]


def assert_near_the_sound_rows(fit, model, data, **options):
    sound = gf.fit(model, data.filter(~pl.col("bad")), **options).coefficients
    gaps = (fit.coefficients["estimate"] - sound["estimate"]) / sound["std_error"]
    assert gaps.abs().max() < 1
    assert (fit.rows()["weight"] == 0).to_list() == data["bad"].to_list()


@SHORT_AND_LONG
@pytest.mark.parametrize(("column", "value"), [("y", 50), ("y", 1e100), ("x", -80), ("x", 1e15)])
def test_nearly_half_the_rows_cannot_move_it(rows, column, value):
    wild = pl.when("bad").then(value).otherwise(column).alias(column)
    data = table(rows, share=0.42).with_columns(wild)
    assert_near_the_sound_rows(robust("y ~ x", data), "y ~ x", data)


def test_every_level_of_a_wide_factor_finds_its_sound_rows():
    data = table(1200, share=0.15).with_columns(h=pl.int_range(1200) % 40)
    assert_near_the_sound_rows(robust("y ~ x + factor(h)", data), "y ~ x + factor(h)", data)


def test_levels_too_rare_for_a_plain_sample():
    level = pl.when(~pl.col("bad")).then((~pl.col("bad")).cum_sum()).otherwise(9).clip(0, 9)
    data = table(40_000).with_columns(h=level).with_columns(pl.col("y") + 7 * pl.col("h"))
    assert_near_the_sound_rows(robust("y ~ x + factor(h)", data), "y ~ x + factor(h)", data)


@SHORT_AND_LONG
@pytest.mark.parametrize(
    ("model", "mean", "expected"),
    [
        ("y ~ x", lambda x: 0.1 + 0.3 * x, [0.1, 0.3]),
        ("y ~ x", lambda x: 0 * x, [0, 0]),
        ("y ~ exp(2*x)", lambda x: 0.1 + 0.3 * np.exp(2 * x), [0.1, 0.3]),
        ("y = a*exp(b*x)", lambda x: 2 * np.exp(0.3 * x), [2, 0.3]),
    ],
)
def test_most_rows_exactly_on_the_fit(rows, model, mean, expected):
    data = table(rows, mean, noise=0, share=0.45)
    fit = robust(model, data, weights="w")
    assert_allclose(list(fit.coef.values()), expected, rtol=1e-7, atol=1e-12)
    assert fit.rse == 0 and fit.coefficients["std_error"].max() == 0
    assert fit.rows()["weight"].to_list() == (~data["bad"]).cast(float).to_list()


def test_an_exact_fit_can_be_checked():
    assert "exactly" in str(robust("y ~ x", table(noise=0)).check())


def test_every_row_on_the_line():
    fit = robust("y ~ x", table(noise=0, share=0))
    assert (fit.r2, fit.r2_robust, fit.rse) == (1, 1, 0)
    assert fit.rows()["weight"].min() == 1


@SHORT_AND_LONG
@pytest.mark.parametrize(
    ("model", "curve", "mean"),
    [
        ("y ~ x", "quadratic", lambda x: x * x - x),
        ("y ~ x", "exponential", lambda x: 2 * np.exp(0.3 * x)),
        ("y ~ x", "logistic", lambda x: 10 / (1 + 20 * np.exp(-0.8 * x))),
        ("y ~ x", "sinusoidal", lambda x: 3 * np.sin(2 * x + 1)),
        ("y = a*x/(b + x)", None, lambda x: 5 * x / (2 + x)),
    ],
)
def test_curves(rows, model, curve, mean):
    data = table(rows, mean)
    fit = robust(model, data, curve=curve)
    assert_near_the_sound_rows(fit, model, data, curve=curve)
    assert "calculator_fit" not in map(kind_of, fit.notes)


@SHORT_AND_LONG
def test_a_line_typed_as_an_equation(rows):
    data = table(rows)
    typed, line = robust("y = a + b*x", data, weights="w"), robust("y ~ x", data, weights="w")
    assert_allclose([*numbers(typed), typed.f], [*numbers(line), line.f], rtol=2e-3)


def test_bounds_hold():
    assert robust("y = a + b*x", table(), bounds={"b": (0, 0.9)}).coef["b"] == 0.9


@pytest.mark.parametrize("decimals", [0, 9])
def test_a_long_table_in_any_order_from_any_source(decimals, tmp_path):
    data = table(12_000, noise=1).with_columns(pl.col("x", "y", "w").round(decimals) + 1)
    data.write_csv(tmp_path / "long.csv")
    expected = numbers(robust("y ~ x + g", data, weights="w"))
    others = (
        data.sample(fraction=1, shuffle=True, seed=1),
        data.sort("y").lazy(),
        tmp_path / "long.csv",
        dd.from_pandas(data.to_pandas(), npartitions=3),
    )
    with tuned(block_rows=2500):
        for other in others:
            assert_allclose(numbers(robust("y ~ x + g", other, weights="w")), expected, rtol=1e-7)


def test_a_long_table_agrees_with_a_search_of_all_its_rows():
    data = table(9000, noise=8)
    fit = robust("y ~ x", data)
    whole = mm_regression(np.column_stack([np.ones(9000), data["x"]]), data["y"].to_numpy())
    gaps = (fit.coefficients["estimate"] - whole.coefficients) / fit.coefficients["std_error"]
    assert gaps.abs().max() < 0.01 and fit.rse == pytest.approx(whole.scale, rel=1e-4)


def test_measures_and_rows():
    data = table(share=0.05)
    fit = robust("y ~ x", data, exclude=[1])
    rows = fit.rows()
    spread = ((rows["observed"] - rows["observed"].mean()) ** 2).sum()
    assert fit.r2 == pytest.approx(1 - (rows["residual"] ** 2).sum() / spread)
    assert fit.n == 59 and np.isnan([fit.aic, fit.bic]).all()
    rejected = rows.filter(pl.col("weight") == 0)
    assert rejected["std_residual"].min() > 100
    (note,) = (note for note in fit.notes if kind_of(note) == "low_weight")
    assert note.startswith("Rows {}, {} and {} get".format(*rejected["row"]))


def test_wald_tests():
    data = table()
    small, fit = robust("y ~ x", data), robust("y ~ x + g", data)
    estimates, vcov = np.array(list(fit.coef.values())), fit.vcov

    def wald(at):
        return estimates[at] @ np.linalg.solve(vcov[at, at], estimates[at]) / len(estimates[at])

    assert fit.f == pytest.approx(wald(slice(1, 4)))
    assert fit.anova(type=2).rows[1].f == pytest.approx(wald(slice(2, 4)))
    assert gf.compare(small, fit).f == pytest.approx(wald(slice(2, 4)))
    assert robust("y ~ 0 + g + x", data).f == pytest.approx(fit.f, rel=1e-5)


def test_groups():
    data = table(150)
    groups = gf.fit_groups("y ~ x", data, by="g", method="robust")
    assert groups.filter(g="a")["x"][0] == pytest.approx(
        robust("y ~ x", data.filter(g="a")).coef["x"]
    )


@pytest.mark.parametrize(
    "options",
    [{"curve": "median_median"}, {"errors": "HC3"}, {"family": "poisson"}, {"start": {"a": 1}}],
)
def test_refusals(options):
    with pytest.raises(gf.GoodfitError):
        robust("y ~ x", table(), **options)
