"""How often `check` is right, by seeded simulation, beside the usual five tests at p < 0.05.

uv run python benchmarks/verdicts.py [--seed N] [--scale SHARE] [--only WORD]
"""

import argparse
import sys
import zlib

import numpy as np
from scipy.signal import lfilter

import goodfit as gf

SOUND_TARGET, PLANTED_TARGET = 0.96, 0.95
MILLION = 1_000_000
SOUND_RUNS = {10: 2000, 20: 2000, 100: 2000, 1000: 1000, 10_000: 500, 100_000: 200, MILLION: 100}


def even(rng, n):
    return rng.uniform(0, 10, n)


def skewed(rng, n):
    return rng.lognormal(0, 1, n)


def sound(rng, x):
    return rng.normal(size=len(x))


def curved(rms):
    def errors(rng, x):
        bend = x**2 - np.polyval(np.polyfit(x[:5000], x[:5000] ** 2, 1), x)
        return sound(rng, x) + rms * bend / bend.std()

    return errors


def spreading(ratio):
    return lambda rng, x: sound(rng, x) * (1 + (ratio - 1) * (x - x.min()) / np.ptp(x))


def outlying(sigmas):
    def errors(rng, x):
        noise = sound(rng, x)
        noise[rng.integers(len(x))] += sigmas * rng.choice([-1, 1])
        return noise

    return errors


def drifting(rho):
    return lambda rng, x: lfilter([1], [1, -rho], rng.normal(size=len(x) + 100))[100:]


def lopsided(rng, x):
    noise = sound(rng, x)
    return noise + 0.05 * noise**2


def both(first, second):
    return lambda rng, x: (first(rng, x) + second(rng, x)) / np.sqrt(2)


def line(draw, errors, predictors=1):
    def fit(rng, n):
        columns = {f"x{j}": draw(rng, n) for j in range(predictors)}
        y = 3 + 2 * sum(columns.values()) + errors(rng, columns["x0"])
        return gf.fit("y ~ .", columns | {"y": y})

    return fit


def response(make, draw=even, model="y ~ x", **options):
    """`make(rng, x, z, g)` gives y, where z is a second predictor and g numbers three groups."""

    def fit(rng, n):
        x, z, g = draw(rng, n), even(rng, n), np.arange(n) % 3
        rng.shuffle(g)
        data = {"x": x, "z": z, "g": np.array(["a", "b", "c"])[g], "y": make(rng, x, z, g)}
        return gf.fit(model, data, **options)

    return fit


def masked(rng, n):
    """Four rows together, far out in x and off the line, so that each hides the others."""
    x = even(rng, n)
    y = 3 + 2 * x + sound(rng, x)
    rows = rng.choice(n, 4, replace=False)
    x[rows], y[rows] = rng.normal(25, 0.3, 4), rng.normal(20, 0.5, 4)
    return gf.fit_xy(x, y)


def panel(rng, n):
    unit = rng.permutation(n) // 5
    x, shared = even(rng, n), rng.normal(size=n)[unit]
    return gf.fit("y ~ x", {"x": x, "y": 3 + 2 * x + shared + sound(rng, x), "unit": unit})


OTHER_MODELS = {
    "groups and a slope": response(
        lambda r, x, z, g: 20 + x + 2 * g + sound(r, x), model="y ~ x + g"
    ),
    "log of y": response(lambda r, x, z, g: np.exp(0.2 * x + sound(r, x) / 2), model="log(y) ~ x"),
    "logistic": response(
        lambda r, x, z, g: 1.0 * (r.logistic(size=len(x)) < 0.4 * x - 0.2 * z - 1),
        model="y ~ x + z",
        family="binomial",
    ),
    "Poisson": response(
        lambda r, x, z, g: r.poisson(np.exp(0.2 * x + 0.3 * g)), model="y ~ x + g", family="poisson"
    ),
    "negative binomial": response(
        lambda r, x, z, g: r.poisson(np.exp(1 + 0.2 * x) * r.gamma(2, 0.5, len(x))),
        family="negative_binomial",
    ),
    "gamma": response(
        lambda r, x, z, g: np.exp(0.2 * x) * r.gamma(4, 0.25, len(x)), family="gamma", link="log"
    ),
    "exponential curve": response(
        lambda r, x, z, g: 5 * np.exp(0.2 * x) + sound(r, x), curve="exponential"
    ),
    "logistic curve": response(
        lambda r, x, z, g: 20 / (1 + np.exp(5 - x)) + sound(r, x) / 2, curve="logistic"
    ),
}
HARMLESS = [
    *(
        (f"Sound, {draw.__name__} x", runs, n, line(draw, sound))
        for draw in (even, skewed)
        for n, runs in SOUND_RUNS.items()
    ),
    *(
        (f"Sound, 3 {draw.__name__} predictors", 1000, n, line(draw, sound, 3))
        for draw in (even, skewed)
        for n in (10, 30, 100)
    ),
    *(
        (f"Sound, {label}", 1000, n, fit)
        for label, fit in OTHER_MODELS.items()
        for n in (20, 100, 1000)
    ),
    ("Curvature of 0.09σ RMS", 20, MILLION, line(even, curved(0.09))),
    ("Spread growing 1.3×", 20, MILLION, line(even, spreading(1.3))),
    ("One 90σ outlier", 20, MILLION, line(even, outlying(90))),
    ("AR(1) of 0.09", 20, MILLION, line(even, drifting(0.09))),
    ("Skewness of 0.3", 20, MILLION, line(even, lopsided)),
]
SHAPE, SPREAD = {"curve", "transform"}, {"errors", "weights"}
# Each with the kinds of remedy that may come first.
PLANTED = [
    ("Curvature of 0.6σ RMS", line(even, curved(0.6)), SHAPE),
    ("Spread growing 10×", line(even, spreading(10)), SPREAD),
    ("One 6σ outlier", line(even, outlying(6)), {"rows"}),
    ("AR(1) of 0.7", line(even, drifting(0.7)), {"errors"}),
    ("Clusters of 5, correlation 0.5", panel, {"errors"}),
    ("A curve and an outlier", line(even, both(curved(1), outlying(9))), SHAPE | {"rows"}),
    ("A curve and a growing spread", line(even, both(curved(4), spreading(10))), SHAPE | SPREAD),
    (
        "Linear in the log of a skewed x",
        response(lambda r, x, z, g: 20 + 3 * np.log(x) + sound(r, x), skewed),
        {"transform"},
    ),
    ("Four outliers that mask each other", masked, {"rows"}),
    (
        "Log-normal, on two predictors",
        response(lambda r, x, z, g: np.exp(0.2 * x + 0.1 * z + sound(r, x) / 2), model="y ~ x + z"),
        {"transform"},
    ),
    (
        "Slopes of 1, 1.3 and 1.6",
        response(lambda r, x, z, g: 20 + x * (1 + 0.3 * g) + sound(r, x), model="y ~ x + g"),
        {"interaction"},
    ),
    (
        "Counts, by least squares",
        response(lambda r, x, z, g: r.poisson(np.exp(0.3 * x))),
        {"family"},
    ),
]


def usual_tests_pass(adequacy):
    """RESET, Breusch–Pagan, normality, Durbin–Watson and Bonferroni's outlier test."""
    names = ("linearity", "constant_variance", "normality", "independence", "influence")
    return not any(check.p < 0.05 for check in adequacy.checks if check.name in names)


def simulate(seed, label, runs, n, make):
    """Each fit, with the keywords that its check needs."""
    rng = np.random.default_rng([seed, zlib.crc32(label.encode()), n])
    for _ in range(runs):
        yield make(rng, n), {"cluster": "unit"} if make is panel else {}


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description="Measure the verdict by simulation.")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--scale", type=float, default=1, help="the share of the runs to make")
    parser.add_argument("--only", default="", help="only the cases whose label has this")
    given, missed = parser.parse_args(), False

    def fits(label, runs, *settings):
        runs = max(int(runs * given.scale), 1) if given.only in label else 0
        return simulate(given.seed, label, runs, *settings)

    row("Data", "n", "Runs", "`adequate`", "The usual five tests pass")
    row("---", *["--:"] * 4)
    for label, runs, n, make in HARMLESS:
        found = [fit.check(**keywords) for fit, keywords in fits(label, runs, n, make)]
        if found:
            rate = np.mean([each.verdict == "adequate" for each in found])
            usual = np.mean([usual_tests_pass(each) for each in found])
            row(label, f"{n:,}", f"{len(found):,}", f"{rate:.1%}", f"{usual:.1%}")
            missed |= rate < SOUND_TARGET

    print()
    row("Fault at n = 100", "Runs", "Flagged", "First remedy right", "`improve` ends adequate")
    row("---", *["--:"] * 4)
    for label, make, kinds in PLANTED:
        outcomes = []
        for fit, keywords in fits(label, 500, 100, make):
            adequacy, end = fit.check(**keywords), fit.improve(**keywords).verdict
            is_named = bool(adequacy.remedies) and adequacy.remedies[0].kind in kinds
            outcomes.append((adequacy.verdict != "adequate", is_named, end == "adequate"))
        if outcomes:
            rates = np.mean(outcomes, axis=0)
            row(label, f"{len(outcomes):,}", *(f"{rate:.1%}" for rate in rates))
            missed |= rates[0] < PLANTED_TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
