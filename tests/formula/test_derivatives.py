import numpy as np
import pytest
from numpy.testing import assert_allclose

from goodfit.design.evaluation import evaluate
from goodfit.formula.derivatives import Program
from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import deparse

X = np.array([0.2, 0.45, 0.9])
OPERATORS = ["a - -b*x", "a/(b + x)", "(a + x)^b", "(a*x)^2 + b^3", "(7*a + x) %% b", "+a*(x > b)"]
ARGUMENTS = {1: "a*x + b/3", 2: "a*x + b/3, a*b", 3: "x > a, a*x + b/3, b^x"}
CALLS = [f"{name}({ARGUMENTS[len(each.arguments)]})" for name, each in FUNCTIONS.items()]


@pytest.mark.parametrize("text", [*CALLS, *OPERATORS])
def test_derivatives_agree_with_differences(text):
    node, values = parse_expression(text), {"a": 0.6, "b": 0.7}
    program = Program(node, ("a", "b"))
    inputs = [evaluate(part, {"x": X}) for part in program.inputs]
    value, *slopes = program.run((program.value, *program.slopes), [0.6, 0.7], inputs)
    assert_allclose(value, evaluate(node, values | {"x": X}), rtol=1e-14)
    for name, slope in zip(values, slopes, strict=True):
        above, below = (
            evaluate(node, values | {"x": X, name: values[name] + step}) for step in (1e-6, -1e-6)
        )
        assert_allclose(slope, (above - below) / 2e-6, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "linear"),
    [
        ("a*exp(-b*x) + c", "ac"),
        ("(a + b*x)/(1 + c*x)", "ab"),
        ("a*(b*x + c)", "bc"),
        ("a*a*x + b/x - c", "bc"),
        ("exp(a + b*x)/c", ""),
    ],
)
def test_the_linear_parameters_are_found(text, linear):
    program = Program(parse_expression(text), ("a", "b", "c"))
    assert "".join("abc"[index] for index in program.linear) == linear


def test_work_is_shared_between_the_value_and_its_derivatives():
    program = Program(parse_expression("c/(1 + a*exp(-b*log(x)))"), ("a", "b", "c"))
    assert [step.operation for step in program.steps].count("exp") == 1
    assert list(map(deparse, program.inputs)) == ["log(x)"]
