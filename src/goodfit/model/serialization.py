"""A Solution as plain data, and back. docs/saving.md describes the format.

Released files must keep opening. So every field is spelt out here rather than taken from a class,
and a change to what is written needs a new version and a migration.
"""

from __future__ import annotations

import math
from datetime import UTC

import numpy as np

from goodfit.data.readings import Reading
from goodfit.data.source import ColumnType, TimeZone
from goodfit.design.model_frame import Response
from goodfit.design.row_filter import RowFilter
from goodfit.design.schema import Schema
from goodfit.design.serialization import (
    Data,
    expression_text,
)
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import deparse, names_in
from goodfit.model.covariance import Covariance
from goodfit.model.estimator import ESTIMATORS
from goodfit.model.saved_values import array_from, number_from
from goodfit.model.solution import MEAN_FUNCTIONS, Solution
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats, Integers

_COUNTS = ("n", "n_dropped", "rank", "df_model", "absorbed")
_AMOUNTS = ("weight", "log_weights", "mean", "ss_res", "ss_reg", "ss_tot", "ss_model", "rounding")
_FLAGS = ("additive", "through_origin")
_COVARIANCE = ("name", "df", "scale", "root", "f", "notes", "negative", "hotelling", "linearised_f")
_READING = (
    *("form", "missing", "missing_as_level", "decimal", "is_fixed", "unit", "percent"),
    *("order", "first_year", "times", "spellings", "labels"),
)
# Stands for weights that came as an array: they belong to the rows, which are not kept.
_GIVEN_BY_ROW = True


def to_data(solution: Solution) -> Data:
    weights, errors = solution.row_filter.weights, solution.errors
    own_rows = _own_rows(solution.root, solution.whitener)
    return {
        "model": solution.text,
        "kind": solution.kind,
        "response": solution.response.label,
        "response_expression": deparse(solution.response.expression),
        "predictors": [
            {
                "name": name,
                "kind": column.kind,
                "zone": column.zone and column.zone.name,
                "range": solution.ranges.get(name),
            }
            for name, column in solution.predictors.items()
        ],
        "weights": _GIVEN_BY_ROW if isinstance(weights, np.ndarray) else expression_text(weights),
        "terms": solution.names,
        "estimates": solution.estimates,
        "root_rows": own_rows,
        "root": solution.root[own_rows],
        "whitener": solution.whitener,
        "sums": {name: getattr(solution.sums, name) for name in (*_COUNTS, *_AMOUNTS, *_FLAGS)},
        "slope": solution.slope,
        "null_values": solution.null_values,
        "measures": solution.own_measures,
        "estimator": {"name": solution.estimator.name, "state": solution.estimator.to_data()},
        "errors": errors and {key: getattr(errors, key) for key in _COVARIANCE},
        "smearing": None if solution.smearing is None else _smearing_data(solution),
        "derived": solution.derived,
        "converged": solution.converged,
        "diverging": solution.diverging,
        "notes": solution.notes,
        "form": {"type": solution.function.name} | solution.function.to_data(),
        "readings": {
            name: {key: getattr(reading, key) for key in _READING}
            for name, reading in solution.readings.items()
        },
    }


def from_data(data: Data) -> Solution:
    predictors = {each["name"]: _column_type(each) for each in data["predictors"]}
    schema = Schema(tuple(predictors), tuple(predictors.items()))
    stated, weights, estimator = data["sums"], data["weights"], data["estimator"]
    sums: Data = {name: int(stated[name]) for name in _COUNTS}
    sums |= {name: number_from(stated[name]) for name in _AMOUNTS}
    sums |= {name: bool(stated[name]) for name in _FLAGS}
    rank, smearing = sums["rank"], data["smearing"]
    diverging = data.get("diverging")  # which older files lack
    ranged = [*data["predictors"], *([smearing] if smearing else [])]
    whitener = array_from(data["whitener"], len(data["whitener"]), rank)
    return Solution(
        text=data["model"],
        kind=data["kind"],
        response=Response(data["response"], parse_expression(data["response_expression"])),
        predictors=predictors,
        ranges={p["name"]: (p["range"][0], p["range"][1]) for p in ranged if p["range"]},
        row_filter=RowFilter(
            (),
            weights=np.empty(0)
            if weights is _GIVEN_BY_ROW
            else weights and parse_expression(weights),
        ),
        estimator=ESTIMATORS.require(estimator["name"]).from_data(estimator["state"]),
        function=MEAN_FUNCTIONS.require(data["form"]["type"]).from_data(data["form"], schema, rank),
        names=tuple(data["terms"]),
        estimates=array_from(data["estimates"], len(data["terms"])),
        root=_root(data, whitener),
        whitener=whitener,
        sums=Sums(**sums),
        notes=tuple(data["notes"]),
        slope=number_from(data["slope"]),
        null_values={name: number_from(value) for name, value in data["null_values"].items()},
        own_measures={name: math.nan if v is None else v for name, v in data["measures"].items()},
        errors=data["errors"] and _covariance(data["errors"], rank),
        derived={str(k): str(v) for k, v in dict(data["derived"]).items()},
        converged=data["converged"],
        diverging=array_from(diverging, rank, len(diverging[0])) if diverging else None,
        readings={name: _reading(each) for name, each in data["readings"].items()},
        smearing=smearing and array_from(smearing["rule"], 2, len(smearing["rule"][0])),
    )


def _own_rows(root: Floats, whitener: Floats) -> Integers:
    """The rows of the root that are not the whitener's. For most formulas, only the first."""
    if root.shape != whitener.shape:
        return np.arange(len(root))
    return np.flatnonzero((root != whitener).any(axis=1))


def _root(data: Data, whitener: Floats) -> Floats:
    rows = data["root_rows"]
    own = array_from(data["root"], len(rows), whitener.shape[1])
    if len(rows) == len(data["terms"]):
        return own
    root = whitener.copy()
    root[rows] = own
    return root


def _smearing_data(solution: Solution) -> Data:
    """The column's range tells which branch of a power was fitted."""
    (name,) = names_in(solution.response.expression)
    return {"name": name, "range": solution.ranges[name], "rule": solution.smearing}


def _column_type(data: Data) -> ColumnType:
    """A zone's name is enough to refuse naive times, and its rules are not saved."""
    zone = data.get("zone")
    return ColumnType(data["kind"], zone=TimeZone(zone, UTC) if zone else None)


def _reading(data: Data) -> Reading:
    spellings = tuple((variant, level) for variant, level in data["spellings"])
    fields: Data = data | {"missing": tuple(data["missing"]), "spellings": spellings}
    if data.get("labels") is not None:  # which older files lack
        fields["labels"] = tuple(map(str, data["labels"]))
    return Reading(**fields)


def _covariance(data: Data, rank: int) -> Covariance:
    root = data["root"]
    return Covariance(
        name=data["name"],
        df=math.inf if data["df"] is None else data["df"],
        scale=number_from(data["scale"]),
        root=None if root is None else array_from(root, rank, len(root[0]) if rank else 0),
        f=number_from(data["f"]),
        notes=tuple(data["notes"]),
        negative=int(data["negative"]),
        hotelling=bool(data["hotelling"]),
        linearised_f=number_from(data["linearised_f"]),
    )
