"""Dask frames and globs of files, on a real cluster of worker processes."""

import json
from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from data.crash import Fatal
from data.tables import values
from distributed import Client, LocalCluster

import goodfit as gf
from goodfit.cli import main
from goodfit.data.opening import open_source
from goodfit.data.passthrough import beside
from goodfit.data.to_polars import frame_of
from goodfit.reducers.block import Block

CUTS = [0, 0, 40, 40, 100, 130, 160, 190, 220, 250, 280, 300]  # two partitions are empty
MODELS = ["y ~ x + g + x:g", "y ~ year + year^2 + year^3"]


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(5)
    x, year = rng.normal(size=300), rng.uniform(2000, 2020, 300)
    g = np.where(np.arange(300) >= 280, "last", rng.choice(["a", "b"], 300))
    y = 2 * x + (g == "b") + (year - 2008) ** 3 / 500 + rng.normal(size=300)
    x[50] = np.nan
    return pd.DataFrame({"x": x, "year": year, "g": g, "y": y})


def parts_of(table):
    return [table.iloc[start:stop] for start, stop in pairwise(CUTS)]


def partitioned(table):
    return dd.from_map(pd.DataFrame, parts_of(table), meta=table.iloc[:0])


@pytest.fixture
def files(table, tmp_path):
    for number, part in enumerate(parts_of(table)):
        part.to_csv(tmp_path / f"part{number}.csv", index=False, na_rep="?")
    return tmp_path / "part*.csv"


def numbers(fit):
    shown = fit if isinstance(fit, dict) else fit.to_dict()
    terms = [row[key] for row in shown["coefficients"] for key in ("estimate", "std_error")]
    return [shown["n"], shown["r2"], shown["rse"], *terms]


@pytest.mark.parametrize("model", MODELS)
def test_a_dask_frame_gives_what_memory_gives(client, table, model):
    expected = numbers(gf.fit(model, table))
    assert numbers(gf.fit(model, partitioned(table))) == pytest.approx(expected, rel=1e-10)


def test_files_on_a_scheduler_give_what_memory_gives(client, table, files):
    arguments = ["fit", str(files), MODELS[0], "--json", "--scheduler", client.scheduler.address]
    shown = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert numbers(shown) == pytest.approx(numbers(gf.fit(MODELS[0], table)), rel=1e-10)
    assert "In 'x', '?' was read as missing." in shown["notes"]


def test_rows_come_back_in_order_with_their_positions(client, table):
    source = open_source(partitioned(table))
    rows = np.concatenate(list(source.map(Block.row_numbers, ["x"])))
    assert rows.tolist() == list(range(1, 301))
    kept = [frame["g"] for frame in beside(source, ["g"], source.map(frame_of, ["y"]))]
    assert [level for part in kept for level in part] == table["g"].tolist()


def test_columns_whose_type_only_some_partitions_show(client):
    parts = [pd.DataFrame({"g": cells}, dtype=object) for cells in ([None], ["a"], [None, "b"])]
    frame = dd.from_map(pd.DataFrame, parts, meta=parts[0].iloc[:0])
    expected = {"g": [None, "a", None, "b"]}
    assert values(frame) == values(frame.astype("category")) == expected


def message_of(model, data):
    with pytest.raises(gf.GoodfitError) as caught:
        gf.fit(model, data)
    return str(caught.value)


def test_a_bad_value_on_a_worker_is_the_same_error(client, table, files):
    spoilt = table.copy()
    spoilt.loc[[205, 290], "y"] = np.inf
    assert "row 206" in message_of("y ~ x", spoilt)
    assert message_of("y ~ x", partitioned(spoilt)) == message_of("y ~ x", spoilt)

    with files.with_name("part8.csv").open("a") as file:
        file.write("1,2010,a,2..5\n")
    on_cluster = message_of("y ~ x", gf.read(files, scheduler=client.scheduler.address))
    assert "'2..5' in row 251 (line 32 of" in on_cluster
    assert on_cluster == message_of("y ~ x", files)


def test_a_worker_that_dies_in_mid_run(client, table, tmp_path):
    tally = tmp_path / "tally"
    # The first time is for counting the rows, and the second is in the fold itself.
    frame = dd.from_map(Fatal(str(tally), 2), parts_of(table), meta=table.iloc[:0])
    workers = set(client.nthreads())
    fit = gf.fit(MODELS[0], frame)
    assert tally.stat().st_size > 2 and workers - set(client.nthreads())
    assert numbers(fit) == pytest.approx(numbers(gf.fit(MODELS[0], table)), rel=1e-10)


def test_a_worker_with_another_version_is_refused(client, table):
    odd = min(client.nthreads())
    client.run(lambda: setattr(gf, "__version__", "0.0.1"), workers=[odd])
    try:
        with pytest.raises(gf.GoodfitError, match=rf"{odd} has goodfit 0\.0\.1.*same version"):
            gf.fit("y ~ x", partitioned(table))
    finally:
        client.run(lambda: delattr(gf, "__version__"), workers=[odd])


def test_so_is_one_that_joins_later(client, table, monkeypatch):
    fit = gf.fit("y ~ x", partitioned(table))
    monkeypatch.setattr("goodfit.data.dask_frames._version", lambda: "9.9")
    with pytest.raises(gf.GoodfitError, match=r"A worker has goodfit .* the client has 9\.9"):
        fit.rows()
