"""Linear fits: estimates, standard errors, p values and R², beside the fastest peers."""

import sys
import tracemalloc

import numpy as np
import polars as pl
from harness import GOODFIT, ROOT, Result, main, output_of, race

import goodfit as gf

STATSMODELS_SCRIPT = """
import sys, warnings
import pandas as pd
import statsmodels.formula.api as smf
warnings.simplefilter("ignore")
print(smf.ols("y ~ x", pd.read_csv(sys.argv[1])).fit().summary())
"""


def table(rows, predictors):
    rng = np.random.default_rng(0)
    columns = {f"x{j + 1}": rng.normal(j % 5, 1 + j % 3, rows) for j in range(predictors)}
    signal = sum(rng.uniform(0.5, 2) * column for column in columns.values())
    y = 3 + signal + rng.normal(0, signal.std() / 2, rows)
    return pl.DataFrame(columns | {"y": y}), list(columns)


def answer(estimates, errors, p, r2):
    """What is compared. 1 - p, since libraries differ on how small a p they call zero."""
    return np.concatenate([estimates, errors, 1 - np.asarray(p), [r2]])


def arrays(frame, *names):
    return (frame[name].to_numpy() for name in names)


def ours(model, frame, predictors):
    fit = gf.fit(model, frame)
    slopes = fit.coefficients.slice(1, len(predictors))
    return answer(*arrays(slopes, "estimate", "std_error", "p"), fit.r2)


def polars_ds(frame, predictors):
    import polars_ds as pds

    report = frame.select(pds.lin_reg_report(*predictors, target="y", add_bias=True))
    report = report.to_series().struct.unnest().head(len(predictors))
    # polars-ds 0.13 takes SStot as n times the sample variance, where n - 1 is right.
    r2 = 1 - (1 - report["r2"][0]) * frame.height / (frame.height - 1)
    return answer(*arrays(report, "beta", "std_err", "p>|t|"), r2)


def against_polars_ds(work, rows, width, target, **settings):
    frame, predictors = table(rows, width)
    model = "y ~ " + " + ".join(predictors)
    peers = {"polars-ds": lambda: polars_ds(frame, predictors)}
    return race(work, lambda: ours(model, frame, predictors), peers, target, **settings)


def one_predictor():
    from scipy.stats import linregress

    frame, predictors = table(10_000_000, 1)
    x, y = frame["x1"].to_numpy(), frame["y"].to_numpy()

    def scipy():
        line = linregress(x, y)
        return answer([line.slope], [line.stderr], [line.pvalue], line.rvalue**2)

    peers = {"scipy linregress": scipy, "polars-ds": lambda: polars_ds(frame, predictors)}
    return race("10M × 1", lambda: ours("y ~ x1", frame, predictors), peers, 5)


def ten_predictors():
    return against_polars_ds("2M × 10", 2_000_000, 10, 3)


def hundred_predictors():
    return against_polars_ds("200k × 100", 200_000, 100, 4)


def factor():
    import pyfixest

    frame, predictors = table(1_000_000, 5)
    rng = np.random.default_rng(1)
    codes = rng.integers(200, size=frame.height)
    # Both are given the same pandas frame, which is what pyfixest works on.
    data = frame.to_pandas()
    data["g"] = np.array([f"level{code:03}" for code in range(200)])[codes]
    data["g"] = data["g"].astype("category")
    data["y"] += rng.normal(size=200)[codes]
    slopes = "y ~ " + " + ".join(predictors)

    def absorbed():
        fit = pyfixest.feols(f"{slopes} | g", data, vcov="iid")
        return answer(fit.coef(), fit.se(), fit.pvalue(), fit._r2)

    work = "1M × 5 and a factor of 200 levels"
    return race(work, lambda: ours(f"{slopes} + g", data, predictors), {"pyfixest": absorbed}, 3)


def small_in_a_loop():
    return against_polars_ds("100 × 3, called in a loop", 100, 3, 1.5, rounds=15, calls=100)


def whole_process():
    file = ROOT / "examples" / "calculator.csv"

    def r2_printed_by(*command):
        return round(float(output_of(*command).split("R-squared:")[1].split()[0].strip(",")), 3)

    script = [sys.executable, "-c", STATSMODELS_SCRIPT, file]
    return race(
        "goodfit fit on six rows, whole process",
        lambda: r2_printed_by(GOODFIT, "fit", file, "y ~ x"),
        {"pandas + statsmodels": lambda: r2_printed_by(*script)},
        3,
    )


def extra_memory():
    """The peak that NumPy and Python allocate during a first fit, so no buffer is there already."""
    share, peak = map(float, output_of(sys.executable, __file__, "--memory-child").split())
    work = "extra memory at 2M × 10"
    return Result(work, f"{peak / 1e6:.1f} MB", "", f"{share:.1%}", "< 25%", share < 0.25)


def print_peak_memory():
    frame, _ = table(2_000_000, 10)
    gf.fit("y ~ x1", frame.head(10))  # so that imports are not counted
    tracemalloc.start()
    gf.fit("y ~ .", frame)
    peak = tracemalloc.get_traced_memory()[1]
    print(peak / frame.estimated_size(), peak)


BENCHMARKS = [
    one_predictor,
    ten_predictors,
    hundred_predictors,
    factor,
    small_in_a_loop,
    whole_process,
    extra_memory,
]

if __name__ == "__main__":
    if sys.argv[1:] == ["--memory-child"]:
        print_peak_memory()
    else:
        main(BENCHMARKS)
