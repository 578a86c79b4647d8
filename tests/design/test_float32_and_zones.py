"""Conditions keep the rows that pandas keeps, and labels show values as they were given."""

from datetime import datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import goodfit as gf

Y = [1.0, 2, 4, 8, 16, 32]
FLOATS = pd.DataFrame({"d": np.float32([0.1, 0.1, 0.2, 0.2, 0.7, 0.7]), "y": Y})
HOURS = pd.to_datetime(["2024-03-01 23:00", "2024-03-02 00:00", "2024-03-02 10:00"]).repeat(2)
TOKYO = pd.DataFrame({"t": HOURS.tz_localize("Asia/Tokyo"), "y": Y})


@pytest.fixture(params=["pandas", "nullable", "on arrow", "polars", "arrow", "parquet", "dask"])
def held(request, tmp_path):
    def parquet(frame):
        frame.to_parquet(path := tmp_path / "table.parquet")
        return path

    return {
        "pandas": pd.DataFrame,
        "nullable": pd.DataFrame.convert_dtypes,
        "on arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        "polars": pl.from_pandas,
        "arrow": pa.table,
        "parquet": parquet,
        "dask": lambda frame: pytest.importorskip("dask.dataframe").from_pandas(frame, 2),
    }[request.param]


def rows_kept(table, where):
    return gf.fit("y ~ 1", table, where=where).rows()["observed"].to_list()


@pytest.mark.parametrize(
    "where", ["d != 0.1", "d > 0.1", "0.7 <= d", "d - 0.1 > 0", "abs(-d) == 0.2", "2*d <= 0.4"]
)
def test_float32_conditions(held, where):
    assert rows_kept(held(FLOATS), where) == FLOATS.y[eval(where, {"d": FLOATS.d})].tolist()


def test_float32_in_terms_and_labels(held):
    table = held(FLOATS)
    assert rows_kept(table, "d %in% c(0.1, 0.7)") == [1, 2, 16, 32]
    assert gf.fit("y ~ I(d > 0.1)", table).coef["(Intercept)"] == pytest.approx(1.5)
    fit = gf.fit("y ~ factor(d, levels = c(0.7, 0.2, 0.1))", table)
    assert fit.predict([0.1, 0.7])["predicted"].to_list() == pytest.approx([1.5, 24])
    assert fit.cross_validate(k=6).n == 6
    assert gf.fit_groups("y ~ 1", table, by="d")["d"].to_list() == [0.1, 0.2, 0.7]


def test_levels_that_were_widened_from_float32_still_match_it():
    fit = gf.fit("y ~ factor(d)", FLOATS.astype(float))
    assert fit.predict(FLOATS)["predicted"].to_list() == pytest.approx([1.5, 1.5, 6, 6, 24, 24])


def test_a_time_is_on_its_columns_clock(held):
    table = held(TOKYO)
    for where in ('t >= "2024-03-02"', '"2024-03-02" <= t', 't >= "2024-03-01 15:00+00:00"'):
        assert rows_kept(table, where) == TOKYO.y[TOKYO.t >= "2024-03-02"].tolist() == Y[2:]
    assert rows_kept(table, 't %in% c("2024-03-02")') == [4, 8]
    assert gf.fit_groups("y ~ 1", table, by="t")["t"].dt.hour().to_list() == [23, 0, 10]


@pytest.mark.parametrize("zone", ["dateutil/Asia/Tokyo", timezone(timedelta(hours=9))])
def test_other_kinds_of_zone(zone):
    times = HOURS.tz_localize(zone)
    for column in (times, list(times.to_pydatetime())):
        table = {"t": column, "y": Y}
        assert rows_kept(table, 't >= "2024-03-02"') == Y[2:]
        assert gf.fit_groups("y ~ 1", table, by="t")["t"][1] == times[2]


def test_local_times_as_levels(tmp_path):
    fit = gf.fit("y ~ factor(t)", TOKYO)
    assert list(fit.coef)[1] == "factor(t)2024-03-02T00:00:00+09:00"
    fit.save(path := tmp_path / "model.json")
    elsewhere = {"t": TOKYO.t.dt.tz_convert("America/Lima")[2:3]}
    for model in (fit, gf.load(path)):
        assert model.predict(elsewhere)["predicted"][0] == pytest.approx(6)


@pytest.mark.parametrize("time", ["2024-03-31 02:30", "2024-10-27 02:30"])
def test_a_time_that_the_clocks_skip_or_repeat_is_refused(time):
    table = {"t": pl.Series([datetime(2024, 1, 1)] * 6).dt.replace_time_zone("Europe/Oslo"), "y": Y}
    with pytest.raises(gf.GoodfitError, match="clocks change"):
        rows_kept(table, f't < "{time}"')
