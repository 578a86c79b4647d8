"""Every feature from the data to its result, at three sizes, beside a peer with the same outputs.

A cell is goodfit's time, and how many times faster than the peer that is. With --commands it times
the command line instead, as whole processes on a Parquet file.
"""

import argparse
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from harness import GOODFIT, duration, median_times

import goodfit as gf

SIZES = (20, 10_000, 10_000_000)
MODEL, SMALLER, PREDICTORS = "y ~ a + b + c", "y ~ a + b", ["a", "b", "c"]
# Past this a peer that needs minutes is left out.
PATIENCE = 1_000_000


def table(rows):
    rng = np.random.default_rng(rows)
    a, b, c = rng.uniform(1, 9, (3, rows))
    truth = 5 + 2 * a - b + 0.5 * c
    growth = 4 * np.exp(0.2 * a) + rng.normal(0, 0.5, rows)
    store = rng.permutation(rows) % max(rows // 1_000, 2)
    columns = {"a": a, "b": b, "c": c, "y": truth + rng.normal(0, 2, rows), "forecast": truth}
    kind = pl.Series(list("pqrs")).gather(rng.permutation(rows) % 4)
    yes = rng.random(rows) < 1 / (1 + np.exp(1 - 0.2 * a))
    return pl.DataFrame(columns | {"growth": growth, "store": store, "kind": kind, "yes": yes})


def features(frame):
    """For each feature: goodfit's call, and the peer's name and call."""
    import polars_ds as pds
    import statsmodels.api as sm
    import statsmodels.formula.api as smf
    from checks import statsmodels as statsmodels_checks
    from scipy.optimize import curve_fit
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
    from sklearn.model_selection import KFold, cross_val_predict
    from statsmodels.iolib.summary2 import summary_col

    from goodfit.sklearn import Regressor

    pandas, y, forecast = frame.to_pandas(), frame["y"].to_numpy(), frame["forecast"].to_numpy()
    X = frame.select(PREDICTORS).to_numpy()
    design = sm.add_constant(X)

    def fit():
        return gf.fit(MODEL, frame)

    def report(**options):
        return pds.lin_reg_report(*PREDICTORS, target="y", add_bias=True, **options)

    def with_quartiles():
        estimates = frame.select(report()).to_series().struct.field("beta").to_numpy()
        return np.quantile(y - X @ estimates[:-1] - estimates[-1], [0, 0.25, 0.5, 0.75, 1])

    def influence():
        found = sm.OLS(y, design).fit().get_influence()
        return found.hat_matrix_diag, found.resid_studentized_internal, found.cooks_distance

    def exponential():
        x, growth = frame["a"].to_numpy(), frame["growth"].to_numpy()
        return curve_fit(lambda x, a, b: a * np.exp(b * x), x, growth, [4.2, 0.21])

    def folds():
        split = KFold(10, shuffle=True, random_state=0)
        return r2_score(y, cross_val_predict(LinearRegression(), X, y, cv=split))

    def paper_table():
        return str(summary_col([sm.OLS(y, each).fit() for each in (design[:, :3], design)]))

    def logistic():
        return LogisticRegression(C=np.inf, solver="newton-cholesky").fit(X, pandas["yes"])

    metrics = (r2_score, root_mean_squared_error, mean_absolute_error)
    checks = (lambda: statsmodels_checks(design, y)) if len(y) <= PATIENCE else None
    return {
        "fit": (lambda: fit().coefficients, "polars-ds", lambda: frame.select(report())),
        "summary": (lambda: fit().summary(), "polars-ds, NumPy", with_quartiles),
        "ANOVA": (
            lambda: fit().anova(),
            "statsmodels",
            lambda: sm.stats.anova_lm(smf.ols(MODEL, pandas).fit()),
        ),
        "rows": (lambda: fit().rows(), "statsmodels", influence),
        "predict": (
            lambda: fit().predict(frame),
            "scikit-learn",
            lambda: LinearRegression().fit(X, y).predict(X),
        ),
        "predict, with limits": (
            lambda: fit().predict(frame, "prediction"),
            "statsmodels",
            lambda: sm.OLS(y, design).fit().get_prediction(design).conf_int(obs=True),
        ),
        "robust errors": (
            lambda: fit().with_errors("HC3").coefficients,
            "polars-ds",
            lambda: frame.select(report(std_err="hc3")),
        ),
        "exponential curve": (
            lambda: gf.fit("growth ~ a", frame, curve="exponential").coefficients,
            "curve_fit, started near",
            exponential,
        ),
        "ranking": (lambda: gf.rank_curves("growth ~ a", frame), "", None),
        "check": (lambda: fit().check(), "statsmodels", checks),
        "explain": (lambda: fit().explain(), "", None),
        "compare": (
            lambda: gf.compare(gf.fit(SMALLER, frame), fit()),
            "statsmodels",
            lambda: sm.OLS(y, design).fit().compare_f_test(sm.OLS(y, design[:, :3]).fit()),
        ),
        "score": (
            lambda: gf.score(y, forecast),
            "scikit-learn",
            lambda: [metric(y, forecast) for metric in metrics],
        ),
        "groups": (
            lambda: gf.fit_groups(MODEL, frame, by="store"),
            "polars-ds",
            lambda: frame.group_by("store").agg(report()),
        ),
        "cross-validation": (lambda: fit().cross_validate(10), "scikit-learn", folds),
        "type 3": (
            lambda: gf.fit("y ~ a*kind", frame).anova(3),
            "statsmodels",
            lambda: sm.stats.anova_lm(smf.ols("y ~ a*C(kind, Sum)", pandas).fit(), typ=3),
        ),
        "means": (lambda: gf.fit("y ~ a + kind", frame).means("kind").pairs(), "", None),
        "test": (
            lambda: fit().test("a = b"),
            "statsmodels",
            lambda: sm.OLS(y, design).fit().f_test("x1 = x2"),
        ),
        "logistic regression": (
            lambda: gf.fit("yes ~ a + b + c", frame, family="binomial").coefficients,
            "scikit-learn",
            logistic,
        ),
        "improve": (lambda: gf.fit("growth ~ a + b", frame).improve(), "", None),
        "table for a paper": (
            lambda: str(gf.compare(gf.fit(SMALLER, frame), fit(), paper=True)),
            "statsmodels",
            paper_table,
        ),
        "Regressor": (
            lambda: Regressor().fit(X, y).predict(X),
            "scikit-learn",
            lambda: LinearRegression().fit(X, y).predict(X),
        ),
        "plot": (lambda: fit().image("fit"), "", None),
        "report": (lambda: fit().report(), "", None),
    }


def commands(frame, folder):
    file, saved = folder / "table.parquet", folder / "model.json"
    frame.write_parquet(file)
    gf.fit(MODEL, frame).save(saved)

    def running(*words):
        line = [GOODFIT, *map(str, words)]
        return (lambda: subprocess.run(line, check=True, capture_output=True), "", None)

    return {
        "fit --json": running("fit", file, MODEL, "--json"),
        "fit": running("fit", file, MODEL),
        "anova": running("anova", file, MODEL),
        "rows -o": running("rows", file, MODEL, "-o", folder / "rows.parquet"),
        "predict -o": running("predict", saved, file, "-o", folder / "predicted.parquet"),
        "fit --errors HC3": running("fit", file, MODEL, "--errors", "HC3"),
        "fit --curve": running("fit", file, "growth ~ a", "--curve", "exponential"),
        "curves": running("curves", file, "growth ~ a"),
        "check": running("check", file, MODEL),
        "explain": running("explain", file, MODEL),
        "compare": running("compare", file, SMALLER, MODEL),
        "score": running("score", file, "--observed", "y", "--predicted", "forecast"),
        "fit --by": running("fit", file, MODEL, "--by", "store", "--format", "csv"),
        "fit --cross-validate": running("fit", file, MODEL, "--cross-validate", 10),
        "plot": running("plot", file, MODEL, "-o", folder / "fit.png"),
        "report": running("report", file, MODEL, "-o", folder / "report.html"),
    }


def timed(work, rows, wanted, with_peers):
    for name, (ours, peer_name, peer) in work.items():
        if any(word in name for word in wanted):
            contenders = [ours, peer] if peer and with_peers else [ours]
            (first,) = median_times([ours], 1 if rows > PATIENCE else 2)
            calls = max(1, min(int(0.02 / first), 20))
            own, *other = median_times(
                contenders, 3 if rows > PATIENCE or first > 0.3 else 6, calls
            )
            yield name, (peer_name, duration(own) + "".join(f", {t / own:.1f}×" for t in other))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only features whose names hold one")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--commands", action="store_true")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    asked = parser.parse_args()
    columns = []
    with tempfile.TemporaryDirectory() as folder:
        for size in asked.rows:
            data = table(size)
            work = commands(data, Path(folder)) if asked.commands else features(data)
            columns.append(dict(timed(work, size, asked.words or [""], not asked.alone)))
    print("| Feature | Peer |", " | ".join(f"{size:,} rows" for size in asked.rows), "|")
    print("|---|---" + "|--:" * len(columns) + "|")
    for feature, (peer_name, _) in columns[0].items():
        print(f"| {feature} | {peer_name} |", " | ".join(c[feature][1] for c in columns), "|")
