"""A change to a model, with what it gained when it was tried."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from goodfit.model.residuals import FittedModel
from goodfit.numerics.arrays import Flags
from goodfit.results.adequacy import RemedyKind

# A fall in BIC of more than this is worth the trouble of a change.
WORTH_OFFERING = 4.0
# With a p value under this, a trial flags a fault that no check has found.
TRIAL_LEVEL = 0.004
# These change the form of the mean.
SHAPES = ("transform", "curve", "interaction")
# The checks whose faults each kind can mend, the likeliest first.
MENDS: dict[RemedyKind, tuple[str, ...]] = {
    "rows": ("influence",),
    "transform": ("linearity", "constant_variance", "lack_of_fit", "normality"),
    "family": ("response", "overdispersion", "excess_zeros", "constant_variance", "normality"),
    "interaction": ("linearity", "lack_of_fit"),
    "curve": ("linearity", "lack_of_fit"),
    "errors": ("constant_variance",),
    "weights": ("constant_variance",),
    "simplify": ("overfitting", "collinearity"),
}


@dataclass(frozen=True, eq=False)
class Candidate:
    """`gain` is the fall in BIC on y's own scale, less a charge for the search that found it.

    `p` is the chance that the search finds as much in a sound model; it is 1 for a candidate that
    only answers a check. `fault` and `action` are phrases. Of candidates that do about equally
    well, the one of least `effort` is the simplest to explain. `gain_among` repeats the trial on
    some of the sample's rows. `runner_up` is the next best of its kind, if that gains nearly as
    much. One that `is_conditional` is right only if something holds that the data cannot show.
    """

    kind: RemedyKind
    changes: dict[str, object]
    fault: str
    action: str
    gain: float
    p: float = 1.0
    effort: float = 0.0
    rows: tuple[int, ...] = ()
    checks: tuple[str, ...] = ()
    gain_among: Callable[[Flags], float] | None = field(default=None, repr=False)
    runner_up: Candidate | None = field(default=None, repr=False)
    is_conditional: bool = False

    @property
    def mends(self) -> tuple[str, ...]:
        return self.checks or MENDS[self.kind]


def to_family(fitted: FittedModel, family: str) -> dict[str, object] | None:
    """The changes that give it this family. Of the menu's curves, only the line can take one."""
    if fitted.solution.kind == "formula":
        return {"family": family}
    return {"curve": None, "family": family} if fitted.spec.curve == "linear" else None


def tie_with(gain: float) -> float:
    """The least gain that is about as good."""
    return gain - max(2, 0.1 * gain)


def comparable_to(gain: float) -> float:
    """The least gain that is near enough for the verdict after each to decide between them."""
    return gain - max(2, 0.25 * gain)


def search_charge(tried: int) -> float:
    """What the best of so many would gain by luck, and 2 for looking at all."""
    return max(2 * math.log(max(tried, 1)), 2)
