"""Polynomials in all the groups at once: each group's own `poly`, and the curves from the menu."""

from __future__ import annotations

import numpy as np

from goodfit.data.source import Source
from goodfit.design.bases.poly import OrthogonalPolynomials
from goodfit.design.basis import is_basis_call
from goodfit.design.design_matrix import Design
from goodfit.design.model_frame import ModelFrame
from goodfit.formula.parser import ParsedModel
from goodfit.formula.syntax import Call, walk
from goodfit.model.estimator import Estimator
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats


def linear_curve_frame(
    spec: ModelSpec, source: Source, estimator: Estimator
) -> tuple[ModelFrame, dict[str, int]] | None:
    """The regression behind a curve that is linear in its letters, and each letter's column."""
    from goodfit.estimators.curves.linear import LinearCurve
    from goodfit.estimators.curves.menu import prepare_curve

    curve, data, _ = prepare_curve(spec, source, estimator)
    if not isinstance(curve, LinearCurve):
        return None
    order = range(len(curve.letters))[:: -1 if curve.descending else 1]
    return data.frame(curve.terms), dict(zip(curve.letters, order, strict=True))


def learns_only_polynomials(model: ParsedModel) -> bool:
    calls = (node for node in (*walk(model.left), *walk(model.right)) if isinstance(node, Call))
    learners = {c.function for c in calls if is_basis_call(c) or c.function == "relevel"}
    return learners <= {OrthogonalPolynomials.name}


def orthogonal_terms(design: Design) -> list[list[int]] | None:
    """The columns of each `poly`. None unless all are main effects, beside an intercept."""
    terms = []
    for index, base in enumerate(design.bases):
        if not base.is_plain:
            groups = design.groups_by_base[index]
            if not design.intercept or any(g.factors or len(g.powers) > 1 for g in groups):
                return None
            terms.append([group.columns[0] for group in sorted(groups)])
    return terms


def on_own_polynomials(values: Floats, triangle: Floats, columns: list[int]) -> None:
    """Rewrites coefficients of the whole table's polynomials as those of each group's own.

    The first axis of `values` is the coefficient. The design is Q·`triangle` in each group, so
    Gram–Schmidt on the triangle's columns is Gram–Schmidt on the rows.
    """
    vectors, before = triangle[:, columns], values[columns]
    values[0] += np.einsum("jg,j...g->...g", vectors[0] / triangle[0, 0], before)
    vectors = vectors[1:]
    for at, column in enumerate(columns):
        unit = vectors[:, at] / np.sqrt(np.einsum("ig,ig->g", vectors[:, at], vectors[:, at]))
        shares = np.einsum("ig,ijg->jg", unit, vectors[:, at:])
        values[column] = np.einsum("jg,j...g->...g", shares, before[at:])
        vectors[:, at:] -= unit[:, None] * shares
