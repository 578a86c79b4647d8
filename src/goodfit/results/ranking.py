"""The curves of the menu, best first."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from goodfit.results.calculator import CalculatorScreen
from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from goodfit.api.fit_result import Fit


@dataclass(frozen=True, slots=True)
class RankedCurve:
    """One curve of a ranking.

    Attributes
    ----------
    model : str
        The curve's name.
    equation : str
        The fitted equation.
    n_coefficients : int
        The number fitted.
    r2, adj_r2 : float
        R² and adjusted R².
    rse : float
        Residual standard error.
    aicc : float
        Akaike's criterion, corrected for small samples.
    delta_aicc : float
        `aicc` less the lowest in the ranking. Both are NaN for a curve that is not ranked.
    chi2, chi2_p : float
        With `sigma`, χ² and its p value.

    Examples
    --------
    >>> import goodfit as gf
    >>> ranking = gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]})
    >>> ranking.rows[0].equation
    'y = 3*2^x'
    """

    model: str
    equation: str
    n_coefficients: int
    r2: float
    adj_r2: float
    rse: float
    aicc: float
    delta_aicc: float
    chi2: float = math.nan
    chi2_p: float = math.nan


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A curve that does not apply to the data, or did not converge.

    Attributes
    ----------
    model : str
        The curve's name.
    reason : str
        Why it was left out.

    Examples
    --------
    >>> import goodfit as gf
    >>> ranking = gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]})
    >>> "logarithmic" in [curve.model for curve in ranking.left_out]
    True
    """

    model: str
    reason: str


@dataclass(frozen=True, repr=False)
class CurveRanking(Record):
    """The menu's curves in order of AICc, from `rank_curves`.

    Attributes
    ----------
    formula : str
        The columns that were fitted, as `y ~ x`.
    n : int
        Rows used.
    rows : tuple[RankedCurve, ...]
        Best first. An exact fit leads, and one with too few rows for AICc comes last, after
        any that is not ranked: a logistic with a pole, or a line that is not least squares.
    tied : tuple[str, ...]
        The top curves, if the data cannot tell them apart.
    left_out : tuple[LeftOut, ...]
        The curves that were not ranked.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.
    fits : Mapping[str, Fit]
        Each row's fit by name, in the same order. It is no part of `to_dict()`.
    screens : Mapping[str, CalculatorScreen]
        With `calculator=True`, what a calculator shows for each.

    Examples
    --------
    >>> import goodfit as gf
    >>> ranking = gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]})
    >>> ranking.rows[0].model
    'exponential'
    """

    formula: str
    n: int
    rows: tuple[RankedCurve, ...]
    tied: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    fits: Mapping[str, Fit] = field(metadata={"data": False})
    screens: Mapping[str, CalculatorScreen] = field(default_factory=dict)

    @property
    def table(self) -> pl.DataFrame:
        """`rows` as a Polars frame.

        Examples
        --------
        >>> import goodfit as gf
        >>> ranking = gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]})
        >>> ranking.table["model"][0]
        'exponential'
        """
        return table_of(self.rows, ("chi2", "chi2_p") if math.isnan(self.rows[0].chi2) else ())

    @property
    def best(self) -> Fit:
        """The `Fit` of the first row.

        Examples
        --------
        >>> import goodfit as gf
        >>> ranking = gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]})
        >>> ranking.best.equation
        'y = 3*2^x'
        """
        return self.fits[self.rows[0].model]

    def plot(self, ax: Axes | None = None, *, top: int = 4) -> Figure:
        """Draw the best curves over the points.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.
        top : int, default 4
            How many curves, from 1 to 7.

        Returns
        -------
        matplotlib.figure.Figure
            The figure that holds the axes.

        Examples
        --------
        >>> import goodfit as gf
        >>> ranking = gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]})
        >>> len(ranking.plot(top=2).axes[0].lines)
        2
        """
        return self._draw(ax, top=top)
