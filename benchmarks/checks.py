"""A fit with every check, beside statsmodels' fit, influence, Breusch–Pagan, RESET and VIFs."""

import numpy as np
import polars as pl
from harness import main, race, within
from linear import table

import goodfit as gf


def ours(frame):
    checks = gf.fit("y ~ .", frame).check()
    statistics = (checks[name].statistic for name in ("constant_variance", "linearity"))
    cook = checks["influence"].details["max_cooks_d"]
    return [checks["r2"].statistic, cook, *statistics, checks["collinearity"].statistic]


def statsmodels(design, y):
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    fit = OLS(y, design).fit()
    return [
        fit.rsquared,
        fit.get_influence().cooks_distance[0].max(),
        het_breuschpagan(fit.resid, design)[0],
        linear_reset(fit, power=3, use_f=True).fvalue,
        max(variance_inflation_factor(design, j) for j in range(1, design.shape[1])),
    ]


def all_checks():
    frame, predictors = table(1_000_000, 10)
    design = np.column_stack([np.ones(len(frame)), frame.select(predictors).to_numpy()])
    peers = {"statsmodels": lambda: statsmodels(design, frame["y"].to_numpy())}
    return race("Fit and all checks, 1M × 10", lambda: ours(frame), peers, 20, rounds=3)


def a_dragged_point():
    columns = table(100, 1)[0].to_dict(as_series=False)
    quick = "Fit and checks without remedies, 100 points"
    return within(quick, lambda: gf.fit(None, columns).check(remedies=False), 0.005)


def small_tables():
    frame = table(100, 3)[0].select(pl.all() - pl.all().min() + 1)
    return within(
        "Fit and all checks, 100 × 3, sound", lambda: gf.fit("y ~ .", frame).check(), 0.03
    )


def small_tables_with_remedies():
    rng = np.random.default_rng(1)
    columns = {name: rng.lognormal(0, 0.7, 100) for name in "abc"}
    columns["y"] = columns["a"] * columns["b"] * rng.lognormal(0, 0.3, 100)
    label = f"The same, with {len(gf.fit('y ~ .', columns).check().remedies)} remedies"
    return within(label, lambda: gf.fit("y ~ .", columns).check(), 0.03)


BENCHMARKS = [all_checks, a_dragged_point, small_tables, small_tables_with_remedies]

if __name__ == "__main__":
    main(BENCHMARKS)
