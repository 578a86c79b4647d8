"""A formula's sum may be longer than Python's recursion allows."""

import numpy as np

import goodfit as gf
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import deparse


def test_a_long_sum_is_written_back():
    text = " + ".join(f"x{at}" for at in range(3_000)) + " - (a - b) - 1"
    assert deparse(parse_model(f"y ~ {text}").right) == text


def test_logarithms_are_offered_for_a_model_of_many_terms():
    rng = np.random.default_rng(0)
    columns = {f"x{at}": rng.normal(size=600) for at in range(130)}
    columns["size"] = np.exp(rng.normal(size=600))
    y = columns["size"] ** 2 * np.exp(0.1 * rng.normal(size=600))
    best = gf.fit("y ~ " + " + ".join(columns), columns | {"y": y}).check().remedies[0]
    assert best.fit.estimates.model.startswith("log(y) ~ x0 + x1 + ")
    assert best.fit.estimates.model.endswith("x129 + log(size)")
