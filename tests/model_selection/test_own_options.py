"""Models that differ in their options, and weights that use `fitted`, against R's `anova`."""

import json
from pathlib import Path

import polars as pl
import pytest
from command_line import as_json, output_of
from pytest import approx

import goodfit as gf
from goodfit.data.threads import tuned

R = json.loads((Path(__file__).parents[1] / "reference" / "compare_options.json").read_text())
CURVE, ON = "michaelis_menten", "rate ~ conc"
VARY = f"{CURVE} --vary Vmax=state"
APART = {"model": CURVE, "vary": {"Vmax": "state"}}


@pytest.fixture
def enzyme(shared):
    return shared / "casebook" / "Puromycin.csv"


@pytest.mark.parametrize(
    ("words", "key", "expected"),
    [
        ([CURVE, VARY], "f", "vary"),
        ([VARY, CURVE], "f", "vary"),
        ([f"{CURVE} --fixed Km=0.1", CURVE], "f", "fixed"),
        (["rate = V*conc/(K + conc) --fixed K=0.1", CURVE], "f", "fixed"),
        ([CURVE, VARY, "--weights", "1/fitted^2"], "f", "fitted_curve"),
        (
            ["rate ~ log(conc)", "rate ~ log(conc) + state", "--weights=1/fitted^2"],
            "f",
            "fitted_line",
        ),
        ([CURVE, VARY, "--sigma", "10"], "chi2", "sigma"),
    ],
)
def test_from_the_command_line(enzyme, words, key, expected):
    row = as_json("compare", enzyme, "--on", ON, *words)["rows"][1]
    assert (row["df"], row[key]) == (1, approx(R[expected], rel=1e-5))


def test_a_label_is_spelt_for_its_interface(enzyme):
    assert f"Model 2: {VARY}\n" in output_of("compare", enzyme, "--on", ON, CURVE, VARY)
    table = gf.compare(CURVE, APART, data=enzyme, on=ON).table
    assert table["model"][1] == f"{CURVE} vary={{'Vmax': 'state'}}"


def test_own_parameters_add_to_the_shared_ones(enzyme):
    both = {"model": CURVE, "vary": {"Km": "state"}}
    found = gf.compare("linear", CURVE, both, data=enzyme, on=ON, vary={"Vmax": "state"})
    assert [row.n_coefficients for row in found.rows] == [2, 3, 4]


def test_fitted_weights_of_finished_fits_in_blocks(enzyme):
    data = pl.read_csv(enzyme)
    with tuned(block_rows=5):
        small = gf.fit(ON, data.select("rate", "conc"), curve=CURVE, weights="1/fitted^2")
        large = gf.fit(ON, data, curve=CURVE, weights="1/fitted^2", vary={"Vmax": "state"})
        assert gf.compare(small, large).f == approx(R["fitted_curve"], rel=1e-5)
    for weights in ("1/fitted", "1/rate^2", None):
        assert "different weights" in gf.compare(small.refit(weights=weights), large).notes[0]


def test_known_errors_name_their_own_test(enzyme):
    text = str(gf.compare(CURVE, APART, "linear", data=enzyme, on=ON, sigma=10))
    assert "its χ² test is approximate" in text and "no χ² test" in text and "F test" not in text


def test_another_response_keeps_its_rows():
    data = {"x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 4], "z": [2, None, 3, 7, 5]}
    found = gf.compare("y ~ x", "x ~ 1", "x ~ z", data=data)
    assert [row.n for row in found.rows] == [5, 4, 4] and "models 2 and 3" in found.notes[0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([CURVE, f"{CURVE} --vray Vmax=state"], "--vary"),
        ([CURVE, f"{CURVE} --where 'conc > 0"], "No closing quotation"),
        ([CURVE, f"{CURVE} --vary Vmx=state"], "Did you mean 'Vmax'"),
        ([CURVE, CURVE, "--vary", "Vmax=state"], "inside its quotes"),
        ([CURVE, "linear", "--fixed", "q=1"], "--fixed names 'q'"),
    ],
)
def test_mistakes(enzyme, words, message):
    assert message in output_of("compare", enzyme, "--on", ON, *words, status=2)
