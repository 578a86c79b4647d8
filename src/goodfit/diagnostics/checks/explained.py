"""How much is explained, beside what chance gives, in the words of the user's field."""

from __future__ import annotations

import math
from typing import NamedTuple

from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.errors import GoodfitError, suggestion
from goodfit.numerics.digits import percent, significant
from goodfit.numerics.distributions import beta_quantile
from goodfit.results.adequacy import Check, CheckStatus


class RatingScale(NamedTuple):
    """`words` pairs the least R² with its word. Below `enough` the check warns."""

    title: str
    words: tuple[tuple[float, str], ...]
    enough: float


SCALES = {
    "general": RatingScale(
        "the general scale",
        ((0.9, "very good"), (0.7, "good"), (0.4, "not great"), (0, "poor")),
        0.4,
    ),
    "science": RatingScale(
        "the science scale, where R² should be close to 1",
        ((0.99, "very good"), (0.95, "good"), (0.9, "not great"), (0, "poor")),
        0.95,
    ),
    "social": RatingScale(
        "the social scale, for marketing and behaviour",
        ((0.7, "very good"), (0.5, "good"), (0.1, "modest, but it can be useful"), (0, "weak")),
        0.1,
    ),
}
LOW = "the model explains little"
_ROUNDING = 1e-12


class Explained(Criterion[None]):
    name, reads_rows = "r2", False
    passed = "{subject} is {rating}", "R²"
    precedence = 9
    is_test = False

    def __init__(self, context: CheckContext) -> None:
        super().__init__(context)
        if not isinstance(field := context.field, str) or field not in SCALES:
            hint = suggestion(str(field), SCALES, "fields")
            raise GoodfitError(f"There is no field '{field}'. {hint}")

    def judge(self, state: None) -> Check:
        context, sums, r2 = self.context, self.sums, self.context.measures.r2
        if math.isnan(r2):
            return self.not_applicable(f"R² is undefined, because {context.response} is constant.")
        terms = max(sums.n_coefficients - 1, 0)
        if not terms and abs(r2) <= _ROUNDING:
            return self.not_applicable("The model is only the mean, so R² is 0 by definition.")
        scale, chance = SCALES[context.field], terms / (sums.n - 1)
        rare = beta_quantile(0.95, terms / 2, sums.df_resid / 2) if terms else 0.0
        word, status, advice = self._rating(r2, scale)
        share = f"explains {percent(max(r2, 0))} of the variation in {context.response}"
        if r2 < -_ROUNDING:
            share = f"has R² = {significant(r2, 4)}"
        # The R² of a robust fit is over all its rows, so this one must not pass for it.
        kept = context.is_robust and f"The least-squares fit to the {sums.n:,} rows kept"
        said = f"{kept or 'The model'} {share}. On {scale.title}, that is {word}."
        if terms and not context.is_exact:
            said += (
                f" Chance alone would explain {percent(chance, 2)} on average, and over "
                f"{percent(rare, 2)} one time in 20."
            )
            if -_ROUNDING <= r2 < rare:
                status, said = "warn", f"{said} So this could be chance."
        p = context.measures.f_p if sums.additive else math.nan
        details = {"rating": word, "chance": chance, "chance_95": rare}
        details["subject"] = kept or "The fit"
        fault = "the model does worse than the mean" if r2 < -_ROUNDING else LOW
        fault = "the fit is exact" if context.is_exact else fault
        return self.found(status, r2, p, said, fault, advice, details)

    def _rating(self, r2: float, scale: RatingScale) -> tuple[str, CheckStatus, str]:
        if not self.sums.df_resid:
            return "no achievement: there are as many coefficients as rows", "warn", ""
        if self.context.is_exact and self.context.field != "science":
            advice = f"Check whether {self.context.response} was calculated from the predictors."
            return "suspicious: measured data never fit exactly", "warn", advice
        if r2 < -_ROUNDING:
            advice = "an intercept" if self.sums.through_origin else "another model"
            return "worse than the mean", "warn", f"Try {advice}."
        word = next(word for least, word in scale.words if max(r2, 0) >= least)
        return word, "pass" if r2 >= scale.enough else "warn", ""


CHECKS.add(Explained.name, Explained, place=0)
