"""Curves with no start, beside `curve_fit` started within 5% of the answer."""

from functools import partial

import numpy as np
from harness import Result, main, race, within
from scipy.optimize import curve_fit

import goodfit as gf


def exponential(x, a, b):
    return a * b**x


def logistic(x, a, b, c):
    return c / (1 + a * np.exp(-b * x))


def points(function, truth, rows):
    rng = np.random.default_rng(0)
    x = rng.uniform(0.1, 10, rows)
    y = function(x, *truth)
    return {"x": x, "y": y * rng.normal(1, 0.03, rows)}


def against_curve_fit(work, function, truth, model="y ~ x", curve=None) -> Result:
    data = points(function, truth, 1_000_000)

    def ours():
        rows = gf.fit(model, data, curve=curve).estimates.coefficients
        return [row.estimate for row in sorted(rows, key=lambda row: row.term)]

    def peer():
        return curve_fit(function, data["x"], data["y"], 1.05 * np.array(truth))[0]

    return race(work, ours, {"curve_fit": peer}, 2 if curve else None)


def large_exponential() -> Result:
    return against_curve_fit("Exponential, 1M points", exponential, (2, 1.3), curve="exponential")


def large_logistic() -> Result:
    return against_curve_fit("Logistic, 1M points", logistic, (40, 0.8, 90), curve="logistic")


def large_equation() -> Result:
    model = "y = c/(1 + a*exp(-b*x))"
    return against_curve_fit("Typed logistic, 1M points", logistic, (40, 0.8, 90), model)


def ranking() -> Result:
    data = points(exponential, (2, 1.3), 100)
    return within("Ranking every curve, 100 points", lambda: gf.rank_curves("y ~ x", data), 0.3)


def large_ranking() -> Result:
    data = points(exponential, (2, 1.3), 10_000_000)
    rank = partial(gf.rank_curves, "y ~ x", data)
    return within("Ranking every curve, 10M points", rank, 2, rounds=3)


BENCHMARKS = [large_exponential, large_logistic, large_equation, ranking, large_ranking]
if __name__ == "__main__":
    main(BENCHMARKS)
