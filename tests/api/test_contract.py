"""What holds for every registered estimator and covariance. A new one needs an entry here."""

import inspect
import pickle
from contextlib import suppress

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.model.covariance import COVARIANCES
from goodfit.model.estimator import ESTIMATORS

# By estimator: the model, its options, and the digits to which a search repeats itself.
MODELS = {
    "least_squares": ("y ~ x + g", {"weights": "w"}, 9),
    "log": ("y ~ x", {"curve": "exponential", "log_fit": True}, 9),
    "median_median": ("y ~ x", {"curve": "median_median"}, 9),
    "deming": ("y ~ x", {"curve": "deming", "ratio": 2}, 9),
    "glm": ("count ~ x + g", {"family": "poisson"}, 7),
    "robust": ("y ~ x + g", {"method": "robust"}, 5),
    "absorb": ("y ~ x", {"absorb": "unit", "weights": "w"}, 8),
}
ERRORS = {
    "classical": {},
    **{f"HC{number}": {} for number in range(4)},
    "cluster": {"cluster": "unit"},
    "HAC": {"order": "time", "lags": 3},
}


def table():
    rng = np.random.default_rng(3)
    x, g = rng.uniform(1, 5, 120), rng.choice(list("abc"), 120)
    mean = np.exp(0.3 * x + 0.4 * (g == "b"))
    return pl.DataFrame(
        {
            "x": x,
            "g": g,
            "y": mean * rng.lognormal(0, 0.2, 120),
            "count": rng.poisson(mean),
            "w": rng.uniform(0.5, 2, 120),
            "unit": rng.integers(0, 15, 120),
            "time": rng.permutation(120),
        }
    )


DATA = table()


def test_every_registered_one_has_an_entry():
    assert set(MODELS) == set(ESTIMATORS) and set(ERRORS) == set(COVARIANCES)


@pytest.fixture(
    params=[
        (estimator, errors)
        for estimator in MODELS
        for errors in ERRORS
        if errors == "classical" or "sandwich" in ESTIMATORS[estimator].supports
    ],
    ids="-".join,
)
def case(request):
    estimator, errors = request.param
    model, options, digits = MODELS[estimator]

    def fit(data=DATA):
        return gf.fit(model, data, errors=errors, **options, **ERRORS[errors])

    def assert_same(other):
        assert other.estimates.estimator == estimator and other.estimates.errors == errors
        assert_allclose(numbers(other), numbers(fit()), rtol=10.0**-digits, atol=1e-12)

    return fit, assert_same


def numbers(fit):
    return [fit.n, fit.r2, fit.aic, *fit.coef.values(), *fit.vcov.ravel()]


def test_row_order(case):
    fit, assert_same = case
    assert_same(fit(DATA.sample(fraction=1, shuffle=True, seed=1)))


def interval_of(fit):
    """Only classical errors cover absorbed effects."""
    estimates = fit.estimates
    return (
        None
        if estimates.estimator == "absorb" and estimates.errors != "classical"
        else "confidence"
    )


def test_units_of_x(case):
    fit, _ = case
    usual, scaled = fit(), fit(DATA.with_columns(pl.col("x") * 1000))
    if usual.estimates.estimator == "deming":  # its ratio is in units of y² over x²
        scaled = scaled.refit(ratio=2 / 1000**2)
    ends = [
        each.predict(DATA.head(3).with_columns(pl.col("x") * unit), interval_of(each)).drop(
            "extrapolated"
        )
        for each, unit in ((usual, 1), (scaled, 1000))
    ]
    assert_allclose(*(each.to_numpy() for each in ends), rtol=1e-6)
    assert scaled.r2 == pytest.approx(usual.r2, rel=1e-6)


def test_block_size(case):
    fit, assert_same = case
    with tuned(block_rows=17):
        other = fit(DATA.lazy())
    assert_same(other)


def test_source(case, tmp_path):
    fit, assert_same = case
    DATA.write_csv(tmp_path / "data.csv")
    assert_same(fit(tmp_path / "data.csv"))
    assert_same(fit(dd.from_pandas(DATA.to_pandas(), npartitions=3)))


def test_pickling_and_refitting(case):
    fit, assert_same = case
    assert_same(pickle.loads(pickle.dumps(fit())).refit(where="x > 0"))


def test_saving(case, tmp_path):
    original = case[0]()
    original.save(tmp_path / "model.json")
    loaded = gf.load(tmp_path / "model.json")
    assert loaded.to_dict() == original.to_dict()
    interval = interval_of(original)
    assert loaded.predict(DATA, interval).equals(original.predict(DATA, interval))


def test_vcov_gives_the_standard_errors(case):
    fit = case[0]()
    assert_allclose(np.sqrt(fit.vcov.diagonal()), fit.coefficients["std_error"].to_numpy())


ARGUMENTS = {
    "unknowns": ({"y": [3.0]}, "y"),
    "predict": (DATA, "prediction"),
    "prediction_batches": (DATA,),
    "invert": (4,),
    "with_errors": ("HC1",),
    "save": ("model.json",),
    "image": ("fit", "svg"),
}


@pytest.mark.parametrize("estimator", MODELS)
@pytest.mark.filterwarnings("ignore::goodfit.GoodfitWarning")
def test_every_member_works_or_refuses(estimator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, options, _ = MODELS[estimator]
    fit = gf.fit(model, DATA, **options)
    fit.save("saved.json")
    worked = set()
    for each in (fit, gf.load("saved.json")):
        for name in (name for name in dir(gf.Fit) if not name.startswith("_")):
            with suppress(gf.GoodfitError):
                value = getattr(each, name)
                value = value(*ARGUMENTS.get(name, ())) if inspect.ismethod(value) else value
                str(list(value) if inspect.isgenerator(value) or isinstance(value, map) else value)
                worked.add(name)
    assert worked >= {"summary", "rows", "cross_validate", "refit", "plot", "report", "to_latex"}
