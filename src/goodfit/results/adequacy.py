"""Whether a model is adequate, and the checks behind that verdict."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from goodfit.errors import GoodfitError, suggestion
from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl

Verdict = Literal["adequate", "doubtful", "inadequate", "too_few_points"]
CheckStatus = Literal["pass", "warn", "fail", "not_applicable"]


@dataclass(frozen=True, slots=True)
class Check:
    """`message` is complete: the finding, its numbers, and last `advice`, what to try next.

    If the check is flagged, `fault` says why in a few words, and `rows` are the rows to blame.
    `details` has its other numbers; docs/checks.md lists them.

    Examples
    --------
    >>> import goodfit as gf
    >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).check()["r2"].statistic, 4)
    0.6914
    """

    name: str
    status: CheckStatus
    statistic: float
    p: float
    message: str
    fault: str = ""
    advice: str = ""
    rows: tuple[int, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def flagged(self) -> bool:
        return self.status in ("warn", "fail")


@dataclass(frozen=True, repr=False)
class Adequacy(Record):
    """`summary` gives the verdict's reason. `cause` names the check behind it, which comes first.

    `adequacy["linearity"]` is one check.

    Examples
    --------
    >>> import goodfit as gf
    >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).check().verdict
    'too_few_points'
    """

    model: str
    n: int
    verdict: Verdict
    summary: str
    cause: str | None
    field: str
    order: str | None
    checks: tuple[Check, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`name status statistic p message` for each check."""
        return table_of(self.checks, without=("fault", "advice", "rows", "details"))

    def __getitem__(self, name: str) -> Check:
        named = {check.name: check for check in self.checks}
        if name not in named:
            hint = suggestion(str(name), named, "checks")
            raise GoodfitError(f"There is no check '{name}'. {hint}")
        return named[name]
