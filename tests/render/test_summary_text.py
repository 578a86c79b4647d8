"""What the summary says where R has no layout to follow."""

import math
from dataclasses import replace

import pytest

import goodfit as gf
from goodfit.render.meaning import meaning
from goodfit.results.summary import Coefficient

X = [1, 2, 3, 4]


def line(y, model="y ~ x", **options):
    return gf.fit(model, {"x": X, "y": y}, **options).estimates


@pytest.mark.parametrize(
    ("y", "model", "said"),
    [
        ([1, 3, 2, 5], "y ~ x", "69.1% of the variation in y (R² = 0.691429)"),
        ([1, 3, 2, 5], "y ~ x", "misses an observed y by about 1.162"),
        ([1, 3, 2, 5], "y ~ 1", "explains none"),
        ([1, 3, 2, 5], "y ~ poly(x, 3)", "its error cannot be estimated"),
        ([2, 4, 6, 8], "y ~ x", "all of the variation in y (R² = 1), and it passes through"),
        ([2, 4, 6, 8.0001], "y ~ x", "nearly all of the variation in y (R² = 1 − 1.5e-10)"),
        ([11, 12, 13, 14], "y ~ 0 + x", "worse than its mean"),
        ([7, 7, 7, 7], "y ~ x", "R² is undefined"),
    ],
)
def test_the_sentence(y, model, said):
    assert said in meaning(line(y, model))


def test_a_weighted_error_is_for_an_average_weight():
    # √(SSres/df/mean weight) = √(3.078947/2/2)
    assert "average weight by about 0.8773" in meaning(line([1, 3, 2, 5], weights=[1, 1, 1, 5]))


def test_a_line_with_no_standard_errors_shows_only_its_estimates():
    rows = tuple(Coefficient(t, value, *[math.nan] * 5) for t, value in [("m", 0.8), ("b", 0.6)])
    text = str(replace(line([1, 3, 2, 5]), kind="curve", coefficients=rows, f=math.nan))
    assert "Coefficients:\n  Estimate\nm      0.8\nb      0.6\n" in text
    assert "Correlation r:  0.8315" in text
    assert "NaN" not in text and "F-statistic" not in text


def test_a_log_fit_shows_both_r2s():
    text = str(replace(line([1, 3, 2, 5]), kind="curve", r2_log=0.879713))
    assert "Multiple R-squared:  0.6914" in text and "R-squared of the log fit:  0.8797" in text


def test_a_fit_prints_without_the_residuals_and_shows_html():
    fit = gf.fit("y ~ x", {"x": X, "y": [1, 3, 2, 5]})
    assert "Residuals:" not in repr(fit) and "Residuals:" in repr(fit.summary())
    assert "<td>1.1000</td>" in fit._repr_html_()
