"""A Design as plain data, and back. It is part of a saved model, whose rules hold here too."""

from __future__ import annotations

from typing import Any

from goodfit.design.basis import BASES
from goodfit.design.design_matrix import BaseVariable, ColumnGroup, Design, Term
from goodfit.design.factors import Factor
from goodfit.design.schema import Schema
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Expr, deparse

Data = dict[str, Any]  # as the json module gives it


def design_to_data(design: Design) -> Data:
    return {
        "columns": design.names,
        "intercept": design.intercept,
        "offset": expression_text(design.offset),
        "means": design.means,
        "offset_mean": design.offset_mean,
        "terms": [
            {"label": term.label, "variables": term.variables, "columns": term.columns}
            for term in design.terms
        ],
        # The saved name of the column groups.
        "strips": [
            {"powers": group.powers, "factors": group.factors, "columns": group.columns}
            for group in design.column_groups
        ],
        "bases": [
            {
                "label": base.label,
                "expression": deparse(base.expression),
                "origin": base.origin,
                "basis": base.basis
                and {"name": base.basis.name, "constants": base.basis.to_data()},
            }
            for base in design.bases
        ],
        "factors": [
            {
                "label": f.label,
                "expression": deparse(f.expression),
                "kind": f.kind,
                "levels": f.levels,
            }
            for f in design.factors
        ],
    }


def design_from_data(data: Data, schema: Schema) -> Design:
    def base(each: Data) -> BaseVariable:
        basis = (saved := each["basis"]) and BASES.require(saved["name"]).from_data(
            saved["constants"]
        )
        return BaseVariable(
            each["label"], expression_from(each["expression"], schema), each["origin"], basis
        )

    def pairs(listed: list[list[int]]) -> tuple[tuple[int, int], ...]:
        return tuple((first, second) for first, second in listed)

    return Design(
        names=tuple(data["columns"]),
        terms=tuple(
            Term(t["label"], tuple(t["variables"]), tuple(t["columns"])) for t in data["terms"]
        ),
        column_groups=tuple(
            ColumnGroup(pairs(s["powers"]), pairs(s["factors"]), tuple(s["columns"]))
            for s in data["strips"]
        ),
        bases=tuple(map(base, data["bases"])),
        factors=tuple(
            Factor(
                f["label"], expression_from(f["expression"], schema), f["kind"], tuple(f["levels"])
            )
            for f in data["factors"]
        ),
        intercept=data["intercept"],
        offset=data["offset"] and expression_from(data["offset"], schema),
        means={name: mean for name, mean in data["means"].items() if mean is not None},
        offset_mean=data["offset_mean"],
    )


def migrate_design(data: Data) -> Data:
    """A design of format version 1, whose only basis was `poly`, in version 2."""

    def base(each: Data) -> Data:
        poly = each["orthogonal"]
        basis = poly and {"name": "poly", "constants": poly | {"degree": len(poly["alphas"])}}
        return {key: each[key] for key in ("label", "expression", "origin")} | {"basis": basis}

    return data | {"bases": [base(each) for each in data["bases"]]}


def expression_text(node: Expr | None) -> str | None:
    return None if node is None else deparse(node)


def expression_from(text: str, schema: Schema) -> Expr:
    return schema.checked(parse_expression(text))[0]
