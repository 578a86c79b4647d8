"""The named curves: how often each is found with no start, and one fit's time beside lmfit.

A fit succeeds if its labels are the canonical ones, and its sum of squares is within a millionth
of what SciPy's solver reaches from the truth, in units where x and y are about 1.
"""

from functools import partial

import numpy as np
from harness import Result, main, race, within
from scipy.optimize import least_squares

import goodfit as gf

PROBLEMS, TARGET = 500, 0.99
SHAPES = {
    "michaelis_menten": lambda x, v, k: v * x / (k + x),
    "4pl": lambda x, b, t, e, h: b + (t - b) / (1 + (e / x) ** h),
    "5pl": lambda x, b, t, e, h, s: b + (t - b) / (1 + (e / x) ** h) ** s,
    "decay": lambda x, p, s, k: p + s * np.exp(-k * x),
    "biexponential": lambda x, a, k, b, m: a * np.exp(-k * x) + b * np.exp(-m * x),
    "gaussian": lambda x, b, h, c, w: b + h * np.exp(-0.5 * ((x - c) / w) ** 2),
    "lorentzian": lambda x, b, h, c, w: b + h / (1 + ((x - c) / w) ** 2),
    "gompertz": lambda x, a, b, k: a * np.exp(-b * np.exp(-k * x)),
    "hinge": lambda x, a, b, c, k: a + b * np.minimum(x, k) + c * np.maximum(x - k, 0),
}
LABELS = {
    "michaelis_menten": lambda c: c["Km"] > 0,
    "4pl": lambda c: c["top"] > c["bottom"] and c["ec50"] > 0,
    "5pl": lambda c: c["top"] > c["bottom"] and c["ec50"] > 0 and c["s"] > 0,
    "decay": lambda c: c["k"] > 0,
    "biexponential": lambda c: c["k1"] > c["k2"] >= 0,
    "gaussian": lambda c: c["width"] > 0,
    "lorentzian": lambda c: c["width"] > 0,
    "gompertz": lambda c: c["b"] > 0,
    "hinge": lambda c: True,
}


@np.errstate(all="ignore")
def problem(name, seed):
    """The data, and the sum of squares to reach: 12 to 200 rows, and noise of 0.3% to 15%."""
    rng = np.random.default_rng([list(SHAPES).index(name), seed])

    def size(low, high):
        return np.exp(rng.uniform(np.log(low), np.log(high)))

    n, sign, level = round(size(12, 200)), rng.choice([-1, 1]), rng.uniform(-2, 2)
    x = np.cumsum([np.ones(n), rng.uniform(0.2, 1, n), rng.exponential(1, n)][rng.integers(3)])
    x = (x - x[0]) / np.ptp(x)
    middle, rate, decades = rng.uniform(0.2, 0.8), size(1.5, 15), rng.uniform(2, 6)
    dose = 10 ** (decades * (middle - 1))
    if name in ("michaelis_menten", "4pl", "5pl"):
        x = 10 ** (decades * (x - 1))
        x[0] *= rng.integers(2)
    truth = {
        "michaelis_menten": [sign, dose],
        "4pl": [level, level + 1, dose, sign * size(0.5, 3)],
        "5pl": [level, level + 1, dose, sign * size(0.5, 3), size(0.3, 3)],
        "decay": [level, sign, rate],
        "biexponential": [
            sign * size(0.3, 3),
            rate * 3,
            rng.choice([-1, 1]),
            rate * size(0.1, 0.7),
        ],
        "gaussian": [level, sign, middle, size(max(0.02, 1.2 / n), 0.25)],
        "lorentzian": [level, sign, middle, size(max(0.02, 1.2 / n), 0.25)],
        "gompertz": [rng.choice([-1, 1]), np.exp(sign * 2 * rate * middle), sign * 2 * rate],
        "hinge": [level, level, level + sign * size(0.5, 5), middle],
    }[name]
    shape = partial(SHAPES[name], x)
    y = shape(*truth)
    y = y + rng.normal(0, y.std() * size(0.003, 0.15), n)
    found = least_squares(lambda p: shape(*p) - y, truth, method="lm", xtol=1e-12, ftol=1e-12)
    if name == "biexponential" and min(found.x[1::2]) < 0:  # no rate may be negative
        found = least_squares(lambda p: shape(*p) - y, truth, bounds=([-np.inf, 0] * 2, np.inf))
    x_unit, y_unit = size(1e-9, 1e9), size(1e-9, 1e9)
    return {"x": x * x_unit, "y": y * y_unit}, 2 * found.cost * y_unit**2


def is_found(name, seed):
    data, reachable = problem(name, seed)
    try:
        fit = gf.fit("y ~ x", data, curve=name)
    except gf.GoodfitError:
        return False
    return fit.ss_res <= reachable * (1 + 1e-6) and LABELS[name](fit.coef)


def recovery(name):
    def benchmark():
        share = np.mean([is_found(name, seed) for seed in range(PROBLEMS)])
        work = f"{name}, found in {PROBLEMS} problems"
        return Result(work, f"{share:.1%}", "", "", f"{TARGET:.0%}", share >= TARGET)

    benchmark.__name__ = f"recovery_{name}"
    return benchmark


DOSES, TIMES = np.geomspace(0.01, 100, 8).repeat(3), np.linspace(0, 10, 24)
EXAMPLES = {
    "michaelis_menten": (DOSES, [100, 2]),
    "4pl": (DOSES, [5, 100, 2, 1.2]),
    "5pl": (DOSES, [5, 100, 2, 1.2, 0.7]),
    "decay": (TIMES, [5, 100, 0.5]),
    "biexponential": (TIMES, [100, 2, 50, 0.2]),
    "gaussian": (TIMES, [5, 100, 4, 1.2]),
    "lorentzian": (TIMES, [5, 100, 4, 1.2]),
    "gompertz": (TIMES, [100, 5, 0.6]),
    "hinge": (TIMES, [5, 20, -5, 4.1]),
}


def example(name):
    x, truth = EXAMPLES[name]
    return x, SHAPES[name](x, *truth) + np.random.default_rng(0).normal(0, 2, len(x))


def one_curve(name):
    def benchmark():
        from lmfit import Model

        (x, y), model = example(name), Model(SHAPES[name])
        start = dict(zip(model.param_names, 0.85 * np.array(EXAMPLES[name][1]), strict=True))
        return race(
            f"One {name} of 24 points, with no start",
            lambda: list(gf.fit("y ~ x", {"x": x, "y": y}, curve=name).coef.values()),
            {"lmfit, good start": lambda: list(model.fit(y, x=x, **start).best_values.values())},
            1,
            calls=50,
            rtol=1e-3,
        )

    benchmark.__name__ = f"one_curve_{name}"
    return benchmark


def unsuitable():
    x, y = example("gaussian")
    rank = partial(gf.rank_curves, "y ~ x", {"x": x, "y": y}, curves="lab")
    return within("Ranking the lab curves on a peak", rank, 0.2)


BENCHMARKS = [*map(recovery, SHAPES), *map(one_curve, SHAPES), unsuitable]
if __name__ == "__main__":
    main(BENCHMARKS)
