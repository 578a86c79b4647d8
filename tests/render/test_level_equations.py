"""A curve whose parameters differ by a factor is printed as one equation for each level."""

import numpy as np

import goodfit as gf


def test_each_level_has_its_equation():
    x, g = np.tile([1.0, 2, 3, 4], 5), np.repeat(["a", "b", "c", "d", "e"], 4)
    y = np.repeat([-2, 3, -4, -5, 6], 4) * x + np.repeat([1, -1, 2, -2, 7], 4)
    printed = str(gf.fit("y = m[g]*x + b[g]", {"x": x, "g": g, "y": y}))
    for level, right in zip(
        "abcde", ["-2*x + 1", "3*x - 1", "-4*x + 2", "-5*x - 2", "6*x + 7"], strict=True
    ):
        assert f'Where g == "{level}":\n  y = {right}\n' in printed


def test_two_factors_keep_one_equation():
    table = {"x": range(8), "g": [*"abababab"], "h": [*"ccddccdd"], "y": [1, 3, 2, 5, 4, 7, 9, 8]}
    assert "Where" not in str(gf.fit("y = m[g]*x + b[h]", table))
