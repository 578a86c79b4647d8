"""NIST's 27 nonlinear problems, with default settings."""

import numpy as np
import pytest
from reference.nist_nonlinear import MODELS, problem


@pytest.fixture(scope="module")
def problems(shared):
    return {name: problem(shared / "nist" / "nonlinear", name) for name in MODELS}


@pytest.mark.parametrize("start", [1, 2])
def test_every_problem_from_each_of_its_starts(problems, start):
    digits = {name: case.digits(case.fit(start)) for name, case in problems.items()}
    assert [name for name, (estimates, _) in digits.items() if estimates < 6] == []
    assert np.mean([estimates for estimates, _ in digits.values()]) >= 9
    assert {name for name, (_, errors) in digits.items() if errors < 4} <= {"Lanczos1"}


def test_with_no_start(problems):
    missed = [name for name, case in problems.items() if not case.reached(case.fit())]
    assert len(missed) <= 2, missed
