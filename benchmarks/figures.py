"""Figures of ten million rows, from the finished fit to a PNG, and a small table's report."""

import io
import sys
from functools import cache
from pathlib import Path

import numpy as np
from harness import main, output_of, within

import goodfit as gf

ROWS, SECONDS = 10_000_000, 3


@cache
def table():
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(50, 10, ROWS) for name in ("x", "z", "w")}
    noise = rng.standard_t(8, ROWS)
    return columns | {"y": 3 + 0.5 * columns["x"] + 0.2 * columns["z"] + 2 * noise}


def drawn(kind, model="y ~ x"):
    fit = gf.fit(model, table())
    return within(f"{kind}, 10M rows, {model}", lambda: fit.image(kind), SECONDS, rounds=3)


def points_and_curve():
    return drawn("fit")


def observed_against_predicted():
    return drawn("fit", "y ~ x + z + w")


def residuals_vs_mean():
    return drawn("residuals_vs_mean")


def squares():
    return drawn("squares")


def diagnostics():
    return drawn("diagnostics", "y ~ x + z + w")


def residuals():
    return drawn("residuals")


def effects():
    return drawn("effects", "y ~ x + z + w")


def added_variable():
    return drawn("added_variable", "y ~ x + z + w")


def shares():
    return drawn("shares", "y ~ x + z + w")


def score():
    result = gf.score("y", "3 + 0.5*x + 0.2*z", table())
    return within("a score, 10M rows", lambda: saved(result), SECONDS, rounds=3)


def small_report():
    file = Path(__file__).parents[1] / "examples" / "calculator.csv"
    report = in_process("-m", "goodfit", "report", file, "-o", "-")
    return within("goodfit report, a small table, whole process", report, 0.7)


def report_imports():
    modules = "click, jinja2, scipy.special, matplotlib.figure, goodfit.api.reporting"
    as_the_program = "import gc, os; gc.disable(); os.environ['OPENBLAS_NUM_THREADS'] = '1'"
    deferring = "from goodfit.cli import startup; startup.defer_numpy_submodules()"
    code = f"{as_the_program}; {deferring}; import {modules}; gc.freeze()"
    return within("its imports alone", in_process("-c", code), 0.7)


def in_process(*words):
    return lambda: output_of(sys.executable, *words)


def saved(result):
    result.plot().savefig(io.BytesIO(), format="png", dpi=200)


BENCHMARKS = [
    points_and_curve,
    observed_against_predicted,
    residuals_vs_mean,
    squares,
    diagnostics,
    residuals,
    effects,
    added_variable,
    shares,
    score,
    small_report,
    report_imports,
]

if __name__ == "__main__":
    main(BENCHMARKS)
