"""Models as the columns of a paper's table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class TabledEstimate:
    """One model's coefficient. What is undefined is NaN, and `fixed` marks a held parameter."""

    model: str
    term: str
    label: str
    estimate: float
    std_error: float
    p: float
    ci_low: float
    ci_high: float
    stars: str
    fixed: bool


@dataclass(frozen=True)
class TabledModel:
    """One column. `response` and `absorbed` are labelled, and `measures` are named as on a fit."""

    name: str
    model: str
    response: str
    method: str
    errors: str
    weights: str
    absorbed: tuple[str, ...]
    measures: dict[str, float]
    estimates: tuple[TabledEstimate, ...]


@dataclass(frozen=True, repr=False)
class RegressionTable(Record):
    """A paper's table with a column for each model, from `compare(..., paper=True)`.

    Attributes
    ----------
    models : tuple[TabledModel, ...]
        The columns: `name model response method errors weights absorbed measures estimates`.
    digits : int
        The decimal places shown.
    limits : bool
        Whether limits are shown, in place of standard errors.
    level : float
        The level of the limits, which are Wald's.
    stars : tuple[float, ...]
        The p values below which an estimate has one star, two and so on.
    notes : tuple[str, ...]
        The footnotes.

    Examples
    --------
    >>> import goodfit as gf
    >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
    >>> gf.compare(fit, paper=True).models[0].measures["n"]
    4
    """

    models: tuple[TabledModel, ...]
    digits: int
    limits: bool
    level: float
    stars: tuple[float, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """Every model's estimates as one Polars frame.

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
        >>> gf.compare(fit, labels={"x": "Dose"}).table["label"].to_list()
        ['(Intercept)', 'Dose']
        """
        rows = [row for model in self.models for row in model.estimates]
        return table_of(rows, of=TabledEstimate)
