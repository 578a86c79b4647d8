"""One module adds an estimator, a covariance, a curve or a check, and every interface gains it."""

import json
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main
from goodfit.diagnostics.checks.criterion import CHECKS
from goodfit.estimators.curves.menu import CURVES
from goodfit.model.covariance import COVARIANCES
from goodfit.model.estimator import ESTIMATORS

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}  # Σ(x − x̄)² = 5, and the slope's error is √0.27


@pytest.fixture
def plug():
    added = []

    def add(module, registry, name):
        runpy.run_path(str(Path(__file__).with_name(f"{module}.py")))
        added.append((registry, name))

    yield add
    for registry, name in added:
        registry.remove(name)


def command(table, *words):
    rows = (",".join(map(str, row)) for row in zip(*table.values(), strict=True))
    text = "\n".join([",".join(table), *rows])
    result = CliRunner().invoke(main, [words[0], "-", *map(str, words[1:]), "--json"], input=text)
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("module", "registry", "keyword", "name", "error"),
    [
        ("toy_estimator", ESTIMATORS, "method", "known_variance", 5**-0.5),
        ("toy_covariance", COVARIANCES, "errors", "doubled", 2 * 0.27**0.5),
    ],
    ids=["estimator", "covariance"],
)
def test_an_estimator_or_a_covariance(plug, tmp_path, module, registry, keyword, name, error):
    plug(module, registry, name)
    printed = command(D, "fit", f"--{keyword}", name, "--save", tmp_path / "model.json")
    assert printed["coefficients"][1]["std_error"] == pytest.approx(error)
    for fit in (gf.fit("y ~ x", D, **{keyword: name}), gf.load(tmp_path / "model.json")):
        assert fit.coefficients["std_error"][1] == pytest.approx(error)
    grouped = gf.fit_groups("y ~ x", D | {"g": [0] * 4}, by="g", **{keyword: name})
    assert grouped["x_std_error"][0] == pytest.approx(error)


def test_an_estimator_gets_nothing_that_it_does_not_support(plug):
    plug("toy_estimator", ESTIMATORS, "known_variance")
    fit = gf.fit("y ~ x", D, method="known_variance")
    for call in (fit.anova, fit.check, fit.explain, fit.r2_shares, lambda: fit.with_errors("HC0")):
        with pytest.raises(gf.GoodfitError, match="a fit with a known variance"):
            call()
    with pytest.raises(gf.GoodfitError, match="curve does not apply"):
        fit.refit(curve="quadratic")


def test_a_curve(plug, tmp_path):
    plug("toy_curve", CURVES, "saturation")
    table = {"x": [1, 2, 4, 6, 10, 14], "y": [4, 6, 8, 9, 10, 10.5]}  # 12x/(2 + x)
    assert gf.fit("y ~ x", table, curve="saturation").coef == pytest.approx({"a": 12, "b": 2})
    assert "saturation" in gf.rank_curves("y ~ x", table).fits
    command(table, "fit", "--curve", "saturation", "--save", tmp_path / "model.json")
    assert gf.load(tmp_path / "model.json").predict(22)["predicted"][0] == pytest.approx(11)
    assert "saturation" in CliRunner().invoke(main, ["fit", "--help"]).output


def test_a_check(plug):
    plug("toy_check", CHECKS, "positive")
    table = {"x": list(range(20)), "y": [(x - 4) ** 3 for x in range(20)]}
    adequacy = gf.fit("y ~ x", table).check()
    assert adequacy["positive"].status == "fail" and adequacy.cause == "linearity"
    assert "positive" in [check["name"] for check in command(table, "check")["checks"]]
