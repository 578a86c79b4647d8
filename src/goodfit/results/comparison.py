"""Models side by side."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from goodfit.results.record import Record, table_of
from goodfit.results.summary import ModelKind

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class ComparedModel:
    """One model of a comparison. What is undefined is NaN or None.

    Attributes
    ----------
    model : str
        The model's text, or the curve's name.
    n, n_coefficients, df_resid : int
        Rows used, coefficients fitted, and residual degrees of freedom.
    r2, adj_r2 : float
        R² and adjusted R².
    rse : float
        Residual standard error.
    predicted_r2 : float
        R² with each row left out in turn.
    ss_res : float
        Residual sum of squares.
    aic, aicc : float
        Akaike's criterion, and its correction for small samples. Where the left sides are different
        functions of one column, they are on that column's own scale.
    coef : dict[str, float]
        The estimates, by term.
    delta_aicc : float
        `aicc` less the lowest in the comparison.
    against : int | None
        The number, from 1, of the nearest earlier model that contains this one or is nested in it.
    delta_r2 : float
        This model's R² less that one's.
    df : int | None
        The difference in their residual degrees of freedom.
    f, p : float
        The nested F test, on `df` and the larger model's `df_resid` degrees of freedom. Under
        other errors than those of least squares it is Wald's, on the degrees of freedom of those.
    kind : ModelKind
        Whether it is a formula, a named curve or an equation.
    equation : str
        The fitted equation.
    chi2 : float
        The statistic where the test is a χ². `f` is then NaN, or χ²/df for a Wald test.
    fit_chi2, fit_chi2_p : float
        With `sigma`, the model's own χ² on `df_resid` degrees of freedom, and its p value.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> comparison = gf.compare("y ~ 1", "y ~ x", data=data)
    >>> row = comparison.rows[1]
    >>> row.against, row.df, round(row.f, 3)
    (1, 1, 4.481)
    """

    model: str
    n: int
    n_coefficients: int
    df_resid: int
    r2: float
    adj_r2: float
    predicted_r2: float
    rse: float
    ss_res: float
    aic: float
    aicc: float
    coef: dict[str, float]
    delta_aicc: float = math.nan
    against: int | None = None
    delta_r2: float = math.nan
    df: int | None = None
    f: float = math.nan
    p: float = math.nan
    kind: ModelKind = "formula"
    equation: str = ""
    chi2: float = math.nan
    fit_chi2: float = math.nan
    fit_chi2_p: float = math.nan


@dataclass(frozen=True, repr=False)
class Comparison(Record):
    """Models side by side, from `compare`.

    Attributes
    ----------
    rows : tuple[ComparedModel, ...]
        In the order given.
    comparable : bool
        Whether the models share rows, weights and the response or its column. If not, nothing is
        tested or ranked.
    f, p : float
        The last nested test, or NaN if there is none. A likelihood-ratio test has no `f`.
    conclusions : tuple[str, ...]
        What the tests and AICc say, in sentences.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> comparison = gf.compare("y ~ 1", "y ~ x", data=data)
    >>> comparison.comparable, round(comparison.f, 3)
    (True, 4.481)
    """

    rows: tuple[ComparedModel, ...]
    comparable: bool
    f: float
    p: float
    conclusions: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`rows` as a Polars frame, without the coefficients.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> comparison = gf.compare("y ~ 1", "y ~ x", data=data)
        >>> comparison.table["df_resid"].to_list()
        [3, 2]
        """
        return table_of(self.rows, without=("coef",))
