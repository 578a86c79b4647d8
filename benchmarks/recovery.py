"""How often a curve is found with no start, on seeded random problems, beside `curve_fit`.

    python benchmarks/recovery.py [PROBLEMS_PER_FAMILY]

A fit succeeds if its sum of squares is within a millionth of what SciPy's solver reaches when it
is started at the truth, on a standardised x. The exit status is 1 if a family is under 99%.
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
from scipy.optimize import curve_fit, least_squares

import goodfit as gf

TARGET = 0.99
TEXTBOOK = {
    "exponential": lambda x, a, b: a * b**x,
    "power": lambda x, a, b: a * x**b,
    "logistic": lambda x, a, b, c: c / (1 + a * np.exp(-b * x)),
    "logistic_d": lambda x, a, b, c, d: c / (1 + a * np.exp(-b * x)) + d,
    "sinusoidal": lambda x, a, b, c, d: a * np.sin(b * x + c) + d,
}
# The same curves on u from 0 to 1, which for a power is ln x.
STANDARD = {
    "exponential": lambda u, a, k: a * np.exp(k * u),
    "power": lambda u, a, k: a * np.exp(k * u),
    "logistic": lambda u, m, k, c: c / (1 + np.exp(-k * (u - m))),
    "logistic_d": lambda u, m, k, c, d: c / (1 + np.exp(-k * (u - m))) + d,
    "sinusoidal": lambda u, a, k, c, d: a * np.sin(k * u + c) + d,
}


class Problem(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    truth: list
    reachable: float

    def reached_by(self, squares):
        return bool(squares <= self.reachable * (1 + 1e-6))


def problem(family, seed):
    rng = np.random.default_rng([list(TEXTBOOK).index(family), seed])

    def size(low, high):
        return np.exp(rng.uniform(np.log(low), np.log(high)))

    def sign():
        return rng.choice([-1, 1])

    n = round(size(8, 500))
    gaps = [np.ones(n), rng.uniform(0.2, 1, n), rng.exponential(1, n), rng.lognormal(0, 1.3, n)]
    steps = np.cumsum(gaps[rng.integers(4)])
    steps = (steps - steps[0]) / np.ptp(steps)
    span = size(1e-6, 1e6)
    offset, span = [
        (span * size(1e-3, 1), span),
        (span * size(1, 1e4), span),
        (rng.integers(1900, 2020), size(5, 100)),
        (1.7e9, size(1e3, 1e8)),
        (-span * size(0.1, 100), span),
    ][rng.integers(4 if family == "power" else 5)]
    x = offset + span * steps
    u = np.log(x / x[0]) if family == "power" else x - x[0]
    u /= u[-1]
    middle, steepness = rng.uniform(0.1, 0.9), sign() * size(3, 40)
    truth = {
        "exponential": [sign(), sign() * size(0.3, 12)],
        "power": [sign(), sign() * size(0.3, 12)],
        "logistic": [middle, steepness, sign()],
        "logistic_d": [middle, steepness, sign(), sign() * size(0.1, 30)],
        "sinusoidal": [
            1,
            size(3, 0.8 * np.pi * (n - 1)),
            rng.uniform(-3, 3),
            sign() * size(0.1, 30),
        ],
    }[family]
    curve = STANDARD[family]
    y = curve(u, *truth)
    y = y + rng.normal(0, y.std() * size(0.002, 0.3), n)
    with np.errstate(all="ignore"):
        found = least_squares(
            lambda p: curve(u, *p) - y, truth, method="lm", xtol=1e-12, ftol=1e-12
        )
    unit = size(1e-6, 1e6)
    return Problem(x, y * unit, truth, 2 * found.cost * unit**2)


def by_goodfit(family, case):
    try:
        return gf.fit("y ~ x", {"x": case.x, "y": case.y}, curve=family)
    except gf.GoodfitError:
        return None


def by_curve_fit(family, case):
    """The sum of squares that it reaches with its defaults."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            values = curve_fit(TEXTBOOK[family], case.x, case.y)[0]
        except RuntimeError:
            return np.inf
        return np.sum((TEXTBOOK[family](case.x, *values) - case.y) ** 2)


def has_true_frequency(fit, case):
    """To within half a cycle over the whole range."""
    return abs(fit.coef["b"] * np.ptp(case.x) - case.truth[1]) < np.pi


def main(count):
    print("| Family | goodfit | Reached, but flagged as not converged | `curve_fit` |")
    print("|---|---|---|---|")
    lowest = 1.0
    for family in TEXTBOOK:
        cases = [problem(family, seed) for seed in range(count)]
        pairs = [(fit, case) for case in cases if (fit := by_goodfit(family, case))]
        reached = [fit for fit, case in pairs if case.reached_by(fit.ss_res)]
        flagged = sum(not fit.converged for fit in reached)
        peer = sum(case.reached_by(by_curve_fit(family, case)) for case in cases)
        rates = (f"{each / count:.1%}" for each in (len(reached), flagged, peer))
        print(f"| {family} | {' | '.join(rates)} |", flush=True)
        lowest = min(lowest, len(reached) / count)
        if family == "sinusoidal":
            frequencies = sum(has_true_frequency(*pair) for pair in pairs)
    print(f"\nThe sinusoid's true frequency was found in {frequencies / count:.1%}.")
    return lowest >= TARGET


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1000))
