"""Figures of ten million rows, from the finished fit to the bytes of a PNG."""

import io
from functools import cache

import numpy as np
from harness import main, within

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
    return within(f"{kind}, 10M rows, {model}", lambda: fit.image(kind), SECONDS, rounds=2)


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
    return within("a score, 10M rows", lambda: saved(result), SECONDS, rounds=2)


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
]

if __name__ == "__main__":
    main(BENCHMARKS)
