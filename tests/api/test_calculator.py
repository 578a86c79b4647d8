"""`calculator=True`, and the options of a ranking. Expected values are R's `lm` and `cor`."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from command_line import as_json, goodfit

import goodfit as gf

CALCULATOR = Path(__file__).parents[2] / "examples" / "calculator.csv"
D = {"x": [1, 2, 3, 4, 5, 6], "y": [15, 37, 52, 59, 83, 92]}
ANSWERS = {
    "linear": (15.142857142857, 3.333333333333, 0.980818920366, 0.990363024535),
    "exponential": (15.173053235857, 1.393703219471, 0.879713417136, 0.937930390347),
    "power": (16.375662233726, 0.990021647819, 0.981611027709, 0.990762851397),
    "logarithmic": (10.203919376447, 42.068082646864, 0.949665046979, 0.974507592058),
}


@pytest.mark.parametrize("curve", ANSWERS)
def test_the_letters_r2_and_r(curve):
    screen = gf.fit("y ~ x", D, curve=curve, calculator=True).screen
    assert list(screen.statistics) == ["r²", "r"]
    found = (*screen.letters.values(), *screen.statistics.values())
    assert found == pytest.approx(ANSWERS[curve], rel=1e-11)
    assert gf.rank_curves("y ~ x", D, calculator=True).screens[curve] == screen


def test_nothing_else_is_printed_and_r2_keeps_its_definition():
    fit = gf.fit("y ~ x", D, curve="exponential", calculator=True)
    assert str(fit) == (
        "y = a*b^x\n\na = 15.17305324\nb = 1.393703219\nr² = 0.8797134171\nr = 0.9379303903"
    )
    assert fit.r2 == pytest.approx(
        gf.r2(D["y"], 15.173053235857 * 1.393703219471 ** np.array(D["x"]))
    )
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)
    assert gf.fit("y ~ x", D).screen is None


def test_the_command_line():
    words = ("fit", CALCULATOR, "--curve", "quadratic", "--calculator")
    assert goodfit(*words).stdout.endswith("c = 32.4\nR² = 0.9574384236\n")  # 1 − 3672/86275
    assert as_json(*words)["screen"]["statistics"] == pytest.approx({"R²": 0.957438}, abs=1e-6)
    assert "1 row left out by --exclude" in goodfit(*words, "--exclude", 2).stdout
    table = goodfit("curves", CALCULATOR, "--calculator").stdout.split("\n\n")[1]
    header, best = (line.split() for line in table.splitlines()[1:3])
    assert header == ["Curve", "AICc", "r²", "r", "R²"] and best[::2] == ["quadratic", "0.957438"]


def test_some_curves_show_only_their_letters():
    assert gf.fit("y ~ x", D, curve="median_median", calculator=True).screen.statistics == {}


def test_letters_about_an_origin_come_with_their_equation():
    fit = gf.fit_xy(range(2021, 2025), [80, 40, 20, 10], curve="exponential", calculator=True)
    assert fit.screen.form == "y = 80*0.5^(x - 2021)"
    assert fit.screen.statistics["r"] == pytest.approx(-1)


def test_whole_weights_are_a_frequency_list():
    counts = [1, 3, 1, 2, 1, 1]
    repeated = {name: np.repeat(values, counts) for name, values in D.items()}
    weighted = gf.fit("y ~ x", D, curve="power", weights=counts, calculator=True)
    assert str(weighted) == str(gf.fit("y ~ x", repeated, curve="power", calculator=True))


def test_refits_and_groups():
    fit = gf.fit("y ~ x", D, curve="exponential", calculator=True)
    assert fit.refit(curve="linear").screen.letters["a"] == pytest.approx(ANSWERS["linear"][0])
    plain = fit.refit(calculator=False)
    assert (plain.screen, plain.equation) == (
        None,
        gf.fit("y ~ x", D, curve="exponential").equation,
    )
    assert plain.refit(calculator=True).screen == fit.screen
    assert fit.refit(errors="HC3").coef == fit.coef
    groups = gf.fit_groups("y ~ x", D | {"g": [1] * 6}, by="g", curve="power", calculator=True)
    assert groups["a"][0] == pytest.approx(ANSWERS["power"][0])


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y = a*x", {}),
        ("y ~ x + x^2", {}),
        ("y ~ x", {"curve": "4pl"}),
        ("y ~ x", {"method": "robust"}),
        ("y ~ x", {"sigma": 2}),
    ],
)
def test_what_a_calculator_cannot_do_is_refused(model, options):
    with pytest.raises(gf.GoodfitError, match="leave out calculator"):
        gf.fit(model, D, calculator=True, **options)


@pytest.mark.parametrize(
    "options", [{"sigma": "x/2"}, {"sigma": [1, 2, 1, 2, 3, 3]}, {"weights": "1/fitted^2"}]
)
def test_a_ranking_weights_each_curve_as_its_own_fit_would(options):
    ranking = gf.rank_curves("y ~ x", D, exclude=iter([]), **options)
    assert {"linear", "exponential", "power"} <= ranking.fits.keys()
    for name, fit in ranking.fits.items():
        assert fit.to_text() == gf.fit("y ~ x", D, curve=name, **options).to_text()


def test_a_ranking_with_known_errors():
    (row,) = as_json("curves", CALCULATOR, "--curves", "quadratic", "--sigma", 2)["rows"]
    assert row["chi2"] == pytest.approx(17.485714 / 4)
    assert row["aicc"] == pytest.approx(17.485714 / 4 + 6 * math.log(2 * math.pi * 4) + 6 + 12)


def test_a_ranking_of_log_fits():
    fits = gf.rank_curves("y ~ x", D, log_fit=True).fits
    assert fits["power"].coef["a"] == pytest.approx(ANSWERS["power"][0])
    assert "linear" in fits


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "robust"}, "does not apply to a ranking"),
        ({"curve": "power"}, "Name them with curves"),
        ({"sigmas": 1}, "Did you mean 'sigma'"),
        ({"sigma": 1, "weights": "x"}, "sets the weights"),
        ({"sigma": 1, "log_fit": True}, "does not apply"),
        ({"weights": "1/fitted", "calculator": True}, "Leave out one"),
    ],
)
def test_a_ranking_refuses_the_rest(options, words):
    with pytest.raises(gf.GoodfitError, match=words):
        gf.rank_curves("y ~ x", D, **options)
