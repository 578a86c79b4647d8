"""Deming's line, against the principal axis of the scaled points and against simulation."""

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main


@pytest.fixture
def methods(shared):
    return pl.read_csv(shared / "reported/methods.csv")


def deming(data, **keywords):
    return gf.fit("y ~ x", data, curve="deming", **keywords)


def test_the_slope_is_steeper_than_least_squares(methods):
    assert deming(methods).coef["m"] == pytest.approx(0.886148, abs=5e-7)


@pytest.mark.parametrize("ratio", [0.01, 1, 4])
@pytest.mark.parametrize("sign", [1, -1])
def test_it_is_the_principal_axis_once_the_errors_are_equal(methods, ratio, sign):
    x, y = methods["x"].to_numpy(), sign * methods["y"].to_numpy()
    axis = np.linalg.eigh(np.cov(x, y / ratio**0.5))[1][:, -1]
    slope = axis[1] / axis[0] * ratio**0.5
    fit = deming({"x": x, "y": y}, ratio=ratio)
    assert fit.coef == pytest.approx({"m": slope, "b": y.mean() - slope * x.mean()})
    swapped = deming({"x": y, "y": x}, ratio=1 / ratio)
    assert swapped.coef["m"] == pytest.approx(1 / slope)


def test_with_no_error_in_x_it_is_least_squares(methods):
    columns, weights = ["estimate", "std_error"], np.linspace(1, 3, len(methods))
    line = gf.fit("y ~ x", methods, curve="linear", weights=weights).coefficients[columns]
    found = deming(methods, ratio=1e14, weights=weights).coefficients[columns]
    np.testing.assert_allclose(found, line, rtol=1e-9)


def test_the_limits_cover_the_true_line():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        truth = rng.normal(10, 2, 50)
        data = {"x": truth + rng.normal(0, 1, 50), "y": 3 + 1.5 * truth + rng.normal(0, 2, 50)}
        table = deming(data, ratio=4).coefficients
        covered.append(
            (table["ci_low"].to_numpy() < [1.5, 3]) & (table["ci_high"].to_numpy() > [1.5, 3])
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def test_an_exact_line_far_from_zero():
    x = 1.7e9 + np.arange(6.0)
    fit = deming({"x": x, "y": 2 * np.arange(6.0) + 1})
    assert (fit.coef["m"], fit.r2) == pytest.approx((2, 1))


def test_groups_are_fitted_as_on_their_own(methods):
    data = methods.with_columns(g=pl.int_range(pl.len()) % 2)
    table = gf.fit_groups("y ~ x", data, by="g", curve="deming", ratio=2)
    assert table["r2"][1] == pytest.approx(deming(data, where="g == 1", ratio=2).r2)


def test_the_command_takes_a_ratio(shared, methods):
    words = ["fit", str(shared / "reported/methods.csv"), "--curve", "deming", "--ratio", "4"]
    assert deming(methods, ratio=4).equation in CliRunner().invoke(main, words).output


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ratio": 2}, "goes with curve"),
        ({"ratio": 2, "curve": "linear"}, "goes with curve"),
        ({"curve": "deming", "ratio": 0}, "above 0"),
        ({"curve": "deming", "ratio": "2"}, "above 0"),
        ({"curve": "deming", "sigma": 1}, "takes no sigma"),
        ({"curve": "deming", "fixed": {"b": 0}}, "fixed values"),
        ({"curve": "deming", "errors": "HC3"}, "Deming"),
        ({"curve": "deming", "method": "robust"}, "method of its own"),
    ],
)
def test_what_it_cannot_do_is_refused(methods, keywords, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit("y ~ x", methods, **keywords)


def test_uncorrelated_points_have_no_line():
    with pytest.raises(gf.GoodfitError, match="uncorrelated"):
        deming({"x": [-1, 1, -1, 1], "y": [2, 2, -2, -2]})
