"""Cleveland's robust locally weighted line, with the defaults of R's `lowess`."""

from __future__ import annotations

import numpy as np

from goodfit.numerics.arrays import Floats

_SPAN, _ROBUST_STEPS, _KNOTS = 2 / 3, 3, 100


def lowess(x: Floats, y: Floats, robust: bool = True) -> tuple[Floats, Floats]:
    """The smooth at each distinct x, or at evenly spaced ones where those are many."""
    knots = np.unique(x)
    if len(knots) > _KNOTS:
        knots = np.linspace(knots[0], knots[-1], _KNOTS)
    offsets = x - knots[:, None]
    distances = np.abs(offsets)
    neighbours = min(max(int(_SPAN * len(x) + 1e-7), 2), len(x))
    bandwidth = np.partition(distances, neighbours - 1, axis=1)[:, neighbours - 1, None]
    tricube = np.where(
        distances == 0, 1.0, _kernel(distances / np.where(bandwidth, bandwidth, np.nan), 3)
    )
    smooth = _local_lines(offsets, y, tricube, np.zeros(len(knots)))
    for _ in range(_ROBUST_STEPS if robust else 0):
        residuals = np.abs(y - np.interp(x, knots, smooth))
        if (scale := 6 * np.median(residuals)) <= 1e-7 * residuals.mean():
            break
        smooth = _local_lines(offsets, y, tricube * _kernel(residuals / scale, 2), smooth)
    return knots, smooth


def _kernel(u: Floats, power: int) -> Floats:
    """The bisquare (power 2) or tricube (power 3) weight."""
    inside = np.fmax(1 - (u * u if power == 2 else u * u * u), 0)
    return inside * inside if power == 2 else inside * inside * inside


def _local_lines(offsets: Floats, y: Floats, weights: Floats, fallback: Floats) -> Floats:
    """For each row of `weights`, the height at offset 0 of the weighted line."""
    totals = weights.sum(axis=1)
    normalised = weights / np.where(totals, totals, 1)[:, None]
    centres = (normalised * offsets).sum(axis=1)
    centred = offsets - centres[:, None]
    moments = normalised * centred
    variances = (moments * centred).sum(axis=1)
    sloped = np.sqrt(np.abs(variances)) > 1e-3 * np.ptp(offsets[0])
    slopes = moments @ y / np.where(sloped, variances, np.inf)
    return np.where(totals, normalised @ y - slopes * centres, fallback)
