"""What a printed comparison or ranking sets side by side."""

import math

import pytest
from scipy import stats

import goodfit as gf

D = {"x": [1, 2, 3, 4, 5, 6], "y": [2, 3, 7, 8, 15, 21], "w": [3, 1, 4, 1, 5, 9]}


@pytest.mark.parametrize(
    ("other", "why"),
    [
        ("log(y) ~ x", "different scales"),
        ({"model": "y ~ x", "exclude": [1]}, "different rows"),
        ({"model": "y ~ x", "family": "poisson"}, "probability"),
    ],
)
def test_a_paper_has_no_aics_that_cannot_be_compared(other, why):
    table = gf.compare("y ~ x", other, data=D, paper=True)
    assert not any("aic" in model.measures for model in table.models)
    assert why in table.notes[-1]


@pytest.mark.parametrize("other", ["y ~ x + w", "w ~ x"])
def test_a_paper_keeps_other_aics(other):
    table = gf.compare("y ~ x", other, data=D, paper=True)
    assert all("aic" in model.measures for model in table.models)


def test_a_parameter_that_differs_by_group():
    # Each group's rates lie evenly about 10x/(2 + x) or 20x/(2 + x).
    rows = [
        (g, x, v * x / (2 + x) + e)
        for g, v in (("a", 10), ("b", 20))
        for x in (1, 2, 8)
        for e in (-0.1, 0.1)
    ]
    data = dict(zip("gxy", map(list, zip(*rows, strict=True)), strict=True))
    varied = {"model": "michaelis_menten", "vary": {"Vmax": "g"}}
    text = str(gf.compare("michaelis_menten", varied, data=data, on="y ~ x"))
    assert 'Model 2, where g == "b": y = 20*x/(2 + x)' in text
    assert "Model 2: Vmax[a] = 10, Vmax[b] = 20, Km = 2" in text
    assert "Model 2 lets Vmax differ by g" in text


def test_with_sigma_each_model_has_its_chi2():
    data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5], "s": [0.5] * 4}
    comparison = gf.compare("y ~ 1", "y ~ x", data=data, sigma="s")
    assert [row.fit_chi2 for row in comparison.rows] == pytest.approx([8.75 * 4, 2.7 * 4])
    assert comparison.rows[1].fit_chi2_p == pytest.approx(stats.chi2.sf(10.8, 2))
    assert str(comparison).splitlines()[3].split()[-3:] == ["χ²", "p", "AICc"]


def test_a_rule_sets_off_the_curves_that_are_not_ranked():
    ranking = gf.rank_curves("y ~ x", {name: D[name][:5] for name in "xy"})
    lines = str(ranking).splitlines()
    (rule,) = (at for at, line in enumerate(lines) if line.startswith("---"))
    below = [line.split()[0] for line in lines[rule + 1 : lines.index("", rule)]]
    assert "quartic" in below
    assert below == [row.model for row in ranking.rows if math.isnan(row.aicc)]
