"""A small fit keeps its one block of residuals, which no later look may change."""

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import goodfit as gf
from goodfit.data.threads import tuned


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ x + g", {}),
        ("y ~ x", {"weights": "1/x", "where": "x > 1.5"}),
        ("y ~ x | g", {}),
        ("y ~ x", {"family": "gamma"}),
        ("y ~ x", {"curve": "exponential"}),
    ],
)
def test_later_looks_leave_the_rows_as_a_scan_finds_them(model, options):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, 60)
    data = {"x": x, "g": ["a", "b", "c"] * 20, "y": 5 + x + rng.normal(size=60)}
    fit = gf.fit(model, data, **options)
    fit.summary(), fit.check(), fit.with_errors("HC3"), fit.with_errors("cluster", cluster="g")
    gf.compare(fit, fit)
    with tuned(block_rows=7):
        scanned = fit.rows(dfbetas=True)
    assert_frame_equal(fit.rows(dfbetas=True), scanned, rel_tol=1e-12)
