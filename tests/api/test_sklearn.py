"""`goodfit.sklearn.Regressor` is an estimator like scikit-learn's own."""

import doctest
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy
from pytest import approx
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import goodfit as gf
from goodfit.sklearn import Regressor


def table(n=60):
    rng = np.random.default_rng(2)
    X = pd.DataFrame({"dose": rng.uniform(1, 9, n), "age": rng.normal(size=n)})
    y = 2 * X.dose**1.5 * np.exp(rng.normal(size=n) / 20)
    return X.assign(site=rng.choice(["a", "b", "c"], n)), y.to_numpy(), rng.uniform(1, 2, n)


X, Y, W = table()
NUMBERS = X[["dose", "age"]]


@pytest.mark.filterwarnings("ignore::goodfit.GoodfitWarning")
@parametrize_with_checks([Regressor()])
def test_estimator_checks(estimator, check, monkeypatch):
    if tuple(map(int, scipy.__version__.split(".")[:2])) >= (1, 14):
        monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame, pl.from_pandas])
def test_every_column_is_linear_regression(kind):
    ours, peer = (each.fit(kind(NUMBERS), Y, W) for each in (Regressor(), LinearRegression()))
    assert [ours.intercept_, *ours.coef_] == approx([peer.intercept_, *peer.coef_])
    assert ours.predict(kind(NUMBERS)) == approx(peer.predict(kind(NUMBERS)))


def test_a_family_in_a_pipeline():
    peer = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12)
    ours, theirs = (
        cross_val_score(
            make_pipeline(StandardScaler(), each), NUMBERS, Y.round(), cv=3, scoring="r2"
        )
        for each in (Regressor(family="poisson"), peer)
    )
    assert ours == approx(theirs)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas])
def test_a_logged_target_is_predicted_on_its_own_scale(kind):
    design = np.column_stack([np.log(X.dose), pd.get_dummies(X.site)])
    logs = design @ np.linalg.lstsq(design, np.log(Y))[0]
    model = Regressor("log(size) ~ log(dose) + site").fit(kind(X), Y)
    assert model.predict(kind(X)) == approx(np.exp(logs) * np.mean(Y / np.exp(logs)))


@pytest.mark.parametrize("model", ["y = a*x^b", "y = a*x1^b", None])
def test_a_single_column_has_two_names(model):
    regressor = Regressor(model, curve=None if model else "power")
    assert regressor.fit([[1], [2], [3]], [3, 12, 27]).predict([[4]]) == approx([48])


def test_the_target_differs_from_a_column_by_case_alone():
    data = pd.DataFrame({"Y": [1, 2, 3]})
    assert Regressor("y ~ Y").fit(data, [2, 4, 6]).coef_ == approx([2])


def test_columns_beyond_the_rows_get_no_coefficient():
    with pytest.warns(gf.GoodfitWarning, match="With 2 rows"):
        model = Regressor().fit([[1, 5, 2], [2, 3, 7]], [3, 5])
    assert [model.intercept_, *model.coef_] == approx([1, 2, 0, 0])


def test_the_default_leaves_out_the_columns_that_keywords_name():
    data = X.assign(w=W).rename(columns={"age": "y"})
    model = Regressor(cluster="site", weights="w").fit(data, Y)
    assert list(model.fit_.coef) == ["(Intercept)", "dose", "y"]
    assert model.coef_ == approx(LinearRegression().fit(NUMBERS, Y, W).coef_)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_search_finds_the_true_curve(jobs):
    grid = {"curve": ["linear", "power", "logarithmic"]}
    search = GridSearchCV(Regressor("y ~ dose"), grid, cv=3, n_jobs=jobs, error_score="raise")
    assert search.fit(X, Y, sample_weight=W).best_params_ == {"curve": "power"}
    assert not hasattr(clone(search.best_estimator_), "fit_")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "log(y) ~ poly(dose, 2) + site"},
        {"model": "y ~ dose", "curve": "power"},
        {"model": "y = a[site]*dose^b"},
        {"family": "gamma", "link": "log"},
        {"method": "robust"},
        {"absorb": "site"},
        {"errors": "HC3"},
        {"order": "age"},
    ],
    ids=str,
)
def test_a_pickle_holds_no_rows(options):
    sizes = []
    for n in (201, 2001):
        data, y, weights = table(n)
        model = Regressor(**options).fit(data, y, weights)
        sizes.append(len(saved := pickle.dumps(model)))
        cells = np.concatenate([data.dose, data.age, y, weights])
        if "curve" in options:  # whose formula is about the least x
            cells = cells[cells != data.dose.min()]
        assert not any(cell.tobytes() in saved or cell.tobytes()[::-1] in saved for cell in cells)
        assert pickle.loads(saved).predict(X) == approx(model.predict(X), rel=1e-12)
    assert sizes[1] < sizes[0] + 400  # room for a note, in 1,800 more rows


def test_a_column_that_never_varied_counts_for_nothing():
    model = Regressor().fit([[1, 0], [2, 0], [3, 0]], [2, 4, 6])
    with pytest.warns(gf.GoodfitWarning, match="1 prediction"):
        assert model.predict([[4, 0], [4, 1]]) == approx([8, 8])


def test_separation_is_a_convergence_warning():
    with pytest.warns(ConvergenceWarning, match="Separation"):
        Regressor(family="binomial").fit([[1], [2], [3], [4]], [0, 0, 1, 1])


def test_a_gap_is_refused_only_in_a_column_that_is_used():
    gappy = X.assign(age=X.age.mask(X.index == 4))
    assert Regressor("y ~ dose").fit(gappy, Y).predict(gappy).shape == (60,)
    with pytest.raises(gf.GoodfitError, match="'age' is missing in row 5"):
        Regressor().fit(gappy, Y)
    with pytest.raises(gf.GoodfitError, match="'age' is missing in row 5"):
        Regressor().fit(X, Y).predict(gappy)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "y ~ dos"}, "Did you mean 'dose'"),
        ({"model": "y/dose ~ age"}, "no other column"),
        ({"model": "sin(y) ~ age"}, "own scale"),
        ({"weights": "dose"}, "not both"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        Regressor(**options).fit(X, Y, W)


@pytest.mark.slow
def test_scikit_learn_is_optional():
    script = (
        "import sys; sys.modules['sklearn'] = None; import goodfit as gf;"
        "print(gf.fit_xy([1, 2, 3], [1, 3, 2]).cross_validate().n); import goodfit.sklearn"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert done.stdout == "3\n" and "pip install 'scikit-learn>=1.6'" in done.stderr


def test_the_examples_run():
    outcome = doctest.testmod(sys.modules[Regressor.__module__])
    assert outcome.attempted and not outcome.failed
