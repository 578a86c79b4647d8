"""The laboratory's curves: known answers, canonical labels, derived values and ranking."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.estimators.curves.fit_all import choose_curves
from goodfit.estimators.curves.menu import CURVES

DOSES = np.array([0, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100])
TIMES = np.linspace(0, 10, 21)
CASES = [
    ("michaelis_menten", DOSES, {"Vmax": 7, "Km": 2}),
    ("4pl", DOSES, {"bottom": 5, "top": 100, "ec50": 2, "hill": 1.3}),
    ("4pl", DOSES, {"bottom": 5, "top": 100, "ec50": 2, "hill": -1.3}),
    ("5pl", DOSES, {"bottom": 5, "top": 100, "ec50": 2, "hill": 1.3, "s": 0.6}),
    ("5pl", DOSES, {"bottom": 5, "top": 100, "ec50": 2, "hill": -1.3, "s": 2}),
    ("decay", TIMES, {"plateau": 3, "span": 8, "k": 0.4}),
    ("decay", TIMES, {"plateau": 3, "span": -8, "k": 0.4}),
    ("biexponential", TIMES, {"a1": 2, "k1": 1.5, "a2": 5, "k2": 0.2}),
    ("biexponential", TIMES, {"a1": -5, "k1": 1.5, "a2": 5, "k2": 0.2}),
    ("gaussian", TIMES, {"baseline": 1, "height": 4, "center": 6.2, "width": 0.8}),
    ("lorentzian", TIMES, {"baseline": 1, "height": -4, "center": 3.1, "width": 0.8}),
    ("gompertz", TIMES, {"a": 9, "b": 12, "k": 0.7}),
    ("gompertz", TIMES, {"a": 9, "b": 0.05, "k": -0.7}),
    ("hinge", TIMES, {"intercept": 1, "slope1": 2, "slope2": -0.5, "knot": 4.2}),
]
SHAPES = {
    "michaelis_menten": lambda x, v, k: v * x / (k + x),
    "4pl": lambda x, b, t, e, h: b + (t - b) / (1 + (e / x) ** h),
    "5pl": lambda x, b, t, e, h, s: b + (t - b) / (1 + (e / x) ** h) ** s,
    "decay": lambda x, p, s, k: p + s * np.exp(-k * x),
    "biexponential": lambda x, a, k, b, m: a * np.exp(-k * x) + b * np.exp(-m * x),
    "gaussian": lambda x, b, h, c, w: b + h * np.exp(-((x - c) ** 2) / (2 * w**2)),
    "lorentzian": lambda x, b, h, c, w: b + h * w**2 / (w**2 + (x - c) ** 2),
    "gompertz": lambda x, a, b, k: a * np.exp(-b * np.exp(-k * x)),
    "hinge": lambda x, a, b, c, k: np.where(x < k, a + b * x, a + b * k + c * (x - k)),
}


def points(name, x, truth):
    with np.errstate(divide="ignore"):
        return {"x": x, "y": SHAPES[name](x, *truth.values())}


def derived(fit, name):
    bounds = {letter: (value, value) for letter, value in fit.coef.items()}

    def value(text):
        used = {letter: pair for letter, pair in bounds.items() if letter in names(text)}
        return gf.fit(f"y = {text} + 0*x", {"x": [1, 2], "y": [1, 2]}, bounds=used).rows()["fitted"]

    def names(text):
        return "".join(c if c.isalnum() else " " for c in text).split()

    return {key: value(text)[0] for key, text in CURVES[name].derived.items()}


@pytest.mark.parametrize(("name", "x", "truth"), CASES)
def test_a_named_curve_recovers_its_parameters_in_order(name, x, truth):
    fit = gf.fit("y ~ x", points(name, x, truth), curve=name)
    assert fit.converged
    assert list(fit.coef) == list(truth)
    assert fit.coef == pytest.approx(truth, rel=1e-7)


@pytest.mark.parametrize(("name", "x", "truth"), CASES)
@pytest.mark.parametrize("unit", [1e-9, 1e7])
def test_units_do_not_change_the_fit(name, x, truth, unit):
    y = points(name, x, truth)["y"] + 0.02 * np.cos(7 * np.arange(len(x)))
    plain = gf.fit("y ~ x", {"x": x, "y": y}, curve=name)
    scaled = gf.fit("y ~ x", {"x": x * unit, "y": y / unit}, curve=name)
    assert scaled.converged
    assert scaled.rse * unit == pytest.approx(plain.rse, rel=1e-7)


def test_the_four_parameter_curve_matches_r(shared):
    fit = gf.fit("density ~ conc", shared / "casebook/DNase.csv", where="Run == 1", curve="4pl")
    assert_allclose(list(fit.coef.values()), [-0.007897, 2.37724, 4.51499, 0.941107], atol=5e-6)


@pytest.mark.parametrize(
    ("case", "start"),
    [
        (2, {"top": 5, "bottom": 100, "ec50": 2, "hill": 1.3}),
        (7, {"k1": 0.2, "k2": 1.5}),
    ],
)
def test_a_start_at_the_twin_still_gives_the_canonical_labels(case, start):
    name, x, truth = CASES[case]
    fit = gf.fit("y ~ x", points(name, x, truth), curve=name, start=start)
    assert fit.coef == pytest.approx(truth, rel=1e-7)


@pytest.mark.parametrize("fixed", [["top"], ["bottom", "top"], ["hill"], ["ec50", "hill"]])
def test_fixed_parameters_leave_the_rest_their_meaning(fixed):
    name, x, truth = CASES[2]
    bounds = {letter: (truth[letter],) * 2 for letter in fixed}
    fit = gf.fit("y ~ x", points(name, x, truth), curve=name, bounds=bounds)
    assert fit.coef == pytest.approx(truth, rel=1e-7)


def test_decay_in_calendar_years_is_written_about_an_origin():
    data = points(*CASES[5])
    fit = gf.fit("y ~ x", {"x": data["x"] + 2010, "y": data["y"]}, curve="decay")
    assert fit.x0 == 2010
    assert fit.coef == pytest.approx(CASES[5][2])


def test_negative_doses_are_refused_with_the_way_to_undo_a_logarithm():
    with pytest.raises(gf.GoodfitError, match=r"x of 0 or more.*I\(10\^x\)"):
        gf.fit("y ~ x", {"x": TIMES - 9, "y": TIMES}, curve="4pl")


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (5, {"half_life": math.log(2) / 0.4}),
        (9, {"fwhm": 2.354820 * 0.8, "area": 2.506628 * 3.2}),
        (10, {"fwhm": 1.6, "area": -3.2 * math.pi}),
        (13, {"y_at_knot": 9.4, "slope_change": -2.5}),
    ],
)
def test_derived_values(case, expected):
    name = CASES[case][0]
    fit = gf.fit("y ~ x", points(*CASES[case]), curve=name)
    assert derived(fit, name) == pytest.approx(expected, rel=1e-6)


def test_the_five_parameter_midpoint_is_half_way_up():
    fit = gf.fit("y ~ x", points(*CASES[3]), curve="5pl")
    midpoint = derived(fit, "5pl")["midpoint"]
    assert SHAPES["5pl"](midpoint, *CASES[3][2].values()) == pytest.approx(52.5)


def test_named_curves_are_ranked_only_on_request():
    data = points(*CASES[9])
    data["y"] += 0.02 * np.cos(7 * TIMES)
    standard, lab = (gf.rank_curves("y ~ x", data, curves=menu) for menu in ("standard", "lab"))
    assert not {*standard.fits, *(each.model for each in standard.left_out)} & set(SHAPES)
    assert {*lab.fits, *(each.model for each in lab.left_out)} == set(SHAPES)
    assert lab.rows[0].model == "gaussian"
    for some in ("Linear, gaussian", ["linear", "gaussian"]):
        assert list(gf.rank_curves("y ~ x", data, curves=some).fits) == ["gaussian", "linear"]
    assert choose_curves("all").keys() == choose_curves("standard,lab").keys()


@pytest.mark.parametrize(("curves", "message"), [("labs", "'lab'"), ([], "empty"), (3, "'3'")])
def test_an_unknown_menu_is_refused(curves, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.rank_curves("y ~ x", points(*CASES[0]), curves=curves)


def test_titles():
    assert [CURVES[name].title for name in ("linear", "logistic_d")] == ["Line", "Logistic + d"]


def test_only_the_line_prints_a_correlation():
    data = {"x": [1, 2, 3, 4, 5], "y": [1, 3, 4, 4, 6]}
    assert "Correlation r" in str(gf.fit("y ~ x", data, curve="linear"))
    assert "Correlation r" not in str(gf.fit("y ~ x", data, curve="logarithmic"))


def test_a_hinge_on_many_rows_has_the_best_knot_of_all():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 1500)
    y = np.abs(x - 4) + rng.normal(0, 3, 1500)
    least = min(
        np.linalg.lstsq(np.column_stack([x**0, x, np.abs(x - k)]), y)[1][0]
        for k in np.linspace(1, 9, 800)
    )
    assert gf.fit("y ~ x", {"x": x, "y": y}, curve="hinge").ss_res <= least
