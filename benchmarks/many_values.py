"""Text with very many distinct values, beside the same keys as integers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import Result, duration, main, median_times

import goodfit as gf


def table(rows, groups):
    rng = np.random.default_rng(0)
    x, key = rng.normal(size=rows), rng.permutation(rows) % groups
    frame = pl.DataFrame({"x": x, "y": x + rng.normal(size=rows), "key": key, "half": key % 2})
    return frame.with_columns(text="store " + pl.col("key").cast(pl.String))


def at_most(work, call, yardstick, name, most):
    call(), yardstick()
    own, other = median_times([call, yardstick], 3)
    ratio, peer = own / other, f"{duration(other)} {name}"
    return Result(work, duration(own), peer, f"{ratio:.1f}× as long", f"< {most}×", ratio < most)


def groups_from(kind, data, *more_keys):
    text, key = (partial(gf.fit_groups, "y ~ x", data, by=[k, *more_keys]) for k in ("text", "key"))
    return at_most(f"500,000 groups by text, {kind}", text, key, "by integers", 2)


def groups_in_polars():
    return groups_from("Polars", table(2_000_000, 500_000))


def groups_in_pandas():
    return groups_from("pandas", table(2_000_000, 500_000).to_pandas())


def groups_by_two_keys():
    return groups_from("and a second key", table(2_000_000, 500_000), "half")


def groups_in_a_file(kind, write):
    with tempfile.TemporaryDirectory() as folder:
        write(table(2_000_000, 500_000), path := Path(folder, f"table.{kind.lower()}"))
        return groups_from(kind, path)


def groups_in_csv():
    return groups_in_a_file("CSV", pl.DataFrame.write_csv)


def groups_in_parquet():
    return groups_in_a_file("Parquet", pl.DataFrame.write_parquet)


def where_on_an_id():
    long, short = (
        partial(gf.fit, "y ~ x", table(rows, rows), where="text != 'store 5'")
        for rows in (8_000_000, 800_000)
    )
    return at_most("where on a text id, 8M rows", long, short, "a tenth of the rows", 11)


BENCHMARKS = [
    groups_in_polars,
    groups_in_pandas,
    groups_by_two_keys,
    groups_in_csv,
    groups_in_parquet,
    where_on_an_id,
]

if __name__ == "__main__":
    main(BENCHMARKS)
