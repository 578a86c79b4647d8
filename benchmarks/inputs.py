"""How much slower than plain columns each kind of input is to fit. The aim is 3× at most.

A model with more columns than the plain one is held against plain columns of its own width.
"""

import argparse

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from harness import duration, median_times

import goodfit as gf

SIZES = (20, 10_000, 10_000_000)
PLAIN = "y ~ a + b + c"


def plain_columns(rows, extra=0):
    rng = np.random.default_rng(rows)
    names = ["a", "b", "c", *(f"e{k}" for k in range(extra))]
    columns = {name: rng.gamma(4, 2, rows) for name in names}
    return columns | {"y": sum(columns.values()) + rng.normal(0, 4, rows)}


def kinds(data):
    """For each kind: how many more columns its model has, and a call that sets up its fit."""
    a, b, c, y = data.values()
    rows, rng = len(y), np.random.default_rng(1)

    def fitting(table, model=PLAIN, **options):
        return lambda: gf.fit(model, table, **options).coefficients

    def changed(model=PLAIN, **columns):
        return fitting(pl.DataFrame(data | columns, nan_to_null=True), model)

    def words(count):
        levels = pl.Series([f"level {k}" for k in range(min(count, rows // 4))])
        return levels.gather(rng.permutation(rows) % len(levels))

    def gaps(column):
        return np.where(rng.random(rows) < 0.05, np.nan, column)

    def c_ordered():
        X = np.column_stack([a, b, c])
        return lambda: gf.fit_xy(X, y).coefficients

    def chunked():
        pieces = pl.DataFrame(data).iter_slices(rows // 7 + 1)
        return fitting(pl.concat((piece.rechunk() for piece in pieces), rechunk=False))

    return {
        "dict of arrays": (0, lambda: fitting(data)),
        "pandas": (0, lambda: fitting(pd.DataFrame(data))),
        "Arrow": (0, lambda: fitting(pa.table(data))),
        "chunked Polars": (0, chunked),
        "C-ordered array": (0, c_ordered),
        "float32": (0, lambda: fitting(pl.DataFrame(data).cast(pl.Float32))),
        "integers": (0, lambda: fitting((pl.DataFrame(data) * 100).cast(pl.Int64))),
        "5% missing in two columns": (0, lambda: changed(a=gaps(a), y=gaps(y))),
        "weights": (0, lambda: fitting(pl.DataFrame(data | {"w": 1 / c}), weights="w")),
        "where": (0, lambda: fitting(pl.DataFrame(data), where="a > 3")),
        "columns far from zero": (0, lambda: changed(a=a + 1e9, y=y + 1e6)),
        "correlation of 0.99999": (0, lambda: changed(b=a + 0.004 * b)),
        "R² of 0.999999": (0, lambda: changed(y=a + b + c + rng.normal(0, 0.007, rows))),
        "log(a)": (0, lambda: changed("y ~ log(a) + b + c")),
        "interaction": (1, lambda: changed("y ~ a * b + c")),
        "a quadratic in years": (1, lambda: changed(f"{PLAIN} + I(a^2)", a=a + 2000)),
        "poly(a, 3)": (2, lambda: changed("y ~ poly(a, 3) + b + c")),
        "text factor of 4 levels": (3, lambda: changed(f"{PLAIN} + g", g=words(4))),
        "text factor of 50 levels": (3, lambda: changed(f"{PLAIN} + g", g=words(50))),
        "Enum of 4 levels": (3, lambda: changed(f"{PLAIN} + g", g=as_enum(words(4)))),
        "text factor × number": (6, lambda: changed("y ~ a * g + b + c", g=words(4))),
        "a redundant column": (1, lambda: changed(f"{PLAIN} + d", d=a + b)),
    }


def as_enum(series):
    return series.cast(pl.Enum(series.unique().sort()))


def slowdowns(rows, wanted):
    calls = max(1, 50_000 // max(rows, 2_500))
    for name, (extra, set_up) in kinds(plain_columns(rows)).items():
        if any(word in name for word in wanted):
            frame = pl.DataFrame(plain_columns(rows, extra))
            contenders = [set_up(), lambda frame=frame: gf.fit("y ~ .", frame).coefficients]
            own, plain = median_times(contenders, rounds=4, calls=calls)
            yield name, f"{own / plain:.1f}× ({duration(own)})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only kinds whose names hold one")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    asked = parser.parse_args()
    columns = [dict(slowdowns(rows, asked.words or [""])) for rows in asked.rows]
    print("| Input |", " | ".join(f"{rows:,} rows" for rows in asked.rows), "|")
    print("|---" + "|--:" * len(columns) + "|")
    for kind in columns[0]:
        print(f"| {kind} |", " | ".join(column[kind] for column in columns), "|")
