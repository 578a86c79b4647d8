"""Rival predictions are told apart by a paired interval, or called a tie."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from command_line import as_json, goodfit
from pytest import approx
from scipy import stats

import goodfit as gf
from goodfit.data.threads import tuned

RNG = np.random.default_rng(1)
Y = RNG.normal(size=200) * 3
DATA = pd.DataFrame({"y": Y, "w": RNG.uniform(0.2, 3, 200), "g": RNG.choice(["n", "s"], 200)})
for name, spread in (("a", 1), ("b", 1), ("c", 2)):
    DATA[name] = Y + spread * RNG.normal(size=200)


def paired_t(data, rival, best, level=0.95):
    """The interval for the difference in mean squared error, over the sum of the RMSEs."""
    ours, theirs = ((data[name] - data.y) ** 2 for name in (rival, best))
    limits = stats.ttest_rel(ours, theirs).confidence_interval(level)
    return approx(np.array(limits) / (ours.mean() ** 0.5 + theirs.mean() ** 0.5))


def limits(score):
    return np.array([score.gap_low, score.gap_high])


def test_two_rivals_get_the_paired_t_interval():
    worse, best = gf.score("y", ["c", "a"], DATA, level=0.9)
    assert limits(worse) == paired_t(DATA, "c", "a", 0.9)
    assert (worse.rmse_gap, best.rmse_gap) == (worse.rmse - best.rmse, 0)
    assert (worse.verdict, best.verdict) == ("worse", "best")


def test_two_seeds_of_one_model_are_a_tie_among_three():
    scores = gf.score("y", ["a", "b", "c"], DATA)
    best, tied, worse = sorted(scores, key=lambda score: score.rmse)
    assert limits(tied) == paired_t(DATA, tied.predicted, best.predicted, 1 - 0.05 / 3)
    assert (best.verdict, tied.verdict, worse.verdict) == ("best", "tie", "worse")
    assert f"{best.predicted} and {tied.predicted} are a tie" in str(scores)
    assert f"{best.predicted} is better than c" in str(scores)
    assert scores.table["verdict"][2] == "worse"


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_weights(unit):
    w, ours, theirs = DATA.w / DATA.w.sum(), (DATA.c - Y) ** 2, (DATA.a - Y) ** 2
    rows, mean = 1 / (w @ w), w @ (ours - theirs)
    error = np.sqrt(((w * (ours - theirs - mean)) ** 2).sum() * rows / (rows - 1))
    expected = stats.t.interval(0.95, rows - 1, mean, error) / np.sqrt([w @ ours, w @ theirs]).sum()
    assert limits(gf.score("y", ["a", "c"], DATA, weights=DATA.w * unit)["c"]) == approx(expected)


def test_groups_and_gaps_on_every_source(tmp_path):
    data = DATA.assign(a=DATA.a.mask(DATA.index % 7 == 0))
    data.to_csv(path := tmp_path / "rivals.csv", index=False)
    for source in (data, path, dd.from_pandas(data, 3)):
        with tuned(block_rows=16):
            scores = gf.score("y", ["a", "c"], source, by="g")
        for score, (_, rows) in zip(scores.rows[2:], data.dropna().groupby("g"), strict=True):
            assert limits(score) == paired_t(rows, "c", "a")
    assert "Of 2 groups, a is better than the rest in 2." in str(scores)


@pytest.mark.parametrize("twins", [["a", "1*a"], ["a", "a*(1 + 1e-14)"], ["y", "1*y"]])
def test_the_same_predictions_are_a_tie(twins):
    assert {score.verdict for score in gf.score("y", twins, DATA)} == {"best", "tie"}


def test_one_row_or_none_gives_no_verdict():
    data = {"y": [1, None], "a": [2, 1], "b": [5, 1], "g": [1, 2]}
    scores = gf.score("y", ["a", "b"], data, by="g")
    assert [score.verdict for score in scores] == ["best", None, None, None]
    assert "better" not in str(scores)


def test_outputs_are_not_rivals():
    assert "verdict" not in gf.score(["y", "a"], ["b", "c"], DATA).table.columns


def test_the_command_line(tmp_path):
    DATA.to_csv(path := tmp_path / "rivals.csv", index=False)
    words = ["score", path, "--observed", "y", "--predicted", "a", "c", "--level", 0.8]
    row = as_json(*words)["rows"][1]
    assert np.array([row["gap_low"], row["gap_high"]]) == paired_t(DATA, "c", "a", 0.8)
    header, _, last = goodfit(*words, "--format", "csv").stdout.splitlines()
    assert header.endswith("rmse_gap,gap_low,gap_high,verdict") and last.endswith("worse")
