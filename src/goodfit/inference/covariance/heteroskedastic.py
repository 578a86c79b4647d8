"""Standard errors that do not assume constant variance: White's HC0 and its corrections."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from goodfit.model.covariance import COVARIANCES, Covariance, CovarianceKind
from goodfit.model.linear_predictor import as_linear
from goodfit.model.residuals import FittedModel, Residuals, leverage_of, slack
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products

_SINGULAR = 1e-12
_MOST_SPREAD = 1e5  # between the variances that one pass sums together
_FULL_LEVERAGE = (
    "HC2 and HC3 errors are undefined here, because a row has leverage 1: it alone decides a "
    "coefficient. HC0 and HC1 can be computed, and ignore that row's variance."
)


@dataclass(frozen=True, eq=False)
class _Meat:
    """The cross-products of the whitened scores, along `axes` if there are any."""

    rank: int
    power: float
    axes: Floats | None = None

    def empty(self) -> Floats:
        return np.zeros((self.rank, self.rank))

    def step(self, block: Residuals) -> Floats:
        meat, residuals = self.empty(), block.weighted_working
        for part, whitened in block.whitened():
            scale = residuals[part]
            whitened *= scale / slack(leverage_of(whitened)) ** self.power if self.power else scale
            meat += cross_products(whitened if self.axes is None else self.axes.T @ whitened)
        return meat

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


@dataclass(frozen=True)
class Heteroskedastic(CovarianceKind):
    """Each residual is divided by 1 − leverage to this `power`."""

    name: str
    power: float = 0.0
    corrects_df: bool = False

    def estimate(self, fitted: FittedModel) -> Covariance:
        solution = fitted.solution
        solution.estimator.require("sandwich")
        df = solution.estimator.covariance(solution.sums).df
        root = self._root(fitted)
        if not solution.sums.df_resid:
            return Covariance(self.name, df, root=root * np.nan)
        if np.isnan(root).any():
            return Covariance(self.name, df, root=root, notes=(_FULL_LEVERAGE,))
        if self.corrects_df:
            root *= math.sqrt(solution.sums.n / solution.sums.df_resid)
        return Covariance(self.name, df, root=root, f=_wald_f(fitted, root))

    def _root(self, fitted: FittedModel) -> Floats:
        fold = _Meat(fitted.solution.sums.rank, self.power)
        meat = fitted.fold(fold)
        if np.isnan(meat).any():
            return meat * np.nan
        values, axes = np.linalg.eigh(meat)
        if not (values * _MOST_SPREAD < values.max(initial=0)).any():
            return np.asarray(axes * np.sqrt(values))
        # The large variances have rounded the small ones away. Along the axes they do not mix.
        axes = axes[:, ::-1]
        return np.asarray(axes @ _graded_root(fitted.fold(replace(fold, axes=axes))))


for _place, _kind in enumerate(
    [
        Heteroskedastic("HC0"),
        Heteroskedastic("HC1", corrects_df=True),
        Heteroskedastic("HC2", 0.5),
        Heteroskedastic("HC3", 1.0),
    ],
    start=1,
):
    COVARIANCES.add(_kind.name, _kind, _place)


def _graded_root(products: Floats) -> Floats:
    """A lower triangular root, for rows in falling order of size. Singular matrices have one too.

    Each column then has a scale of its own, so that a small one keeps its digits.
    """
    sizes = np.sqrt(products.diagonal())
    divisors = np.where(sizes > 0, sizes, 1)
    values, vectors = np.linalg.eigh(products / divisors / divisors[:, None])
    triangle = np.asarray(np.linalg.qr((vectors * np.sqrt(np.maximum(values, 0))).T, mode="r"))
    return np.asarray((triangle * sizes).T)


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


def _wald_f(fitted: FittedModel, root: Floats) -> float:
    """The robust test that the model does no better than a constant, or than zero."""
    form, sums, df = as_linear(fitted.solution), fitted.solution.sums, fitted.solution.sums.df_model
    if not df or math.isnan(sums.ss_model):
        return math.nan
    if form and (form.design.intercept or sums.through_origin):
        tested = slice(int(form.design.intercept), None)
        effects, root = form.effects[tested], root[tested]
    elif sums.through_origin:
        constant, about_mean = fitted.fold(_Coordinates())
        effects = about_mean + sums.mean * constant
    else:
        # The constant is a combination of the columns, such as all the levels of a factor.
        constant, effects = fitted.fold(_Coordinates())
        across = np.linalg.svd(constant[None])[2][1:]
        effects = form.effects if form else effects
        effects, root = across @ effects, across @ root
    vectors, spreads, _ = np.linalg.svd(root, full_matrices=False)
    # A direction that only rows without residuals decide has their rounding for its spread.
    rounding = _SINGULAR * math.sqrt(sums.ss_model + sums.ss_res)
    if spreads[-1] <= min(rounding, spreads[0] / _MOST_SPREAD):
        return math.nan
    return float(np.sum((effects @ vectors / spreads) ** 2) / df)
