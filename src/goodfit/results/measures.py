"""The one list of a fit's measures, with their definitions."""

from __future__ import annotations

import math
from dataclasses import MISSING, dataclass, field
from typing import Any

_LINE = "gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])"
_ORIGIN = "gf.fit_xy([1, 2, 3], [11, 12, 13], intercept=False)"
_LOG = 'gf.fit_xy(range(1, 7), [15, 37, 52, 59, 83, 92], curve="exponential", log_fit=True)'
_TWO_UNITS = (
    'gf.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5], "g": [1, 1, 2, 2]}, absorb="g")'
)
_ROBUST = 'gf.fit_xy(range(8), [0, 1, 2, 3, 40, 5, 6, 7], method="robust")'
_KNOWN = "gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5], sigma=0.5)"
_YES_NO = 'gf.fit_xy(range(6), [0, 0, 1, 0, 1, 1], family="binomial")'
_COUNTS = 'gf.fit("y ~ 1", {"y": [0, 1, 2, 9]}, family="poisson")'
_SPREAD = _COUNTS.replace("poisson", "negative_binomial")


def measure(definition: str, example: float, fit: str = _LINE, default: Any = MISSING) -> Any:
    """A field, with the docstring of the attribute of Fit that it becomes."""
    doc = f"""{definition}

Examples
--------
>>> import goodfit as gf
>>> round({fit}.{{name}}, 4)
{example!r}
"""
    return field(default=default, metadata={"doc": doc})


@dataclass(frozen=True, kw_only=True)
class Measures:
    """Sums of squares are weighted, and what is undefined or does not apply is NaN."""

    n: int = measure("The number of rows used.", 4)
    n_dropped: int = measure("The number of rows dropped for a missing value.", 0)
    df_model: int = measure("Model degrees of freedom: the coefficients, less any constant.", 1)
    df_resid: int = measure("Residual degrees of freedom: n less the coefficients estimated.", 2)
    r2: float = measure(
        "Coefficient of determination, 1 − SSres/SStot, about the mean and never clipped.", 0.6914
    )
    adj_r2: float = measure("Adjusted R², 1 − (1 − R²)(n − 1)/df_resid.", 0.5371)
    r: float = measure(
        "The correlation for a line, of ln y in a log fit; otherwise the multiple one, √R².", 0.8315
    )
    rse: float = measure("Residual standard error, √(SSres/df_resid).", 1.1619)
    rmse: float = measure("Root mean squared error, √(SSres/Σw).", 0.8216)
    ss_res: float = measure("Residual sum of squares, Σw(y − ŷ)².", 2.7)
    ss_reg: float = measure("Regression sum of squares, Σw(ŷ − ȳ)².", 6.05)
    ss_tot: float = measure("Total sum of squares, Σw(y − ȳ)².", 8.75)
    f: float = measure("The F statistic of the model against a constant.", 4.4815)
    f_p: float = measure("The p value of `f`.", 0.1685)
    aic: float = measure("Akaike's information criterion, as R's `AIC`.", 15.7793)
    aicc: float = measure("AIC + 2k(k + 1)/(n − k − 1), for k coefficients.", 27.7793)
    bic: float = measure("The Bayesian information criterion, as R's `BIC`.", 13.9382)
    r2_uncentered: float = measure(
        "1 − SSres/Σwy², which R prints for a fit through the origin.", 0.9013, _ORIGIN
    )
    adj_r2_uncentered: float = measure(
        "The adjusted form of `r2_uncentered`, on n degrees of freedom.", 0.8519, _ORIGIN
    )
    r2_log: float = measure("R² on the scale of ln y, for a log fit.", 0.8797, _LOG, math.nan)
    r2_within: float = measure(
        "With `absorb`, R² of what the absorbed factors leave.", 0.9615, _TWO_UNITS, math.nan
    )
    r2_robust: float = measure(
        "For a robust fit, R² with each row weighted as it is there.", 1.0, _ROBUST, math.nan
    )
    chi2: float = measure("With `sigma`, χ² = Σ((y − ŷ)/σ)².", 10.8, _KNOWN, math.nan)
    chi2_p: float = measure(
        "The chance of so large a `chi2` on `df_resid` degrees of freedom.",
        0.0045,
        _KNOWN,
        math.nan,
    )
    deviance: float = measure(
        "For a GLM, twice the log-likelihood that a perfect fit would gain.",
        15.9559,
        _COUNTS,
        math.nan,
    )
    null_deviance: float = measure(
        "The deviance with only the intercept and any offset.", 15.9559, _COUNTS, math.nan
    )
    df_null: float = measure("The degrees of freedom of `null_deviance`.", 3, _COUNTS, math.nan)
    pearson_chi2: float = measure("For a GLM, Σw(y − μ)²/V(μ).", 16.6667, _COUNTS, math.nan)
    dispersion: float = measure(
        "What a GLM's variance function is multiplied by: 1, or `pearson_chi2`/`df_resid`.",
        1.0,
        _COUNTS,
        math.nan,
    )
    theta: float = measure(
        "The negative binomial's θ: the variance is μ + μ²/θ.", 0.8113, _SPREAD, math.nan
    )
    theta_std_error: float = measure("The standard error of `theta`.", 0.7891, _SPREAD, math.nan)
    auc: float = measure(
        "For a yes/no outcome, the chance that a yes is given a higher probability than a no.",
        0.8889,
        _YES_NO,
        math.nan,
    )
    pseudo_r2: dict[str, float] = field(
        default_factory=dict,
        metadata={
            "doc": f"""A GLM's `deviance`, `mcfadden`, `nagelkerke` and `tjur` R², as they apply.

Examples
--------
>>> import goodfit as gf
>>> round({_YES_NO}.pseudo_r2["mcfadden"], 3)
0.404
"""
        },
    )
