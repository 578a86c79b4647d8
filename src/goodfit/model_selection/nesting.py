"""Whether one model contains another, judged on their rows and not on how they are written."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from goodfit.formula.derivatives import program_of
from goodfit.model.nonlinear_function import NonlinearFunction, as_nonlinear
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.sums import EXACT
from goodfit.model_selection.same_rows import Run, in_step, weights_of
from goodfit.numerics.arrays import Floats

_OUTSIDE = 1e-11  # the share of a vector's squares that may lie outside a span that holds it
_REACHED = 1e-9
_TRIED_ROWS = 500
_PROBES = 2


def contains(large: FittedModel, small: FittedModel) -> bool:
    """The two share their rows, response and weights."""
    if _spans(large, small):
        return True
    form = as_nonlinear(large.solution)
    return form is not None and _reaches(form, large, small)


@dataclass(frozen=True, eq=False)
class _Probed:
    """The residuals beside some combinations of the model's columns, and those columns."""

    combinations: Floats

    def __call__(self, block: Residuals) -> Run:
        probes = np.vstack([block.residual, block.jacobian.times(self.combinations)])
        return probes.T, weights_of(block), block.jacobian


def _spans(large: FittedModel, small: FittedModel) -> bool:
    """Whether the large model's columns give the small one's, and the gap between their fits.

    Random combinations of the small model's columns stand for them all. Those of the large
    model's own, which it surely spans, show how much rounding to allow for.
    """
    generator = np.random.default_rng(0)
    streams = []
    for fitted in (small, large):
        whitener = fitted.solution.whitener
        combinations = whitener @ generator.uniform(1, 2, (whitener.shape[1], _PROBES))
        streams.append(fitted.map(_Probed(combinations)))
    whitener = large.solution.whitener
    squares, shared = np.zeros(1 + 2 * _PROBES), np.zeros((len(whitener), 1 + 2 * _PROBES))
    for (inner, weights, _), (outer, _, jacobian) in in_step(*streams):
        vectors = np.vstack([inner[:, 0] - outer[:, 0], inner[:, 1:].T, outer[:, 1:].T])
        weighted = vectors * weights
        squares += np.einsum("ij,ij->i", vectors, weighted)
        shared += jacobian.transposed_times(weighted, len(whitener))
    outside = np.abs(squares - ((whitener.T @ shared) ** 2).sum(axis=0))
    own = slice(-_PROBES, None)
    rounding = (outside[own] / np.where(squares[own], squares[own], 1)).max()
    allowed = (_OUTSIDE + 100 * rounding) * squares
    allowed[0] += (small.solution.sums.rounding + large.solution.sums.rounding) ** 2
    return bool((outside <= allowed).all())


def _reaches(form: NonlinearFunction, large: FittedModel, small: FittedModel) -> bool:
    """Whether some values of the large model's parameters give the small one's curve exactly."""
    from goodfit.estimators.solvers.multistart import best_fit
    from goodfit.estimators.solvers.subsample import Points

    if not form.parameters:
        return False
    share, generator = _TRIED_ROWS / large.solution.sums.n, np.random.default_rng(0)
    tried = [
        np.column_stack([fitted, inputs])[generator.random(len(fitted)) < share]
        for (fitted,), (inputs,) in in_step(small.map(_fitted_values), large.map(_Inputs(form)))
    ]
    table = np.ascontiguousarray(np.concatenate(tried).T)
    curve, size = table[0], table.shape[1]
    points = Points(table[1:], curve, np.ones(size), generator.permutation(size))
    with np.errstate(all="ignore"):
        outcome = best_fit(program_of(form.expression, form.parameters), points, form.values, None)
    allowed = _REACHED * curve.std() + 10 * EXACT * abs(curve.mean())
    return bool(outcome.local.norm <= allowed * math.sqrt(size))


def _fitted_values(block: Residuals) -> Run:
    return (block.fitted,)


@dataclass(frozen=True)
class _Inputs:
    form: NonlinearFunction

    def __call__(self, block: Residuals) -> Run:
        nodes = program_of(self.form.expression, self.form.parameters).inputs
        values = [block.rows.values(node) for node in nodes]
        return (np.reshape(values, (len(nodes), block.rows.size)).T,)
