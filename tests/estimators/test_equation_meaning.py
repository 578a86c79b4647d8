"""Typed equations whose minima are equal, cornered or far from ordinary scales."""

import numpy as np
import pytest

import goodfit as gf
from goodfit.errors import kind_of

HILL = "y = Bottom + (Top-Bottom)/(1+10^((LogEC50-x)*HillSlope))"
ORAL = "conc = Dose*ka/(V*(ka-ke))*(exp(-ke*Time)-exp(-ka*Time))"
X = np.linspace(0, 10, 41)
RIPPLE = 0.01 * np.cos(7 * np.arange(41))


@pytest.fixture
def reported(shared):
    return lambda model, name, **keywords: gf.fit(
        model, shared / f"reported/{name}.csv", **keywords
    )


def twin_notes(fit):
    return [note for note in fit.notes if kind_of(note) == "twin"]


@pytest.mark.parametrize(
    ("model", "product"),
    [
        ("y = ab^x", r"a\*b"),
        ("y = ab^x + c", r"a\*b"),
        ("y = mx", r"m\*x"),
        ("y = a*x^2 + bx", r"b\*x"),
        ("y = ax^2 + b*x", r"a\*x"),
        ("y = a*exp(-kx) + b*x", r"k\*x"),
        ("y = ae^(k*x)", r"a\*e"),
    ],
)
def test_a_product_without_its_sign_is_spelt_out(reported, model, product):
    with pytest.raises(gf.GoodfitError, match=f"write {product};"):
        reported(model, "growth")


@pytest.mark.parametrize(
    "model",
    ["y = kx*x", "y = a*exp((x - 1)/sx)", "y = a*(x - mx)", "y = a*gr^x", "y = mu^x", "y = Vmax*x"],
)
def test_a_name_that_only_looks_like_a_product_is_a_parameter(reported, model):
    assert reported(model, "growth").converged


def test_a_start_declares_a_name_to_be_one_parameter(reported):
    assert list(reported("y = ab^x", "growth", start={"ab": 1.5}).coef) == ["ab"]


@pytest.mark.parametrize(
    ("start", "top", "bottom"),
    [
        ({"Top": 100, "Bottom": 0}, 100.493, 6.07973),
        ({"Top": 0, "Bottom": 100}, 6.07973, 100.493),
        ({"Top": 100, "Bottom": 0, "LogEC50": -7, "HillSlope": 1}, 100.493, 6.07973),
        ({"Bottom": 0}, 100.493, 6.07973),
        ({"HillSlope": 1}, 6.07973, 100.493),
        (None, 100.493, 6.07973),
    ],
)
def test_the_twin_nearest_the_start_is_chosen(reported, start, top, bottom):
    fit = reported(HILL, "inhibition", start=start)
    assert (fit.coef["Top"], fit.coef["Bottom"]) == pytest.approx((top, bottom), rel=1e-5)
    assert len(twin_notes(fit)) == (start is None)
    assert all("Top = 6.07973" in note for note in twin_notes(fit))


def test_bounds_rule_out_a_twin(reported):
    fit = reported(HILL, "inhibition", bounds={"HillSlope": (0, None)})
    assert fit.coef["Bottom"] == pytest.approx(100.493, rel=1e-5)
    assert not twin_notes(fit)


@pytest.mark.parametrize("subject", range(1, 13))
def test_every_subject_absorbs_faster_than_it_eliminates(shared, subject):
    fit = gf.fit(ORAL, shared / "casebook/Theoph.csv", where=f"Subject == {subject}")
    assert fit.coef["ka"] > fit.coef["ke"] > 0
    assert twin_notes(fit)


def test_a_twin_may_need_another_volume(shared):
    path, where = shared / "casebook/Theoph.csv", "Subject == 1"
    one, other = (gf.fit(ORAL, path, where=where, start=s).coef for s in (None, {"ke": 2}))
    expected = {"ka": one["ke"], "ke": one["ka"], "V": one["V"] * one["ke"] / one["ka"]}
    assert other == pytest.approx(expected, rel=1e-6)


def test_like_terms_come_in_a_fixed_order():
    y = 3 * np.exp(-(((X - 7) / 0.5) ** 2)) + np.exp(-((X - 3) ** 2)) + RIPPLE
    peaks = gf.fit("y = a*exp(-((x-m)/s)^2) + b*exp(-((x-n)/t)^2)", {"x": X, "y": y})
    assert list(peaks.coef.values()) == pytest.approx([1, 3, 1, 3, 7, 0.5], rel=0.02)
    y = 2 * np.exp(-0.2 * X) + 5 * np.exp(-2 * X)
    rates = gf.fit("y = a*exp(-p*x) + b*exp(-q*x)", {"x": X, "y": y})
    assert list(rates.coef.values()) == pytest.approx([5, 2, 2, 0.2])


def test_a_periodic_shift_is_the_one_nearest_the_data(reported):
    model = "y = a*exp(-b*(t-d))*sin(c*(t-d))"
    coef = reported(model, "spring").coef
    assert (coef["a"], coef["d"]) == pytest.approx((4.04, 0.248), rel=2e-3)
    assert reported(model, "spring", start={"d": 4.4}).coef["d"] == pytest.approx(4.438, abs=0.01)


def test_a_shift_in_calendar_years_lies_among_them():
    fit = gf.fit("y = a*sin(2*(x - d))", {"x": 2000 + X, "y": 3 * np.sin(2 * (X - 0.4)) + RIPPLE})
    assert fit.coef == pytest.approx({"a": 3, "d": 2000.4}, abs=0.01)


@pytest.mark.parametrize(
    ("model", "keywords"),
    [
        ("y = a+b*x+c*(x-k)*(x>k)", {}),
        ("y = a+b*x+c*(x-k)*(x>k)", {"start": {"k": 7.5}}),
        ("y = a + b*x + c*abs(x - k)", {}),
        ("y = ifelse(x < k, a + b*(x - k), a + c*(x - k))", {}),
        ("y ~ x", {"curve": "hinge"}),
    ],
)
def test_a_knot_on_a_row_has_converged(reported, model, keywords):
    fit = reported(model, "hinge", **keywords)
    assert fit.converged
    assert fit.coef.get("k", fit.coef.get("knot")) == 8
    assert fit.r2 == pytest.approx(reported("y ~ x + pmax(x - 8, 0)", "hinge").r2)
    assert fit.coefficients["std_error"].is_not_null().all()


def test_a_knot_between_rows(reported):
    fit = reported("y = a + b*min(x, k)", "plateau")
    assert (fit.coef["k"], fit.r2) == pytest.approx((92.8824, 0.9870), abs=5e-5)


def test_a_knot_with_one_row_beyond_it_is_not_determined():
    y = np.append(X[:-1] + RIPPLE[:-1], 30)
    assert not gf.fit("y ~ x", {"x": X, "y": y}, curve="hinge").converged


@pytest.mark.parametrize("start", [None, {"k": 3}])
def test_a_step_lies_in_the_middle_of_its_gap(reported, start, tmp_path):
    fit = reported("y = a + b*(x > k)", "step", start=start)
    assert fit.converged
    assert (fit.coef["k"], fit.df_resid) == (17.5, 27)
    assert fit.r2 == pytest.approx(0.9819, abs=5e-5)
    assert "between 17 and 18" in fit.notes[0]
    known = reported("y ~ I(x > 17.5)", "step").coefficients["std_error"] * (28 / 27) ** 0.5
    assert fit.coefficients["std_error"].to_list() == pytest.approx([*known, None])
    assert fit.with_errors("HC3").coefficients["std_error"][1] > 0
    assert fit.check().checks
    fit.save(tmp_path / "step.json")
    assert gf.load(tmp_path / "step.json").coef == fit.coef


def test_two_steps():
    y = 1 + 2 * (X > 3.1) - 4 * (X > 7.1) + RIPPLE
    fit = gf.fit("y = a + b*(x > j) + c*(x > k)", {"x": X, "y": y})
    assert fit.converged
    assert sorted([fit.coef["j"], fit.coef["k"]]) == [3.125, 7.125]


@pytest.mark.parametrize("rows", [3_000, 60_000])
def test_a_step_is_placed_among_all_the_rows(rows):
    x = np.arange(float(rows))
    fit = gf.fit("y = a + b*(x > k)", {"x": x, "y": (x > 1234) + 0.01 * np.cos(7 * x)})
    assert fit.converged
    assert 1234 <= fit.coef["k"] < 1235


def test_plancks_constant(reported):
    fit = reported("I = A/(exp(h*4e14/(1.38e-23*T))-1)", "planck")
    assert fit.coef["h"] / 1e-34 == pytest.approx(6.660, abs=5e-4)


@pytest.mark.parametrize(
    ("model", "y", "k"),
    [
        ("y = a*exp(-k*x*6e23)", 3 * np.exp(-0.6 * X), 1e-24),
        ("y = a*exp(-k*x/1e30)", 3 * np.exp(-0.6 * X), 6e29),
        ("y = a*x/(k*1e20 + x)", 3 * X / (2 + X), 2e-20),
        ("y = a*tanh(k*x/1e-25)", 3 * np.tanh(0.3 * X), 3e-26),
    ],
)
def test_constants_may_put_a_parameter_on_any_scale(model, y, k):
    assert gf.fit(model, {"x": X, "y": y}).coef["k"] / k == pytest.approx(1)
