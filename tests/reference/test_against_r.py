"""Every model of record_linear.R: numbers to 9 digits, and R's text to the character."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from reference.r_grid import MODELS, RECORDED, label, number, options_of

import goodfit as gf

each_model = pytest.mark.parametrize("index", range(len(MODELS)), ids=list(map(label, MODELS)))


def frame(columns):
    declared = {name: pl.Enum(levels) for name, levels in RECORDED["declared"].items()}
    return pl.DataFrame(columns, strict=False).cast(declared)


DATA, NEW = frame(RECORDED["data"]), frame(RECORDED["new"])


@cache
def fitted(index):
    model = MODELS[index]
    data = DATA.select(model["only"]) if model["only"] else DATA
    return model, gf.fit(model["formula"], data, **options_of(model))


def agree(ours, theirs, name, noise=0.0):
    """Nine digits of each value. `noise` is for one that is zero but for rounding."""
    theirs = np.array(theirs, dtype=float)
    np.testing.assert_allclose(np.array(ours, dtype=float), theirs, 1e-9, noise, err_msg=name)


def rounding(values):
    return 1e-13 * np.nanmax(np.abs(np.array(values, dtype=float)))


@each_model
def test_coefficients(index):
    model, fit = fitted(index)
    expected = dict(model["coefficients"])
    assert list(fit.coef) == expected.pop("term")
    for name, values in expected.items():
        agree(
            fit.coefficients[name].to_list(), values, name, 0 if name == "p" else rounding(values)
        )


@each_model
def test_statistics(index):
    model, fit = fitted(index)
    expected = {name: number(value) for name, value in model["numbers"].items()}
    noise = {"r2": 1e-14, "adj_r2": 1e-14, "ss_reg": 1e-14 * expected["ss_tot"]}
    for name, value in expected.items():
        agree(getattr(fit.estimates, name), value, name, noise.get(name, 0))
    quantiles = model["residual_quantiles"]
    agree(fit.summary().residual_quantiles, quantiles, "quantiles", 100 * rounding(quantiles))


@each_model
def test_summary_text(index):
    model, fit = fitted(index)
    expected = model["text"]
    if not model["summary_as_r"]:
        # With an offset or no intercept, R² and F depart from R's. Their values are tested above.
        expected = [line for line in expected if not line.startswith(("Multiple R", "F-stat"))]
    lines = fit.summary().to_text().split("\n")
    start = lines.index(expected[0])
    assert lines[start : start + len(expected)] == expected


@each_model
def test_anova(index):
    model, fit = fitted(index)
    for kind, expected in [(1, model["anova"]), (2, model["anova2"])]:
        if expected:
            table = fit.anova(type=kind)
            assert [row.term for row in table.rows] == expected["term"]
            for name in ("df", "ss", "f", "p"):
                agree([getattr(row, name) for row in table.rows], expected[name], f"{kind}: {name}")
            assert table.to_text().split("\n\nNotes:")[0].split("\n") == expected["text"]


@each_model
def test_rows(index):
    model, fit = fitted(index)
    rows = fit.rows()
    assert rows["row"].to_list() == model["row_numbers"]
    for name, values in model["every_fourth_row"].items():
        agree(rows[name].gather_every(4).to_list(), values, name, 100 * rounding(values))


@each_model
def test_predictions(index):
    model, fit = fitted(index)
    new = NEW[[row - 1 for row in model["new_rows"]]]
    for interval, level in [("confidence", 0.95), ("prediction", 0.9)]:
        table = fit.predict(new, interval=interval, level=level)
        for ours, theirs in [("predicted", "fit"), ("low", "lwr"), ("high", "upr")]:
            agree(table[ours].to_list(), model[interval][theirs], f"{interval}: {ours}")


@each_model
def test_robust_errors(index):
    model, fit = fitted(index)
    for kind, expected in (model["robust"] or {}).items():
        rows = fit.with_errors(kind).estimates.coefficients
        agree([row.std_error for row in rows if not np.isnan(row.estimate)], expected, kind)
