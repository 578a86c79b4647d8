import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main

CALCULATOR = {"x": [2, 4, 6, 8, 10, 12], "y": [20, 9, 6, 11, 21, 30]}
LINE = {"x": [1, 2, 3, 4, 5, 6], "y": [2.1, 3.9, 6.2, 7.8, 10.1, 12.0]}


@pytest.mark.parametrize(
    ("model", "options"),
    [("y ~ x", {"curve": "quadratic"}), ("y ~ poly(x, 2)", {}), ("y = a*(x - h)^2 + k", {})],
)
def test_the_calculator_curve_reaches_25_twice(model, options):
    table = gf.fit(model, CALCULATOR, **options).invert(25)
    assert table["x"].to_list() == pytest.approx([0.982286, 11.1019], rel=5e-6)
    assert table["extrapolated"].to_list() == [True, False]


@pytest.mark.parametrize(("interval", "new"), [("prediction", 1), ("confidence", 0)])
def test_a_line_has_fiellers_limits(interval, new):
    x, y = (np.array(LINE[name], float) for name in "xy")
    slope, intercept = np.polyfit(x, y, 1)
    # t is R's qt(0.975, 4). The limits solve (7 - ŷ)² = t²s²(new + 1/n + (x - x̄)²/Sxx).
    spread = 2.7764451051977987**2 * np.sum((y - intercept - slope * x) ** 2) / 4
    gap = 7 - y.mean()
    quadratic = [slope**2 - spread / 17.5, -2 * slope * gap, gap**2 - spread * (new + 1 / 6)]
    row = gf.fit("y ~ x", LINE).invert(7, interval).row(0, named=True)
    assert row["x"] == pytest.approx((7 - intercept) / slope, rel=1e-12)
    assert [row["low"], row["high"]] == pytest.approx(sorted(np.roots(quadratic) + 3.5), rel=1e-10)


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "1/x^2"},
        {"curve": "power"},
        {"curve": "power", "log_fit": True},
        {"curve": "logarithmic"},
    ],
)
def test_the_prediction_band_meets_y_at_the_limits(options):
    fit = gf.fit("y ~ x", LINE, **options)
    _, x, low, high, _ = fit.invert(7).row(0)
    band = fit.predict([low, x, high], "prediction")
    assert [band["high"][0], band["predicted"][1], band["low"][2]] == pytest.approx([7] * 3)


def test_a_slope_that_may_be_zero_gives_no_limits():
    row = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).invert(3).row(0, named=True)
    assert (row["low"], row["high"]) == (-math.inf, math.inf)


def test_a_value_that_is_not_reached_keeps_its_row():
    table = gf.fit("y ~ x + x^2", CALCULATOR).invert([0, None, 10])
    assert table["y"].to_list() == [0, None, 10, 10]
    assert table["x"].is_null().to_list() == [True, True, False, False]


def test_a_touch_and_a_close_pair_are_found_and_a_pole_is_not():
    x = np.array([-2.0, -1, 0.5, 1, 3])
    parabola = gf.fit("y ~ x + x^2", {"x": x, "y": (x - 0.3) ** 2 + 1})
    assert parabola.invert(1)["x"].to_list() == pytest.approx([0.3], abs=1e-6)
    assert parabola.invert(1 + 1e-10)["x"].to_list() == pytest.approx([0.29999, 0.30001], abs=1e-8)
    hyperbola = gf.fit("y ~ I(1/(x - 0.1))", {"x": x, "y": 2 / (x - 0.1)})
    assert hyperbola.invert(4)["x"].to_list() == pytest.approx([0.6])


def test_every_crossing_of_a_wave_is_found():
    x = np.linspace(0, 100, 400)
    found = gf.fit("y ~ sin(x)", {"x": x, "y": np.sin(x)}).invert(0).filter(extrapolated=False)
    assert found["x"].to_list() == pytest.approx(np.pi * np.arange(32), abs=1e-9)


@pytest.mark.parametrize(
    ("model", "message"), [("y ~ x + z", "one predictor"), ("y ~ factor(z)", "is a factor")]
)
def test_only_a_curve_can_be_read_backwards(model, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, LINE | {"z": [1, 2, 1, 2, 2, 1]}).invert(5)


def test_on_the_command_line():
    words = ["fit", "examples/calculator.csv", "--curve", "quadratic", "--invert", "25,0"]
    rows = json.loads(CliRunner().invoke(main, [*words, "--json"]).stdout)["inversions"]
    assert [row["x"] for row in rows[:2]] == pytest.approx([0.982286, 11.1019], rel=5e-6)
    assert rows[2]["x"] is None
    assert "not reached" in CliRunner().invoke(main, words).stdout
