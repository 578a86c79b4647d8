"""A group's derived values and limits are those of its own fit, however it was solved."""

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main

GROUPS = 14


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(3)
    x, g = np.tile(np.linspace(0.5, 8, 12), GROUPS), np.repeat(np.arange(GROUPS), 12)
    y = 2 + (9 + g / 5) * np.exp(-(0.5 + g / 50) * x) + random.normal(0, 0.05, len(x))
    kind = np.where(g == 3, np.resize(["a", "b"], len(x)), np.resize(["a", "b", "c"], len(x)))
    return pl.DataFrame({"g": g, "x": x, "y": y, "kind": kind, "w": random.uniform(1, 2, len(x))})


@pytest.mark.parametrize("confint", [True, "wald"])
@pytest.mark.parametrize(
    ("model", "options", "expression"),
    [
        ("y ~ x", {}, "d = -(Intercept)/x"),
        ("y ~ x", {"errors": "HC3", "weights": "w"}, "d = exp(x)"),
        ("y ~ x", {"curve": "quadratic"}, "d = -b/(2*a)"),
        ("y ~ x", {"curve": "decay"}, "d = 2*half_life"),
        (
            "y ~ x",
            {"curve": "decay", "fixed": {"plateau": 2}, "errors": "HC1"},
            "d = plateau + span",
        ),
        ("y = a*exp(-k*x) + c", {}, "d = ln(2)/k"),
        ("y ~ x", {"family": "gamma", "link": "log"}, "d = exp(x)"),
    ],
)
def test_each_group_has_its_own_fits(table, model, options, expression, confint):
    found = gf.fit_groups(
        model, table, by="g", derive=expression, confint=confint, level=0.9, **options
    )
    for row in found.iter_rows(named=True):
        own = gf.fit(model, table.filter(g=row["g"]), **options)
        derived = own.derive(level=0.9).vstack(own.derive(expression, level=0.9))
        for term, estimate, error, _, p, low, high in derived.iter_rows():
            columns = (term, *(f"{term}_{end}" for end in ("std_error", "p", "ci_low", "ci_high")))
            assert [row[name] for name in columns] == pytest.approx(
                [estimate, error, p, low, high], rel=1e-4
            )
        for term, low, high, *_ in own.confint(0.9, None if confint is True else confint).rows():
            limits = np.array([row[f"{term}_ci_low"], row[f"{term}_ci_high"], low, high], float)
            np.testing.assert_allclose(limits[:2], limits[2:], rtol=1e-4)


def test_a_group_that_lacks_a_level_lacks_only_what_uses_it(table):
    found = gf.fit_groups("y ~ x + kind", table, by="g", derive=["gap = kindc - kindb", "2*x"])
    assert found.filter(pl.col("gap").is_null())["g"].to_list() == [3]
    assert found["2*x"].to_list() == pytest.approx((2 * found["x"]).to_list())


def test_a_name_that_no_group_has_is_an_error(table):
    with pytest.raises(gf.GoodfitError, match="no coefficient 'kindd'"):
        gf.fit_groups("y ~ x + kind", table, by="g", derive="kindd")


def test_on_the_command_line(table, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    arguments = ["fit", str(tmp_path / "t.csv"), "y ~ x", "--by", "g"]
    printed = CliRunner().invoke(main, [*arguments, "--confint", "--derive", "twice=2*x"]).output
    assert "Lower 95% limits (Wald):" in printed
    assert printed.count("twice") == 5
    assert "--at needs a single fit" in CliRunner().invoke(main, [*arguments, "--at", "1"]).output


def test_a_derived_value_cannot_take_the_column_of_a_coefficient():
    data = {"g": list("aaabbb"), "x": [1, 2, 3] * 2, "y": [1, 3, 4, 2, 7, 9]}
    with pytest.raises(gf.GoodfitError, match="'x' is a coefficient"):
        gf.fit_groups("y ~ x", data, by="g", derive="x = 2*x")
    assert gf.fit_groups("y ~ x", data, by="g", derive="x")["x"].to_list() == pytest.approx(
        [1.5, 3.5]
    )
