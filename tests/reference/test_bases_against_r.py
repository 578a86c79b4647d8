"""Splines, cut and the row-wise functions against the results that record_bases.R recorded."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.data.source import ColumnType
from goodfit.design.evaluation import evaluate
from goodfit.design.schema import Schema
from goodfit.formula.parser import parse_model
from goodfit.reducers.block import Labels

RECORD = json.loads(Path(__file__).with_name("bases.json").read_text(encoding="utf-8"))
DATA = pl.DataFrame(RECORD["data"], strict=False)
each_case = pytest.mark.parametrize("case", RECORD["cases"], ids=lambda case: case["formula"])


def fit_of(case, data=DATA):
    return gf.fit(case["formula"], data, weights=case["weights"], where=case["where"])


@each_case
def test_estimates_and_predictions(case, tmp_path):
    fit = fit_of(case)
    assert list(fit.coef) == case["names"]
    assert_allclose(list(fit.coef.values()), case["estimates"], rtol=1e-8)
    errors = [row["std_error"] for row in fit.coefficients.to_dicts()]
    assert_allclose(errors, case["errors"], rtol=1e-8)
    fit.save(tmp_path / "model.json")
    for model in (fit, gf.load(tmp_path / "model.json")):
        rows = model.predict(
            pl.DataFrame(case["new"], strict=False), interval="confidence"
        ).to_dicts()
        assert_allclose([row["predicted"] for row in rows], case["predicted"], rtol=1e-8)
        assert_allclose([row["low"] for row in rows], case["low"], rtol=1e-8)


@each_case
def test_the_printed_equation_gives_r_s_predictions(case):
    columns = {name: np.array(v, float) for name, v in case["new"].items() if name != "g"}
    types = [(name, ColumnType("number")) for name in columns] + [("g", ColumnType("text"))]
    columns["g"] = Labels(np.array(["abc".index(g) for g in case["new"]["g"]]), tuple("abc"))
    right = Schema(tuple(columns), tuple(types)).number(parse_model(fit_of(case).equation).right)
    assert_allclose(evaluate(right, columns), case["predicted"], rtol=1e-4, atol=5e-4)


@pytest.mark.parametrize("kind", ["lazy", "dask"])
def test_knots_are_exact_on_data_that_is_not_in_memory(kind):
    import dask.dataframe as dd

    data = DATA.lazy() if kind == "lazy" else dd.from_pandas(DATA.to_pandas(), npartitions=3)
    for case in RECORD["cases"][2], RECORD["cases"][4], RECORD["cases"][10]:
        assert_allclose(list(fit_of(case, data).coef.values()), case["estimates"], rtol=1e-8)


def test_the_motorcycle_data(shared):
    fit = gf.fit("accel ~ ns(times, 8)", shared / "casebook" / "mcycle.csv")
    assert fit.r2 == pytest.approx(0.796000, abs=5e-7)
    assert fit.predict({"times": [20]}).to_dicts()[0]["predicted"] == pytest.approx(
        -118.9071, abs=5e-5
    )
    assert "*pmax(times - 23.4, 0)^3" in fit.equation  # the median is a knot
