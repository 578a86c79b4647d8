"""How often `check` is right, by seeded simulation, beside the usual five tests at p < 0.05.

uv run python benchmarks/verdicts.py [--seed N] [--scale SHARE]
"""

import argparse
import sys
import zlib

import numpy as np

import goodfit as gf

TARGET = 0.95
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
    def errors(rng, x):
        from scipy.signal import lfilter

        return lfilter([1], [1, -rho], rng.normal(size=len(x) + 100))[100:]

    return errors


def lopsided(rng, x):
    noise = sound(rng, x)
    return noise + 0.05 * noise**2


def usual_tests_pass(adequacy):
    """RESET, Breusch–Pagan, normality, Durbin–Watson and Bonferroni's outlier test."""
    names = ("linearity", "constant_variance", "normality", "independence", "influence")
    return not any(adequacy[name].p < 0.05 for name in names)


def simulate(seed, label, runs, n, draw, errors, predictors=1):
    rng = np.random.default_rng([seed, zlib.crc32(label.encode()), n])
    for _ in range(runs):
        columns = {f"x{j}": draw(rng, n) for j in range(predictors)}
        y = 3 + 2 * sum(columns.values()) + errors(rng, columns["x0"])
        yield gf.fit("y ~ .", columns | {"y": y}).check()


HARMLESS = [
    *(
        (f"Sound, {draw.__name__} x", runs, n, draw, sound)
        for draw in (even, skewed)
        for n, runs in SOUND_RUNS.items()
    ),
    *(("Sound, 3 even predictors", 1000, n, even, sound, 3) for n in (10, 100)),
    *(("Sound, 3 skewed predictors", 1000, n, skewed, sound, 3) for n in (10, 100)),
    ("Curvature of 0.09σ RMS", 20, MILLION, even, curved(0.09)),
    ("Spread growing 1.3×", 20, MILLION, even, spreading(1.3)),
    ("One 90σ outlier", 20, MILLION, even, outlying(90)),
    ("AR(1) of 0.09", 20, MILLION, even, drifting(0.09)),
    ("Skewness of 0.3", 20, MILLION, even, lopsided),
]
PLANTED = [
    ("Curvature of 0.6σ RMS", curved(0.6), "linearity"),
    ("Spread growing 10×", spreading(10), "constant_variance"),
    ("One 6σ outlier", outlying(6), "influence"),
    ("AR(1) of 0.7", drifting(0.7), "independence"),
]


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description="Measure the verdict by simulation.")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--scale", type=float, default=1, help="the share of the runs to make")
    given, rates = parser.parse_args(), []

    def results(label, runs, *settings):
        return list(simulate(given.seed, label, max(int(runs * given.scale), 1), *settings))

    row("Data", "n", "Runs", "`adequate`", "The usual five tests pass")
    row("---", *["--:"] * 4)
    for label, runs, n, *settings in HARMLESS:
        found = results(label, runs, n, *settings)
        rates.append(np.mean([each.verdict == "adequate" for each in found]))
        usual = np.mean([usual_tests_pass(each) for each in found])
        row(label, f"{n:,}", f"{len(found):,}", f"{rates[-1]:.1%}", f"{usual:.1%}")

    print()
    row("Fault at n = 100", "Runs", "Check", "Flagged, and not `adequate`", "Named as the cause")
    row("---", "--:", "---", "--:", "--:")
    for label, errors, name in PLANTED:
        found = results(label, 2000, 100, even, errors)
        rates.append(np.mean([e.verdict != "adequate" and e[name].flagged for e in found]))
        cause = np.mean([each.cause == name for each in found])
        row(label, f"{len(found):,}", f"`{name}`", f"{rates[-1]:.1%}", f"{cause:.1%}")
    return int(min(rates) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
