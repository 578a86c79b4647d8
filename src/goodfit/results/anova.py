"""An analysis of variance table."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.record import Record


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
