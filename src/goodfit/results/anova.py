"""An analysis of variance table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, slots=True)
class AnovaRow:
    """One term of an analysis of variance, or the residuals.

    Attributes
    ----------
    term : str
        The term's label, or `Residuals`.
    df : int
        Degrees of freedom.
    ss : float
        Sum of squares. NaN unless the fit is by least squares.
    ms : float
        Mean square, `ss / df`.
    f, p : float
        The F statistic and its p value; Wald's, under other errors than those of least squares. NaN
        for the residuals.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> fit = gf.fit("y ~ x", data)
    >>> row = fit.anova().rows[0]
    >>> row.term, row.df, round(row.ss, 2)
    ('x', 1, 6.05)
    """

    term: str
    df: int
    ss: float
    ms: float
    f: float
    p: float


@dataclass(frozen=True, slots=True)
class EffectSizeRow(AnovaRow):
    """An `AnovaRow` with the term's effect sizes, which are NaN for the residuals.

    Attributes
    ----------
    term, df, ss, ms, f, p : str or float
        As in `AnovaRow`.
    partial_r2 : float
        Partial η²: SS/(SS + SSres).
    partial_omega2 : float
        Partial ω², which is less biased: (SS − df·MSres)/(SS + (n − df)·MSres). It is negative
        where the term explains less than chance would.

    Examples
    --------
    >>> import goodfit as gf
    >>> row = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).anova(effect_sizes=True).rows[0]
    >>> round(row.partial_r2, 4), round(row.partial_omega2, 4)
    (0.6914, 0.4653)
    """

    partial_r2: float
    partial_omega2: float


@dataclass(frozen=True, repr=False)
class Anova(Record):
    """An analysis of variance, from `Fit.anova`.

    Attributes
    ----------
    response : str
        The left side of the model.
    type : {1, 2, 3}
        1 adds the terms in turn; 2 adds each after those that do not contain it; 3 adds each last.
    rows : tuple[AnovaRow, ...]
        One for each term, and last the residuals.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.
    test : {"F", "chi2"}
        It is "chi2" where the dispersion is known, and each p is then that of χ² = `f * df`.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> fit = gf.fit("y ~ x", data)
    >>> [(row.term, round(row.ss, 2)) for row in fit.anova().rows]
    [('x', 6.05), ('Residuals', 2.7)]
    """

    response: str
    type: int
    rows: tuple[AnovaRow, ...]
    notes: tuple[str, ...]
    test: str = "F"

    @property
    def table(self) -> pl.DataFrame:
        """`rows` as a Polars frame, with null for what is undefined.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().table.columns
        ['term', 'df', 'ss', 'ms', 'f', 'p']
        """
        return table_of(self.rows)
