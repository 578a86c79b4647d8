"""Options take their choices from the registries, and reach the library by name."""

import subprocess
import sys
from copy import copy
from pathlib import Path

import pytest
from command_line import as_json, output_of

from goodfit.estimators.curves.menu import CURVES
from goodfit.model.covariance import COVARIANCES
from goodfit.model.estimator import ESTIMATORS

CALCULATOR = Path(__file__).parents[2] / "examples" / "calculator.csv"


@pytest.mark.parametrize(
    ("registry", "like"), [(CURVES, "linear"), (COVARIANCES, "HC0"), (ESTIMATORS, "least_squares")]
)
def test_a_new_member_reaches_the_help(registry, like):
    registry.add("newcomer", copy(registry[like]))
    try:
        assert "newcomer" in output_of("fit", "--help")
    finally:
        registry.remove("newcomer")
    assert "newcomer" not in output_of("fit", "--help")


def test_method_reaches_the_library():
    assert as_json("fit", CALCULATOR, "--method", "least_squares") == as_json("fit", CALCULATOR)


@pytest.mark.parametrize(
    ("flag", "typed", "meant"),
    [("--method", "least_square", "least_squares"), ("--curve", "cubik", "cubic")],
)
def test_a_misspelt_choice_is_refused(flag, typed, meant):
    assert f"Did you mean '{meant}'?" in output_of("fit", CALCULATOR, flag, typed, status=2)


def test_a_plain_fit_does_not_load_the_menu():
    code = (
        "import sys; from goodfit.cli import main\n"
        "main(['fit', sys.argv[1]], standalone_mode=False)\n"
        "assert 'goodfit.estimators.curves.menu.logistic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, CALCULATOR], check=True, capture_output=True)
