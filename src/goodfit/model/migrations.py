"""A saved model of any released format version, brought to the present one."""

from __future__ import annotations

from goodfit.design.serialization import Data, migrate_design
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import children, deparse

_PLAIN_ERRORS: Data = {
    "scale": 1.0,
    "notes": [],
    "negative": 0,
    "hotelling": False,
    "linearised_f": None,
}


def migrate(data: Data) -> Data:
    for version, step in ((1, _from_version_1), (2, _from_version_2)):
        if data["version"] == version:
            data = step(data)
    return data


def _from_version_2(old: Data) -> Data:
    """Version 2 held every row of the root, and no predictor's mean."""
    form = dict(old["form"])
    if "design" in form:
        form["design"] = form["design"] | {"means": {}, "offset_mean": None}
    return old | {"version": 3, "form": form, "root_rows": list(range(len(old["terms"])))}


def _from_version_1(old: Data) -> Data:
    """Version 1 named no estimator, and held a log fit's curve rather than its line in ln y."""
    form, robust, sums = dict(old["form"]), old["robust"], old["sums"]
    estimator: Data = {"name": "least_squares", "state": {}}
    if "design" in form:
        form["design"] = migrate_design(form["design"])
    if "expression" in form:
        form["levels"] = {}
    if old["log_scale"]:
        estimator = {"name": "log", "state": old["log_scale"]}
        (exponent,) = children(parse_expression(form["expression"]))
        form["expression"] = deparse(exponent)
    elif any(None in row for row in old["whitener"]):
        estimator = {"name": "median_median", "state": {}}
    return old | {
        "version": 2,
        "form": form,
        "sums": sums | {"absorbed": 0},
        "estimator": estimator,
        "measures": {"r2_log": old["r2_log"]},
        "errors": robust and robust | {"df": sums["n"] - sums["rank"]} | _PLAIN_ERRORS,
        "readings": {},
        "smearing": None,
        "derived": {},
        "null_values": {},
    }
