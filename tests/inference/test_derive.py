"""Functions of the coefficients. Expected values are from car::deltaMethod."""

import math
import pickle

import pytest
from command_line import as_json, output_of

import goodfit as gf

BOD = "demand = A*(1-exp(-k*Time))"
DECAY = {"t": [0, 1, 2, 3, 4, 6, 8], "y": [10.1, 6.4, 4.4, 2.9, 2.3, 1.4, 1.2]}


def value_and_error(frame):
    return frame.select("estimate", "std_error").row(0)


def test_a_half_life(shared):
    frame = gf.fit(BOD, shared / "casebook/BOD.csv").derive("t_half=ln(2)/k", "A*k", level=0.9)
    assert frame.columns == ["term", "estimate", "std_error", "t", "p", "ci_low", "ci_high"]
    assert frame["term"].to_list() == ["t_half", "A*k"]
    assert value_and_error(frame) == pytest.approx((1.305139, 0.499067), rel=1e-5)
    assert frame["ci_high"][0] == pytest.approx(1.305139 + 2.131847 * 0.499067, rel=1e-5)


def test_an_odds_ratio_uses_z(shared):
    fit = gf.fit("low ~ smoke + lwt", shared / "casebook/birthwt.csv", family="binomial")
    row = fit.derive("exp(smoke) + 0").select("estimate", "std_error", "ci_low").row(0)
    assert row == pytest.approx((1.967322, 0.638787, 0.715323), rel=1e-4)


@pytest.mark.parametrize("text", ["exp(smoke)", "(e^smoke)", "10^(smoke/ln(10))"])
def test_a_ratio_is_tested_against_1_on_the_log_scale(shared, text):
    fit = gf.fit("low ~ smoke + lwt", shared / "casebook/birthwt.csv", family="binomial")
    # R: exp(confint.default(m)), and summary(m) for z and p
    expected = (1.967322, 0.638787, 2.084004, 0.0371598, 1.041098, 3.717572)
    assert fit.derive(text).row(0)[1:] == pytest.approx(expected, rel=1e-4)


def test_names_derived_before_can_be_used(shared):
    fit = gf.fit(BOD, shared / "casebook/BOD.csv")
    assert fit.derive("t_half = ln(2)/k", "2*t_half").row(1)[1:3] == pytest.approx(
        (2 * 1.305139, 2 * 0.499067), rel=1e-5
    )
    decay = gf.fit("demand ~ Time", shared / "casebook/BOD.csv", curve="decay")
    assert decay.derive("half_life/ln(2)")["estimate"][0] == pytest.approx(1 / decay.coef["k"])


def test_an_undefined_value_has_its_reason(shared):
    with pytest.warns(gf.GoodfitWarning, match="'sqrt.-k.' has no value"):
        assert gf.fit(BOD, shared / "casebook/BOD.csv").derive("sqrt(-k)")["estimate"][0] is None


@pytest.mark.parametrize("name", ["I(carb^2)", "`I(carb^2)`"])
def test_a_vertex_under_robust_errors(shared, name):
    fit = gf.fit("optden ~ carb + I(carb^2)", shared / "casebook/Formaldehyde.csv", errors="HC3")
    assert value_and_error(fit.derive(f"-carb/(2*{name})")) == pytest.approx(
        (5.04678, 4.17642), rel=1e-5
    )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("Days ~ Eth*Sex", {}),
        ("Days ~ Eth + Sex", {"method": "robust"}),
        ("Days ~ Eth + Sex | Age", {}),
        ("Days ~ Eth + Sex", {"family": "negative_binomial"}),
        ("Days ~ Eth + Sex", {"cluster": "Age"}),
    ],
)
def test_a_coefficient_derives_its_own_row(shared, model, options):
    fit = gf.fit(model, shared / "casebook/quine.csv", **options)
    for found, row in zip(fit.derive(*fit.coef).rows(), fit.coefficients.rows(), strict=True):
        assert found == pytest.approx(row)


def test_a_named_curve_keeps_its_values_when_saved(tmp_path):
    fit = gf.fit("y ~ t", DECAY, curve="decay")
    k, error = value_and_error(fit.coefficients.filter(term="k"))
    fit.save(tmp_path / "m.json")
    for each in (fit, gf.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(fit))):
        expected = math.log(2) / k, math.log(2) * error / k**2
        assert value_and_error(each.derive().filter(term="half_life")) == pytest.approx(expected)
    assert gf.fit("y ~ t", DECAY).derive().is_empty()


def test_a_fixed_parameter_is_a_constant():
    fit = gf.fit("y ~ t", DECAY, curve="decay", fixed={"plateau": 1})
    span, error = value_and_error(fit.coefficients.filter(term="span"))
    assert value_and_error(fit.derive("plateau + span")) == pytest.approx((1 + span, error))


def test_what_is_undefined_is_null():
    assert value_and_error(gf.fit("y ~ t", DECAY).derive("log(t)")) == (None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [("1/tt", "no coefficient 'tt'"), ("foo(t)", "no function"), ("a=", "missing"), (3, "text")],
)
def test_bad_expressions(text, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit("y ~ t", DECAY).derive(text)


def test_on_the_command_line(shared):
    path = shared / "casebook/BOD.csv"
    (row,) = as_json("fit", path, BOD, "--derive", "t_half=ln(2)/k")["derived"]
    assert (row["term"], row["std_error"]) == ("t_half", pytest.approx(0.499067, rel=1e-5))
    assert "half_life" in output_of("fit", path, "demand ~ Time", "--curve", "decay")


def test_parameters_by_group(shared):
    fit = gf.fit("rate = Vm[state]*conc/(K + conc)", shared / "casebook/Puromycin.csv")
    frame = fit.derive("gain = Vm[treated]/Vm[untreated]", "e = Vm/K")
    assert frame["term"].to_list() == ["gain", "e[treated]", "e[untreated]"]
    expected = [208.630 / 166.604, 208.630 / 0.0579718, 166.604 / 0.0579718]
    assert frame["estimate"].to_list() == pytest.approx(expected, rel=1e-5)
