"""How well predictions match what was observed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from goodfit.errors import GoodfitError, suggestion
from goodfit.results.record import Record, frame_with_nulls

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MEASURES = ("n", "n_dropped", "r2", "adj_r2", "r", "rmse", "mae", "bias", "ss_res", "ss_tot")
GAPS = ("rmse_gap", "gap_low", "gap_high")


@dataclass(frozen=True, repr=False)
class Score(Record):
    """How well one column of predictions matches what was observed. What is undefined is NaN.

    Attributes
    ----------
    observed, predicted : str
        The names of the two columns.
    n, n_dropped : int
        Rows used, and rows dropped for a missing value.
    r2 : float
        1 − `ss_res`/`ss_tot`.
    adj_r2 : float
        Adjusted R², if `n_predictors` was given.
    r : float
        The correlation of observed and predicted.
    rmse, mae, bias : float
        The root mean square, the mean size and the mean of predicted − observed.
    ss_res, ss_tot : float
        The sums of squares about the predictions, and about the mean or the baseline.
    r2_about_mean : float
        The usual R², which differs from `r2` only with a baseline.
    slope : float
        Of the line of observed on predicted.
    offset_share, slope_share, scatter_share : float
        The shares of `ss_res` due to bias, to a slope other than 1, and to neither.
    weighted : bool
        Whether the rows have weights.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.
    baseline : str | None
        The number or column that stands in for the mean.
    folds : int | None
        The number of folds, for a cross-validation.
    cluster, order : str | None
        The column whose units it held out whole, or along which it predicted forward. An `order`
        of "(row)" is that of the rows.
    group : dict[str, object]
        The values of the `by` columns.
    rmse_gap, gap_low, gap_high : float
        Among rivals, how far `rmse` is above the least in the group, with its confidence limits.
    verdict : {"best", "tie", "worse"} | None
        Among rivals: the least RMSE, within chance of it, or beyond. None without limits.
    pairs : Any
        A `metrics.pairs.PairSource`, from which `plot` reads the rows again.

    Examples
    --------
    >>> import goodfit as gf
    >>> score = gf.score([1, 2, 3], [1, 2, 4])
    >>> round(score.r2, 6), round(score.bias, 3)
    (0.5, 0.333)
    """

    observed: str
    predicted: str
    n: int
    n_dropped: int
    r2: float
    adj_r2: float
    r: float
    rmse: float
    mae: float
    bias: float
    ss_res: float
    ss_tot: float
    r2_about_mean: float
    slope: float
    offset_share: float
    slope_share: float
    scatter_share: float
    weighted: bool
    notes: tuple[str, ...]
    baseline: str | None = None
    folds: int | None = None
    cluster: str | None = None
    order: str | None = None
    group: dict[str, object] = field(default_factory=dict)
    rmse_gap: float = math.nan
    gap_low: float = math.nan
    gap_high: float = math.nan
    verdict: Literal["best", "tie", "worse"] | None = None
    pairs: Any = field(default=None, compare=False, metadata={"data": False})

    def reaches(
        self,
        min_r2: float | None = None,
        *,
        max_rmse: float | None = None,
        min_n: int | None = None,
    ) -> bool:
        """Whether the score meets every limit given. An undefined value meets none.

        Parameters
        ----------
        min_r2, max_rmse : float, optional
            The least R² and the greatest RMSE that pass.
        min_n : int, optional
            The fewest rows that pass.

        Examples
        --------
        >>> import goodfit as gf
        >>> score = gf.score([1, 2, 3], [1, 2, 4])
        >>> score.reaches(0.4), score.reaches(0.6)
        (True, False)
        """
        if min_r2 is None and max_rmse is None and min_n is None:
            raise GoodfitError("Give a limit to reach: min_r2, max_rmse or min_n.")
        return (
            (min_r2 is None or self.r2 >= min_r2)
            and (max_rmse is None or self.rmse <= max_rmse)
            and (min_n is None or self.n >= min_n)
        )

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw observed against predicted.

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
        >>> score = gf.score([1, 2, 3], [1, 2, 4])
        >>> score.plot().axes[0].get_xlabel()
        'predicted'
        """
        return self._draw(ax)

    def __getstate__(self) -> dict[str, object]:
        """A pickled score is its numbers, without the rows."""
        return vars(self) | {"pairs": None}


@dataclass(frozen=True, repr=False)
class Scores(Record):
    """A `Score` for each output, rival column or group.

    It can be iterated, and indexed by position or by the name of the predictions or the group.

    Attributes
    ----------
    rows : tuple[Score, ...]
        The scores.
    mean_r2 : float
        The unweighted mean of their R².
    notes : tuple[str, ...]
        Those that concern every score.
    level : float | None
        For rivals, the confidence level of their gaps.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"y": [1, 2, 3], "old": [2, 2, 2], "new": [1, 2, 4]}
    >>> scores = gf.score("y", ["old", "new"], data)
    >>> len(scores), round(scores["new"].r2, 6)
    (2, 0.5)
    """

    rows: tuple[Score, ...]
    mean_r2: float
    notes: tuple[str, ...]
    level: float | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Score]:
        return iter(self.rows)

    def __getitem__(self, which: int | str) -> Score:
        """By position, or by the name of the predictions or the group."""
        if not isinstance(which, str):
            return self.rows[which]
        names = [list(map(str, (row.predicted, *row.group.values()))) for row in self.rows]
        found = [row for row, own in zip(self.rows, names, strict=True) if which in own]
        if len(found) > 1:
            raise GoodfitError(f"{len(found)} scores are called '{which}'. Pick one by position.")
        if not found:
            hint = suggestion(which, (name for own in names for name in own), "names")
            raise GoodfitError(f"There is no score of '{which}'. {hint}")
        return found[0]

    def reaches(
        self,
        min_r2: float | None = None,
        *,
        max_rmse: float | None = None,
        min_n: int | None = None,
    ) -> bool:
        """Whether every score meets every limit given.

        Parameters
        ----------
        min_r2, max_rmse : float, optional
            The least R² and the greatest RMSE that pass.
        min_n : int, optional
            The fewest rows that pass.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"y": [1, 2, 3], "old": [2, 2, 2], "new": [1, 2, 4]}
        >>> scores = gf.score("y", ["old", "new"], data)
        >>> scores.reaches(0.4)
        False
        """
        return all(row.reaches(min_r2, max_rmse=max_rmse, min_n=min_n) for row in self.rows)

    def plot(self, ax: Axes | Sequence[Axes] | None = None) -> Figure:
        """Draw observed against predicted, in a panel for each score.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or a sequence of them, optional
            One to divide, or one for each panel. The default is a new figure.

        Returns
        -------
        matplotlib.figure.Figure
            The figure that holds the axes.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"y": [1, 2, 3], "old": [2, 2, 2], "new": [1, 2, 4]}
        >>> scores = gf.score("y", ["old", "new"], data)
        >>> len(scores.plot().axes)
        2
        """
        return self._draw(ax)

    @property
    def table(self) -> pl.DataFrame:
        """A Polars frame of the groups' keys, `observed`, `predicted`, the measures and any gaps.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"y": [1, 2, 3], "old": [2, 2, 2], "new": [1, 2, 4]}
        >>> scores = gf.score("y", ["old", "new"], data)
        >>> scores.table["predicted"].to_list()
        ['old', 'new']
        """
        fields = ("observed", "predicted", *MEASURES, *((*GAPS, "verdict") if self.level else ()))
        columns = {
            f"{key}_" if key in fields else key: [row.group[key] for row in self.rows]
            for key in self.rows[0].group
        }
        columns |= {name: [getattr(row, name) for row in self.rows] for name in fields}
        return frame_with_nulls(columns)

    @classmethod
    def of(cls, rows: list[Score], notes: list[str]) -> Scores:
        """Gather scores, and take the mean of their R².

        Parameters
        ----------
        rows : list of Score
            At least one.
        notes : list of str
            Those that concern every score.

        Examples
        --------
        >>> import goodfit as gf
        >>> score = gf.score([1, 2, 3], [1, 2, 4])
        >>> round(Scores.of([score, score], []).mean_r2, 6)
        0.5
        """
        return cls(tuple(rows), math.fsum(row.r2 for row in rows) / len(rows), tuple(notes))
