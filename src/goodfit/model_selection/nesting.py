"""Whether one model contains another, judged on their rows and not on how they are written."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from goodfit.formula.derivatives import program_of
from goodfit.model.hypothesis import WaldTest, wald_test
from goodfit.model.nonlinear_function import NonlinearFunction, as_nonlinear
from goodfit.model.residuals import FittedModel, Residuals, whitened_runs
from goodfit.model.sums import EXACT
from goodfit.model_selection.same_rows import Run, in_step
from goodfit.numerics.arrays import Floats

_OUTSIDE = 1e-11  # the share of a vector's squares that may lie outside a span that holds it
_REACHED = 1e-9
_UNCORRELATED = 1e-7
_TRIED_ROWS = 500
_PROBES = 2


def contains(large: FittedModel, small: FittedModel) -> bool:
    """The two share their rows, response, weights and link."""
    if large.solution.sums.absorbed != small.solution.sums.absorbed:
        return _leaves_nothing_for(large, small)
    if _spans(large, small):
        return True
    form = as_nonlinear(large.solution)
    return form is not None and _reaches(form, large, small)


@dataclass(frozen=True, eq=False)
class _Probed:
    """The fit beside combinations of the model's columns; the working weights; and the columns."""

    combinations: Floats

    def __call__(self, block: Residuals) -> Run:
        probes = np.vstack([_shortfall(block), block.jacobian.times(self.combinations)])
        return probes.T, _working_weights(block), block.jacobian


def _shortfall(block: Residuals) -> Floats:
    """One fit's less another's is the other's linear predictor less its own."""
    is_identity = block.solution.estimator.link_name == "identity"
    return block.residual if is_identity else -block.linear_predictor


def _working_weights(block: Residuals) -> Floats:
    return np.ones(block.rows.size) if block.root_weights is None else block.root_weights**2


def _columns(block: Residuals) -> Run:
    return _shortfall(block), _working_weights(block), block.jacobian


def nested_wald_test(small: FittedModel, large: FittedModel) -> WaldTest:
    """That the large model's coefficients lie in the small one, which a curve does to first order.

    The two need not name their terms alike: the hypothesis is whatever the small one's columns
    leave out of the large one's.
    """
    inner, outer = small.solution, large.solution
    shared = np.zeros((len(outer.whitener), 1 + inner.sums.rank))
    streams = in_step(small.map(_columns), large.map(_columns))
    for (below, _, columns), (above, weights, jacobian) in streams:
        for part, whitened in whitened_runs(inner, columns):
            vectors = np.vstack([below[part] - above[part], whitened]) * weights[part]
            shared += jacobian[part].transposed_times(vectors, len(shared))
    gap, spanned = np.hsplit(outer.whitener.T @ shared, [1])
    directions = np.linalg.svd(spanned)[0].T[inner.sums.rank :]
    return wald_test(outer, directions, directions @ gap[:, 0])


def _probes(small: FittedModel, large: FittedModel) -> Iterator[tuple[Run, Run]]:
    generator = np.random.default_rng(0)
    streams = []
    for fitted in (small, large):
        whitener = fitted.solution.whitener
        combinations = whitener @ generator.uniform(1, 2, (whitener.shape[1], _PROBES))
        streams.append(fitted.map(_Probed(combinations)))
    return in_step(*streams)


def _leaves_nothing_for(large: FittedModel, small: FittedModel) -> bool:
    """Whether the large model's residuals are orthogonal to the small one's columns and to the gap.

    Absorbed effects have no columns to project on. Noise is orthogonal to nothing outside them.
    """
    products, squares = np.zeros((2, 1 + _PROBES))
    for (inner, _, _), (outer, weights, _) in _probes(small, large):
        vectors = np.vstack([inner[:, 0] - outer[:, 0], inner[:, 1:].T])
        products += vectors @ (weights * outer[:, 0])
        squares += vectors**2 @ weights
    ss_res = large.solution.sums.ss_res
    squares[0] += ss_res  # the gap may be no more than the residuals' rounding
    return bool(ss_res and (abs(products) <= _UNCORRELATED * np.sqrt(squares * ss_res)).all())


def _spans(large: FittedModel, small: FittedModel) -> bool:
    """Whether the large model's columns give the small one's, and the gap between their fits.

    Random combinations of the small model's columns stand for them all. Those of the large
    model's own, which it surely spans, show how much rounding to allow for.
    """
    whitener = large.solution.whitener
    squares, shared = np.zeros(1 + 2 * _PROBES), np.zeros((len(whitener), 1 + 2 * _PROBES))
    for (inner, _, _), (outer, weights, jacobian) in _probes(small, large):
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
