"""One plain sentence on what R² and the residual standard error say about these data."""

from __future__ import annotations

import math
from collections.abc import Iterator

from goodfit.numerics.digits import percent, significant
from goodfit.results.summary import Estimates

_ROUNDING = 1e-12


def meaning(fit: Estimates) -> str:
    if not math.isnan(fit.deviance):
        return " ".join([f"{_describe_r2(fit)}.", *_describe_glm(fit)])
    return f"{_describe_r2(fit)}{_describe_rse(fit)}."


def _describe_glm(fit: Estimates) -> Iterator[str]:
    share = fit.pseudo_r2["deviance"]
    if not share > _ROUNDING:
        return
    yield f"It removes {percent(share)} of the deviance, which is this family's measure of misfit."
    if math.isnan(fit.auc):
        yield "Pseudo-R²s compare models of the same rows; they are not shares of variance."
        return
    yield (
        "Yes/no outcomes keep R² and the pseudo-R²s low even for a useful model, so use them to "
        f"compare models of the same rows. A yes gets a higher probability than a no in "
        f"{percent(fit.auc)} of pairs (the AUC), where guessing gives 50%."
    )


def plain_name(label: str) -> str:
    """A column's name without the backticks that a formula needs. An expression keeps them."""
    return label[1:-1] if label.count("`") == 2 and label[0] == label[-1] == "`" else label


def _describe_r2(fit: Estimates) -> str:
    name = plain_name(fit.response)
    variation = f"the variation in {name}"
    variation += ", counting each row by its weight" if fit.weighted else ""
    if math.isnan(fit.r2):
        return f"R² is undefined, because {name} has no variation to explain"
    if abs(fit.r2) <= _ROUNDING:
        return f"The model explains none of {variation} (R² = 0)"
    if fit.r2 < 0:
        return f"The model predicts {name} worse than its mean does (R² = {significant(fit.r2)})"
    if fit.ss_res == 0:
        return f"The model explains all of {variation} (R² = 1)"
    if significant(fit.r2) == "1":
        unexplained = significant(fit.ss_res / fit.ss_tot, 2)
        return f"The model explains nearly all of {variation} (R² = 1 − {unexplained})"
    return f"The model explains {percent(fit.r2)} of {variation} (R² = {significant(fit.r2)})"


def _describe_rse(fit: Estimates) -> str:
    subject = "the model" if math.isnan(fit.r2) else "it"
    if fit.df_resid <= 0:
        return "; with as many coefficients as rows, its error cannot be estimated"
    if fit.ss_res == 0:
        return f", and {subject} passes through every point"
    if math.isnan(fit.rse):
        return ""
    if not math.isnan(fit.chi2):
        times = significant(fit.rse, 4)
        return f", and {subject} typically misses a point by about {times} times its known error"
    row, miss, gloss = f"an observed {plain_name(fit.response)}", fit.rse, ""
    if fit.weighted:  # the residual standard error is for a weight of 1, which no row need have
        mean_weight = fit.ss_res / fit.rmse**2 / fit.n
        row, miss = f"{row} of average weight", miss / math.sqrt(mean_weight)
        gloss = ", and one of less weight by more"
    misses = f"{subject} typically misses {row} by about {significant(miss, 4)}"
    if fit.distribution == "heavy_tailed":
        return f"; outliers aside, {misses}{gloss}"
    return f", and {misses}{gloss or ' (the residual standard error)'}"
