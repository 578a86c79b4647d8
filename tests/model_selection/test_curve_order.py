"""`rank_curves` and `goodfit curves`."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main
from goodfit.estimators.curves.fit_all import choose_curves

CALCULATOR = str(Path(__file__).parents[2] / "examples" / "calculator.csv")


def test_the_quadratic_wins_although_the_quartic_has_the_best_r2():
    ranking = gf.rank_curves(None, CALCULATOR)
    first, last = ranking.rows[0], ranking.rows[-1]
    assert (first.model, last.model, ranking.tied) == ("quadratic", "quartic", ())
    assert first.aicc == pytest.approx(6 * (math.log(2 * math.pi * 17.485714 / 6) + 1) + 8 + 12)
    assert last.r2 > first.r2
    assert math.isnan(last.aicc)
    assert ranking.best.equation == "y = 0.678571*x^2 - 8.2*x + 32.4"


def test_each_family_is_ranked_as_it_is_fitted_alone_or_left_out_with_a_reason():
    x = np.arange(-3.0, 17)
    data = {"x": x, "y": 50 / (1 + np.exp(4 - 0.7 * x)) + np.cos(5 * x), "w": 1 + x % 2}
    options = {"weights": "w", "where": "x < 16", "exclude": [5]}
    ranking = gf.rank_curves("y ~ x", data, **options)
    reasons = {each.model: each.reason for each in ranking.left_out}
    assert sorted([*reasons, *ranking.fits]) == sorted(choose_curves("standard"))
    assert "above 0" in reasons["power"]
    assert "weights" in reasons["median_median"]
    assert (ranking.rows[0].model, ranking.n) == ("logistic", 18)
    alone = [gf.fit("y ~ x", data, curve=row.model, **options).aicc for row in ranking.rows]
    assert [row.aicc for row in ranking.rows] == pytest.approx(sorted(alone))


def test_curves_that_cannot_be_told_apart():
    x = np.arange(100.0, 112)
    ranking = gf.rank_curves("y ~ x", {"x": x, "y": x + np.random.default_rng(0).normal(0, 1, 12)})
    assert {"linear", "exponential", "power", "logarithmic"} <= set(ranking.tied)
    assert "cannot be told apart" in ranking.notes[0]


def test_the_simplest_exact_fit_comes_first():
    x = np.arange(1.0, 10)
    ranking = gf.rank_curves("y ~ x", {"x": x, "y": x * x + 1})
    assert [row.model for row in ranking.rows[:3]] == ["quadratic", "cubic", "quartic"]
    assert (
        "did not converge" in {each.model: each.reason for each in ranking.left_out}["sinusoidal"]
    )


def test_too_little_to_rank():
    assert "too few rows" in gf.rank_curves("y ~ x", {"x": [1, 2, 3], "y": [3, 5, 6]}).notes[0]
    with pytest.raises(gf.GoodfitError, match="y is constant"):
        gf.rank_curves("y ~ x", {"x": [1, 2, 3], "y": [3, 3, 3]})


def test_the_command():
    def run(*options):
        result = CliRunner().invoke(main, ["curves", CALCULATOR, *options])
        assert result.exit_code == 0
        return result.stdout

    assert json.loads(run("--json")) == gf.rank_curves(None, CALCULATOR).to_dict()
    assert json.loads(run("--json", "--exclude", "1"))["n"] == 5
    assert run("--format", "csv").startswith("model,r2,adj_r2,rse,aicc,delta_aicc,equation")
    assert "- quadratic: y = 0.678571*x^2 - 8.2*x + 32.4" in run()
