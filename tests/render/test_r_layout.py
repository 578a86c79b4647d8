"""Given R's numbers, the presenters print R's text. No fitting is involved."""

import math

import pytest
from reference.r_grid import MODELS, RECORDED, label, number

from goodfit.render import r_numbers
from goodfit.results.anova import Anova, AnovaRow


@pytest.mark.parametrize("case", RECORDED["formats"], ids=lambda case: case["format"][0].strip())
def test_formatters_agree_with_r(case):
    values, digits = case["values"], case["digits"]
    assert r_numbers.format_together(values, digits) == case["format"]
    assert r_numbers.format_together(r_numbers.zap_small(values, digits), digits) == case["zapped"]
    assert [r_numbers.format_alone(value, digits) for value in values] == case["alone"]
    assert r_numbers.format_p(case["p"], digits) == case["pval"]


def test_missing_and_infinite_values_take_their_own_width():
    values = [1.5, None, math.nan, -math.inf, -0.0]
    assert r_numbers.format_together(values) == [" 1.5", "  NA", " NaN", "-Inf", " 0.0"]


@pytest.mark.parametrize("model", MODELS, ids=label)
def test_anova_text(model):
    for kind, table in [(1, model["anova"]), (2, model["anova2"])]:
        if table:
            columns = zip(*(table[key] for key in ("term", "df", "ss", "f", "p")), strict=True)
            rows = [
                AnovaRow(t, df, ss, ss / df, number(f), number(p)) for t, df, ss, f, p in columns
            ]
            text = Anova(model["response"], kind, tuple(rows), ()).to_text()
            assert text.splitlines() == table["text"]
