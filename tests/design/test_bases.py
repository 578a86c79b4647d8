import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from command_line import invoke
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.design import bases
from goodfit.design.basis import BASES
from goodfit.design.evaluation import evaluate
from goodfit.formula.parser import parse_model

RNG = np.random.default_rng(5)
X = np.linspace(0, 10, 60)
DATA = {"x": X, "y": np.sin(X) + RNG.normal(0, 0.1, 60), "g": ["a", "b"] * 30}


def predicted(model, **new):
    return [row["predicted"] for row in model.predict(new).to_dicts()]


@pytest.fixture
def vee(monkeypatch, tmp_path):
    """As if toy_basis.py lay among the package's own bases."""
    folder = tmp_path / "bases"
    folder.mkdir()
    (folder / "vee.py").write_bytes(Path(__file__).with_name("toy_basis.py").read_bytes())
    monkeypatch.setattr(bases, "__path__", [*bases.__path__, str(folder)])
    monkeypatch.setattr(BASES, "_is_loaded", False)
    yield
    BASES.remove("vee")
    del sys.modules["goodfit.design.bases.vee"]


def test_a_basis_in_one_module_reaches_every_interface(vee, tmp_path):
    x = np.arange(1.0, 8)
    y = 1 + np.where(x < 4, -2, 3) * (x - 4)
    fit = gf.fit("y ~ vee(x)", {"x": x, "y": y})
    assert fit.coef == pytest.approx({"(Intercept)": 1, "vee(x)1": -2, "vee(x)2": 3})
    assert fit.equation == "y = 1 - 2*`vee(x)1` + 3*`vee(x)2`"
    assert predicted(fit, x=[0, 10]) == pytest.approx([9, 19])

    # Each group learns its own median.
    both = {"x": [*x, *(x + 50)], "y": [*y, *(2 * y)], "g": ["a"] * 7 + ["b"] * 7}
    groups = gf.fit_groups("y ~ vee(x)", both, by="g").to_dicts()
    assert [row["vee(x)2"] for row in groups] == pytest.approx([3, 6])

    table, saved = tmp_path / "data.csv", tmp_path / "model.json"
    pl.DataFrame({"x": x, "y": y}).write_csv(table)
    result = invoke("fit", str(table), "y ~ vee(x)", "--save", str(saved))
    assert result.exit_code == 0 and "vee(x)2" in result.stdout
    assert predicted(gf.load(saved), x=[0, 10]) == pytest.approx([9, 19])


@pytest.mark.parametrize(
    ("term", "fields"),
    [
        ("poly(x, 2)", {"degree", "centre", "spread", "alphas", "squares", "raw"}),
        ("ns(x, 3)", {"degree", "intercept", "knot_count", "knots", "boundary"}),
        ("bs(x, 4)", {"degree", "intercept", "knot_count", "knots", "boundary"}),
    ],
)
def test_the_saved_fields_keep_their_names(term, fields, tmp_path):
    gf.fit(f"y ~ {term}", DATA).save(tmp_path / "m.json")
    (base,) = json.loads((tmp_path / "m.json").read_text("utf-8"))["form"]["design"]["bases"]
    assert base["basis"]["constants"].keys() == fields


def test_knots_are_exact_quantiles_of_a_table_larger_than_any_sample(tmp_path):
    x = RNG.lognormal(size=300_000)
    pl.DataFrame({"x": x, "y": np.log(x)}).write_parquet(tmp_path / "d.parquet")
    gf.fit("y ~ ns(x, 3)", pl.scan_parquet(tmp_path / "d.parquet")).save(tmp_path / "m.json")
    (base,) = json.loads((tmp_path / "m.json").read_text("utf-8"))["form"]["design"]["bases"]
    assert_allclose(base["basis"]["constants"]["knots"], np.quantile(x, [1 / 3, 2 / 3]), rtol=1e-14)


@pytest.mark.parametrize("term", ["ns(x, 8)", "bs(x, 9)", "bs(x, 12, degree = 5)", "ns(x, 25)"])
@pytest.mark.parametrize("stretch", [lambda x: x * 1e-6, lambda x: x + 1.7e9, lambda x: 4**x])
def test_the_equation_of_a_spline_reproduces_the_fit(term, stretch):
    x = stretch(X)
    fit = gf.fit(f"y ~ {term}", DATA | {"x": x})
    written = evaluate(parse_model(fit.equation).right, {"x": x})
    assert_allclose(written, predicted(fit, x=x), atol=1e-4)


def test_equations_read_as_a_textbook_s():
    hinge = gf.fit("y ~ bs(x, knots = 4, degree = 1)", {"x": X, "y": 1 + X + 2 * (X - 4) * (X > 4)})
    assert hinge.equation == "y = 1 + 1*x + 2*pmax(x - 4, 0)"
    steps = gf.fit("y ~ cut(x, c(-Inf, 2, 5, Inf))", {"x": X, "y": 1.0 + (X > 2) + (X > 5)})
    assert steps.equation == "y = 1 + 1*(x > 2 & x <= 5) + 2*(x > 5)"


@pytest.mark.parametrize(
    "term", ["ns(x, 6)", "bs(x, 6)*g", "cut(x, 4)", "cut(x, c(-1, 5, 10)) + x"]
)
def test_a_fit_with_a_basis_can_be_judged_and_drawn(term, tmp_path):
    fit = gf.fit(f"y ~ {term}", DATA)
    assert str(fit.summary()) and str(fit.anova()) and str(fit.check())
    assert fit.cross_validate() is not None
    fit.report(tmp_path / "report.html")


def test_a_totals_row_does_not_move_the_knots(tmp_path):
    rows = [f"r{i},{i},{(i * 7) % 5}" for i in range(1, 13)]
    total = f"Total,78,{sum((i * 7) % 5 for i in range(1, 13))}"
    fits = []
    for name, lines in (("plain.csv", rows), ("summed.csv", [*rows, total])):
        (tmp_path / name).write_text("\n".join(["id,x,y", *lines]), encoding="utf-8")
        fits.append(gf.fit("y ~ ns(x, 3)", tmp_path / name))
    assert fits[1].coef == pytest.approx(fits[0].coef)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("y ~ ns(x, 0)", "df of this ns is a whole number from 1"),
        ("y ~ bs(x, 2)", "df of this bs is a whole number from 3"),
        ("y ~ ns(x, 3, degree = 2)", r"Call this as ns\(x, df"),
        ("y ~ ns(x, knots = 11)", "must lie between 0 and 10"),
        ("y ~ ns(x, knots = x)", "Give numbers here"),
        ("y ~ ns(x, 3, Boundary.knots = 1)", "two different numbers"),
        ("y ~ ns(x, 3, Boundary.knots = c(20, 30))", "No value of x is within"),
        ("y ~ ns(pmax(x, 6), 4)", r"are tied.*knots = c\(7.5\)"),
        ("y ~ ns(0*x, 2)", "at least 2 different values"),
        ("y ~ ns(g, 2)", "should hold numbers"),
        ("y ~ log(ns(x, 2))", "whole term"),
        ("y = a*ns(x, 2)", "whole term"),
        ("y = scale(a*x)", "not on parameters"),
        ("y ~ cut(x)", "needs breaks"),
        ("y ~ cut(x, 1)", "number of intervals"),
        ("y ~ cut(x, c(1, 1, 5))", "given twice"),
        ("y ~ cut(x, 3, labels = c('a', 'b'))", "3 different names"),
        ("y ~ cut(x, c(0, 5, 10))", "no interval.*row 1.*include.lowest"),
        ("y ~ I(x + Inf)", "breaks of cut"),
    ],
)
def test_bad_calls_are_refused(model, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, DATA)


def test_a_new_value_outside_the_breaks_gets_no_other_interval_s_prediction():
    with pytest.raises(gf.GoodfitError, match=r"no interval.*row 2"):
        gf.fit("y ~ cut(x, 3)", DATA).predict({"x": [5, 11]})
