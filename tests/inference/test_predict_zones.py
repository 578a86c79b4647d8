"""A time with no zone is refused by a model that was fitted in one."""

import io
from datetime import datetime

import pandas as pd
import polars as pl
import pytest

import goodfit as gf

HOURS = pd.date_range("2024-01-01", periods=4, freq="h")


@pytest.mark.parametrize("is_saved", [False, True])
def test_naive_times_are_refused(tmp_path, is_saved):
    fit = gf.fit("y ~ t", pd.DataFrame({"t": HOURS.tz_localize("Asia/Tokyo"), "y": [0, 1, 2, 3]}))
    if is_saved:
        fit.save(tmp_path / "model.json")
        fit = gf.load(tmp_path / "model.json")
    naive = {"t": [datetime(2024, 1, 1)]}
    text = gf.read(io.StringIO("t\n2024-01-01 00:00\n"))
    for new in (naive, pd.DataFrame(naive), pl.DataFrame(naive), text):
        with pytest.raises(gf.GoodfitError, match="time zone"):
            fit.predict(new)
    utc = pd.DataFrame({"t": HOURS[:1].tz_localize("UTC")})
    for new in (utc, pl.from_pandas(utc), gf.read(io.StringIO("t\n2024-01-01T00:00Z\n"))):
        assert fit.predict(new)["predicted"][0] == pytest.approx(9)


def test_a_date_alone_is_midnight():
    fit = gf.fit("y ~ t", pd.DataFrame({"t": HOURS, "y": [0, 1, 2, 3]}))
    new = gf.read(io.StringIO("t\n2024-01-02\n"))
    assert fit.predict(new)["predicted"][0] == pytest.approx(24)
