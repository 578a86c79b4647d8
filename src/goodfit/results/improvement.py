"""The path from a model to a better one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from goodfit.results.adequacy import Remedy, Verdict
from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl

    from goodfit.api.fit_result import Fit


@dataclass(frozen=True, slots=True)
class Stage:
    """One model on the path.

    Attributes
    ----------
    change : str
        What led to it, in a few words. The first is "Start".
    model : str
        Its formula or equation.
    r2 : float
        Its own R², which is of the left side as written.
    predicted_r2 : float
        With each row left out in turn, on y's own scale, so that stages can be compared.
    verdict : str
        What `check` says of it.

    Examples
    --------
    >>> import goodfit as gf
    >>> y = [2.1, 3.9, 6.2, 8.0, 9.8, 21.0, 14.1, 16.0, 17.9, 20.2]
    >>> [stage.verdict for stage in gf.fit_xy(range(1, 11), y).improve().path]
    ['inadequate', 'adequate']
    """

    change: str
    model: str
    r2: float
    predicted_r2: float
    verdict: Verdict


@dataclass(frozen=True, repr=False)
class Improvement(Record):
    """What `Fit.improve` did, and where it ended.

    Attributes
    ----------
    steps : tuple of Remedy
        The remedies taken, in order. Empty if the model was left alone.
    path : tuple of Stage
        The first model, and the one after each step.
    best : Fit
        The last model.
    verdict : str
        Its verdict.
    reason : str
        Why the search stopped there.
    command : str
        The call that fits the last model.
    notes : tuple of str
        What else to know.

    Examples
    --------
    >>> import goodfit as gf
    >>> y = [2.1, 3.9, 6.2, 8.0, 9.8, 21.0, 14.1, 16.0, 17.9, 20.2]
    >>> gf.fit_xy(range(1, 11), y).improve().command
    "gf.fit('y ~ x', data, method='robust')"
    """

    steps: tuple[Remedy, ...]
    path: tuple[Stage, ...]
    best: Fit = field(metadata={"data": False})
    verdict: Verdict
    reason: str
    command: str
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`change model r2 predicted_r2 verdict` for each stage."""
        return table_of(self.path)
