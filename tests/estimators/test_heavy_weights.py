"""One heavy row's rounding must not make a fit exact, or a column constant."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import goodfit as gf
from goodfit.data.threads import tuned

LEVEL = 1.7e9


def table(rows=30, slope=0.003, noise=0.01, heavy=1e10):
    x = np.arange(rows) % 30.0
    y = LEVEL + slope * x + noise * np.random.default_rng(0).normal(size=rows)
    return pl.DataFrame({"x": x, "y": y, "w": np.where(np.arange(rows) == 7, heavy, 1.0)})


def exact_sums(data):
    """SSres and SStot of the weighted line, in rational arithmetic."""
    x, y, w = (np.array([*map(Fraction, data[name])]) for name in "xyw")
    x, y = x - w @ x / w.sum(), y - w @ y / w.sum()
    return float(w @ (y * y) - (w @ (x * y)) ** 2 / (w @ (x * x))), float(w @ (y * y))


@pytest.mark.parametrize("heavy", [1e10, 1e14])
@pytest.mark.parametrize("slope", [0.0, 0.003, 2.0])
@pytest.mark.parametrize("rows", [30, 20_000])
def test_an_equation_is_not_exact(rows, slope, heavy):
    data = table(rows, slope, heavy=heavy)
    ss_res, ss_tot = exact_sums(data)
    fit = gf.fit("y = a + b*x", data, weights="w")
    assert fit.rse == pytest.approx((ss_res / (rows - 2)) ** 0.5, rel=1e-4)
    assert fit.r2 == pytest.approx(1 - ss_res / ss_tot, abs=1e-4)
    assert fit.rows().height == rows
    line = gf.fit("y ~ x", data, weights="w").coefficients.row(1, named=True)
    assert fit.coef["b"] == pytest.approx(line["estimate"], abs=line["std_error"] / 100)


def test_a_curve_does_not_depend_on_its_level():
    data = table(slope=0).with_columns(pl.col("y") + (pl.col("x") / 10).exp())
    model = "y = a + b*exp(c*x)"
    far = gf.fit(model, data, weights="w")
    near = gf.fit(model, data.with_columns(pl.col("y") - LEVEL), weights="w")
    assert [far.rse, far.coef["c"]] == pytest.approx([near.rse, near.coef["c"]], rel=1e-4)


def test_an_exact_equation_stays_exact():
    assert gf.fit("y = a + b*x", table(noise=0), weights="w").rse == 0
    assert np.isnan(gf.fit("y = a + b*x", table(slope=0, noise=0), weights="w").r2)


@pytest.mark.parametrize("block_rows", [7, 100])
def test_scored_columns_are_not_constant(block_rows):
    data = table().with_columns(p=pl.when(pl.col("w") > 1).then("y").otherwise(pl.col("y") + 0.005))
    ss_tot = exact_sums(data)[1]
    with tuned(block_rows=block_rows):
        score = gf.score("y", "p", data=data.lazy(), weights="w")
    assert score.r2 == pytest.approx(1 - 29 * 0.005**2 / ss_tot, rel=1e-4)
    assert 0.9 < score.r < 1
