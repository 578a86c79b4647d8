"""What follows a fit of a small table. Both sides start from a frame and end with the same table.

features.py times the same work against peers that are handed a matrix and return bare arrays.
"""

import numpy as np
import polars as pl
import polars_ds as pds
from features import MODEL, PREDICTORS, SMALLER, table
from harness import main, race
from statsmodels.regression.linear_model import OLS

import goodfit as gf


def design(frame, predictors=PREDICTORS):
    return np.column_stack([np.ones(frame.height), *(frame[n].to_numpy() for n in predictors)])


def statsmodels(frame, predictors=PREDICTORS):
    """By arrays, which is ten times as fast as by a formula."""
    return OLS(frame["y"].to_numpy(), design(frame, predictors)).fit()


def report(**options):
    return pds.lin_reg_report(*PREDICTORS, target="y", add_bias=True, **options)


def rows(frame):
    def peer():
        fit = statsmodels(frame)
        influence = fit.get_influence()
        standardised, leverage = influence.resid_studentized_internal, influence.hat_matrix_diag
        # Its own Cook's distance comes with p values, which would slow it.
        cooks_d = standardised**2 * leverage / (1 - leverage) / len(fit.params)
        return pl.DataFrame(
            {
                "row": np.arange(1, frame.height + 1),
                "observed": fit.model.endog,
                "fitted": fit.fittedvalues,
                "residual": fit.resid,
                "std_residual": standardised,
                "leverage": leverage,
                "cooks_d": cooks_d,
            }
        )

    return lambda: gf.fit(MODEL, frame).rows(), {"statsmodels": peer}


def limits(frame):
    def peer():
        fit, new = statsmodels(frame), design(frame)
        prediction, seen = fit.get_prediction(new), fit.model.exog.T
        low, high = prediction.conf_int(obs=True).T
        outside = [(x < old.min()) | (x > old.max()) for x, old in zip(new.T, seen, strict=True)]
        columns = {"predicted": prediction.predicted_mean, "low": low, "high": high}
        return pl.DataFrame(columns | {"extrapolated": np.any(outside, axis=0)})

    return lambda: gf.fit(MODEL, frame).predict(frame, "prediction"), {"statsmodels": peer}


def robust_errors(frame):
    def ours():
        return gf.fit(MODEL, frame, errors="HC3").coefficients["std_error"][1:]

    def peer():
        return frame.select(report(std_err="hc3")).to_series().struct.unnest()["hc3_se"][:-1]

    return ours, {"polars-ds": peer}


def compare(frame):
    def ours():
        found = gf.compare(gf.fit(SMALLER, frame), gf.fit(MODEL, frame))
        return [found.f, *(x for r in found.rows for x in (r.adj_r2, r.aic - 2, r.predicted_r2))]

    def measures(fit):
        return fit.rsquared_adj, fit.aic, 1 - fit.get_influence().ess_press / fit.centered_tss

    def peer():
        small, large = statsmodels(frame, PREDICTORS[:2]), statsmodels(frame)
        return [large.compare_f_test(small)[0], *measures(small), *measures(large)]

    return ours, {"statsmodels": peer}


def groups(frame):
    fields = {"": "beta", "_std_error": "std_err", "_p": "p>|t|"}
    columns = {
        name + suffix: pl.col("fit").list.get(at).struct.field(field)
        for at, name in enumerate([*PREDICTORS, "(Intercept)"])
        for suffix, field in fields.items()
    }

    def ours():
        return gf.fit_groups(MODEL, frame, by="store")["a_std_error"]

    def peer():
        fits = frame.lazy().group_by("store").agg(n=pl.len(), fit=report()).sort("store")
        return fits.select("store", "n", **columns).collect()["a_std_error"]

    return ours, {"polars-ds": peer}


def at_size(work, size):
    def benchmark():
        name = f"{work.__name__.replace('_', ' ')}, {size:,} rows"
        return race(name, *work(table(size)), 1, rounds=9, calls=20)

    benchmark.__name__ = f"{work.__name__}_{size}"
    return benchmark


BENCHMARKS = [
    at_size(work, size)
    for work in (rows, limits, robust_errors, compare, groups)
    for size in (20, 10_000)
]

if __name__ == "__main__":
    main(BENCHMARKS)
