"""How `goodfit fit` prints derived values, limits and its other answers."""

import math

import pytest
from command_line import goodfit

import goodfit as gf

# The means are 2 and 6, each with a variance of 1.
MEANS = {"g": list("aabb"), "y": [1, 3, 5, 7]}


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "a.csv").write_text("g,x,y,s\na,0,1,1\na,1,3,1\nb,2,5,1\nb,3,7.5,1\n")
    return path


def test_a_ratio_of_levels_is_tested_against_1():
    fit = gf.fit("y = m[g]", MEANS)
    frame = fit.derive("m[b]/m[a]", "m[a]/m[b]", "(2*m[b])/(2*m[a])", "12/m[a]")
    assert frame["t"].to_list() == pytest.approx([8**0.5, -(8**0.5), 8**0.5, 2])
    assert frame["std_error"][0] == pytest.approx(math.hypot(1 / 2, 6 / 4))
    assert frame["p"][0] == pytest.approx(fit.test("m[a] = m[b]").p)


def test_the_table_says_what_each_is_tested_against(table):
    derived = ("--derive", "r=m[b]/m[a]", "--derive", "far=m[b]+100")
    text = goodfit("fit", table, "y = m[g]", "--sigma", "s", *derived).stdout
    header, ratio, far = (line.split() for line in text.splitlines()[-3:])
    assert header[-4:] == ["Against", "z", "value", "Pr(>|z|)"]
    assert ratio[-3:-1] == ["1", "4.25"]
    assert far[-4:] == ["0", "150.26", "<", "2e-16"]  # 106.25/√0.5


@pytest.mark.parametrize(
    ("options", "is_added"),
    [([], False), (["--level", "0.9"], True), (["--confint-method", "wald"], True)],
)
def test_a_curves_limits_are_printed_once(table, options, is_added):
    text = goodfit("fit", table, "y = a*exp(k*x)", "--confint", *options).stdout
    assert "95% profile limits" in text
    assert ("confidence intervals" in text) == is_added


def test_fixed_ends_leave_a_plain_equation():
    x = [1, 2, 6, 18]
    data = {"x": x, "y": [100 / (1 + (2 / each) ** 2) for each in x]}
    fit = gf.fit("y ~ x", data, curve="4pl", fixed={"bottom": 0, "top": 100})
    assert fit.equation == "y = 100/(1 + (2/x)^2)"


@pytest.mark.parametrize("curve", ["linear", "median_median"])
def test_a_calculators_line_is_ax_plus_b(curve):
    screen = gf.fit_xy([1, 2, 3], [3, 5, 7], curve=curve, calculator=True).screen
    assert (screen.form, screen.letters) == ("y = a*x + b", pytest.approx({"a": 2, "b": 1}))


def test_the_advice_is_to_leave_out_the_rows_at_fault(table):
    said = goodfit("fit", table, "y ~ x", "--curve", "power", "--calculator", status=2).stderr
    assert "Leave out the rows where it is not" in " ".join(said.split())


def test_help_lists_the_methods_to_choose_from():
    assert "How to estimate: least_squares, robust." in goodfit("fit", "--help").stdout
