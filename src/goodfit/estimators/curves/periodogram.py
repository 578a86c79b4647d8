"""The frequencies at which a sinusoid fits well, for any spacing of u from 0 to 1."""

from __future__ import annotations

import math

import numpy as np

from goodfit.estimators.curves.nonlinear import valleys
from goodfit.estimators.solvers.subsample import Points
from goodfit.numerics.arrays import Floats

STEP = math.pi / 6  # a twelfth of a cycle over the whole range
MOST_CYCLES = 2**20
_EXACT_WORK = 3e7
_PEAKS = 16


def candidate_frequencies(points: Points, low: float, high: float) -> Floats:
    """Angular frequencies from `low` to `high`, each near a minimum of the sum of squares."""
    count = math.ceil((high - low) / STEP) + 1
    if count * max(len(points.y), 50) <= _EXACT_WORK:
        return _exact_peaks(points, low, high, max(count, 16))
    # A plain periodogram is misled by less than a few cycles, so those are searched exactly.
    slow = _exact_peaks(points.thin(2000), low, min(low + 200 * STEP, high), 200)
    fast = _fourier_peaks(points, low, high)[:, None] + STEP * np.array([-2, 0, 2])
    return np.concatenate([slow[:4], fast.ravel().clip(low, high)])


def _centre_response(points: Points) -> tuple[Floats, Floats]:
    """Weights that add up to 1, and the weighted deviations of y."""
    weights = points.root_weights**2 / (points.root_weights @ points.root_weights)
    return weights, weights * (points.y - weights @ points.y)


def _exact_peaks(points: Points, low: float, high: float, count: int) -> Floats:
    u, (weights, deviations) = points.inputs[0], _centre_response(points)
    step, side = (high - low) / (count - 1), math.isqrt(count) + 1
    # Each frequency is a coarse one plus a fine one, which makes the sums a product of matrices.
    coarse = np.exp(1j * np.outer(low + step * side * np.arange(side), u))
    fine = np.exp(1j * np.outer(u, step * np.arange(side)))
    mean = ((coarse * weights) @ fine).ravel()[:count]
    shared = ((coarse * deviations) @ fine).ravel()[:count]
    double = ((coarse * coarse * weights) @ (fine * fine)).ravel()[:count] - mean * mean
    single = 1 - np.abs(mean) ** 2
    # In these axes the centred sine and cosine are uncorrelated.
    shared *= np.exp(-0.5j * np.angle(double))
    wide, narrow = single + np.abs(double), single - np.abs(double)
    explained = shared.real**2 / np.maximum(wide, 1e-13) + shared.imag**2 / np.maximum(
        narrow, 1e-13
    )
    return low + step * valleys(-explained, _PEAKS)


def _fourier_peaks(points: Points, low: float, high: float) -> Floats:
    from scipy.fft import next_fast_len, rfft

    cycles = high / (2 * math.pi)
    cells = next_fast_len(math.ceil(cycles * (8 if cycles < 1e5 else 3)) + 16, real=True)
    deviations = _centre_response(points)[1]
    grid = np.zeros(3 * cells, dtype=np.float32)
    places = np.rint(points.inputs[0] * cells).astype(np.intp)
    np.add.at(grid, places, deviations / (np.abs(deviations).max() or 1))
    step = 2 * math.pi / 3
    first = math.floor(low / step)
    power = np.abs(rfft(grid, overwrite_x=True)[first : math.ceil(high / step) + 1])
    power[power < 0.4 * power.max()] = 0
    return step * (first + valleys(-power, _PEAKS)).astype(np.float64)
