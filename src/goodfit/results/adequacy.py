"""Whether a model is adequate, and the checks behind that verdict."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from goodfit.errors import GoodfitError, suggestion
from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl

    from goodfit.api.fit_result import Fit

Verdict = Literal["adequate", "doubtful", "inadequate", "too_few_points"]
CheckStatus = Literal["pass", "unclear", "warn", "fail", "not_applicable"]
RemedyKind = Literal[
    "rows", "transform", "curve", "interaction", "family", "errors", "weights", "simplify"
]


@dataclass(frozen=True, slots=True)
class Check:
    """One check of a model, and what it found.

    Attributes
    ----------
    name : str
        Such as "linearity".
    status : {"pass", "unclear", "warn", "fail", "not_applicable"}
        "unclear" is worth a look, and leaves the verdict alone.
    statistic, p : float
        Those of its test, or NaN.
    message : str
        The whole finding, with its numbers and its advice.
    fault, advice : str
        What is wrong in a few words, and what to do next. Empty for a pass.
    rows : tuple of int
        The rows to blame, counted from 1.
    details : dict
        Its other numbers, which docs/checks.md lists.
    brief : str
        For a pass, the finding in one line.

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
    brief: str = ""

    @property
    def flagged(self) -> bool:
        """Whether it warns or fails."""
        return self.status in ("warn", "fail")


@dataclass(frozen=True, slots=True)
class Remedy:
    """A change to a model that was tried and that helped.

    Attributes
    ----------
    kind : str
        "rows", "transform", "curve", "interaction", "family", "errors", "weights" or "simplify".
    text : str
        What to do, and what it changes.
    changes : dict
        The keywords for `Fit.refit`.
    command : str
        What to type.
    rows : tuple of int
        The rows that it is about, counted from 1.
    gain : float
        The fall in BIC on y's own scale, on the rows tried, less a charge for the search.
    verdict : str
        The verdict after it.
    fit : Fit
        The model after it, fitted to all the rows.

    Examples
    --------
    >>> import goodfit as gf
    >>> y = [2.1, 3.9, 6.2, 8.0, 9.8, 21.0, 14.1, 16.0, 17.9, 20.2]
    >>> remedy = gf.fit_xy(range(1, 11), y).check().remedies[0]
    >>> remedy.kind, remedy.command, remedy.verdict
    ('rows', 'fit.refit(exclude=[6])', 'adequate')
    """

    kind: RemedyKind
    text: str
    changes: dict[str, Any]
    command: str
    rows: tuple[int, ...]
    gain: float
    verdict: Verdict
    fit: Fit = field(repr=False, compare=False, metadata={"data": False})


@dataclass(frozen=True, repr=False)
class Adequacy(Record):
    """The verdict on a model, its cause and its remedies. `adequacy["linearity"]` is one check.

    Attributes
    ----------
    model : str
        The formula or the equation.
    n : int
        The rows used.
    verdict : {"adequate", "doubtful", "inadequate", "too_few_points"}
        Inadequate if a check fails, and doubtful if one warns.
    summary : str
        The cause, the best remedy, and what else is worth a look.
    cause : str or None
        The name of the check behind the verdict.
    field : str
        Whose words were used for R².
    order, cluster : str or None
        The columns along and within which independence was tested.
    remedies : tuple of Remedy
        Best first.
    checks : tuple of Check
        The cause first.
    notes : tuple of str
        What else to know of the fit.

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
    cluster: str | None
    remedies: tuple[Remedy, ...]
    checks: tuple[Check, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`name status statistic p message` for each check."""
        return table_of(self.checks, without=("fault", "advice", "rows", "details", "brief"))

    def __getitem__(self, name: str) -> Check:
        named = {check.name: check for check in self.checks}
        if name not in named:
            hint = suggestion(str(name), named, "checks")
            raise GoodfitError(f"There is no check '{name}'. {hint}")
        return named[name]
