"""Standard errors that do not assume constant variance: White's HC0 and its corrections."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from goodfit.errors import GoodfitError, listed
from goodfit.fitting.linear_form import LinearForm
from goodfit.fitting.scanning import Fitted, Residuals, leverage_of, slack
from goodfit.fitting.solution import Robust, Solution
from goodfit.judging.leave_one_out import has_leverage
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products

# The power of 1 − leverage that divides each residual.
_LEVERAGE_POWERS = {"HC0": 0.0, "HC1": 0.0, "HC2": 0.5, "HC3": 1.0}
KINDS = ("classical", *_LEVERAGE_POWERS)
_SINGULAR = 1e-12
_FULL_LEVERAGE = (
    "HC2 and HC3 errors are undefined here, because a row has leverage 1: it alone decides a "
    "coefficient. HC0 and HC1 can be computed, and ignore that row's variance."
)


@dataclass(frozen=True)
class _Meat:
    rank: int
    power: float

    def empty(self) -> Floats:
        return np.zeros((self.rank, self.rank))

    def step(self, block: Residuals) -> Floats:
        meat, residuals = self.empty(), block.minimised
        for part, whitened in block.whitened():
            scale = residuals[part]
            whitened *= scale / slack(leverage_of(whitened)) ** self.power if self.power else scale
            meat += cross_products(whitened)
        return meat

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


def with_errors(fitted: Fitted, kind: str) -> Solution:
    name = {each.casefold(): each for each in KINDS}.get(str(kind).casefold())
    if name is None:
        raise GoodfitError(f"There are no {kind!r} errors. The choices are {listed(KINDS)}.")
    solution, sums = fitted.solution, fitted.solution.sums
    notes = tuple(note for note in solution.notes if note != _FULL_LEVERAGE)
    if name == "classical":
        return replace(solution, robust=None, notes=notes)
    if not has_leverage(solution):
        raise GoodfitError(
            "This line is not least squares, so it has no standard errors to adjust."
        )
    meat = fitted.fold(_Meat(sums.rank, _LEVERAGE_POWERS[name]))
    if not sums.df_resid or np.isnan(meat).any():
        notes += (_FULL_LEVERAGE,) * bool(sums.df_resid)
        return replace(solution, robust=Robust(name, meat * np.nan, math.nan), notes=notes)
    if name == "HC1":
        meat *= sums.n / sums.df_resid
    values, vectors = np.linalg.eigh(meat)
    root = vectors * np.sqrt(np.maximum(values, 0))
    return replace(solution, robust=Robust(name, root, _wald_f(fitted, meat)), notes=notes)


class _Coordinates:
    """Qᵀ times the constant, and times the response less its mean."""

    def empty(self) -> Floats:
        return np.zeros((2, 1))

    def step(self, block: Residuals) -> Floats:
        about_mean = block.observed - block.solution.sums.mean
        both = block.weighted(np.array([np.ones(block.rows.size), about_mean]))
        return sum((both[:, part] @ run.T for part, run in block.whitened()), self.empty())

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


def _wald_f(fitted: Fitted, meat: Floats) -> float:
    """The robust test that the model does no better than a constant, or than zero."""
    form, sums, df = fitted.solution.form, fitted.solution.sums, fitted.solution.sums.df_model
    if not df or math.isnan(sums.ss_model):
        return math.nan
    if isinstance(form, LinearForm) and (form.design.intercept or sums.through_origin):
        tested = slice(int(form.design.intercept), None)
        effects, meat = form.effects[tested], meat[tested, tested]
    elif sums.through_origin:
        constant, about_mean = fitted.fold(_Coordinates())
        effects = about_mean + sums.mean * constant
    else:
        # The constant is a combination of the columns, such as all the levels of a factor.
        constant, effects = fitted.fold(_Coordinates())
        across = np.linalg.svd(constant[None])[2][1:]
        effects = form.effects if isinstance(form, LinearForm) else effects
        effects, meat = across @ effects, across @ meat @ across.T
    values, vectors = np.linalg.eigh(meat)
    if values[0] <= _SINGULAR * values[-1]:
        return math.nan
    return float(np.sum((effects @ vectors) ** 2 / values) / df)
