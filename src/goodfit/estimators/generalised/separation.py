"""Separation: the likelihood keeps rising as some coefficients grow, so they have no estimate."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from goodfit.design.origins import on_plain_powers
from goodfit.errors import Note, listed
from goodfit.estimators.generalised.submodels import span_of
from goodfit.estimators.solvers.irls import Fitted, Irls
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import to_double

_GROWTH = 1.05  # of a standard error in one step
_MOST_TRIED = 12


def unbounded(fitted: Fitted) -> Flags:
    """The user's coefficients that grow without bound."""
    assert fitted.diverging is not None
    if _predicts_every_row(fitted):
        return fitted.found.factors.kept[:-1]
    earlier, later = (_reported_errors(fitted, root.copy()) for root in fitted.diverging)
    return later > _GROWTH * earlier


def diverging_directions(fitted: Fitted, triangle: Floats) -> Floats:
    """Those of the whitened coefficients, which `triangle` gives, whose errors keep growing."""
    assert fitted.diverging is not None
    if _predicts_every_row(fitted):
        return np.eye(len(triangle))
    # The last step's errors are 1 in every direction.
    directions, earlier, _ = np.linalg.svd(triangle @ fitted.diverging[0], full_matrices=False)
    return np.asarray(directions[:, _GROWTH * earlier < 1])


def _reported_errors(fitted: Fitted, root: Floats) -> Floats:
    root[0] -= fitted.found.shifts[:-1] @ root
    root = to_double(on_plain_powers(fitted.moments.columns.design, root))
    return np.asarray(np.linalg.norm(root, axis=1))


def _predicts_every_row(fitted: Fitted) -> bool:
    """Then no row is left to pin any coefficient down. Σwyμ = Σwy only if each yes has μ = 1."""
    sums = fitted.sums
    assert sums.measured is not None
    totals, margin = sums.measured.totals, 1e-5 * sums.response
    return abs(totals.agreement - sums.response) < margin and totals.ss_res < margin


def separation_note(fitted: Fitted, irls: Irls, flags: Flags) -> Note:
    design, label = fitted.moments.columns.design, fitted.moments.label
    terms = [term for term in design.terms if flags[list(term.columns)].any()]
    if 1 < len(terms) <= _MOST_TRIED:
        # Where one term separates every row, the others' coefficients grow with it.
        start = replace(fitted.moments, coefficients=None)
        spans = (span_of(design, [term]) for term in terms)
        alone = [replace(irls, span=span).fit(start).diverging is not None for span in spans]
        terms = [term for term, separates in zip(terms, alone, strict=True) if separates] or terms
    names = [name for name, flag in zip(design.names, flags, strict=True) if flag]
    subject = listed(term.label for term in terms) or "the offset"
    outcome = label if fitted.moments.family.mean_range[1] == 1 else f"the zeros of {label}"
    return Note(
        f"Separation: {subject} predict{'s' * (len(terms) < 2)} {outcome} perfectly in some or all "
        f"rows, so there is no finite estimate of {listed(names)}. What is shown is where the "
        "search stopped, with no standard error. Leave the term out, merge its levels, or add "
        "rows; the analysis of deviance still tests it.",
        kind="separation",
    )
