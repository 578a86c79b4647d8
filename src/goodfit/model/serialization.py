"""A Solution as plain data, and back. docs/saving.md describes the format.

Released files must keep opening. So every field is spelt out here rather than taken from a class,
and a change to what is written needs a new version and a migration.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from goodfit.data.readings import Reading
from goodfit.data.source import ColumnType
from goodfit.design.model_frame import Response
from goodfit.design.row_filter import RowFilter
from goodfit.design.schema import Schema
from goodfit.design.serialization import (
    Data,
    design_from_data,
    design_to_data,
    expression_from,
    expression_text,
)
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import deparse
from goodfit.model.linear_predictor import LinearPredictor
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.solution import Equation, LogScale, MeanFunction, Robust, Solution, Sums
from goodfit.numerics.arrays import Floats
from goodfit.results.record import plain

_COUNTS = ("n", "n_dropped", "rank", "df_model")
_AMOUNTS = ("weight", "log_weights", "mean", "ss_res", "ss_reg", "ss_tot", "ss_model", "rounding")
_FLAGS = ("additive", "through_origin")
_READING = (
    *("form", "missing", "missing_as_level", "decimal", "is_fixed", "unit", "percent"),
    *("order", "first_year", "times", "spellings"),
)
# Stands for weights that came as an array: they belong to the rows, which are not kept.
_GIVEN_BY_ROW = True


def to_data(solution: Solution) -> Data:
    weights, robust = solution.row_filter.weights, solution.robust
    data = {
        "model": solution.text,
        "kind": solution.kind,
        "response": solution.response.label,
        "response_expression": deparse(solution.response.expression),
        "predictors": [
            {"name": name, "kind": column.kind, "range": solution.ranges.get(name)}
            for name, column in solution.predictors.items()
        ],
        "weights": _GIVEN_BY_ROW if isinstance(weights, np.ndarray) else expression_text(weights),
        "terms": solution.names,
        "estimates": solution.estimates,
        "root": solution.root,
        "whitener": solution.whitener,
        "sums": {name: getattr(solution.sums, name) for name in (*_COUNTS, *_AMOUNTS, *_FLAGS)},
        "slope": solution.slope,
        "r2_log": solution.r2_log,
        "robust": robust and {"name": robust.name, "root": robust.root, "f": robust.f},
        "log_scale": (logs := solution.log_scale)
        and {"variance": logs.variance, "exponentiated": logs.exponentiated},
        "converged": solution.converged,
        "notes": solution.notes,
        "form": _form_data(solution.form),
        "readings": {
            name: {key: getattr(reading, key) for key in _READING}
            for name, reading in solution.readings.items()
        },
    }
    return plain(data)  # type: ignore[no-any-return]


def from_data(data: Data) -> Solution:
    predictors = {each["name"]: ColumnType(each["kind"]) for each in data["predictors"]}
    schema = Schema(tuple(predictors), tuple(predictors.items()))
    stated, weights, robust = data["sums"], data["weights"], data["robust"]
    sums: Data = {name: int(stated[name]) for name in _COUNTS}
    sums |= {name: _number(stated[name]) for name in _AMOUNTS}
    sums |= {name: bool(stated[name]) for name in _FLAGS}
    rank = sums["rank"]
    return Solution(
        text=data["model"],
        kind=data["kind"],
        response=Response(data["response"], parse_expression(data["response_expression"])),
        predictors=predictors,
        ranges={
            p["name"]: (p["range"][0], p["range"][1]) for p in data["predictors"] if p["range"]
        },
        row_filter=RowFilter(
            (),
            weights=np.empty(0)
            if weights is _GIVEN_BY_ROW
            else weights and parse_expression(weights),
        ),
        form=_form(data["form"], schema, rank),
        names=tuple(data["terms"]),
        estimates=_array(data["estimates"], len(data["terms"])),
        root=_array(data["root"], len(data["terms"]), rank),
        whitener=_array(data["whitener"], len(data["whitener"]), rank),
        sums=Sums(**sums),
        notes=tuple(data["notes"]),
        slope=_number(data["slope"]),
        r2_log=_number(data["r2_log"]),
        log_scale=(logs := data["log_scale"])
        and LogScale(_number(logs["variance"]), tuple(logs["exponentiated"])),
        converged=data["converged"],
        readings={name: _reading(each) for name, each in data["readings"].items()},
        robust=robust
        and Robust(robust["name"], _array(robust["root"], rank, rank), _number(robust["f"])),
    )


def _reading(data: Data) -> Reading:
    spellings = tuple((variant, level) for variant, level in data["spellings"])
    fields: Data = data | {"missing": tuple(data["missing"]), "spellings": spellings}
    return Reading(**fields)


def _form_data(form: MeanFunction) -> Data:
    if isinstance(form, NonlinearFunction):
        return {
            "type": "nonlinear",
            "expression": deparse(form.expression),
            "parameters": form.parameters,
            "values": form.values,
            "logged": form.logged,
            "baseline": form.baseline,
            "equation": form.written.text,
            "x0": form.written.x0,
            "equation_notes": form.written.notes,
        }
    assert isinstance(form, LinearPredictor)
    return {
        "type": "linear",
        "design": design_to_data(form.design),
        "shifts": form.shifts,
        "coefficients": form.coefficients,
        "baseline": form.baseline,
        "triangle": form.triangle,
        "effects": form.effects,
        "kept": form.kept,
        "descending": form.descending,
    }


def _form(data: Data, schema: Schema, rank: int) -> MeanFunction:
    if data["type"] == "nonlinear":
        return NonlinearFunction(
            expression=expression_from(data["expression"], schema),
            parameters=tuple(data["parameters"]),
            values=_array(data["values"], len(data["parameters"])),
            written=Equation(data["equation"], _number(data["x0"]), tuple(data["equation_notes"])),
            logged=data["logged"],
            baseline=data["baseline"],
        )
    design = design_from_data(data["design"], schema)
    size = len(design.names)
    return LinearPredictor(
        design=design,
        shifts=_array(data["shifts"], size),
        coefficients=_array(data["coefficients"], size),
        baseline=data["baseline"],
        triangle=_array(data["triangle"], rank, size),
        effects=_array(data["effects"], rank),
        kept=_array(data["kept"], size) != 0,
        descending=data["descending"],
    )


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)


def _array(values: list[Any], *shape: int) -> Floats:
    return np.array(values, dtype=np.float64).reshape(shape)
