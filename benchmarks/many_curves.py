"""Thousands of curves with no start, beside a loop of well-started `curve_fit` calls."""

import numpy as np
import polars as pl
from harness import Result, duration, main, median_times, race

import goodfit as gf

CURVES, LINES = 5_000, 20_000
DOSES = np.repeat(np.geomspace(0.01, 100, 8), 3)
TYPED = "y = bottom + (top - bottom)/(1 + (ec50/x)^hill)"
NAMES = ["bottom", "top", "ec50", "hill"]


def four_parameters(x, bottom, top, ec50, hill):
    return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)


def plates():
    """The table, each curve's true parameters, and its responses."""
    rng = np.random.default_rng(0)
    truth = rng.uniform([0, 80, -1, 0.7], [10, 120, 1, 1.6], (CURVES, 4))
    truth[:, 2] = 10 ** truth[:, 2]
    y = four_parameters(DOSES, *truth.T[:, :, None]) + rng.normal(0, 3, (CURVES, len(DOSES)))
    columns = {"g": np.arange(CURVES).repeat(len(DOSES)), "x": np.tile(DOSES, CURVES)}
    return pl.DataFrame(columns | {"y": y.ravel()}), truth, y


def against_curve_fit(work, model, target, **options) -> Result:
    from scipy.optimize import curve_fit

    frame, truth, responses = plates()

    def ours():
        return gf.fit_groups(model, frame, by="g", **options)["top", "ec50", "hill"].to_numpy()

    @np.errstate(invalid="ignore")
    def loop():
        pairs = zip(responses, truth, strict=True)
        return [curve_fit(four_parameters, DOSES, y, start)[0][1:] for y, start in pairs]

    return race(work, ours, {"curve_fit": loop}, target, rounds=3, rtol=1e-3)


def named() -> Result:
    return against_curve_fit("5,000 4pl curves of 24 points", "y ~ x", 4, curve="4pl")


def typed() -> Result:
    return against_curve_fit("The same, as a typed equation", TYPED, 2)


def against_lines(work, model, **options) -> Result:
    rng = np.random.default_rng(0)
    g, x = np.arange(LINES).repeat(50), rng.uniform(0, 10, 50 * LINES)
    frame = pl.DataFrame({"g": g, "x": x, "y": 1 + x + x**2 / 9 + rng.normal(size=len(x))})
    contenders = [
        lambda: gf.fit_groups(model, frame, by="g", **options),
        lambda: gf.fit_groups("y ~ x", frame, by="g"),
    ]
    own, lines = median_times(contenders, 6)
    peer, ratio = f"{duration(lines)} plain lines", own / lines
    return Result(work, duration(own), peer, f"{ratio:.2f}× as long", "< 3×", ratio < 3)


def robust_errors() -> Result:
    return against_lines("20,000 lines of 50 points, with HC3", "y ~ x", errors="HC3")


def quadratic() -> Result:
    return against_lines("The same groups, as quadratic curves", "y ~ x", curve="quadratic")


def poly() -> Result:
    return against_lines("The same groups, with poly(x, 2)", "y ~ poly(x, 2)")


BENCHMARKS = [named, typed, robust_errors, quadratic, poly]
if __name__ == "__main__":
    main(BENCHMARKS)
