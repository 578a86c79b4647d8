"""Curves that a ranking lists, but does not set level with the leaders."""

import math

import numpy as np

import goodfit as gf

X = np.arange(1.0, 13)
NOISE = np.cos(5 * X)


def test_the_median_median_line_does_not_tie_with_least_squares():
    data = {"x": X, "y": 3 * X + np.outer([1, -2, 1], [1, 0, 0, 1]).ravel() + 40}
    line, resistant = (gf.fit("y ~ x", data, curve=c).aicc for c in ("linear", "median_median"))
    assert resistant - line < 2
    ranking = gf.rank_curves("y ~ x", data)
    assert "median_median" not in ranking.tied
    assert ranking.rows[-1].model == "median_median"
    assert math.isnan(ranking.rows[-1].delta_aicc)


def test_a_logistic_with_a_pole_does_not_lead():
    data = {"x": X, "y": 10 / (1 - 0.02 * np.exp(0.3 * X)) + NOISE / 20}
    ranking = gf.rank_curves("y ~ x", data)
    assert ranking.fits["logistic"].aicc < ranking.best.aicc
    ranked = [row.model for row in ranking.rows if not math.isnan(row.aicc)]
    assert ranked == list(ranking.fits)[: len(ranked)]
    assert not {"logistic", "logistic_d"} & set(ranked)
    assert "has a pole" in " ".join(ranking.notes)


def test_one_can_still_be_asked_for_alone():
    ranking = gf.rank_curves("y ~ x", {"x": X, "y": X + NOISE}, curves="median_median")
    assert (list(ranking.best.coef), ranking.tied) == (["m", "b"], ())
