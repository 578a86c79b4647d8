"""A fit with every check, beside statsmodels' fit, influence, Breusch–Pagan, RESET and VIFs."""

import numpy as np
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
    return race("Fit and all checks, 1M × 10", lambda: ours(frame), peers, 10, rounds=2)


def a_dragged_point():
    columns = table(100, 1)[0].to_dict(as_series=False)
    return within("Fit and all checks, 100 points", lambda: gf.fit(None, columns).check(), 0.005)


BENCHMARKS = [all_checks, a_dragged_point]

if __name__ == "__main__":
    main(BENCHMARKS)
