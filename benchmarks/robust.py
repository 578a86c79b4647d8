"""A robust fit with its standard errors, beside statsmodels' RLM."""

import numpy as np
import polars as pl
from harness import main, race

import goodfit as gf


def ten_predictors():
    """RLM is a bisquare M-estimate from least squares, so the two agree to about 0.1%."""
    import statsmodels.api as sm

    rows, rng = 1_000_000, np.random.default_rng(0)
    columns = {f"x{j + 1}": rng.normal(j % 5, 1 + j % 3, rows) for j in range(10)}
    signal = sum(rng.uniform(0.5, 2) * column for column in columns.values())
    wild = (rng.random(rows) < 0.05) * rng.normal(0, 30, rows)
    frame = pl.DataFrame(columns | {"y": 3 + signal + rng.normal(size=rows) + wild})
    x, y = sm.add_constant(frame.drop("y").to_numpy()), frame["y"].to_numpy()

    def ours():
        table = gf.fit("y ~ .", frame, method="robust").coefficients
        return [*table["estimate"], *(1 + table["std_error"])]

    def rlm():
        fit = sm.RLM(y, x, sm.robust.norms.TukeyBiweight()).fit()
        return [*fit.params, *(1 + fit.bse)]

    return race("Robust, 1M × 10", ours, {"statsmodels RLM": rlm}, 10, rounds=3, rtol=1e-3)


BENCHMARKS = [ten_predictors]

if __name__ == "__main__":
    main(BENCHMARKS)
