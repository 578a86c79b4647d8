"""Whether fits model the same values, directly or as different functions of one column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from goodfit.inference.transforms import transform_of
from goodfit.model.residuals import FittedModel
from goodfit.model_selection.same_rows import why_different


class Scales(NamedTuple):
    """`obstacle` ends a sentence, if the fits cannot be compared at all.

    Fits in one of the `groups` have the same left side. If there are several groups, `column` is
    what they are all functions of, and `log_jacobians` take their log-likelihoods to its scale.
    """

    obstacle: str = ""
    groups: tuple[int, ...] = ()
    column: str | None = None
    log_jacobians: tuple[float, ...] = ()


def response_scales(fits: Sequence[FittedModel]) -> Scales:
    if not (obstacle := _obstacle(fits)):
        return Scales(groups=(0,) * len(fits))
    transforms = [each for fit in fits if (each := transform_of(fit.solution))]
    columns = {each.column for each in transforms}
    if len(transforms) < len(fits) or len(columns) > 1 or len(set(transforms)) == 1:
        return Scales(obstacle)
    (column,) = columns
    if obstacle := _obstacle(fits, column):
        return Scales(obstacle)
    jacobians = (each.total_log_jacobian(fit) for each, fit in zip(transforms, fits, strict=True))
    return Scales("", tuple(map(transforms.index, transforms)), column, tuple(jacobians))


def _obstacle(fits: Sequence[FittedModel], column: str | None = None) -> str:
    for number, fit in enumerate(fits[1:], 2):
        if reason := why_different(fits[0], fit, column):
            return f"models 1 and {number} {reason}"
    return ""
