"""What marginal means accept, refuse and print. Their numbers are in reference/."""

import json
import pickle
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main

OLD = Path(__file__).parents[1] / "model" / "version_2"
PLANTS = str(Path(__file__).parents[2] / "examples" / "plants.csv")


def table(n=120):
    rng = np.random.default_rng(3)
    g, x = rng.choice(["low", "mid", "top"], n), rng.uniform(1, 9, n)
    return pl.DataFrame(
        {
            "g": g,
            "h": rng.choice(["u", "v"], n),
            "k": rng.integers(1, 4, n),
            "x": x,
            "day": [date(2024, 1, 1 + each % 4) for each in range(n)],
            "y": 5 + x + (g == "top") + rng.normal(size=n),
        }
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "robust"},
        {"family": "gamma"},
        {"weights": "1/fitted"},
        {"weights": "1/x", "exclude": [1, 2]},
        {"errors": "HAC"},
    ],
)
def test_a_mean_is_the_prediction_at_the_unweighted_mean_of_the_used_rows(options):
    data = table()
    fit = gf.fit("y ~ g * log(x)", data, where="x > 2", **options)
    x = data[len(options.get("exclude", [])) :].filter(pl.col("x") > 2)["x"].mean()
    expected = fit.predict({"g": ["low", "mid", "top"], "x": [x] * 3}, "confidence", 0.9)
    found = fit.means("g", level=0.9).table.select("mean", "ci_low", "ci_high")
    np.testing.assert_allclose(found, expected.select("predicted", "low", "high"), rtol=1e-10)


def test_the_means_of_numbers_are_merged_over_blocks(tmp_path):
    data = table(4000)
    for part in range(4):
        data[1000 * part : 1000 * (part + 1)].write_parquet(tmp_path / f"{part}.parquet")
    whole, parts = (gf.fit("y ~ g + x", each) for each in (data, str(tmp_path / "*.parquet")))
    for file in tmp_path.iterdir():
        file.unlink()
    np.testing.assert_allclose(parts.means("g").table["mean"], whole.means("g").table["mean"])


def test_a_factor_goes_by_its_column_or_its_term():
    fit = gf.fit("y ~ factor(k) * h + cut(x, c(0, 5, 10))", table())
    assert fit.means("k") == fit.means("factor(k)") == fit.means("K")
    assert fit.means("factor(k):h") == fit.means(["k", "h"])
    assert fit.means("x").table[:, 0].to_list() == ["(0,5]", "(5,10]"]
    assert len(fit.means().rows) == 12
    assert fit.means("k").pairs(control=2)["contrast"].to_list() == ["1 - 2", "3 - 2"]
    assert fit.means(["k", "h"]).pairs(control=(1, "v"))["contrast"][0] == "1 u - 1 v"


def test_dates_are_levels_and_values():
    fit = gf.fit("y ~ g * day", table())
    found = fit.means("g", by="day", at={"day": [date(2024, 1, 2), "2024-01-03"]}).table
    assert found["day"].unique(maintain_order=True).to_list() == ["2024-01-02", "2024-01-03"]
    expected = fit.predict({"g": ["low"], "day": [date(2024, 1, 3)]})["predicted"][0]
    assert found["mean"][3] == pytest.approx(expected)


def test_the_whole_grid_is_never_made():
    rng = np.random.default_rng(0)
    data = {f"f{index}": rng.choice(list("abcd"), 500) for index in range(40)}
    fit = gf.fit("y ~ .", data | {"y": rng.normal(size=500)})
    others = sum(value for name, value in fit.coef.items() if name[:2] not in ("(I", "f0"))
    assert fit.means("f0").rows[0].mean == pytest.approx(fit.coef["(Intercept)"] + others / 4)
    with pytest.raises(gf.GoodfitError, match="Name fewer factors"):
        fit.means()


def test_an_empty_cell_is_null_with_its_reason():
    means = gf.fit("y ~ g * h", table(), where="!(g == 'mid' & h == 'v')").means("g")
    for found in (means.table, means.pairs()):
        assert found["std_error"].is_null().equals(found["reason"].is_not_null())
    assert means.table["mean"].is_null().to_list() == [False, True, False]
    assert "no rows" in means.to_dict()["rows"][1]["reason"]
    assert "NA for 'mid'" in means.to_text()
    assert "NaN" not in means.to_text()


def test_a_difference_may_be_estimable_where_the_means_are_not():
    fit = gf.fit("y ~ g + h * factor(k)", table(), where="!(k == 2 & h == 'v')")
    assert fit.means("g").table["mean"].is_null().all()
    assert fit.means("g").pairs()["estimate"][0] == pytest.approx(-fit.coef["gmid"])


def test_pairs_need_no_errors_of_absorbed_effects():
    means, plain = (
        gf.fit(model, table()).means("g")
        for model in ("y ~ g + x | k + h", "y ~ g + x + factor(k) + h")
    )
    np.testing.assert_allclose(means.table["mean"], plain.table["mean"])
    assert means.table["std_error"].is_null().all()
    np.testing.assert_allclose(means.pairs()[:, 1:], plain.pairs()[:, 1:], rtol=1e-6)


def test_a_sandwich_gives_a_separated_level_no_error():
    data = table().with_columns(yes=(pl.col("k") == 1) & (pl.col("g") != "top"))
    means = gf.fit("yes ~ g", data, family="binomial", errors="HC0").means("g")
    assert means.table["std_error"].is_null().to_list() == [False, False, True]
    assert means.pairs()["p"].is_null().to_list() == [False, True, True]


def test_with_no_residual_degrees_of_freedom_there_are_only_estimates():
    means = gf.fit("y ~ g", {"g": list("abc"), "y": [1, 2, 4]}).means("g")
    assert means.pairs()["estimate"].to_list() == pytest.approx([-1, -3, -2])
    assert means.pairs()["p"].is_null().all()


def test_a_factor_may_have_the_name_of_a_column_of_results():
    means = gf.fit("y ~ mean + p", table().rename({"g": "mean", "h": "p"})).means("mean", by="p")
    assert means.table.columns[:3] == ["mean_level", "p", "mean"]
    assert means.pairs().columns[0] == "p_level"
    assert pickle.loads(pickle.dumps(means)).pairs().equals(means.pairs())


@pytest.mark.parametrize(
    ("model", "call", "message"),
    [
        ("y ~ g + day", lambda f: f.means("dya"), "Did you mean 'day'"),
        ("y ~ g", lambda f: f.means("g").pairs(control="tpo"), "Did you mean 'top'"),
        ("y ~ g", lambda f: f.means("g", at={"g": ["lwo"]}), "Did you mean 'low'"),
        ("y ~ g", lambda f: f.means("g").pairs("tuckey"), "Did you mean 'tukey'"),
        ("y ~ g", lambda f: f.means("g").pairs("tukey", "low"), "for all pairs"),
        ("y ~ g", lambda f: f.means("g", at={"g": "low"}).pairs(), "only one level"),
        ("y ~ g", lambda f: f.means("g", by="g"), "named twice"),
        ("y ~ g", lambda f: f.means("g", scale="log"), "The choices are"),
        ("y ~ g", lambda f: f.means("g", at=[1]), "Give a dict"),
        ("y ~ g + k", lambda f: f.means("k"), r"Write factor\(k\)"),
        ("y ~ k + x", lambda f: f.means("k"), r"Write factor\(k\)"),
        ("y ~ k + x", lambda f: f.means(), "no factor"),
        ("y ~ k + x", lambda f: f.means("k", at={"k": [1, 2]}), "the mean of 'x'"),
        ("y ~ g + I(x * (h == 'u'))", lambda f: f.means("g"), "the levels of 'h'"),
        ("y ~ g + x + I(x > 3)", lambda f: f.means("I(x > 3)"), "follows from 'x'"),
        ("y ~ g + log(x)", lambda f: f.means("g", at={"x": -1}), "where the means are taken"),
        ("y ~ g + x", lambda f: f.means("g", at={"x": "many"}), "a finite number"),
        ("y ~ g | h", lambda f: f.means("h"), "is absorbed"),
        ("I(y/x) ~ g", lambda f: f.means("g", scale="response"), "cannot be taken back"),
        ("y = a[g] * x^b", lambda f: f.means("g"), "this is a curve"),
    ],
)
def test_refusals(model, call, message):
    with pytest.raises(gf.GoodfitError, match=message):
        call(gf.fit(model, table()))


def test_an_older_file_is_refused_only_for_a_mean_that_it_lacks():
    # R: tapply(InsectSprays$count, InsectSprays$spray, mean)
    assert gf.load(OLD / "glm.json").means("spray").rows[0].mean == pytest.approx(14.5)
    spline = gf.load(OLD / "spline.json")
    with pytest.raises(gf.GoodfitError, match="the mean of 'wt'"):
        spline.means("cyl")
    # R: predict(lm(mpg ~ factor(cyl) + ns(wt, 2), mtcars), data.frame(cyl = 6, wt = 3))
    assert spline.means("cyl", at={"wt": 3}).rows[1].mean == pytest.approx(20.1502092777)


def test_the_figure_has_a_trace_for_each_group():
    means = gf.fit("y ~ g * h", table(), where="!(g == 'mid' & h == 'v')").means("g", by="h")
    (ax,) = means.plot().axes
    drawn = [line.get_ydata() for line in ax.lines if line.get_gid() == "means"]
    np.testing.assert_allclose(np.ravel(drawn), means.table["mean"].to_numpy())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["low", "mid", "top"]


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_command_mirrors_the_library(tmp_path):
    model, saved = "height ~ water * soil", tmp_path / "m.json"
    means = gf.fit(model, PLANTS).means("soil", by="water", at={"water": [20, 40]}, level=0.9)
    options = ["soil", "--by", "water", "--at", "water=20,40", "--level", 0.9, "--adjust", "holm"]
    expected = means.to_dict() | {"adjust": "holm", "pairs": means.pairs("holm").to_dicts()}
    assert json.loads(run("means", PLANTS, model, *options, "--json")) == expected
    run("fit", PLANTS, model, "--save", saved)
    assert json.loads(run("means", saved, *options, "--json")) == expected
    assert "Holm" in run("means", saved, *options, "--plot", tmp_path / "m.svg")
    assert "<svg" in (tmp_path / "m.svg").read_text()
