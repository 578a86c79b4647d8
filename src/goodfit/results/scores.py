"""How well predictions match what was observed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from goodfit.errors import GoodfitError, suggestion
from goodfit.results.record import Record, frame_with_nulls

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

MEASURES = ("n", "n_dropped", "r2", "adj_r2", "r", "rmse", "mae", "bias", "ss_res", "ss_tot")


@dataclass(frozen=True, repr=False)
class Score(Record):
    """One column of predictions. `bias` is the mean of predicted − observed.

    With a `baseline`, `r2` and `ss_tot` are about it, and `r2_about_mean` is the usual R².
    `offset_share`, `slope_share` and `scatter_share` split SSres; `slope` is that of observed on
    predicted. `folds` is set by cross-validation, and `group` by `by`.

    `pairs` leads back to the rows: it is a `judging.pairs.PairSource`.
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
    group: dict[str, Any] = field(default_factory=dict)
    pairs: Any = field(default=None, compare=False, metadata={"data": False})

    def reaches(self, min_r2: float) -> bool:
        """An undefined R² reaches nothing."""
        return self.r2 >= min_r2

    def plot(self, ax: Any = None) -> Figure:
        """Observed against predicted, in a new figure or in the Matplotlib axes `ax`."""
        return self._draw(ax)  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        """A pickled score is its numbers, without the rows."""
        return vars(self) | {"pairs": None}


@dataclass(frozen=True, repr=False)
class Scores(Record):
    """A Score for each output, rival column or group. `mean_r2` is the plain mean of their R²."""

    rows: tuple[Score, ...]
    mean_r2: float
    notes: tuple[str, ...]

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

    def reaches(self, min_r2: float) -> bool:
        return all(row.reaches(min_r2) for row in self.rows)

    def plot(self, ax: Any = None) -> Figure:
        """A panel for each score."""
        return self._draw(ax)  # type: ignore[no-any-return]

    @property
    def table(self) -> pl.DataFrame:
        """The groups' keys, `observed`, `predicted` and the measures."""
        fields = ("observed", "predicted", *MEASURES)
        columns = {
            f"{key}_" if key in fields else key: [row.group[key] for row in self.rows]
            for key in self.rows[0].group
        }
        columns |= {name: [getattr(row, name) for row in self.rows] for name in fields}
        return frame_with_nulls(columns)

    @classmethod
    def of(cls, rows: list[Score], notes: list[str]) -> Scores:
        return cls(tuple(rows), math.fsum(row.r2 for row in rows) / len(rows), tuple(notes))
