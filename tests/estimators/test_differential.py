"""Seeded random formulas on awkward data, with features crossed, against exact fractions.

`GOODFIT_SEEDS=0:2000 pytest tests/estimators/test_differential.py` runs more of them.
"""

import os
from dataclasses import dataclass
from math import prod

import numpy as np
import pytest
from estimators.exact import ExactFit, fractions

import goodfit as gf
from goodfit.data.threads import tuned

SEEDS = range(*map(int, os.environ.get("GOODFIT_SEEDS", "0:30").split(":")))
HEAVY_ROW_SEEDS = (59, 2596, 3388)  # type 2 tables with no intercept and x far from zero
FORMULAS = [
    "x", "x + z", "x*z", "x + I(x^2)", "g", "g + x", "x + g", "g*x", "g + g:x", "g*x + z",
    "g + h", "g*h", "g*h + x", "g + h + x + z", "h*x + g", "b*z", "b*x + g", "g + x + twice",
    "x + z + total + h", "g + size + x", "size + g + z", "h + x + I(x^2) + h:x", "g:h + x",
]  # fmt: skip
# The digits that each result must keep. A sum of squares is judged beside SSres, an estimate beside
# its error, and a residual beside the RSE, where they are smaller than that.
DIGITS = {
    "estimates": 9, "errors": 9, "rse": 9, "r2": 9, "anova 1": 9, "anova 2": 6,
    "leverage": 6, "residuals": 6, "predicted": 6, "robust": 6, "groups": 8,
}  # fmt: skip


@dataclass
class Case:
    model: str
    data: dict
    options: dict
    used: np.ndarray
    block_rows: int | None
    errors: str
    traits: list


def draw(seed):
    rng = np.random.default_rng(seed)
    traits = []

    def has(trait, chance):
        if found := rng.random() < chance:
            traits.append(trait)
        return found

    right = str(rng.choice(FORMULAS))
    levels = int(rng.choice([2, 3, 5, 10, 12]))
    n = 2600 if has("large", 0.15) else int(rng.integers(5, 8)) * max(levels, 6)
    g, h = rng.permutation(np.arange(n) % levels), rng.integers(2 + (levels < 10), size=n)
    if has("rare level", 0.3):
        rare = rng.integers(levels)
        g[np.flatnonzero(g == rare)[rng.integers(1, 3) :]] = (rare + 1) % levels
    if has("empty cells", 0.4):
        h[g == rng.integers(levels)] = rng.integers(2)
    x, z, noise = rng.normal(size=(3, n))
    x, z = np.round(x * 3 + 5, 1), np.round(z * 64) / 64
    if has("constant in a level", 0.3):
        x[g == rng.integers(levels)] = 4.8
    signal = 0.7 * x - z + rng.normal(size=levels)[g] + h
    if has("x scaled by level", 0.3):
        x[g == rng.integers(levels)] *= 10.0 ** rng.integers(2, 6)
    elif has("x far", 0.35):
        x += rng.choice([2000, 1e6, 1.7e9])
    if has("spread by level", 0.2):
        noise[g == rng.integers(levels)] *= 10.0 ** rng.integers(2, 9)
    elif has("nearly exact", 0.2):
        noise *= 1e-4
    y = signal + noise + (1e9 if has("y far", 0.2) else 0)
    w = np.ones(n)
    options = {}
    if has("weights", 0.5):
        options["weights"], w = "w", rng.uniform(0.5, 2, n)
        if has("heavy row", 0.35):
            w[rng.integers(n)] = 10.0 ** rng.integers(6, 11)
        elif has("spread weights", 0.35):
            w = 10 ** rng.uniform(-4, 4, n)
        w[rng.integers(n)] *= not has("zero weight", 0.3)
    used = w > 0
    keep = rng.random(n)
    if has("where", 0.25):
        options["where"] = "keep > 0.1"
        used &= keep > 0.1
    if has("exclude", 0.25):
        options["exclude"] = (rng.choice(n, 2, replace=False) + 1).tolist()
        used[np.subtract(options["exclude"], 1)] = False
    if has("missing", 0.2):
        y[rng.integers(n)] = np.nan
        used &= ~np.isnan(y)
    for codes in (g, h):
        if len(set(codes[used])) == 1:  # the names would not tell a contrast from an indicator
            codes[used.argmax()] = not codes[used.argmax()]
    if "total" in right:
        x = np.round(x * 8) / 8  # so that the sum is exact
    data = {
        "y": y, "x": x, "z": z, "twice": 2 * x, "total": x + z, "size": g * g + 0.5,
        "g": np.array([f"L{k:02}" for k in g]), "h": np.array(list("pqr"))[h],
        "b": np.ones(n, bool) if rng.random() < 0.5 else rng.random(n) < 0.5,
        "o": rng.normal(size=n), "w": w, "keep": keep, "part": rng.integers(2, size=n),
    }  # fmt: skip
    right = ("0 + " if has("no intercept", 0.3) else "") + right
    right += " + offset(o)" if has("offset", 0.2) else ""
    block_rows = (
        int(rng.choice([7, 16] if n < 100 else [256, 1000])) if has("blocks", 0.4) else None
    )
    errors = str(rng.choice(["HC0", "HC1", "HC2", "HC3"]))
    return Case(f"y ~ {right}", data, options, used, block_rows, errors, traits)


def variable_of(piece):
    return piece[0] if piece[0] in "ghb" else piece


def exact_fit(case, names, used):
    """The columns are read from the coefficients' names, which other tests hold against R's."""
    data = {name: values[used] for name, values in case.data.items()}

    def column(piece):
        if piece == "(Intercept)":
            return fractions(np.ones(used.sum()))
        if piece == "I(x^2)":
            return fractions(data["x"]) ** 2
        if piece[0] == "b":
            return fractions(data["b"] == (piece == "bTRUE"))
        return fractions(data[piece[0]] == piece[1:] if piece[0] in "gh" else data[piece])

    target = fractions(data["y"]) - (fractions(data["o"]) if "offset" in case.model else 0)
    columns = [prod(map(column, name.split(":"))) for name in names]
    return ExactFit(columns, target, fractions(data["w"]))


def digits(found, expected, scale=0.0):
    found, expected = np.asarray(found, float), np.asarray(expected, float)
    error = np.max(abs(found - expected) / np.maximum(np.maximum(abs(expected), scale), 1e-300))
    return -np.log10(max(error, 1e-16)) if np.isfinite(error) else 0.0


def coefficient_digits(case, fit, exact):
    table = fit.coefficients.with_row_index().drop_nulls("estimate")
    assert table["index"].to_list() == exact.kept
    assert fit.df_resid == exact.df
    y, w = fractions(case.data["y"][case.used]), exact.weights
    ss_tot = (w * y) @ y - (w @ y) ** 2 / w.sum()
    yield "estimates", digits(table["estimate"], exact.estimates, exact.std_errors)
    yield "errors", digits(table["std_error"], exact.std_errors)
    yield "rse", digits(fit.rse, float(exact.ss_res / exact.df) ** 0.5)
    yield "r2", digits(fit.r2, 1 - exact.ss_res / ss_tot, 1.0)


def anova_digits(fit, exact):
    terms = {}
    for index, name in enumerate(fit.coef):
        terms.setdefault(frozenset(map(variable_of, name.split(":"))), []).append(index)
    for type in (1, 2):
        expected = {}
        for term, columns in terms.items():
            others = [c for other, at in terms.items() if not term <= other for c in at]
            df, ss = exact.gain(range(columns[0]) if type == 1 else others, columns)
            if df and term != {"(Intercept)"}:
                expected[term] = df, ss
        rows = {frozenset(row.term.split(":")): row for row in fit.anova(type).rows[:-1]}
        assert {t: row.df for t, row in rows.items()} == {t: df for t, (df, _) in expected.items()}
        for term, (_, ss) in expected.items():
            yield f"anova {type}", digits(rows[term].ss, ss, float(exact.ss_res / exact.df))


def row_digits(case, fit, exact):
    rows, y = fit.rows(), case.data["y"][case.used]
    assert rows["row"].to_list() == (np.flatnonzero(case.used) + 1).tolist()
    rse = float(exact.ss_res / exact.df) ** 0.5
    yield "leverage", digits(rows["leverage"], exact.leverage, 1.0)
    yield "residuals", digits(rows["residual"], exact.residuals, rse)
    predicted = fit.predict({name: values[case.used] for name, values in case.data.items()})
    yield "predicted", digits(predicted["predicted"], fractions(y) - exact.residuals, rse)
    # HC2 and HC3 divide by 1 − leverage, which has no digits left near 1.
    kind = case.errors if max(exact.leverage) < 1 - 1e-6 else "HC0"
    found = fit.with_errors(kind).coefficients["std_error"].to_numpy()[exact.kept]
    expected = exact.robust_errors(kind)
    # An error is about 0 where the rows that decide the coefficient have no residuals.
    yield "robust", digits(found, expected, 1e-5 * exact.std_errors)


def group_digits(case):
    table = gf.fit_groups(case.model, case.data, by="part", **case.options)
    for row in table.iter_rows(named=True):
        used = case.used & (case.data["part"] == row["part"])
        try:
            names = list(gf.fit(case.model, {k: v[used] for k, v in case.data.items()}).coef)
        except gf.GoodfitError:
            continue
        exact = exact_fit(case, names, used)
        if exact.df:
            estimated = [name for name in names if row.get(name) is not None]
            assert estimated == [names[k] for k in exact.kept]
            yield "groups", digits([row[k] for k in estimated], exact.estimates, exact.std_errors)
            yield "groups", digits([row[f"{k}_std_error"] for k in estimated], exact.std_errors)


def worst_digits(case):
    with tuned(block_rows=case.block_rows):
        fit = gf.fit(case.model, case.data, **case.options)
        exact = exact_fit(case, list(fit.coef), case.used)
        found = [*coefficient_digits(case, fit, exact), *anova_digits(fit, exact)]
        found += group_digits(case)
        # Fractions are too slow for each row of a large table with many columns.
        if len(exact.kept) ** 2 * len(exact.target) < 60_000:
            found += row_digits(case, fit, exact)
    return {name: min(d for each, d in found if each == name) for name, _ in found}


@pytest.mark.parametrize("seed", sorted({*SEEDS, *HEAVY_ROW_SEEDS}))
def test_a_random_model_has_the_digits_of_exact_arithmetic(seed):
    case = draw(seed)
    short = {name: found for name, found in worst_digits(case).items() if found < DIGITS[name]}
    assert not short, (case.model, case.traits)
