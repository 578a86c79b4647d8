"""Analysis of variance of wide models, and the table of rows."""

from dataclasses import replace

import numpy as np
import polars as pl
from harness import Result, duration, main, median_times, race, within

import goodfit as gf

PREDICTORS = 1_000
INTERACTIONS = "y ~ . + g * h + " + " + ".join(f"g:x{k} + x{k}:x{k + 1}" for k in range(10))


def wide_anova(type, errors, model="y ~ . - g - h"):
    rng = np.random.default_rng(0)
    columns = {f"x{k}": rng.normal(3, 1, 4_000) for k in range(PREDICTORS)}
    columns |= {name: rng.choice(list("abcd"), 4_000) for name in "gh"}
    fit = gf.fit(model, columns | {"y": rng.normal(size=4_000)}, errors=errors)
    work = f"Type {type}, 1,000 predictors, {errors}" + (", crossed" if "*" in model else "")

    def anova():
        """On a copy of the function, which has cached nothing."""
        solution = fit._solution
        return gf.Fit(replace(solution, function=replace(solution.function))).anova(type)

    return within(work, anova, 1.0, rounds=3)


def type_2():
    return wide_anova(2, "classical")


def type_3():
    return wide_anova(3, "classical")


def type_2_hc3_crossed():
    return wide_anova(2, "HC3", INTERACTIONS)


def type_3_hc3_crossed():
    return wide_anova(3, "HC3", INTERACTIONS)


def table(rows):
    rng = np.random.default_rng(rows)
    return pl.DataFrame({name: rng.normal(size=rows) for name in "abcy"})


def small_rows():
    """Each side starts from its fit, and ends with a data frame."""
    import statsmodels.api as sm

    frame = table(20)
    fit = gf.fit("y ~ a + b + c", frame)
    peer = sm.OLS(frame["y"].to_numpy(), sm.add_constant(frame[:, :3].to_numpy())).fit()

    def influence():
        found = peer.get_influence()
        columns = {
            "row": np.arange(1, 21),
            "observed": found.endog,
            "fitted": peer.fittedvalues,
            "residual": found.resid,
            "std_residual": found.resid_studentized_internal,
            "leverage": found.hat_matrix_diag,
            "cooks_d": found.cooks_distance[0],
        }
        return pl.DataFrame(columns)

    return race("Rows of a fit, 20 × 3", fit.rows, {"statsmodels": influence}, 1.0, calls=200)


def growth(work, call):
    """One table against ten of a tenth of its size. Those results are kept, since a repeated small
    call would otherwise reuse its memory, and skip the page faults that a large one must take.
    """
    small, large = table(800_000), table(8_000_000)
    fits = [gf.fit("y ~ a + b + c", frame) for frame in (small, large)]
    ten, one = median_times(
        [lambda: [call(fits[0], small) for _ in range(10)], lambda: call(fits[1], large)], 5
    )
    peer, ratio = f"{duration(ten / 10)} for 800k", 10 * one / ten
    return Result(f"{work}, 8M × 3", duration(one), peer, f"{ratio:.1f}×", "< 12×", ratio < 12)


def rows_growth():
    return growth("Rows", lambda fit, frame: fit.rows())


def limits_growth():
    return growth("Prediction limits", lambda fit, frame: fit.predict(frame, "prediction"))


BENCHMARKS = [
    type_2,
    type_3,
    type_2_hc3_crossed,
    type_3_hc3_crossed,
    small_rows,
    rows_growth,
    limits_growth,
]
if __name__ == "__main__":
    main(BENCHMARKS)
