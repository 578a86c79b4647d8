"""An analysis of deviance table."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.anova import Anova


@dataclass(frozen=True, slots=True)
class DevianceRow:
    """One term of an analysis of deviance, or the residuals.

    Attributes
    ----------
    term : str
        The term's label, or `Residuals`.
    df : int
        Degrees of freedom.
    deviance : float
        The fall in deviance when the term is added. For the residuals, the model's deviance.
    df_resid : int
        Residual degrees of freedom once the term is added.
    resid_deviance : float
        The deviance once the term is added.
    f : float
        The F statistic, where the dispersion is estimated. Otherwise NaN, and `deviance` is χ².
    p : float
        The p value. NaN for the residuals.

    Examples
    --------
    >>> import goodfit as gf
    >>> fit = gf.fit("y ~ g", {"g": list("aabb"), "y": [1, 3, 6, 10]}, family="poisson")
    >>> round(fit.anova().rows[0].deviance, 4)
    7.7098
    """

    term: str
    df: int
    deviance: float
    df_resid: int
    resid_deviance: float
    f: float
    p: float


@dataclass(frozen=True, repr=False, kw_only=True)
class DevianceAnalysis(Anova):
    """What `Fit.anova` gives for a generalised linear model.

    Attributes
    ----------
    response : str
        The left side of the model.
    type : {1, 2, 3}
        1 adds the terms in turn; 2 adds each after those that do not contain it; 3 adds each last.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.
    rows : tuple[DevianceRow, ...]
        One for each term, and last the residuals.
    family, link : str
        The model's.
    test : {"chi2", "F"}
        The likelihood-ratio test, or F where the dispersion is estimated.

    Examples
    --------
    >>> import goodfit as gf
    >>> fit = gf.fit("y ~ g", {"g": list("aabb"), "y": [1, 3, 6, 10]}, family="poisson")
    >>> fit.anova().test
    'chi2'
    """

    rows: tuple[DevianceRow, ...]  # type: ignore[assignment]
    family: str
    link: str
    test: str
