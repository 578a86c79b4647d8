"""Type 3 tests, effect sizes, standardised coefficients and DFBETAS, against record_terms.R."""

import json
from pathlib import Path

import pytest
from pytest import approx

import goodfit as gf
from goodfit.data.threads import tuned

RECORDED = json.loads(Path(__file__).with_name("terms.json").read_text())
DATA = RECORDED["data"]
# The last level of each factor becomes its reference.
RECODED = DATA | {
    name: [chr(ord("a") + ord("z") - ord(level)) for level in DATA[name]]
    for name in ("a", "b", "c", "e", "f")
}
either_coding = pytest.mark.parametrize("data", [DATA, RECODED], ids=["first", "last"])


def over(key):
    return pytest.mark.parametrize("case", RECORDED[key], ids=lambda case: case["model"])


def fit_of(case, data=DATA):
    return gf.fit(case["model"], data, **dict(case["options"]))


def by_term(table, column):
    return {row.term: getattr(row, column) for row in table.rows[:-1]}


def close(expected):
    return approx(expected, rel=1e-6, abs=1e-10)


def test_moore():
    fit = gf.fit("conformity ~ fcategory * partner.status", RECORDED["moore"])
    assert list(by_term(fit.anova(3), "f").values()) == close([0.858885, 11.42497, 4.184623])


@either_coding
@over("complete")
def test_type_3(case, data, tmp_path):
    fit = fit_of(case, data)
    fit.save(tmp_path / "model.json")
    assert by_term(fit.anova(3), "f") == close(case["f"])
    assert by_term(gf.load(tmp_path / "model.json").anova(3), "f") == close(case["f"])
    assert by_term(fit.with_errors("HC3").anova(3), "f") == close(case["hc3"])
    if "deviance" in case:
        assert by_term(fit.anova(3, test="lr"), "deviance") == close(case["deviance"])
        return
    table = fit.anova(3, effect_sizes=True)
    for column in ("ss", "df", "p", "partial_r2", "partial_omega2"):
        assert by_term(table, column) == close(case[column])


@either_coding
@over("empty")
def test_an_empty_cell_leaves_what_can_be_estimated(case, data):
    fit, is_glm = fit_of(case, data), "family" in case["options"]
    assert by_term(fit.anova(3), "df") == case["df"]
    table = fit.anova(3, test="lr" if is_glm else None)
    assert by_term(table, "deviance" if is_glm else "ss") == close(case["gain"])
    assert any(note.startswith("Fewer Df") for note in table.notes)


@either_coding
def test_an_empty_cell_with_robust_errors(data):
    table = gf.fit("y ~ a * e", data, errors="HC3").anova(3)
    assert by_term(table, "f") == approx(RECORDED["empty_hc3"], abs=5e-4)  # emmeans rounds F


@over("standardised")
def test_standardised_coefficients(case):
    with tuned(block_rows=32):
        fit = fit_of(case)
        table, robust = (f.standardised_coefficients() for f in (fit, fit.with_errors("HC3")))
    assert dict(table["term", "estimate"].rows()) == close(case["estimate"])
    assert dict(table["term", "std_error"].rows()) == close(case["std_error"])
    assert dict(robust["term", "std_error"].rows()) == close(case["hc3"])


@over("influence")
def test_dfbetas_fitted_values_and_residuals(case):
    with tuned(block_rows=7):
        fit = fit_of(case)
        rows = fit.rows(dfbetas=True).head(12)
        assert fit.fitted[:12] == close(case["fitted"])
        assert fit.residuals[:12] == close(case["residuals"])
    for term in fit.coef:
        expected = case["dfbetas"].get(term)
        assert rows[f"dfbetas_{term}"].to_list() == (close(expected) if expected else [None] * 12)
