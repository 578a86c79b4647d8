"""The menu of curves: worked cases, conventions, and what it refuses."""

import importlib.util
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.estimators.curves.fit_all import choose_curves
from goodfit.estimators.curves.menu import CURVES

GROWTH = [1, 2, 3, 4, 5, 6], [15, 37, 52, 59, 83, 92]


def curve(name, x, y, **options):
    return gf.fit("y ~ x", {"x": x, "y": y}, curve=name, **options)


def near(expected):
    return pytest.approx(expected, rel=5e-6)


def notes(fit):
    return " ".join(fit.notes)


def wave(x, noise=0.0):
    return 3 * np.sin(2.4 * x + 0.5) + 7 + np.random.default_rng(0).normal(0, noise, len(x))


def test_the_calculators_quadratic_and_the_wrong_way_line(shared):
    path = shared / "courses" / "calculator.csv"
    fit = gf.fit(None, path, curve="quadratic")
    assert fit.equation == "y = 0.678571*x^2 - 8.2*x + 32.4"
    assert [fit.r2, fit.ss_res, fit.ss_tot] == near([0.957438, 17.4857, 410.833])
    assert fit.predict(12)["predicted"][0] == near(31.7143)
    assert gf.fit("y = 30 - 2*x", path).r2 == near(-1.567951)


def test_a_line_has_a_signed_r():
    fit = curve("linear", [4, 3, 2, 1], [1, 3, 2, 5])
    assert fit.coef == near({"m": -1.1, "b": 5.5})
    assert fit.r == near(-math.sqrt(0.691429))


def test_an_exponential_is_least_squares_on_y_with_the_calculators_answer_beside_it():
    fit = curve("exponential", *GROWTH)
    assert [*fit.coef.values(), fit.r2] == near([21.2051, 1.29028, 0.930866])
    assert "y = 15.1731*1.3937^x, with R² 0.879713" in notes(fit)
    logs = curve("exponential", *GROWTH, log_fit=True)
    assert [*logs.coef.values(), logs.r2_log, logs.r2] == near([15.1731, 1.3937, 0.879713, 0.85439])


def test_a_negative_exponential():
    points = [0, 1, 2, 3], [-3, -6, -12, -24]
    assert curve("exponential", *points).equation == "y = -3*2^x"
    with pytest.raises(gf.GoodfitError, match=r"row 1\. log_fit takes the logarithm of y"):
        curve("exponential", *points, log_fit=True)


@pytest.mark.parametrize("log_fit", [False, True])
def test_an_exponential_in_years_is_written_about_an_origin(log_fit):
    fit = curve("exponential", [2021, 2022, 2023, 2024], [80, 40, 20, 10], log_fit=log_fit)
    assert (fit.equation, fit.x0) == ("y = 80*0.5^(x - 2021)", 2021)
    assert fit.coef == near({"a": 80, "b": 0.5})
    assert fit.predict(2025)["predicted"][0] == near(5)


def test_logistic_cases():
    fit = curve("logistic", range(10, 15), [140, 153, 162, 169, 173])
    assert fit.coef == near({"a": 30.6677, "b": 0.465270, "c": 180.966})
    exact = curve("logistic", range(7), [10, 18, 30, 45, 60, 72, 80])
    assert exact.equation == "y = 90/(1 + 8*exp(-0.693147*x))"
    assert exact.converged
    assert exact.rse == 0


def test_a_logistic_has_a_negative_a_only_where_no_s_shape_fits_best():
    x = np.arange(12.0)
    fit = curve("logistic", x, 20 / (1 - 0.8 * np.exp(-0.3 * x)))
    assert fit.coef == near({"a": -0.8, "b": 0.3, "c": 20})
    assert "not an S-shaped curve" in notes(fit)


@pytest.mark.parametrize(
    ("name", "y"),
    [
        ("logistic", 2.0 ** np.arange(8)),
        ("logistic_d", range(8)),
        ("sinusoidal", np.arange(8) ** 2),
    ],
)
def test_a_curve_that_only_tends_to_the_data_has_not_converged(name, y):
    fit = curve(name, range(8), y)
    assert not fit.converged
    assert fit.to_dict()["converged"] is False
    assert fit.notes[0].startswith("The fit did not converge")
    assert "'a'" in fit.notes[0]
    assert math.isnan(fit.estimates.coefficients[0].std_error)


def test_a_sinusoid_on_uneven_x():
    x = np.random.default_rng(0).uniform(0, 10, 30)
    assert curve("sinusoidal", x, wave(x)).equation == "y = 3*sin(2.4*x + 0.5) + 7"


@pytest.mark.parametrize(("sign", "phase"), [(1, 0), (-1, math.pi)])
def test_a_sinusoids_amplitude_is_positive_and_its_phase_at_most_pi(sign, phase):
    x = np.arange(24.0)
    fit = curve("sinusoidal", x, sign * 2 * np.sin(x * math.pi / 6))
    assert fit.coef == near({"a": 2, "b": math.pi / 6, "c": phase, "d": 0})


@pytest.mark.parametrize(
    ("options", "b"),
    [
        ({}, 2.4),
        ({"start": {"b": 2}}, 2.4),
        ({"start": {"b": 8.5}}, 2.4 + 2 * math.pi),
        ({"bounds": {"b": (3.2, 5)}}, 2 * math.pi - 2.4),
    ],
)
def test_an_alias_is_taken_only_when_asked_for(options, b):
    x = np.arange(40.0)
    assert curve("sinusoidal", x, wave(x), **options).coef["b"] == near(b)


def test_rival_frequencies_are_noted():
    # Two short bursts far apart leave the count of cycles between them open.
    x = np.concatenate([np.linspace(0, 1.5, 30), np.linspace(50, 51.5, 30)])
    assert "Rival frequencies" in notes(curve("sinusoidal", x, wave(x, 0.6)))
    x = np.linspace(0, 20, 60)
    assert "Rival" not in notes(curve("sinusoidal", x, wave(x, 0.6)))


@pytest.mark.parametrize(
    ("x", "y", "groups", "m", "b"),
    [
        (range(7), [0, 2, 3, 4, 3, 4, 6], "2, 3, 2", 0.8, 0.6),
        ([1, 2, 3, 3, 4, 5, 6, 7, 8], [1, 3, 2, 6, 5, 7, 6, 9, 12], "4, 2, 3", 1.444444, -0.907407),
        (range(5), [0, 2, 9, 3, 5], "2, 1, 2", 1, 8 / 3),
        ([1, 2, 2, 2, 2, 2, 2, 2, 3], [1, 0, 1, 2, 3, 4, 5, 6, 5], "1, 7, 1", 2, -1),
    ],
)
def test_median_median(x, y, groups, m, b):
    fit = curve("median_median", list(x)[::-1], y[::-1])
    assert fit.coef == near({"m": m, "b": b})
    assert f"groups hold {groups} rows" in notes(fit)
    assert all(row["std_error"] is None for row in fit.to_dict()["coefficients"])
    assert_allclose(fit.rows()["fitted"], m * np.array(x)[::-1] + b, atol=1e-5)
    assert "Std. Error" not in str(fit.summary())


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (2000, 1), (1.7e9, 60), (0, 1e-9), (0, 1e9)])
@pytest.mark.parametrize("name", choose_curves("standard"))
def test_the_printed_equation_and_the_letters_reproduce_the_fit(name, offset, unit):
    t = np.arange(1.0, 15)
    data = {"x": offset + unit * t, "y": 5 + 40 / (1 + np.exp(7 - t)) + np.cos(3 * t)}
    fit = gf.fit("y ~ x", data, curve=name)
    fitted = fit.rows()["fitted"]
    assert_allclose(gf.fit(fit.equation, data).rows()["fitted"], fitted, atol=0.01)
    if "units of" not in notes(fit):
        x = "x" if math.isnan(fit.x0) else f"(x {'/' if name == 'power' else '-'} {fit.x0})"
        form = CURVES[name].form.replace("exp", "EXP").replace("x", x).replace("EXP", "exp")
        fixed = {letter: (value, value) for letter, value in fit.coef.items()}
        assert_allclose(
            gf.fit(f"y = {form}", data, bounds=fixed).rows()["fitted"], fitted, atol=0.01
        )


def test_a_quadratic_in_unix_seconds_has_the_errors_of_one_about_its_origin():
    x = 1.7e9 + np.array(GROWTH[0])
    far = curve("quadratic", x, GROWTH[1])
    plain = gf.fit("y ~ x + x^2", {"x": x - far.x0, "y": GROWTH[1]})
    columns = ["estimate", "std_error"]
    assert_allclose(far.coefficients[columns], plain.coefficients[columns][::-1], rtol=1e-10)


def test_bounds_that_bind_and_bounds_that_do_not():
    free = curve("logistic", *GROWTH)
    assert curve("logistic", *GROWTH, bounds={"c": (0, None)}).coef == free.coef
    capped = gf.fit(
        "y ~ a", {"a": GROWTH[0], "y": GROWTH[1]}, curve="logistic", bounds={"c": (0, 100)}
    )
    fixed = gf.fit("y = 100/(1 + a*exp(-b*x))", dict(zip("xy", GROWTH, strict=True)))
    assert capped.coef == near(fixed.coef | {"c": 100})
    assert "bound, and so with no standard error: 'c'" in notes(capped)
    # Through the origin, m is Σxy/Σx².
    assert curve("linear", *GROWTH, bounds={"b": (0, 0)}).coef == near({"m": 1448 / 91, "b": 0})


def test_the_predictor_may_be_an_expression():
    x = np.array([1, 2, 4, 5, 10])
    fit = gf.fit("y ~ I(1/x)", {"x": x, "y": 3 * 2 ** (1 / x)}, curve="exponential")
    assert fit.equation == "y = 3*2^(1/x)"


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y ~ x", {"curve": "exponentail"}, "Did you mean 'exponential'"),
        ("y ~ x + z", {"curve": "linear"}, "one numeric predictor"),
        ("y ~ g", {"curve": "linear"}, "one numeric predictor"),
        ("y = a*x", {"curve": "linear"}, "goes with a formula"),
        ("y ~ x", {"log_fit": True}, "exponential or the power"),
        ("y ~ x", {"curve": "cubic", "log_fit": True}, "not for cubic"),
        ("y ~ x", {"start": {"a": 1}}, "a formula has no parameters"),
        ("y ~ x", {"curve": "power", "start": {"k": 1}}, "'k', which is not a parameter"),
        ("y ~ I(x - 1)", {"curve": "power"}, r"row 1. The power curve needs .x - 1. above 0"),
        ("y ~ x", {"curve": "logarithmic"}, "row 1. The logarithmic curve needs x above 0"),
        ("y ~ x", {"curve": "quartic"}, "at least 5 different values of x, and the data has 4"),
        ("y ~ z", {"curve": "quadratic"}, "at least 3 different values of z, and the data has 2"),
        ("y ~ z", {"curve": "logistic"}, "at least 3 different values of z"),
        ("y ~ z", {"curve": "median_median"}, "three groups"),
        ("y ~ x", {"curve": "median_median", "weights": "z"}, "takes no weights"),
        ("I(y*1e200) ~ x", {"curve": "logistic"}, "too large or too small to square"),
    ],
)
def test_refusals(model, options, message):
    data = {"x": [0, 1, 2, 3], "y": [1, 3, 2, 5], "z": [1, 1, 2, 2], "g": list("aabb")}
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, data, **options)


@pytest.mark.parametrize("name", ["exponential", "power", "logistic", "logistic_d", "sinusoidal"])
def test_random_problems_are_solved_with_no_start(name):
    path = Path(__file__).parents[2] / "benchmarks" / "recovery.py"
    spec = importlib.util.spec_from_file_location("recovery", path)
    spec.loader.exec_module(recovery := importlib.util.module_from_spec(spec))
    for seed in range(30):
        case = recovery.problem(name, seed)
        assert case.reached_by(curve(name, case.x, case.y).ss_res), seed


def test_a_power_takes_an_x_of_zero():
    # The curve is 0 there whatever a and b are, so that row adds only its own square.
    x, y = [1, 2, 3, 4, 5, 6], [15, 37, 52, 59, 83, 92]
    rest = gf.fit("y ~ x", {"x": x, "y": y}, curve="power")
    data = {"x": [0, *x], "y": [2, *y]}
    fit = gf.fit("y ~ x", data, curve="power")
    assert fit.coef == pytest.approx(rest.coef, rel=1e-8)
    assert (fit.n, fit.ss_res) == (7, pytest.approx(rest.ss_res + 4))
    assert fit.predict(0, "confidence").row(0)[:3] == (0, 0, 0)
    with pytest.raises(gf.GoodfitError, match="row 1"):
        gf.fit("y ~ x", data, curve="power", log_fit=True)
    with pytest.raises(gf.GoodfitError, match="needs b above 0"):
        gf.fit("I(100 - y) ~ x", data, curve="power")
