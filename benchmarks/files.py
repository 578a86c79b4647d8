"""Fits from large files, whole process: time beside the peers, and peak memory.

The files are made once, in the temporary folder. With GOODFIT_BENCH_LARGE=1, the fit is also
timed on ten times the rows, which takes 5 GB of disk.
"""

import json
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from harness import GOODFIT, ROOT, Result, duration, main, median_times, output_of, race, within

ROWS, BATCH = 5_000_000, 500_000
PREDICTORS = [f"x{j}" for j in range(1, 10)]
FOLDER = Path(tempfile.gettempdir()) / "goodfit-benchmarks"
MEMORY_TARGET = 500

# Each prints the slopes and then R².
POLARS_DS = f"""
import sys
import polars as pl
import polars_ds as pds
scan = pl.scan_csv if sys.argv[1].endswith(".csv") else pl.scan_parquet
report = scan(sys.argv[1]).select(pds.lin_reg_report(*{PREDICTORS}, target="y", add_bias=True))
report = report.collect().to_series().struct.unnest()
print([*report["beta"][:-1], report["r2"][0]])
"""
STATSMODELS = f"""
import sys
import pandas as pd
import statsmodels.api as sm
data = pd.read_csv(sys.argv[1])
fit = sm.OLS(data["y"], sm.add_constant(data[{PREDICTORS}])).fit()
fit.pvalues
print([*fit.params.iloc[1:], float(fit.rsquared)])
"""
# A child's peak counts its parent's memory at the fork, so a small process starts it.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit)
"""


def csv_file(rows=ROWS):
    path = FOLDER / f"{rows}.csv"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        rng = np.random.default_rng(0)
        with path.with_suffix(".part").open("wb") as file:
            for start in range(0, rows, BATCH):
                x = rng.normal(size=(BATCH, len(PREDICTORS)))
                y = x @ np.linspace(0.2, 1, len(PREDICTORS)) + rng.normal(size=BATCH)
                frame = pl.DataFrame(x, schema=PREDICTORS).with_columns(y=y)
                frame.write_csv(file, include_header=not start, float_precision=6)
        path.with_suffix(".part").rename(path)
    return path


def parquet_file():
    path = csv_file().with_suffix(".parquet")
    if not path.exists():
        pl.read_csv(csv_file()).write_parquet(path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


def ours(path):
    fit = json.loads(output_of(GOODFIT, "fit", path, "y ~ .", "--json"))
    return [*(row["estimate"] for row in fit["coefficients"][1:]), fit["r2"]]


def against(work, path, name, script, target, rounds):
    peers = {name: lambda: json.loads(output_of(sys.executable, "-c", script, path))}
    return race(work, lambda: ours(path), peers, target, rounds=rounds)


@cache
def peak_megabytes(path, *options):
    command = [GOODFIT, "fit", path, "y ~ .", *options]
    return int(output_of(sys.executable, "-c", PEAK, *command)) / 1e6


def memory(work, path, *options):
    peak = peak_megabytes(path, *options)
    return Result(work, f"{peak:.0f} MB", "", "", f"< {MEMORY_TARGET} MB", peak < MEMORY_TARGET)


def six_rows():
    file = ROOT / "examples" / "calculator.csv"
    work = "goodfit fit on six rows, whole process"
    return within(work, lambda: output_of(GOODFIT, "fit", file), 0.3)


def csv_polars_ds():
    return against("5M × 10 CSV", csv_file(), "polars-ds", POLARS_DS, 2, 6)


def csv_statsmodels():
    return against("5M × 10 CSV", csv_file(), "pandas + statsmodels", STATSMODELS, 5, 3)


def parquet_polars_ds():
    return against("5M × 10 Parquet", parquet_file(), "polars-ds", POLARS_DS, 1.7, 6)


def csv_memory():
    return memory("peak memory, CSV", csv_file(), "--json")


def parquet_memory():
    return memory("peak memory, Parquet", parquet_file(), "--json")


def summary_memory():
    return memory("peak memory, CSV, with residual quartiles", csv_file())


def tenfold_time():
    small, large = csv_file(), csv_file(10 * ROWS)
    once, tenfold = median_times([lambda: ours(small), lambda: ours(large)], rounds=3)
    ratio = tenfold / once
    against_small = f"{duration(once)} at 5M rows"
    return Result(
        "50M × 10 CSV", duration(tenfold), against_small, f"{ratio:.2f}×", "≤ 11×", ratio <= 11
    )


def tenfold_memory():
    once, tenfold = (peak_megabytes(csv_file(rows), "--json") for rows in (ROWS, 10 * ROWS))
    work, ratio = "peak memory, 50M × 10 CSV", tenfold / once
    # "The same", but for the allocator's variation from run to run.
    return Result(
        work,
        f"{tenfold:.0f} MB",
        f"{once:.0f} MB at 5M rows",
        f"{ratio:.2f}×",
        "≤ 1.15×",
        ratio <= 1.15,
    )


BENCHMARKS = [
    six_rows,
    csv_polars_ds,
    csv_statsmodels,
    parquet_polars_ds,
    csv_memory,
    parquet_memory,
    summary_memory,
    *([tenfold_time, tenfold_memory] if os.environ.get("GOODFIT_BENCH_LARGE") else []),
]

if __name__ == "__main__":
    main(BENCHMARKS)
