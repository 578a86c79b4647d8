"""Under every estimator and kind of errors, a group's row is that of its own fit."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf


def table():
    rng = np.random.default_rng(5)
    x, unit = rng.uniform(1, 3, 300), rng.integers(0, 9, 300)
    return pl.DataFrame(
        {
            "store": rng.choice(["north", "south", "west"], 300),
            "x": [None, *x[1:]],
            "g": rng.choice(list("abc"), 300),
            "y": np.exp(x / 2 + unit / 9) * rng.lognormal(0, 0.2, 300),
            "count": rng.negative_binomial(3, 1 / (1 + x)),
            "misses": rng.poisson(4, 300) + 1,
            "answer": np.where(rng.random(300) < x / 4, "yes", "no"),
            "w": rng.uniform(0.5, 2, 300),
            "unit": unit,
            "time": rng.permutation(300),
        }
    )


DATA = table()
MODELS = [
    ("y ~ x + g", {}),
    ("answer ~ x + g", {"family": "binomial"}),
    ("cbind(count, misses) ~ x + g", {"family": "binomial"}),
    ("count ~ x + g", {"family": "poisson"}),
    ("count ~ x + g", {"family": "negative_binomial"}),
    ("y ~ x + g", {"family": "gamma", "link": "log", "weights": "w"}),
    ("y ~ x + g", {"method": "robust"}),
    ("y ~ x + g", {"absorb": "unit", "weights": "w"}),
    ("y ~ x + g | unit + answer", {}),
]
ERRORS = [
    {},
    {"errors": "HC1"},
    {"errors": "cluster", "cluster": "unit"},
    {"errors": "HAC", "order": "time", "lags": 2},
]


# A robust fit has only its own errors.
CASES = [(*m, errors) for m in MODELS for errors in ERRORS if not errors or "method" not in m[1]]


@pytest.mark.parametrize(("model", "options", "errors"), CASES, ids=str)
def test_each_group_equals_its_own_fit(model, options, errors):
    groups = gf.fit_groups(model, DATA, by="store", **options, **errors)
    for row in groups.iter_rows(named=True):
        own = gf.fit(model, DATA.filter(store=row["store"]), **options, **errors)
        assert (row["n"], row["n_dropped"]) == (own.n, own.n_dropped)
        assert row["r2"] == pytest.approx(own.r2, rel=1e-9)
        for term, *values in own.coefficients["term", "estimate", "std_error", "p"].rows():
            found = [row[term], row[f"{term}_std_error"], row[f"{term}_p"]]
            assert_allclose(found, values, rtol=1e-7)


@pytest.mark.parametrize(("model", "options"), MODELS, ids=str)
def test_a_group_without_the_reference_level_says_so(model, options):
    data = DATA.filter((pl.col("store") != "west") | (pl.col("g") != "a"))
    notes = gf.fit_groups(model, data, by="store", **options)["note"].fill_null("")
    assert notes.str.contains("against 'b'").to_list() == [False, False, True]


def test_a_dot_stands_for_neither_the_keys_nor_the_absorbed_factors():
    data = DATA["store", "x", "y", "unit"]
    dotted = gf.fit_groups("y ~ . | unit", data, by="store")
    assert dotted.equals(gf.fit_groups("y ~ x", data, by="store", absorb="unit"))
    assert dotted["r2_within"].is_not_null().all() and dotted["note"].is_null().all()
