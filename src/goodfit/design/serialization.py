"""A Design as plain data, and back. It is part of a saved model, whose rules hold here too."""

from __future__ import annotations

from typing import Any

from goodfit.design.bases.orthogonal import Recurrence
from goodfit.design.design_matrix import BaseVariable, ColumnGroup, Design, Term
from goodfit.design.factors import Factor
from goodfit.design.schema import Schema
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Expr, deparse

Data = dict[str, Any]


def design_to_data(design: Design) -> Data:
    return {
        "columns": design.names,
        "intercept": design.intercept,
        "offset": expression_text(design.offset),
        "terms": [
            {"label": term.label, "variables": term.variables, "columns": term.columns}
            for term in design.terms
        ],
        "strips": [
            {"powers": strip.powers, "factors": strip.factors, "columns": strip.columns}
            for strip in design.strips
        ],
        "bases": [
            {
                "label": base.label,
                "expression": deparse(base.expression),
                "origin": base.origin,
                "orthogonal": (poly := base.recurrence)
                and {
                    "centre": poly.centre,
                    "spread": poly.spread,
                    "alphas": poly.alphas,
                    "squares": poly.squares,
                },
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
        recurrence = (poly := each["orthogonal"]) and Recurrence(
            poly["centre"], poly["spread"], tuple(poly["alphas"]), tuple(poly["squares"])
        )
        return BaseVariable(
            each["label"], expression_from(each["expression"], schema), each["origin"], recurrence
        )

    def pairs(listed: list[list[int]]) -> tuple[tuple[int, int], ...]:
        return tuple((first, second) for first, second in listed)

    return Design(
        names=tuple(data["columns"]),
        terms=tuple(
            Term(t["label"], tuple(t["variables"]), tuple(t["columns"])) for t in data["terms"]
        ),
        strips=tuple(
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
    )


def expression_text(node: Expr | None) -> str | None:
    return None if node is None else deparse(node)


def expression_from(text: str, schema: Schema) -> Expr:
    return schema.checked(parse_expression(text))[0]
