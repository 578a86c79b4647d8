import json
import math
import pickle
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics

import goodfit as gf
from goodfit.data.threads import tuned


def noisy(rows, seed=0):
    generator = np.random.default_rng(seed)
    observed = generator.normal(20, 5, rows)
    return observed, 0.8 * observed + generator.normal(6, 2, rows), generator.uniform(0, 3, rows)


def test_offset_predictions_correlate_perfectly_and_score_badly():
    score = gf.score([1, 2, 3], [11, 12, 13])
    assert (score.r2, score.r, score.bias, score.offset_share) == (-149, 1, 10, 1)
    assert any("offset" in note for note in score.notes)


@pytest.mark.parametrize("r2", [gf.r2, lambda *pair: gf.score(*pair).r2])
def test_known_values(r2):
    assert r2(1e9 + np.array([1, 2, 3]), 1e9 + np.array([1, 2, 4])) == 0.5
    assert r2(np.uint8([10, 200]), np.uint8([30, 180])) == approx(1 - 800 / 18050)
    assert r2(np.array([1, 2, 3]), np.array([[1], [2], [4]])) == 0.5
    assert r2(pl.Series([1, 2, 3]), pd.Series([1, 2, 4], index=[2, 1, 0])) == 0.5
    assert r2([True, False], [0.75, 0.25]) == 0.75
    with pytest.raises(gf.GoodfitError, match=r"3 values but .* has 2"):
        r2([1, 2, 3], [1, 2])
    with pytest.raises(gf.GoodfitError, match="infinite in row 2"):
        r2([1, 2, 3], [1, math.inf, 3])
    with pytest.raises(gf.GoodfitError, match="no rows"):
        r2([], [])
    with pytest.raises(gf.GoodfitError, match="too large"):
        r2([1e200, 2e200], [1e200, 3e200])


def test_small_integers_do_not_wrap():
    assert gf.score(np.uint8([10, 200]), np.uint8([30, 180])).rmse == 20


def test_blocks_are_pooled_not_averaged():
    with tuned(block_rows=2):
        assert gf.score([1, 2, 11, 12], [2, 1, 12, 11]).r2 == approx(0.960396, abs=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [50, 600_001])
def test_agrees_with_scikit_learn(rows, weighted):
    observed, predicted, weights = noisy(rows)
    weights = weights if weighted else None
    score, options = gf.score(observed, predicted, weights=weights), {"sample_weight": weights}
    expected = metrics.r2_score(observed, predicted, **options)
    assert [score.r2, gf.r2(observed, predicted, **options)] == approx([expected] * 2, rel=1e-12)
    assert score.mae == approx(metrics.mean_absolute_error(observed, predicted, **options))
    assert score.rmse**2 == approx(metrics.mean_squared_error(observed, predicted, **options))
    assert score.bias == approx(np.average(predicted - observed, weights=weights))


@pytest.mark.parametrize("rows", [1000, 100_000])
def test_r2_keeps_its_digits_when_the_first_row_or_the_sample_misleads(rows):
    observed, predicted, _ = noisy(rows)
    observed, predicted, weights = observed + 1e9, predicted + 1e9, np.ones(rows)
    observed[0] = predicted[0] = weights[0] = 0
    expected = metrics.r2_score(observed[1:] - 1e9, predicted[1:] - 1e9)
    assert gf.r2(observed, predicted, sample_weight=weights) == approx(expected, rel=1e-11)


def test_the_loss_splits_into_offset_slope_and_scatter():
    observed, predicted, _ = noisy(200)
    predicted = 1.7 * predicted - 12
    score, line = gf.score(observed, predicted), np.polyfit(predicted, observed, 1)
    scatter = ((observed - np.polyval(line, predicted)) ** 2).sum()
    assert score.slope == approx(line[0])
    assert score.scatter_share * score.ss_res == approx(scatter)
    assert score.offset_share + score.slope_share + score.scatter_share == approx(1)
    assert any("wrong slope" in note for note in score.notes)


def test_sound_predictions_get_no_remarks():
    generator = np.random.default_rng(1)
    predicted = generator.normal(size=40)
    assert gf.score(predicted + generator.normal(0, 0.3, 40), predicted).notes == ()


def test_adjusted_r2_is_that_of_the_fit():
    fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
    score = gf.score("observed", "fitted", fit.rows(), n_predictors=1)
    assert (score.r2, score.adj_r2) == approx((0.691429, 1 - 0.308571 * 3 / 2), abs=1e-6)
    assert "needs 5 rows" in gf.score("observed", "fitted", fit.rows(), n_predictors=3).notes[0]


def test_a_baseline_replaces_the_mean():
    score = gf.score([1, 2, 3], [1, 2, 4], baseline=0)
    assert (score.r2, score.ss_tot, score.r2_about_mean) == approx((1 - 1 / 14, 14, 0.5))
    assert gf.score([1, 2, 3], [1, 2, 4], baseline=[0, 1, 2]).r2 == approx(2 / 3)
    table = {"y": [1, 2, 3], "p": [1, 2, 4], "last": [0, 1, 2]}
    assert gf.score("y", "p", table, baseline="last").r2 == approx(2 / 3)


def test_what_is_undefined_says_why():
    constant = gf.score([0.1] * 3, [0.1, 0.2, 0.3])
    assert math.isnan(constant.r2) and "constant" in constant.notes[0]
    flat = gf.score([1, 2, 3], [0.1 + 0.2, 0.3, 0.3])
    assert math.isnan(flat.r) and "predictions are constant" in flat.notes[0]
    with pytest.warns(gf.GoodfitWarning, match="constant"):
        assert math.isnan(gf.r2([0.1] * 3, [0.1] * 3))


def test_a_missing_prediction_is_never_dropped_quietly():
    score = gf.score([1, 2, 3, 9], [1, 2, 4, None])
    assert (score.n, score.n_dropped, score.r2) == (3, 1, 0.5)
    assert any("predictions in 'predicted' are missing" in note for note in score.notes)
    for gappy in ([1, None, 3], np.array([1, np.nan, 3]), np.ma.array([1, 2, 3], mask=[0, 1, 0])):
        with pytest.raises(gf.GoodfitError, match="'predicted' is missing in row 2"):
            gf.r2([1, 2, 3], gappy)


def test_several_outputs_are_scored_apart():
    observed = np.column_stack([noisy(30, seed)[0] for seed in range(3)])
    predicted = np.column_stack([noisy(30, seed)[1] for seed in range(3)])
    each = metrics.r2_score(observed, predicted, multioutput="raw_values")
    assert [row.r2 for row in gf.score(observed, predicted)] == approx(each)
    assert gf.r2(observed, predicted) == approx(each.mean())


def test_two_frames_are_matched_by_their_names():
    observed = pd.DataFrame({"a": [1, 2, 3], "b": [4, 6, 8]})
    assert gf.r2(observed, pd.DataFrame({"b": [4, 6, 8], "a": [1, 2, 4]})) == 0.75


def test_rivals_share_their_rows():
    table = {"y": [1, 2, 3, 9], "old": [1, 2, 4, 0], "new": [1, 2, 3, None]}
    scores = gf.score("y", ["old", "new"], table)
    assert (scores["old"].r2, scores["new"].r2, scores[0].n) == (0.5, 1, 3)
    assert scores["new"].verdict == "best"


@pytest.mark.parametrize("block_rows", [7, None])
def test_each_group_is_scored_as_if_alone(block_rows):
    observed, predicted, weights = noisy(90)
    far = 1e7 * (np.arange(90) % 3)
    days = [None if at % 3 == 2 else date(2024, 1, 1 + at % 3) for at in range(90)]
    frame = pl.DataFrame({"y": observed + far, "p": predicted + far, "w": weights, "day": days})
    with tuned(block_rows=block_rows):
        scores = gf.score("y", "p", frame, weights="w", by="day")
    assert scores.table["day"].to_list() == days[:3]
    for at, score in enumerate(scores):
        alone = frame[at::3].select("y", "p", "w").to_numpy().T
        assert score.r2 == approx(metrics.r2_score(*alone[:2], sample_weight=alone[2]), rel=1e-11)
        assert score.pairs.sample(100).observed.tolist() == alone[0].tolist()
    assert json.loads(json.dumps(scores.to_dict()))["rows"][0]["group"] == {"day": "2024-01-01"}


def test_it_is_a_scikit_learn_scorer():
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import cross_val_score

    y, x, _ = noisy(40)
    scorers = (metrics.make_scorer(gf.r2), "r2")
    ours, theirs = (cross_val_score(LinearRegression(), x[:, None], y, scoring=s) for s in scorers)
    assert ours == approx(theirs)


def test_a_score_is_its_numbers():
    score = gf.score([1, 2, 3], [1, 2, 4], n_predictors=1)
    assert "pairs" not in score.to_dict()
    assert pickle.loads(pickle.dumps(score)).to_dict() == score.to_dict()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gf.score("y", "p"), "give their table"),
        (lambda: gf.score("y", "pred", {"y": [1], "predd": [1]}), "Did you mean 'predd'"),
        (lambda: gf.score("y", "p", {"y": [1, 2], "p": ["1", "n/a"]}), "'n/a' in row 2"),
        (lambda: gf.score([1, 2], [1, 2], {"y": [1, 2]}), "name of a column"),
        (lambda: gf.score([1, 2], [1, 2], n_predictors=-1), "whole number"),
        (lambda: gf.score(np.ones((4, 2)), np.ones((4, 3))), "2 observed columns and 3"),
        (lambda: gf.r2([1, 2], [1, 3], sample_weight=[1, -1]), "weight is -1 in row 2"),
        (lambda: gf.r2([1, 2], [[1, 3], [2, 2]]), "rivals"),
        (lambda: gf.r2(3, 4), "not a list"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(gf.GoodfitError, match=message):
        call()
