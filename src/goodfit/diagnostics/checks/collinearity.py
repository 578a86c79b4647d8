"""Can the predictors' effects be told apart? Variance inflation, generalised for factors."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from goodfit.design.design_matrix import Design, Term
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.errors import joined
from goodfit.formula.syntax import names_in, quoted
from goodfit.inference.column_space import centre_columns, constant_columns
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.results.adequacy import Check, CheckStatus

_TOO_HIGH = 10
_NAMED = 5


class Collinearity(Criterion[None]):
    name, reads_rows = "collinearity", False
    passed = "None that does harm", "largest VIF"
    precedence = 7
    is_test = False

    def judge(self, state: None) -> Check:
        form = as_linear(self.context.solution)
        if form is None:
            return self.not_applicable("Variance inflation is defined for linear models only.")
        design = form.design
        if len(design.terms) < 2 or len(self.context.solution.predictors) < 2:
            return self.not_applicable("It takes two predictors to be collinear.")
        triangle = centre_columns(form, form.reported_triangle)
        usable = set(np.flatnonzero(form.kept).tolist())
        # Centred, the columns that make up the constant are one too many.
        usable.discard(min(usable.intersection(constant_columns(form)), default=-1))
        terms = {t.label: [c for c in t.columns if c in usable] for t in design.terms}
        by_term = _inflation(triangle, terms)
        vifs = {label: gvif ** (1 / len(terms[label])) for label, gvif in by_term.items()}

        # x and x², or x and x:z, overlap by construction, which does no harm.
        predictors: dict[str, list[int]] = {}
        for term in design.terms:
            if len(term.variables) == 1:
                predictors.setdefault(_subject(design, term), []).extend(terms[term.label])
        apart = vifs
        if list(predictors.values()) != list(terms.values()):
            apart = _inflation(triangle, predictors)
            apart = {name: gvif ** (1 / len(predictors[name])) for name, gvif in apart.items()}
        high = sorted((name for name in apart if apart[name] >= _TOO_HIGH), key=lambda k: -apart[k])
        redundant = _redundant(form, triangle)

        said, advice = [], ""
        if redundant:
            said.append(f"The other terms give {joined(redundant, _NAMED)} exactly.")
            advice = f"Leave out {joined(redundant, _NAMED)}."
        if high:
            named = [f"{name} (VIF {significant(apart[name], 3)})" for name in high]
            said.append(
                f"The other predictors nearly give {joined(named, _NAMED)}. Predictions do not "
                "suffer, but the separate effects cannot be told apart: standard errors are up to "
                f"{significant(math.sqrt(apart[high[0]]), 2)} times larger for it."
            )
            advice = advice or (
                "To tell them apart, get rows in which they vary separately, or combine them in "
                "one measure. Leaving one out would credit its effect to the others."
            )
        largest = max(vifs, key=vifs.__getitem__, default="")
        if not said and len(vifs) < 2:
            return self.not_applicable("It takes two predictors that vary to be collinear.")
        if not said:
            top = f"The largest VIF is {significant(vifs[largest], 3)}, for {largest}"
            why = f"under {_TOO_HIGH}, so the predictors' effects can be told apart"
            if vifs[largest] >= _TOO_HIGH:
                why = "but only because powers and interactions overlap their own predictors"
            said.append(f"{top}: {why}.")
        table = [
            {"term": label, "df": len(terms[label]), "gvif": gvif, "vif": vifs[label]}
            for label, gvif in by_term.items()
        ]
        status: CheckStatus = "warn" if advice else "pass"
        fault = "the predictors overlap too much to tell their effects apart"
        details = {"terms": table, "redundant": redundant}
        statistic = vifs.get(largest, math.nan)
        return self.found(status, statistic, math.nan, " ".join(said), fault, advice, details)


def _inflation(triangle: Floats, groups: Mapping[str, list[int]]) -> dict[str, float]:
    """Fox and Monette's GVIF: det(C)·det(C⁻¹) over a group's block of the cross-products C."""
    groups = {label: columns for label, columns in groups.items() if columns}
    if len(groups) < 2:
        return dict.fromkeys(groups, 1.0)
    columns = triangle[:, [column for group in groups.values() for column in group]]
    square = np.asarray(np.linalg.qr(columns / np.linalg.norm(columns, axis=0), mode="r"))
    inverse = np.linalg.inv(square).T
    found, first = {}, 0
    for label, group in groups.items():
        part = slice(first, first := first + len(group))
        log = 2 * (_log_volume(square[:, part]) + _log_volume(inverse[:, part]))
        found[label] = math.exp(min(max(log, 0), 700))
    return found


def _log_volume(columns: Floats) -> float:
    if columns.shape[1] == 1:
        return math.log(np.linalg.norm(columns))
    return float(np.log(np.abs(np.diag(np.linalg.qr(columns, mode="r")))).sum())


def _subject(design: Design, term: Term) -> str:
    """The one column of the data that a term is made from, or else its label."""
    group = next(group for group in design.column_groups if group.columns[0] == term.columns[0])
    names = names_in(
        *(design.bases[index].expression for index, _ in group.powers),
        *(design.factors[index].expression for index, _ in group.factors),
    )
    return quoted(names[0]) if len(names) == 1 else term.label


def _redundant(form: LinearPredictor, varying: Floats) -> list[str]:
    """The main effects that vary, yet have no estimate at all."""
    if form.kept.all():
        return []
    varies = np.linalg.norm(varying, axis=0) > 1e-13 * np.linalg.norm(
        form.reported_triangle, axis=0
    )
    terms = ((term, list(term.columns)) for term in form.design.terms if len(term.variables) == 1)
    return [term.label for term, at in terms if varies[at].any() and not form.kept[at].any()]


CHECKS.add(Collinearity.name, Collinearity, place=8)
