"""Cross-validation that holds out whole units, or predicts only forward."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from command_line import as_json
from pytest import approx
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit, cross_val_predict

import goodfit as gf
from goodfit.data.threads import tuned


def panel():
    """Eight firms over twelve years, shuffled and unbalanced."""
    rng = np.random.default_rng(3)
    firm, year = (each.ravel() for each in np.mgrid[:8, 2000:2012])
    x, z = rng.uniform(1, 5, 96), rng.normal(size=96)
    y = 3 + 2 * x + rng.normal(size=8)[firm] + rng.normal(size=96) / 2
    columns = {"firm": [f"f{each}" for each in firm], "code": firm * 3, "year": year}
    columns |= {"x": x, "z": z, "y": y, "w": rng.uniform(1, 3, 96), "count": rng.poisson(x)}
    columns |= {"g": rng.choice(["a", "b"], 96), "yes": (z + rng.normal(size=96) * 2 > 0) * 1}
    return pd.DataFrame(columns).sample(90, random_state=1).reset_index(drop=True)


DATA = panel()
MODELS = [
    ("y ~ x + g", {"weights": "w"}),
    ("y ~ x + offset(z)", {"where": "z > -1", "exclude": None}),
    ("y ~ x", {"weights": "1/fitted"}),
    ("y ~ x", {"method": "robust"}),
    ("y ~ x | g", {}),
    ("y ~ x", {"curve": "power"}),
    ("y ~ x", {"curve": "deming"}),
    ("y = a[g] + b*x", {}),
    ("count ~ x", {"family": "poisson"}),
    ("yes ~ z", {"family": "binomial"}),
]


def refitted_errors(model, options, splits):
    used = DATA.eval(options.get("where", "x > 0"))
    errors = []
    for train, test in splits:
        fit, rows = gf.fit(model, DATA[train], **options), DATA[test & used]
        errors += list(fit.predict(rows)["predicted"].to_numpy() - rows[model.split()[0]])
    return np.array(errors)


@pytest.mark.parametrize(("model", "options"), MODELS, ids=str)
def test_each_split_is_a_fit_to_its_own_rows(model, options):
    fit, year = gf.fit(model, DATA, **options), DATA.year
    by_firm = [(DATA.firm != name, DATA.firm == name) for name in DATA.firm.unique()]
    forward = [(year < first, year.between(first, first + 2)) for first in (2003, 2006, 2009)]
    for score, splits in (
        (fit.cross_validate(cluster="firm"), by_firm),
        (fit.cross_validate(cluster="code"), by_firm),
        (fit.cross_validate(3, order="year"), forward),
    ):
        errors = refitted_errors(model, options, splits)
        assert (score.n, score.n_dropped, score.folds) == (len(errors), 0, len(splits))
        if "weights" not in options:
            assert score.ss_res == approx(errors @ errors, rel=1e-5)


@pytest.mark.parametrize(("model", "options"), MODELS, ids=str)
def test_a_file_in_chunks_and_dask_agree_with_memory(model, options, tmp_path):
    DATA.to_csv(path := tmp_path / "panel.csv", index=False)

    def scores(data):
        fit = gf.fit(model, data, **options)
        return [
            fit.cross_validate(2, **{k: v}).r2 for k, v in (("cluster", "firm"), ("order", "year"))
        ]

    expected = scores(DATA.astype({"firm": pd.CategoricalDtype(DATA.firm.unique(), ordered=True)}))
    with tuned(block_rows=32):
        assert scores(path) == approx(expected, rel=1e-5)
    if options in ({"weights": "w"}, {"family": "poisson"}):
        assert scores(dd.from_pandas(DATA, 2)) == approx(expected)


def test_weighted_clusters_are_scikit_learns():
    folds = {"groups": DATA.firm, "cv": LeaveOneGroupOut(), "params": {"sample_weight": DATA.w}}
    for model, family, peer in (
        ("y ~ x", None, LinearRegression()),
        ("count ~ x", "poisson", PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12)),
    ):
        y = DATA[model.split()[0]]
        errors = cross_val_predict(peer, DATA[["x"]], y, **folds) - y
        score = gf.fit(model, DATA, weights="w", family=family).cross_validate(cluster="firm")
        assert score.ss_res == approx(DATA.w @ errors**2)


def test_distinct_times_are_split_as_by_scikit_learn():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(90), "D")
    data, squares = DATA.assign(day=days), 0
    for train, test in TimeSeriesSplit(6).split(data):
        line = np.polyfit(data.x[train], data.y[train], 1)
        squares += ((np.polyval(line, data.x[test]) - data.y[test]) ** 2).sum()
    by_day = gf.fit("y ~ x", data.sample(frac=1, random_state=0)).cross_validate(6, order="day")
    by_row = gf.fit("y ~ x", data, errors="HAC").cross_validate(6)
    assert [by_day.ss_res, by_row.ss_res] == approx([squares] * 2)
    assert (by_day.n, by_day.notes[0]) == (
        72,
        "The model starts from the earliest 18 rows, unscored.",
    )


def test_tied_times_stay_together():
    data = {"t": [2, 1, 1, 1, 3, 3], "y": [6, 1, 2, 3, 5, 7]}
    # The mean before time 2 is 2, and before time 3 it is 3.
    assert gf.fit("y ~ 1", data).cross_validate(order="t").ss_res == approx(16 + 4 + 16)


def test_a_polynomial_trend_keeps_its_digits_far_from_its_rows():
    t = np.arange(220.0)
    y, squares = np.random.default_rng(0).normal(size=220), 0
    for end in range(20, 220, 20):
        trend = np.polynomial.Polynomial.fit(t[:end], y[:end], 6)
        squares += ((trend(t) - y)[end : end + 20] ** 2).sum()
    score = gf.fit("y ~ poly(t, 6, raw=TRUE)", {"t": t, "y": y}).cross_validate(10, order="t")
    assert (score.n, score.ss_res) == (200, approx(squares))


def test_no_unit_informs_its_own_prediction():
    data = {"unit": np.repeat(np.arange(6), 3), "y": np.repeat(2.0 ** np.arange(6), 3)}
    for seed in range(3):
        pairs = gf.fit("y ~ 1", data).cross_validate(3, seed, cluster="unit").pairs.sample(18)
        # Four other units, told apart by their bits.
        assert all(round(4 * p).bit_count() == 4 for p in pairs.predicted)
        assert not any(round(4 * p) & int(y) for y, p in zip(*pairs[:2], strict=True))


def test_the_folds_follow_the_errors():
    fit = gf.fit("y ~ x", DATA)
    clustered, serial = fit.refit(cluster=["firm", "year"]), fit.refit(order="year")
    assert clustered.cross_validate(4) == fit.cross_validate(4, cluster="firm")
    assert serial.cross_validate() == fit.cross_validate(5, order="year")
    assert clustered.cross_validate(order="year") == serial.cross_validate()
    assert clustered.with_errors("HC3").cross_validate() == fit.cross_validate()
    assert "each 'firm' whole" in clustered.cross_validate().to_text()


@pytest.mark.parametrize("model", ["y ~ x | firm", "y ~ x + firm", "y = a[firm] + b*x"])
def test_a_model_with_an_effect_for_each_unit_cannot_predict_a_new_one(model):
    fit = gf.fit(model, DATA)
    with pytest.raises(gf.GoodfitError, match="cannot predict a new 'firm'"):
        fit.cross_validate(cluster="firm")
    assert fit.refit(cluster="firm").cross_validate().r2 == fit.cross_validate().r2


@pytest.mark.parametrize("family", [None, "gamma"])
def test_an_unused_row_needs_no_key(family):
    extra = pd.DataFrame({"x": [1, 2], "code": [np.nan, 9999], "year": [np.nan, 3000]})
    fits = [gf.fit("y ~ x", d, family=family) for d in (DATA, pd.concat([DATA, extra]))]
    for folds in ({"cluster": "code"}, {"cluster": "firm"}, {"order": "year"}):
        assert fits[1].cross_validate(3, **folds).r2 == approx(
            fits[0].cross_validate(3, **folds).r2
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "frim"}, "Did you mean 'firm'"),
        ({"cluster": "firm", "order": "year"}, "one at a time"),
        ({"cluster": ["firm", "year"]}, "is one column"),
        ({"cluster": "firm", "k": 9}, "8 clusters of 'firm'.* up to 8"),
        ({"order": "year", "k": 12}, "12 times.* up to 11"),
        ({"order": "firm"}, "numbers or dates"),
        ({"cluster": "one"}, "same 'one'"),
        ({"order": "gap"}, "'gap', has no value.* row 3"),
    ],
)
def test_refusals(options, message):
    data = DATA.assign(one=1, gap=DATA.year.mask(DATA.index == 2))
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit("y ~ x", data).cross_validate(**options)


@pytest.mark.parametrize("seed", [9, 15])
def test_separated_folds_stop_at_one_place_on_every_source(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"x": rng.normal(size=30), "z": rng.normal(size=30)})
    data["g"] = rng.choice(list("abc"), 30)
    data["y"] = (rng.random(30) < 1 / (1 + np.exp(-6 * data.x - 2 * data.z))) * 1
    local, remote = (
        gf.fit("y ~ x + z + g", each, family="binomial").cross_validate(3)
        for each in (data, dd.from_pandas(data, 2))
    )
    assert local.notes[0].startswith("Separation in 3 of the 3 folds")
    assert remote.r2 == approx(local.r2, rel=1e-5)


@pytest.mark.parametrize(("option", "column"), [("cluster", "firm"), ("order", "year")])
def test_the_command_line(option, column, tmp_path):
    DATA.to_csv(path := tmp_path / "panel.csv", index=False)
    expected = gf.fit("y ~ x", DATA).cross_validate(3, **{option: column})
    for flag in (f"--{option}", f"--cv-{option}"):
        found = as_json("fit", path, "y ~ x", "--cross-validate", 3, flag, column)[
            "cross_validation"
        ]
        assert (found["r2"], found[option]) == (approx(expected.r2), column)
