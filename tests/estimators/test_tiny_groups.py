"""Groups with no rows to spare are fitted or refused together, as each would be alone."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import goodfit as gf
from goodfit.estimators.grouped import batched, each


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    g = np.repeat(np.arange(60), np.arange(60) % 6 + 1)
    x, z, y, w = rng.gamma(2, size=(4, len(g)))
    x[g == 7], y[g == 13], z[g == 20], y[5] = 1, 2, x[g == 20] + 1e-3 * z[g == 20], np.nan
    return pl.DataFrame({"g": g, "x": x, "z": z, "y": y, "w": w, "f": rng.choice([*"abc"], len(g))})


@pytest.mark.parametrize(
    "model",
    ["y ~ x", "y ~ x + z", "y ~ 0 + x + z", "y ~ x + f", "y ~ poly(x, 2)", "y ~ x + offset(z)"],
)
@pytest.mark.parametrize(
    "options",
    [{}, {"weights": "w"}, {"errors": "HC1"}, {"confint": "wald"}],
    ids=str,
)
def test_as_each_alone(frame, model, options, monkeypatch):
    together = gf.fit_groups(model, frame, by="g", **options)
    monkeypatch.setattr(batched, "_WIDEST", 0)
    alone = gf.fit_groups(model, frame, by="g", **options)
    if "offset" in model:  # only a fit of its own says what R² is then about
        together, alone = together.drop("note"), alone.drop("note")
    assert_frame_equal(together, alone, rel_tol=1e-8, check_column_order=False)


def test_few_need_a_fit_of_their_own(frame, monkeypatch):
    calls, solve = [], each.solve
    monkeypatch.setattr(each, "solve", lambda *given: calls.append(1) or solve(*given))
    gf.fit_groups("y ~ x", frame, by="g")
    assert len(calls) == 3  # the first single row, a constant x and a constant y


def test_a_line_through_two_points():
    fits = gf.fit_groups("y ~ x", {"g": [1, 1, 2], "x": [1, 3, 1], "y": [5, 9, 1]}, by="g")
    assert fits.select("r2", "(Intercept)", "x").row(0) == pytest.approx((1, 3, 2))


def test_values_are_derived_without_errors():
    table = {"g": [1, 1], "x": [1, 3], "y": [5, 9]}
    fits = gf.fit_groups("y ~ x", table, by="g", derive="d = 2*x")
    assert fits.select("d", "d_std_error").row(0) == (pytest.approx(4), None)


def test_single_rows_throughout_are_refused():
    with pytest.raises(gf.GoodfitError, match="No group could be fitted"):
        gf.fit_groups("y ~ x", {"g": [1, 2, 3], "x": [1, 3, 1], "y": [5, 9, 1]}, by="g")
