"""Absorbed factors with clustered errors, beside pyfixest."""

import numpy as np
import polars as pl
from harness import Result, main, race

import goodfit as gf

ROWS, FIRMS, DAYS = 1_000_000, 100_000, 1_000


def table():
    rng = np.random.default_rng(0)
    firm, day = rng.integers(0, FIRMS, ROWS), rng.integers(0, DAYS, ROWS)
    effects = rng.normal(size=FIRMS)[firm] + rng.normal(size=DAYS)[day]
    columns = {f"x{j}": rng.normal(j, 1, ROWS) + effects / 2 for j in (1, 2, 3)}
    y = sum(columns.values()) + effects + rng.normal(size=ROWS)
    return pl.DataFrame(columns | {"y": y, "firm": firm, "day": day})


def clustered(work, absorbed, target) -> Result:
    import pyfixest as pf

    frame, model = table(), f"y ~ x1 + x2 + x3 | {absorbed}"
    pandas_frame = frame.to_pandas()

    def ours():
        found = gf.fit(model, frame, errors="cluster", cluster="firm").coefficients
        return np.concatenate([found["estimate"], found["std_error"]])

    def pyfixest():
        fit = pf.feols(model, pandas_frame, vcov={"CRV1": "firm"}, fixef_rm="none")
        return np.concatenate([fit.coef(), fit.se()])

    return race(work, ours, {"pyfixest": pyfixest}, target)


def one_factor() -> Result:
    return clustered("1M × 3, 100,000 absorbed levels, clustered", "firm", 5)


def two_factors() -> Result:
    return clustered("The same with a second factor of 1,000", "firm + day", 3)


BENCHMARKS = [one_factor, two_factors]
if __name__ == "__main__":
    main(BENCHMARKS)
