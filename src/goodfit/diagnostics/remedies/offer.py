"""A candidate, refitted on all the rows and put into words."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

import numpy as np

from goodfit.diagnostics.picked_rows import SAMPLE_ROWS
from goodfit.diagnostics.remedies.candidate import SHAPES, Candidate
from goodfit.diagnostics.row_ids import ids_of
from goodfit.errors import GoodfitError, Invocation, Note, Option, joined
from goodfit.estimators.dispatch import refit
from goodfit.model.measures import measures_of, tests_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model_selection.original_scale import bic_of_y
from goodfit.numerics.digits import significant

_MOST_NAMED = 12


def confirm(candidate: Candidate, fitted: FittedModel) -> FittedModel | None:
    """The fit to all the rows, unless it fails or they do not bear out what the sample showed."""
    try:
        after = refit(fitted, full_changes(candidate, fitted))
    except GoodfitError:
        return None
    is_shape = candidate.kind in SHAPES
    if is_shape and fitted.solution.sums.n > SAMPLE_ROWS and bic_of_y(after) > bic_of_y(fitted):
        return None
    return after if after.solution.converged else None


def full_changes(candidate: Candidate, fitted: FittedModel) -> dict[str, object]:
    """Rows to leave out join those that already are."""
    if "exclude" not in candidate.changes:
        return candidate.changes
    return {"exclude": sorted({*(fitted.spec.exclude or ()), *candidate.rows})}


def describe(candidate: Candidate, before: FittedModel, after: FittedModel) -> str:
    """What to do, and what it changes."""
    old, new = before.solution, after.solution
    if candidate.kind == "rows":
        names = name_rows(before, candidate.rows)
        them = "it" if len(candidate.rows) == 1 else "them"
        lead = f"Without {them}" if "exclude" in candidate.changes else "With it"
        return f"{candidate.action}.{names} {lead}, {_largest_move(old, new)}."
    if candidate.kind in ("errors", "weights"):
        return f"{candidate.action}: {_largest_change_of_error(old, new)}."
    if candidate.kind == "simplify":
        pair = measures_of(old).adj_r2, measures_of(new).adj_r2
        return f"{candidate.action}: adjusted R² goes {from_to(*pair)}."
    if candidate.kind == "family":
        if candidate.changes["family"] == "binomial":
            return f"{candidate.action}, which keeps every prediction between 0 and 1."
        if math.isnan(aic := measures_of(new).aic):
            if old.estimator.link_name != new.estimator.link_name:  # so errors do not compare
                return f"{candidate.action}, which lets the spread grow with the mean."
            return f"{candidate.action}: {_largest_change_of_error(old, new)}."
        return f"{candidate.action}: AIC goes {from_to(measures_of(old).aic, aic)}."
    r2, next_r2 = measures_of(old).r2, measures_of(new).r2
    if old.response.label == new.response.label and 0 <= r2 < next_r2:
        return f"{candidate.action}: R² goes {from_to(r2, next_r2)}."
    # The R² of a function of y is no measure of the gain, and nor is that of a robust fit or a GLM.
    fall = f"on the original scale, BIC falls by {significant(candidate.gain, 2)}"
    return f"{candidate.action}: {fall}."


def from_to(before: float, after: float) -> str:
    """With the fewest digits, from 3, that tell them apart."""
    texts = ((significant(before, digits), significant(after, digits)) for digits in range(3, 13))
    first, second = next(
        (pair for pair in texts if pair[0] != pair[1] and "1" not in pair),
        (significant(before, 3), significant(after, 3)),
    )
    return f"from {first} to {second}"


def _shared(old: Solution, new: Solution) -> list[tuple[str, int, int]]:
    """The coefficients of both, by place. The intercept counts only if there is no other."""
    places = {name: at for at, name in enumerate(new.names) if not math.isnan(new.estimates[at])}
    both = [
        (name, at, places[name])
        for at, name in enumerate(old.names)
        if name in places and not math.isnan(old.estimates[at])
    ]
    slopes = [each for each in both if old.estimates[each[1]] == old.slope]
    return slopes or [each for each in both if each[0] != "(Intercept)"] or both


def coefficient_title(solution: Solution, name: str) -> str:
    if solution.estimates[solution.names.index(name)] == solution.slope:
        return "the slope"
    return f"the coefficient of {name}" if solution.kind == "formula" else name


def _largest_move(old: Solution, new: Solution) -> str:
    errors = tests_of(old).std_error
    name, at, to = max(
        _shared(old, new),
        key=lambda each: (
            abs(new.estimates[each[2]] - old.estimates[each[1]]) / (errors[each[1]] or 1)
        ),
    )
    return f"{coefficient_title(old, name)} goes {from_to(old.estimates[at], new.estimates[to])}"


def _largest_change_of_error(old: Solution, new: Solution) -> str:
    before, after = tests_of(old).std_error, tests_of(new).std_error
    with np.errstate(all="ignore"):
        name, at, to = max(
            _shared(old, new), key=lambda each: abs(np.log(after[each[2]] / before[each[1]]))
        )
    return f"the error of {coefficient_title(old, name)} goes {from_to(before[at], after[to])}"


def name_rows(fitted: FittedModel, rows: Iterable[int]) -> str:
    """A sentence, after a space, that gives each row's `id`. Empty if the fit has none."""
    names = [f"{row} is {name}" for row, name in ids_of(fitted, list(rows)[:_MOST_NAMED]).items()]
    return f" Row {joined(names, _MOST_NAMED)}." if names else ""


def refit_command(spec: ModelSpec, changes: Mapping[str, object]) -> Note:
    """`spec` is the new fit's, and `changes` lead to it."""
    arguments = [repr(changes["model"])] if "model" in changes else []
    arguments += [f"{key}={value!r}" for key, value in changes.items() if key != "model"]
    return _command(f"fit.refit({', '.join(arguments)})", spec)


def fit_command(spec: ModelSpec) -> Note:
    """The whole call. An array of weights is given by the name `weights`."""
    given = spec.given().items()
    keywords = (f"{k}={k if isinstance(v, np.ndarray) else repr(v)}" for k, v in given)
    return _command(f"gf.fit({', '.join([repr(spec.model), 'data', *keywords])})", spec)


def _command(python: str, spec: ModelSpec) -> Note:
    return Note(Option("", Invocation(python, spec.model, spec.given())))
