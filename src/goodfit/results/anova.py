"""An analysis of variance table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, slots=True)
class AnovaRow:
    term: str
    df: int
    ss: float
    ms: float
    f: float
    p: float


@dataclass(frozen=True, repr=False)
class Anova(Record):
    """Type 1 adds the terms in turn; type 2 adds each last. The last row is `Residuals`."""

    response: str
    type: int
    rows: tuple[AnovaRow, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`rows` as a frame."""
        return table_of(self.rows)
