"""R² of predictions, a fit for each group, and cross-validation, beside their peers."""

from __future__ import annotations

import numpy as np
import polars as pl
from harness import main, race, within

import goodfit as gf


def predictions(rows):
    generator = np.random.default_rng(0)
    observed = generator.normal(50, 10, rows)
    return observed, observed + generator.normal(0, 4, rows)


def table(rows, width):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(rows, width))
    y = 3 + X @ generator.uniform(0.5, 2, width) + generator.normal(size=rows)
    return X, y, pl.DataFrame({f"x{at}": X[:, at].copy() for at in range(width)} | {"y": y})


def r2_against_scikit_learn(work, rows, target, **settings):
    from sklearn.metrics import r2_score

    pair = predictions(rows)
    peers = {"scikit-learn": lambda: r2_score(*pair)}
    return race(work, lambda: gf.r2(*pair), peers, target, **settings)


def r2_long():
    return r2_against_scikit_learn("r2, 10M rows", 10_000_000, 5, rounds=15)


def r2_in_a_loop():
    return r2_against_scikit_learn("r2, 100 rows, called in a loop", 100, None, calls=500)


def r2_against_polars():
    observed, predicted = predictions(10_000_000)
    frame, y = pl.DataFrame({"y": observed, "p": predicted}), pl.col("y")
    r2 = 1 - ((y - pl.col("p")) ** 2).mean() / y.var(ddof=0)
    peers = {"a Polars expression": lambda: frame.select(r2).item()}
    return race("r2, 10M rows", lambda: gf.r2(frame["y"], frame["p"]), peers, 2, rounds=15)


def groups():
    import polars_ds as pds

    *_, frame = table(2_000_000, 3)
    frame = frame.with_columns(store=np.random.default_rng(1).integers(0, 20_000, frame.height))

    def ours():
        fits = gf.fit_groups("y ~ x0 + x1 + x2", frame, by="store")
        return fits.select("x0", "x0_std_error").to_numpy()

    def polars_ds():
        report = pds.lin_reg_report("x0", "x1", "x2", target="y", add_bias=True).alias("report")
        first = pl.col("report").list.first().struct
        fits = frame.group_by("store").agg(report).sort("store")
        return fits.select(first.field("beta"), first.field("std_err")).to_numpy()

    return race("20,000 groups, 2M × 3", ours, {"polars-ds": polars_ds}, 8)


def cross_validation():
    from sklearn.linear_model import LinearRegression
    from sklearn.metrics import r2_score
    from sklearn.model_selection import KFold, cross_val_predict

    X, y, frame = table(1_000_000, 10)

    def scikit_learn():
        folds = KFold(10, shuffle=True, random_state=0)
        return r2_score(y, cross_val_predict(LinearRegression(), X, y, cv=folds))

    def ours():
        return gf.fit("y ~ .", frame).cross_validate(10).r2

    # The folds differ, which moves R² in its seventh digit or so.
    work = "fit and 10-fold cross-validation, 1M × 10"
    return race(work, ours, {"scikit-learn": scikit_learn}, 10, rounds=3, rtol=1e-5)


def shares():
    return within(
        "r2_shares, 20 terms", gf.fit("y ~ .", table(1_000, 20)[2]).r2_shares, 5, rounds=3
    )


BENCHMARKS = [r2_long, r2_against_polars, r2_in_a_loop, groups, cross_validation, shares]

if __name__ == "__main__":
    main(BENCHMARKS)
