"""The curves of the menu, best first."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from goodfit.results.record import Record, plain, table_of

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True)
class RankedCurve:
    """`model` is the family's name. `delta_aicc` is how far its AICc is above the least."""

    model: str
    equation: str
    n_coefficients: int
    r2: float
    adj_r2: float
    rse: float
    aicc: float
    delta_aicc: float


@dataclass(frozen=True, slots=True)
class LeftOut:
    model: str
    reason: str


@dataclass(frozen=True, repr=False)
class CurveRanking(Record):
    """In order of AICc; an exact fit comes first, and one with too few rows for AICc last.

    `tied` names the top curves if the data cannot tell them apart. `fits` holds each row's `Fit`
    by name, in the same order, and is no part of `to_dict()`.
    """

    formula: str
    n: int
    rows: tuple[RankedCurve, ...]
    tied: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    fits: Mapping[str, Any]

    @property
    def table(self) -> pl.DataFrame:
        """`rows` as a frame."""
        return table_of(self.rows)

    @property
    def best(self) -> Any:
        """The `Fit` of the first row."""
        return self.fits[self.rows[0].model]

    def plot(self, ax: Any = None, *, top: int = 4) -> Figure:
        """The first `top` curves over the points, in a new figure or the Matplotlib axes `ax`."""
        return self._draw(ax, top)  # type: ignore[no-any-return]

    def to_dict(self) -> dict[str, Any]:
        names = (field.name for field in fields(self) if field.name != "fits")
        return {name: plain(getattr(self, name)) for name in names}
