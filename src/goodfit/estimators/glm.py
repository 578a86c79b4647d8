"""Generalised linear models: `family=` and `link=`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from goodfit.data.source import Source
from goodfit.errors import GoodfitError, Option, listed
from goodfit.estimators.families.binomial import QuasiBinomial
from goodfit.estimators.families.family import FAMILIES, Family
from goodfit.estimators.families.negative_binomial import NegativeBinomial
from goodfit.estimators.generalised.deviance import analyse_deviance, deviance_test
from goodfit.estimators.generalised.fitting import solve_glm
from goodfit.estimators.generalised.response import binomial_frame
from goodfit.estimators.least_squares import LeastSquares
from goodfit.estimators.solvers.heavy_rows import confirm_weights
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import deparse
from goodfit.model.covariance import CLASSICAL, Covariance
from goodfit.model.estimator import (
    ALL_CAPABILITIES,
    ESTIMATORS,
    Estimator,
    NestedTest,
    PlottedResiduals,
    Working,
)
from goodfit.model.links import LINKS
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import t_multiplier
from goodfit.reducers.hashing import splitmix64
from goodfit.results.anova import Anova

_MOST_WEIGHT_RATIO = 1e12  # a row's deviance is rounded to 1e-16 of its weight
_PLACE_SEED = 31676  # unlike the seed by which figures sample their rows


@dataclass(frozen=True, eq=False)
class Glm(Estimator):
    """`scale` is the dispersion, and `theta` is finite only for a negative binomial.

    `trials` is the text of yes + no for `cbind(yes, no)`, and otherwise empty.
    """

    name = "glm"
    title = "a generalised linear model"
    supports = ALL_CAPABILITIES - {"least_squares"}
    options = chosen_by = frozenset({"family", "link"})

    link_function: str
    family_name: str
    theta: float
    scale: float
    maximum_log_likelihood: float
    trials: str

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        family, link = _choose(spec)
        if (family.name, link) == ("gaussian", "identity"):
            return LeastSquares.solve(spec, source)
        if spec.parsed.is_equation:
            raise GoodfitError(
                Option("family"), " needs a formula, such as 'y ~ x', and this is an equation."
            )
        if isinstance(family, QuasiBinomial):
            frame, trials = binomial_frame(spec, source)
        else:
            frame, trials = spec.model_frame(source), None
        describe = partial(cls._of, link, "" if trials is None else deparse(trials))
        solution = solve_glm(frame, family, link, trials, describe)
        confirm_weights(solution, frame.source, _MOST_WEIGHT_RATIO)
        return solution, frame.source

    @classmethod
    def _of(
        cls, link: str, trials: str, family: Family, scale: float, log_likelihood: float
    ) -> Glm:
        theta = family.theta if isinstance(family, NegativeBinomial) else math.nan
        return cls(link, family.name, theta, scale, log_likelihood, trials)

    @cached_property
    def family(self) -> Family:
        if math.isfinite(self.theta):
            return NegativeBinomial(self.theta)
        return FAMILIES.require(self.family_name)()

    @property
    def distribution(self) -> str:
        return self.family_name

    @property
    def link_name(self) -> str:
        return self.link_function

    @np.errstate(all="ignore")
    def link(self, mean: Floats) -> Floats:
        return LINKS[self.link_function].link(mean)

    @np.errstate(all="ignore")
    def inverse_link(self, linear_predictor: Floats) -> Floats:
        """NaN where the mean would be outside the family's range."""
        mean = LINKS[self.link_function].inverse(np.asarray(linear_predictor))
        low, high = self.family.mean_range
        return np.where((low <= mean) & (mean <= high), mean, np.nan)

    def working(
        self, observed: Floats, fitted: Floats, residual: Floats, root_weights: Floats | None
    ) -> Working:
        slope = LINKS[self.link_function].derivative(self.link(fitted), fitted)
        roots = np.abs(slope) / np.sqrt(self.family.variance(fitted))
        return Working(residual / slope, roots if root_weights is None else roots * root_weights)

    def dispersion(self, sums: Sums) -> float:
        return self.scale

    def covariance(self, sums: Sums) -> Covariance:
        df = sums.df_resid if self.family.has_dispersion else math.inf
        return Covariance(CLASSICAL, df, self.scale)

    def log_likelihood(self, sums: Sums) -> float:
        return self.maximum_log_likelihood

    def n_parameters(self, sums: Sums) -> int:
        return sums.rank + self.family.extra_parameters

    @np.errstate(all="ignore")
    def mean_limits(self, linear_predictor: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """Symmetric on the scale of the link, and cut off at the ends of the family's range."""
        ends = np.array([linear_predictor - reach, linear_predictor + reach])
        if self.link_function in ("inverse", "sqrt"):  # whose inverses turn at 0
            ends = np.where(ends * linear_predictor < 0, np.copysign(0, linear_predictor), ends)
        means = LINKS[self.link_function].inverse(ends).clip(*self.family.mean_range)
        means[:, np.isnan(self.inverse_link(linear_predictor))] = np.nan
        return means.min(axis=0), means.max(axis=0)

    def observation_limits(
        self,
        solution: Solution,
        linear_predictor: Floats,
        variances: Floats,
        weights: Floats | float,
        level: float,
    ) -> tuple[Floats, Floats]:
        """The family's quantiles, at means moved out to allow for the fit's own error.

        They are moved so that in the normal case the two variances add, as in least squares.
        """
        mean, tail = self.inverse_link(linear_predictor), (1 - level) / 2
        dispersion = self.scale / weights if self.family.has_dispersion else 1.0
        with np.errstate(all="ignore"):
            slope = LINKS[self.link_function].derivative(linear_predictor, mean)
            noise = dispersion * self.family.variance(mean) / slope**2
            reach = solution.quantile(level) * np.sqrt(noise + variances)
            reach -= t_multiplier(level, math.inf) * np.sqrt(noise)
            low, high = self.mean_limits(linear_predictor, reach)
            quantile = self.family.quantile
            return quantile(tail, low, dispersion), quantile(1 - tail, high, dispersion)

    def anova(self, solution: Solution, fitted: FittedModel | None, type: int) -> Anova | None:
        """Likelihoods know nothing of other errors, which need Wald's tests."""
        if not solution.covariance.is_classical:
            return None
        if fitted is None:
            raise GoodfitError(
                "An analysis of deviance fits the model again without each term, and a saved model "
                "holds no rows. Fit it to the data again."
            )
        return analyse_deviance(fitted, self.family, type)

    def nested_test(self, small: Solution, large: Solution) -> NestedTest | None:
        other = small.estimator
        if (other.distribution, other.link_name) != (self.distribution, self.link_name):
            return None
        if self.family.has_dispersion:
            gain = small.own_measures["deviance"] - large.own_measures["deviance"]
        else:  # the same, unless each has a θ of its own
            gain = 2 * (self.log_likelihood(large.sums) - other.log_likelihood(small.sums))
        return deviance_test(max(gain, 0.0), large.sums.rank - small.sums.rank, large)

    def trials_of(self, block: Residuals) -> Floats:
        """How many trials each row of a binomial model stands for."""
        if self.trials:
            return np.asarray(block.rows.values(parse_expression(self.trials)))
        return np.ones(block.rows.size) if block.rows.weights is None else block.rows.weights

    def plotted_residuals(self, block: Residuals) -> PlottedResiduals:
        residuals, pearson = self.quantile_residuals(block), block.standardised
        return PlottedResiduals(residuals, np.where(np.isnan(pearson), np.nan, residuals), pearson)

    def quantile_residuals(self, block: Residuals) -> Floats:
        """Dunn and Smyth's, which are standard normal under the model even for discrete y.

        Each row's place within its step of the distribution function is drawn from its number.
        A family with no distribution gives its scaled deviance residuals.
        """
        from scipy.special import ndtri

        if not self.family.discrete:
            return self.deviance_residuals(block) / math.sqrt(self.scale or math.nan)
        trials = self.trials_of(block) if isinstance(self.family, QuasiBinomial) else None
        sums = block.solution.sums
        if trials is not None and math.isclose(sums.raw_squares, sums.weight * sums.mean):
            trials = np.ones_like(trials)  # every y is 0 or 1, so the weights are frequencies
        below, up_to = self.family.cdf_step(block.observed, block.fitted, trials)
        place = splitmix64(block.rows.numbers(), _PLACE_SEED) / 2.0**64
        return np.asarray(ndtri((below + place * (up_to - below)).clip(1e-16, 1 - 1e-16)))

    def deviance_residuals(self, block: Residuals) -> Floats:
        squares = np.maximum(self.family.unit_deviance(block.observed, block.fitted), 0)
        residuals = np.sign(block.residual) * np.sqrt(squares)
        return residuals if block.prior_roots is None else residuals * block.prior_roots

    def row_columns(self, block: Residuals) -> dict[str, Floats]:
        """As in R, `std_residual` is the deviance residual, standardised."""
        residuals = self.deviance_residuals(block)
        return {
            "std_residual": residuals / np.sqrt(slack(block.leverage) * (self.scale or np.nan)),
            "deviance_residual": residuals,
            "pearson_residual": block.scaled / np.sqrt(self.family.variance(block.fitted)),
        }


ESTIMATORS.add(Glm.name, Glm, place=3)


def _choose(spec: ModelSpec) -> tuple[Family, str]:
    if spec.family is None:
        raise GoodfitError(
            Option("method", "glm") if spec.link is None else Option("link"),
            " goes with a family. Give one, as in ",
            Option("family", "binomial"),
            ".",
        )
    family = FAMILIES.require(spec.family)()
    link = family.links[0] if spec.link is None else str(spec.link).casefold()
    if link not in family.links:
        raise GoodfitError(
            Option("link"),
            f" is {spec.link!r}. The links of the {family.name} family are {listed(family.links)}.",
        )
    return family, link
