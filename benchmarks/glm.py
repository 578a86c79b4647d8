"""Generalised linear models, with standard errors, beside the fastest peers."""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from harness import Result, main, output_of, race, within

import goodfit as gf

# The child reads its own peak: getrusage would count the parent's, from before the exec.
PEAK_SCRIPT = """
import re, sys
import goodfit as gf
fit = gf.fit("y ~ .", sys.argv[1], family="binomial")
assert fit.converged and fit.n == 5_000_000
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def yes_no(rows, predictors, seed=0):
    x = np.random.default_rng(seed).normal(size=(predictors, rows))
    eta = 0.3 + np.linspace(0.2, 0.6, predictors) * (-1) ** np.arange(predictors) @ x
    y = np.random.default_rng(seed + 100).random(rows) < 1 / (1 + np.exp(-eta))
    names = [f"x{j + 1}" for j in range(predictors)]
    return pl.DataFrame(dict(zip(names, x, strict=True)) | {"y": y.astype(float)}), names


def ours(model, frame, family, slopes):
    table = gf.fit(model, frame, family=family).coefficients
    return table["estimate"].to_numpy()[1 : 1 + slopes]


def logistic():
    """Only goodfit gives standard errors here. The peers get their matrices ready made."""
    import polars_ds as pds
    from glum import GeneralizedLinearRegressor
    from sklearn.linear_model import LogisticRegression

    frame, names = yes_no(1_000_000, 10)
    x, y = frame.select(names).to_numpy(), frame["y"].to_numpy()
    fitted = pds.logistic_reg(*names, target="y", add_bias=True)
    peers = {
        "polars-ds": lambda: frame.select(fitted).item().to_numpy()[:10],
        "scikit-learn": lambda: LogisticRegression(C=np.inf).fit(x, y).coef_[0],
        "glum": lambda: GeneralizedLinearRegressor(family="binomial", alpha=0).fit(x, y).coef_,
    }
    work = "Logistic, 1M × 10"
    return race(work, lambda: ours("y ~ .", frame, "binomial", 10), peers, 3, rounds=3, rtol=5e-3)


def poisson_with_a_factor():
    import pandas as pd
    import pyfixest as pf
    from glum import GeneralizedLinearRegressor

    rng, names = np.random.default_rng(0), [f"x{j + 1}" for j in range(5)]
    x, g = rng.normal(size=(5, 1_000_000)), rng.integers(0, 200, 1_000_000)
    y = rng.poisson(np.exp(0.5 + np.linspace(0.1, 0.3, 5) @ x + rng.normal(0, 0.3, 200)[g]))
    levels = pd.Categorical.from_codes(g, [f"g{level:03}" for level in range(200)])
    frame = pd.DataFrame(dict(zip(names, x, strict=True)) | {"g": levels, "y": y})
    slopes, predictors = " + ".join(names), frame[[*names, "g"]]

    def glum():
        model = GeneralizedLinearRegressor(family="poisson", alpha=0, drop_first=True)
        return model.fit(predictors, y).coef_[:5]

    def pyfixest():
        return pf.fepois(f"y ~ {slopes} | g", frame, vcov="iid").coef().to_numpy()

    def own():
        return ours(f"y ~ {slopes} + g", frame, "poisson", 5)

    peers = {"glum": glum, "pyfixest": pyfixest}
    return race("Poisson, 1M × 5 and 200 levels", own, peers, 3, rounds=3, rtol=1e-3)


def small_logistic():
    frame, _ = yes_no(100, 2)
    return within(
        "Logistic, 100 × 2", lambda: ours("y ~ .", frame, "binomial", 2), 0.002, rounds=20
    )


def logistic_memory():
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "table.csv")).open("wb") as file:
            for part in range(10):
                frame, _ = yes_no(500_000, 10, part)
                frame.write_csv(file, include_header=not part, float_precision=5)
        peak = int(output_of(sys.executable, "-c", PEAK_SCRIPT, path)) * 1024 / 1e6
    return Result(
        "Logistic, CSV of 5M × 10: memory", f"{peak:.0f} MB", "", "", "< 400 MB", peak < 400
    )


BENCHMARKS = [logistic, poisson_with_a_factor, small_logistic, logistic_memory]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(BENCHMARKS)
