"""What is reported of a step's place, which the data fixes only to a gap between rows."""

from __future__ import annotations

import numpy as np

from goodfit.estimators.nls_solution import ParameterErrors
from goodfit.estimators.solvers.knots import knots_of
from goodfit.estimators.solvers.levenberg_marquardt import SolverResult
from goodfit.estimators.solvers.subsample import Subsample
from goodfit.formula.derivatives import Program


def allow_for_steps(
    errors: ParameterErrors, program: Program, gathered: Subsample, outcome: SolverResult
) -> ParameterErrors:
    """A step that was found is not loose, and costs a degree of freedom though it has no slope."""
    if not (errors.loose and outcome.converged):
        return errors
    values, notes = outcome.local.values, []
    for knot in knots_of(program, gathered.points, values):
        if knot.is_step:
            low, high = knot.gap(values[knot.position])
            gap = f", and fits as well anywhere between {low:.12g} and {high:.12g}"
            notes.append(
                f"'{program.parameters[knot.position]}' is the place of a step"
                f"{gap if gathered.whole else ''}. It has no standard error, and the others' "
                "take it as known."
            )
    if len(notes) != len(errors.loose):
        return errors
    padding = ((0, 0), (0, len(notes)))
    root = np.pad(errors.root, padding)
    root[np.isnan(root).any(axis=1)] = np.nan
    # The first note said that the fit did not converge.
    return ParameterErrors(np.pad(errors.whitener, padding), root, (), (*notes, *errors.notes[1:]))
