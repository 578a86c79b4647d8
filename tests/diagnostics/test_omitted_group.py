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
