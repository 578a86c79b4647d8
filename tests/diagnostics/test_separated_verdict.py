"""No starting value helps where the outcomes are separated."""

import goodfit as gf


def test_the_verdict_names_separation():
    data = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [0, 0, 0, 0, 1, 1, 1, 1]}
    summary = gf.fit("y ~ x", data, family="binomial").check().summary
    assert summary.startswith("The outcomes are separated") and "starts" not in summary
