"""The best model of each size."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from goodfit.api.fit_result import Fit

SelectionCriterion = Literal["bic", "aicc", "adj_r2"]
CRITERION_NAMES = {"bic": "BIC", "aicc": "AICc", "adj_r2": "adjusted R²"}


@dataclass(frozen=True, slots=True)
class SubsetModel:
    """The model with the highest R² among those of one size.

    Attributes
    ----------
    model : str
        Its formula.
    n_terms : int
        How many terms it has. A factor counts once, and the intercept does not count.
    r2, adj_r2 : float
        R² and adjusted R².
    aicc, bic : float
        The information criteria, as a `Fit` gives them. Lower is better.
    terms : tuple[str, ...]
        The terms' labels.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 1, 2, 1, 2], "y": [1, 3, 2, 5, 6, 6]}
    >>> subsets = gf.best_subsets("y ~ .", data)
    >>> subsets.rows[1].terms
    ('a', 'b')
    """

    model: str
    n_terms: int
    r2: float
    adj_r2: float
    aicc: float
    bic: float
    terms: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class BestSubsets(Record):
    """The best model of each size, from `best_subsets`.

    Attributes
    ----------
    formula : str
        The model that holds every candidate term.
    n : int
        Rows used, which are the same for every model.
    search : {"exact", "stepwise"}
        Whether each row is proved the best of its size, or is only the best that was found.
    criterion : {"bic", "aicc", "adj_r2"}
        What chose among the sizes.
    best_n_terms : int
        The size that it chose.
    rows : tuple[SubsetModel, ...]
        One for each size, from one term up.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.
    best : Fit
        The chosen model, fitted to the same rows. It is no part of `to_dict()`.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 1, 2, 1, 2], "y": [1, 3, 2, 5, 6, 6]}
    >>> subsets = gf.best_subsets("y ~ .", data)
    >>> subsets.search, list(subsets.best.coef)
    ('exact', ['(Intercept)', 'a'])
    """

    formula: str
    n: int
    search: Literal["exact", "stepwise"]
    criterion: SelectionCriterion
    best_n_terms: int
    rows: tuple[SubsetModel, ...]
    notes: tuple[str, ...]
    best: Fit = field(metadata={"data": False})

    @property
    def table(self) -> pl.DataFrame:
        """`rows` as a Polars frame, without `terms`.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 1, 2, 1, 2], "y": [1, 3, 2, 5, 6, 6]}
        >>> subsets = gf.best_subsets("y ~ .", data)
        >>> subsets.table.columns
        ['model', 'n_terms', 'r2', 'adj_r2', 'aicc', 'bic']
        """
        return table_of(self.rows, without=["terms"])

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw R² and adjusted R² against the number of terms.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        matplotlib.figure.Figure
            The figure that holds the axes.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 1, 2, 1, 2], "y": [1, 3, 2, 5, 6, 6]}
        >>> subsets = gf.best_subsets("y ~ .", data)
        >>> subsets.plot().axes[0].get_xlabel()
        'number of terms'
        """
        return self._draw(ax)
