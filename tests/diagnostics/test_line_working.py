"""A line by hand, and working that a reader can repeat from the printed digits."""

import math
import re

import numpy as np
import pytest

import goodfit as gf
from goodfit.data.threads import tuned

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


def test_the_slope_and_intercept_by_hand():
    text = gf.fit("I(y + 2) ~ x", D).explain().to_text()
    for line in (
        "x̄ = Σx/n = 10/4 = 2.5",
        "Sxx = Σ(x − x̄)² = 2.25 + 0.25 + 0.25 + 2.25 = 5",
        "Sxy = Σ(x − x̄)(y − ȳ) = 2.625 + (-0.125) + (-0.375) + 3.375 = 5.5",
        "sx = √(Sxx/(n − 1)) = √(5/3) = 1.29099",
        "sy = √(SStot/(n − 1)) = √(8.75/3) = 1.70783",
        "intercept = ȳ − slope × x̄ = 4.75 − 1.1 × 2.5 = 2",
        "R² = (SStot − SSres)/SStot = (8.75 − 2.7)/8.75 = 0.691429",
    ):
        assert line in text


@pytest.mark.parametrize("block_rows", [None, 7])
def test_weights_expressions_and_hidden_rows(block_rows):
    x = np.arange(1.0, 61)
    y, w = np.cos(x) - np.log(x), 1 + x % 3
    with tuned(block_rows=block_rows):
        line = gf.fit("y ~ log(x)", {"x": x, "y": y}, weights=w).explain(rows=4).line
    dx = np.log(x) - np.average(np.log(x), weights=w)
    assert (line.sxx, line.sxy) == pytest.approx((w @ dx**2, w @ (dx * y)))
    assert line.squares == pytest.approx((w * dx**2)[[0, 1, -2, -1]])
    assert (line.slope, line.intercept) == pytest.approx(np.polyfit(np.log(x), y, 1, w=w**0.5))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ 0 + x", {}),
        ("y ~ x + x^2", {}),
        ("y ~ x", {"curve": "median_median"}),
        ("y ~ 1", {}),
        ("y ~ x | g", {}),
    ],
)
def test_only_a_least_squares_line_has_it(model, options):
    assert gf.fit(model, D | {"g": [1, 1, 2, 2]}, **options).explain().line is None


def by_hand(numbers):
    text = re.sub(r"√([\d.e+-]+)", r"√(\1)", numbers).replace("√", "sqrt")
    return eval(text.replace("−", "-").replace("×", "*"), {"sqrt": math.sqrt})


@pytest.mark.parametrize("seed", range(40))
def test_each_step_follows_from_its_printed_numbers(seed):
    rng = np.random.default_rng(seed)
    n, origin, level = rng.integers(3, 9), rng.choice([0, 2000, 1.7e9]), rng.choice([0, 1e7])
    x = rng.normal(0, 5, n)
    y = level + rng.choice([0, -3, 1e3]) * x + rng.normal(0, 1, n)
    weights = rng.uniform(1, 3, n) if seed % 3 == 0 else None
    text = gf.fit_xy(origin + x, y, weights=weights).explain().to_text()
    lines = re.sub(r"\n {6}(?=[-+−] )", " ", text).splitlines()
    steps = [line.split(" = ")[-2:] for line in lines if re.match(r"  \S.* = .* = ", line)]
    assert len(steps) == 20
    for numbers, result in steps:
        if "…" not in numbers:
            figures = max(6, len(re.sub(r"\D", "", result.partition("e")[0]).strip("0")))
            assert float(f"{by_hand(numbers):.{figures}g}") == float(result), numbers


def test_far_from_zero_the_table_keeps_the_digits_that_differ():
    text = gf.fit("I(y + 10000000) ~ x", D).explain().to_text()
    assert re.search(r"10000003 +10000002\.2 +0\.8 ", text)
    assert "= 10000002.75\n" in text


def test_a_balanced_design_has_no_slope_and_not_a_trace_of_rounding():
    data = {"x": np.repeat([1.1, 2.3, 4.7], 3), "y": np.tile([0.1, 0.7, 2.3], 3)}
    work = gf.fit("log(y) ~ log(x)", data).explain()
    assert (work.r2, work.r, work.line.slope, work.line.sxy) == (0, 0, 0, 0)
