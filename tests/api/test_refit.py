"""`refit`, `vcov`, and the errors as a keyword."""

import io

import numpy as np
import pytest

import goodfit as gf

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


def test_vcov_by_hand():
    expected = 1.35 * np.linalg.inv([[4, 10], [10, 30]])
    assert gf.fit("y ~ x", D).vcov == pytest.approx(expected)


def test_errors_as_a_keyword_survive_a_refit():
    # Σ(x − x̄)²e²/25, with residuals −0.1, 0.8, −1.3 and 0.6
    fit = gf.fit("y ~ 1", D, errors="HC0").refit("y ~ x")
    assert fit.vcov[1, 1] == pytest.approx(1.415 / 25)
    assert fit.refit(errors=None).vcov[1, 1] == pytest.approx(0.27)


def test_a_refit_starts_from_the_whole_table():
    fit = gf.fit("y ~ x", gf.read(io.StringIO("x,y\n1,1\n2,3\n3,oops\n4,5\n5,7")), exclude=[3, 4])
    assert fit.refit(exclude=[3]).n == 4
    with pytest.raises(gf.GoodfitError, match="'oops' in row 3"):
        fit.refit(exclude=None)


def test_the_callers_later_edits_do_not_reach_a_refit():
    weights, exclude = np.array([1.0, 1, 1, 5, 9]), [5]
    fit = gf.fit_xy([*D["x"], 9], [*D["y"], 0], weights=weights, exclude=exclude)
    weights[:], exclude[:] = 1, []
    assert fit.refit("y ~ x").r2 == pytest.approx(0.836877, abs=5e-7)


def test_a_misspelt_keyword():
    with pytest.raises(gf.GoodfitError, match="Did you mean 'weights'"):
        gf.fit("y ~ x", D).refit(weight="x")
