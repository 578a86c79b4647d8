"""Marginal means, and comparisons among them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from goodfit.results.record import Record, frame_with_nulls

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Adjustment = Literal["tukey", "dunnett", "holm", "bonferroni", "none"]
ADJUSTMENTS = {
    "tukey": "Tukey's adjustment",
    "dunnett": "Dunnett's adjustment",
    "holm": "Holm's adjustment of p and Bonferroni's of the limits",
    "bonferroni": "Bonferroni's adjustment",
    "none": "no adjustment",
}
MEAN_COLUMNS = ("mean", "std_error", "ci_low", "ci_high")
CONTRAST_COLUMNS = ("estimate", "std_error", "t", "p", "ci_low", "ci_high")


@dataclass(frozen=True, slots=True)
class MarginalMean:
    """The mean at one combination of `levels`. `reason` says why any number is NaN."""

    levels: dict[str, str]
    mean: float
    std_error: float
    ci_low: float
    ci_high: float
    reason: str | None


class Contrasts(NamedTuple):
    """`numbers` has a row for each of CONTRAST_COLUMNS. `compared` says what an estimate is."""

    groups: dict[str, list[str]]
    names: list[str]
    numbers: list[list[float]]
    reasons: list[str | None]
    compared: str
    adjust: str

    @property
    def columns(self) -> dict[str, Sequence[object]]:
        numbers = dict(zip(CONTRAST_COLUMNS, self.numbers, strict=True))
        return _columns(self.groups, {"contrast": self.names} | numbers, self.reasons)


@dataclass(frozen=True, repr=False)
class Means(Record):
    """Marginal means, from `Fit.means`.

    Attributes
    ----------
    response : str
        What they are the means of.
    factors, by : tuple[str, ...]
        The factors whose levels are compared, and those within whose levels that is done.
    level : float
        The confidence level.
    df : float
        The degrees of freedom of t. It is infinite where the fit uses z.
    errors : str
        The kind of standard errors.
    rows : tuple[MarginalMean, ...]
        Each has `levels mean std_error ci_low ci_high reason`. The first factor runs fastest.
    notes : tuple[str, ...]
        What was averaged over, and where each number was held.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"g": list("aabbcc"), "y": [1, 2, 4, 6, 8, 9]}
    >>> row = gf.fit("y ~ g", data).means("g").rows[1]
    >>> row.levels, round(row.mean, 6)
    ({'g': 'b'}, 5.0)
    """

    response: str
    factors: tuple[str, ...]
    by: tuple[str, ...]
    level: float
    df: float
    errors: str
    rows: tuple[MarginalMean, ...]
    notes: tuple[str, ...]
    _compare: Callable[[Means, str | None, object], Contrasts] = field(
        compare=False, metadata={"data": False}
    )

    @property
    def table(self) -> pl.DataFrame:
        """The levels and `mean std_error ci_low ci_high`; and `reason`, if any of those is null.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"g": list("aabbcc"), "y": [1, 2, 4, 6, 8, 9]}
        >>> gf.fit("y ~ g", data).means("g").table.columns
        ['g', 'mean', 'std_error', 'ci_low', 'ci_high']
        """
        return frame_with_nulls(self._columns)

    @property
    def _columns(self) -> dict[str, Sequence[object]]:
        rows = self.rows
        levels = {name: [row.levels[name] for row in rows] for name in (*self.factors, *self.by)}
        numbers = {name: [getattr(row, name) for row in rows] for name in MEAN_COLUMNS}
        return _columns(levels, numbers, [row.reason for row in rows])

    def pairs(self, adjust: Adjustment | None = None, control: object = None) -> pl.DataFrame:
        """Compare the means two at a time, within each `by` group.

        Parameters
        ----------
        adjust : {"tukey", "dunnett", "holm", "bonferroni", "none"}, optional
            How p and the limits allow for the number of comparisons in a group. The default is
            Tukey's, or with a control Dunnett's. With Holm's, the limits are Bonferroni's.
        control : str, optional
            The level to compare each of the others with; with several factors, a level of each.
            For Dunnett's adjustment the default is the first.

        Returns
        -------
        polars.DataFrame
            The `by` levels and `contrast estimate std_error t p ci_low ci_high`; and `reason`, if
            any of those is null. `a - b` is a difference on the scale of the link. `a / b` is a
            ratio, of means that were taken back from logarithms or of odds.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"g": list("aabbcc"), "y": [1, 2, 4, 6, 8, 9]}
        >>> means = gf.fit("y ~ g", data).means("g")
        >>> means.pairs()["contrast"].to_list()
        ['a - b', 'a - c', 'b - c']
        >>> means.pairs(control="a")["estimate"].round(6).to_list()
        [3.5, 7.0]
        """
        return frame_with_nulls(self._compare(self, adjust, control).columns)

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw the means with their limits: the first factor across, and the others in colours.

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
        >>> data = {"g": list("aabbcc"), "y": [1, 2, 4, 6, 8, 9]}
        >>> gf.fit("y ~ g", data).means("g").plot().axes[0].get_xlabel()
        'g'
        """
        return self._draw(ax)


def _columns(
    levels: Mapping[str, Sequence[object]],
    results: Mapping[str, Sequence[object]],
    reasons: Sequence[str | None],
) -> dict[str, Sequence[object]]:
    """A factor that has the name of one of the other columns gets `_level` added to it."""
    results = {**results, "reason": reasons} if any(reasons) else results
    named = {f"{name}_level" if name in results else name: each for name, each in levels.items()}
    return {**named, **results}
