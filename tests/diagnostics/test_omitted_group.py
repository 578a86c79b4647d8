"""A group that the model leaves out is named, and its rows are not blamed."""

import numpy as np
import polars as pl
import pytest

import goodfit as gf


@pytest.mark.parametrize(
    ("model", "options", "changes"),
    [
        ("y ~ x", {"curve": "4pl"}, {"vary": {"ec50": "drug"}}),
        ("y = top/(1 + x/k)", {}, {"model": "y = top / (1 + x / k[drug])"}),
    ],
)
def test_a_parameter_that_differs_by_drug(model, options, changes):
    random = np.random.default_rng(0)
    x, drug = np.tile(np.geomspace(0.3, 1000, 8), 6), np.repeat(["A", "B"], 24)
    y = 100 / (1 + x / np.where(drug == "A", 10, 45)) + random.normal(0, 2, 48)
    table = {"well": [f"w{at}" for at in range(48)], "drug": drug, "x": x, "y": y}
    best = gf.fit(model, table, **options).check().remedies[0]
    assert str(best.changes).replace(" ", "") == str(changes).replace(" ", "")
    assert best.verdict == "adequate"


def test_outliers_that_are_one_group():
    random = np.random.default_rng(1)
    x, site = random.uniform(0, 10, 40), random.permutation(["north"] * 35 + ["south"] * 5)
    table = pl.DataFrame(
        {"x": x, "site": site, "y": x + 9 * (site == "south") + random.normal(size=40)}
    )
    assert gf.fit("y ~ x", table).improve().path[-1].model == "y ~ x + site"
    unrelated = table.with_columns(site=random.permutation(site))
    assert gf.fit("y ~ x", unrelated).check().remedies[0].kind == "rows"


CURVES = [("y ~ x", {"curve": "michaelis_menten"}), ("y = top*x/(k + x)", {})]


def saturating(seed, n=40):
    random = np.random.default_rng(seed)
    x, label = random.uniform(0.1, 10, n), random.choice(list("abc"), n)
    return {"x": x, "y": 100 * x / (2 + x) + random.normal(0, 3, n), "label": label}


@pytest.mark.parametrize(("model", "options"), CURVES)
@pytest.mark.parametrize("miss", [0, 25], ids=["sound", "an outlier"])
def test_an_irrelevant_column_or_a_baseline_is_seldom_blamed(model, options, miss):
    blamed = 0
    for seed in range(50):
        table = saturating(seed)
        table["y"][7] += miss
        found = gf.fit(model, table, **options).check()
        is_named = "label" in found.summary or "baseline" in found.summary
        blamed += is_named and found.verdict != "adequate"
    assert blamed <= 1


def test_a_typed_equation_that_lacks_a_baseline():
    table = saturating(0)
    table["y"] = 20 + 100 * np.exp(-0.6 * table["x"]) + np.random.default_rng(1).normal(0, 3, 40)
    best = gf.fit("y = a*exp(-k*x)", table).check().remedies[0]
    assert (best.changes, best.verdict) == ({"model": "y = a*exp(-k*x) + baseline"}, "adequate")


def test_a_group_is_found_among_the_rows_that_the_fit_keeps():
    table = saturating(0, 60)
    table["y"] *= np.where(table["label"] == "a", 1.5, 1)
    table["y"][5] += 200
    fit = gf.fit("y ~ x", table, curve="michaelis_menten", exclude=[6], where="x > 0.5")
    assert fit.check().remedies[0].changes == {"vary": {"Vmax": "label"}}
