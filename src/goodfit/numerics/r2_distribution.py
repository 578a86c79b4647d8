"""The exact distribution of R² under normal errors, for fixed and for normal predictors.

Given a count K, R² has the law Beta(p/2 + K, (n − p − 1)/2). With odds = ρ²/(1 − ρ²), K is
Poisson with mean n·odds/2 for fixed predictors, which makes F noncentral with λ = n·odds. For a
multivariate normal sample it is negative binomial, of size (n − 1)/2 and those odds (Fisher).
"""

from __future__ import annotations

import math

import numpy as np

_BINS = 256
_REACH_BELOW, _REACH_ABOVE = 8, 7  # standard deviations of K, beyond which there is no mass
_LONG_TAIL = 25  # and mean lengths of its geometric tail
_POISSON_REACH = 10  # standard deviations, and as many counts again for a small mean
_STIRLING_FROM = 1_000


def r2_exceeded_fixed(unexplained: float, odds: float, n: int, p: int) -> float:
    """`r2_exceeded` for fixed predictors: the upper tail of the noncentral F.

    The series in `scipy.special.ncfdtr` grows with √λ, and λ passes 10²⁰ in a large, close fit.
    """
    from scipy.special import betainc

    counts, weights = _poisson_quadrature(n * odds / 2)
    return float(weights @ betainc((n - p - 1) / 2, p / 2 + counts, unexplained))


def _poisson_quadrature(mean: float) -> tuple[np.ndarray, np.ndarray]:
    """Counts and weights that average a smooth function over a Poisson law."""
    from scipy.special import gammaln, softmax, xlogy

    spread = math.sqrt(mean)
    if mean < _STIRLING_FROM:
        reach = _POISSON_REACH * (spread + 1)
        counts = np.arange(max(math.floor(mean - reach), 0), mean + reach)
        return counts, softmax(xlogy(counts, mean) - gammaln(counts + 1))
    # The trapezoid rule's error on a bell is e^(−2π²/h²): nil at h = half a standard deviation.
    relative = np.arange(-_POISSON_REACH, _POISSON_REACH + 0.5, 0.5) / spread
    counts, logs = mean * (1 + relative), np.log1p(relative)
    # Stirling's series about the mean, since the terms above would cancel.
    return counts, softmax(mean * (relative - (1 + relative) * logs) - logs / 2 - 1 / (12 * counts))


def r2_exceeded(unexplained: float, odds: float, n: int, p: int) -> float:
    """P(R² > 1 − `unexplained`) for a normal sample, if ρ²/(1 − ρ²) is `odds`."""
    from scipy.special import betainc

    def conditional_tail(count: np.ndarray | float) -> np.ndarray:
        return betainc((n - p - 1) / 2, p / 2 + count, unexplained)  # type: ignore[no-any-return]

    if not odds:
        return float(conditional_tail(0.0))
    size = (n - 1) / 2
    mean, spread = size * odds, math.sqrt(size * odds * (1 + odds))
    first = max(math.floor(mean - _REACH_BELOW * spread), 0)
    last = mean + _REACH_ABOVE * spread + _LONG_TAIL * (1 + odds)
    # Bins of counts that widen in proportion, and hold a single count while they can.
    steps = np.arange(2 * _BINS + 1.0)
    edges = np.floor(np.geomspace(first + 1.0, last + 2, len(steps)) - 1) + steps
    below = betainc(size, np.maximum(edges, 1), 1 / (1 + odds)) * (edges > 0)

    def bin_terms(stride: int) -> tuple[np.ndarray, np.ndarray]:
        """Each bin's term by the midpoint rule, and a multiple of its error."""
        ends, widths = edges[::stride], np.diff(edges[::stride])
        parts = np.diff(below[::stride]) * conditional_tail(ends[:-1] + (widths - 1) / 2)
        return parts, widths * (widths * widths - 1)

    fine, fine_error = (each.reshape(-1, 2).sum(axis=1) for each in bin_terms(1))
    coarse, coarse_error = bin_terms(2)
    # Richardson's extrapolation, to bins of one count.
    return float((fine + (fine - coarse) * fine_error / (coarse_error - fine_error)).sum())


DISTRIBUTIONS = {"observed": r2_exceeded_fixed, "normal": r2_exceeded}


def population_r2(unexplained: float, chance: float, n: int, p: int, predictors: str) -> float:
    """The ρ² at which P(R² > 1 − `unexplained`) is `chance`; 0 if none is."""
    from scipy.optimize import brentq

    def excess(scale: float) -> float:
        return DISTRIBUTIONS[predictors](unexplained, math.expm1(scale), n, p) - chance

    # The scale is −log(1 − ρ²), which keeps its digits at both ends.
    if excess(0.0) >= 0:
        return 0.0
    centre, step = -math.log(unexplained), 8 / math.sqrt(n)
    low, high = max(centre - step, 0.0), centre + step
    if excess(low) > 0:
        low = 0.0
    while excess(high) < 0 and high < 100:
        high += high - low
    if high >= 100:
        return 1.0
    return -math.expm1(-brentq(excess, low, high, xtol=1e-14, rtol=1e-11))
