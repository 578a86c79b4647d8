"""The table of rows, and the arrays of fitted values and residuals."""

import datetime as dt
import inspect
import io
import rlcompleter

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.cli.commands import predict, rows
from goodfit.data.threads import tuned
from goodfit.model.residuals import FittedModel

OWN = ["row", "observed", "fitted", "residual", "std_residual", "leverage", "cooks_d"]
CSV = "id,t,y\n001,,7\n002,1,1\n003,2,3\n004,9,9\n005,3,2\n006,4,5\n007,5,\n"
NAN = np.nan


@pytest.fixture
def path(tmp_path):
    (tmp_path / "points.csv").write_text(CSV)
    return str(tmp_path / "points.csv")


@pytest.mark.parametrize("block_rows", [1, 2, 100])
@pytest.mark.parametrize("lazy", [False, True])
def test_arrays_and_kept_columns_line_up_with_the_table(path, block_rows, lazy):
    with tuned(block_rows=block_rows):
        data = pl.scan_csv(path, schema_overrides={"id": pl.String}) if lazy else path
        fit = gf.fit("y ~ t", data, exclude=[4])
        assert_allclose(fit.fitted, [NAN, 1.1, 2.2, NAN, 3.3, 4.4, NAN])
        assert_allclose(fit.residuals, [NAN, -0.1, 0.8, NAN, -1.3, 0.6, NAN])
        table = fit.rows(keep="id")
    assert table.columns == ["id", *OWN, "t"]
    assert table["id", "t"].rows() == [("002", 1), ("003", 2), ("005", 3), ("006", 4)]
    assert not fit.fitted.flags.writeable


def test_only_asking_for_an_array_reads_the_rows(path, monkeypatch):
    fit = gf.fit("y ~ t", path)
    first = fit.residuals
    monkeypatch.delattr(FittedModel, "map")
    assert fit.residuals is first
    assert repr(fit) and not {"fitted", "residuals"} & set(fit.to_dict())
    monkeypatch.setattr(FittedModel, "map", lambda *_: pytest.fail("read"), raising=False)
    assert rlcompleter.Completer({"fit": fit}).attr_matches("fit.fitt") == ["fit.fitted"]


def test_a_saved_model_has_no_arrays(path, tmp_path):
    gf.fit("y ~ t", path).save(tmp_path / "model.json")
    loaded = gf.load(tmp_path / "model.json")
    with pytest.raises(gf.GoodfitError, match="saved model holds none"):
        _ = loaded.residuals
    assert "fitted" not in dict(inspect.getmembers(loaded))


@pytest.mark.parametrize(
    "values", [list("abab"), [True, False] * 2, [dt.date(2020, 1, day) for day in (1, 2, 4, 8)]]
)
def test_the_only_predictor_keeps_its_type(values):
    fit = gf.fit("y ~ v", {"v": values, "y": [1, 3, 2, 5]})
    assert fit.rows()["v"].to_list() == fit.rows(keep="v")["v"].to_list() == values
    assert fit.rows(keep="v").columns == ["v", *OWN]


def test_a_time_with_a_zone_stays_the_same_instant():
    import pandas as pd

    times = pd.date_range("2020-01-01", periods=4, tz="Europe/Paris")
    fit = gf.fit("y ~ t", pd.DataFrame({"t": times, "y": [1, 3, 2, 5]}))
    assert fit.rows()["t"].to_list() == fit.rows(keep="t")["t"].to_list() == list(times)


def test_a_predictor_never_replaces_a_column():
    data = {"leverage": [1, 2, 3, 4], "z": [1, 0, 0, 2], "y": [1, 3, 2, 5]}
    table = gf.fit("y ~ leverage", data).rows()
    assert table.columns == [*OWN, "x"] and table["x"].to_list() == data["leverage"]
    assert gf.fit("y ~ leverage + z", data).rows().columns == OWN


def output_of(module, *words):
    return CliRunner().invoke(module.command, words, catch_exceptions=False).stdout


def test_the_commands_agree_with_python(path, tmp_path):
    fit, saved = gf.fit("y ~ t", path), str(tmp_path / "model.json")
    fit.save(saved)
    for words, expected in [
        ((rows, path, "y ~ t", "--dfbetas"), fit.rows(keep="id", dfbetas=True)),
        ((predict, saved, path), fit.predict(path, keep="id")),
    ]:
        text = output_of(*words, "--keep", "id", "--format", "csv")
        assert text.splitlines()[0].split(",") == expected.columns
        assert pl.read_csv(io.StringIO(text), schema=expected.schema).equals(expected)


def test_a_reader_finds_x_beside_y(path):
    assert output_of(rows, path, "y ~ t").split()[:3] == ["row", "t", "observed"]
