"""The text of a formula after a change, kept as near to the user's own as it can be."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from goodfit.design.design_matrix import Design
from goodfit.estimators.expression_text import substitute
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import Dot, Expr, deparse, map_summands, walk
from goodfit.formula.terms import with_terms
from goodfit.model.solution import Solution


def rewrite(
    solution: Solution,
    design: Design,
    left: Expr | None = None,
    replaced: Mapping[str, Expr] | None = None,
    add: Sequence[str] = (),
    drop: Collection[str] = (),
    intercept: bool = False,
) -> str:
    """`replaced` gives new meanings to columns on the right; `drop` names terms."""
    model = parse_model(solution.text)
    right = deparse(model.right)
    if drop or intercept or any(isinstance(node, Dot) for node in walk(model.right)):
        labels = (term.label for term in design.terms if term.label not in drop)
        right = with_terms(model.right, labels, design.intercept or intercept)
    if replaced:
        written = parse_model(f"y ~ {right}").right
        right = deparse(map_summands(written, lambda part: substitute(part, replaced)))
    right = " + ".join(filter(None, [right, *add])) or "1"
    return f"{deparse(left or model.left)} ~ {right}"
