"""No output replaces a file that was read."""

import os
import subprocess
import sys
from pathlib import Path

import dask.dataframe as dd
import polars as pl
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main
from goodfit.data.identity import file_identity
from goodfit.data.query_files import dask_input_files, polars_input_files

TABLE = "x,y\n1,1\n2,3\n3,2\n4,5\n5,4\n6,7\n"
WRITERS = {
    "rows": (".csv", lambda fit, path: fit.rows(to=path)),
    "predict": (".csv", lambda fit, path: fit.predict([1], to=path)),
    "save": (".json", lambda fit, path: fit.save(path)),
    "report": (".html", lambda fit, path: fit.report(path)),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("d.csv", "e.csv"):
        Path(name).write_text(TABLE)


def assert_refused(write, path):
    before = {each: each.read_bytes() for each in Path().iterdir() if each.is_file()}
    with pytest.raises(gf.GoodfitError, match="is an input"):
        write(path)
    assert before == {each: each.read_bytes() for each in Path().iterdir() if each.is_file()}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("link", [os.rename, os.symlink, os.link])
def test_under_any_name(writer, link):
    ending, write = WRITERS[writer]
    fit = gf.fit("y ~ x", "d.csv")
    link("d.csv", "other" + ending)
    assert_refused(lambda path: write(fit, path), "~/other" + ending)


def test_however_it_was_fitted():
    with open("d.csv") as text, open("d.csv", "rb") as binary:
        opened = [gf.read(text), gf.read(binary)]
    fits = [
        *(gf.fit("y ~ x", data) for data in (*opened, "*.csv", Path("d.csv"))),
        *(gf.fit("y ~ x", scan("*.csv"), exclude=[2]) for scan in (pl.scan_csv, dd.read_csv)),
        gf.fit("y ~ x", "d.csv", exclude=[2], where="x > 1").with_errors("HC3"),
        gf.fit("y = a*x^b", "d.csv", exclude=[2]),
        gf.rank_curves("y ~ x", "d.csv").best,
    ]
    for fit in fits:
        assert_refused(lambda path, fit=fit: fit.rows(to=path), "d.csv")


def test_the_new_data_and_the_saved_model():
    gf.fit("y ~ x", "d.csv").save("m.json")
    for target in ("e.csv", "m.json"):
        assert_refused(lambda path: gf.load("m.json").predict("e.csv", to=path), target)


def test_data_that_was_edited_or_saved_anew():
    fit = gf.fit("y ~ x", "d.csv")
    Path("d.csv").write_text(TABLE + "7,7\n")
    assert_refused(lambda path: fit.rows(to=path), "d.csv")
    os.replace("e.csv", "d.csv")
    assert_refused(lambda path: fit.rows(to=path), "d.csv")


def test_a_new_file_in_a_deleted_inputs_inode_may_be_replaced():
    fit = gf.fit("y ~ x", "d.csv")
    os.rename("d.csv", "out.csv")  # the same inode for certain, which unlink gives only often
    Path("out.csv").write_text("an earlier output\n")
    fit.rows(to="out.csv")
    fit.rows(to="out.csv")
    assert pl.read_csv("out.csv").height == 6


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [("fit", "--save", "d.json"), ("plot", "-o", "d.svg"), ("report", "-o", "d.html")],
)
def test_a_command_refuses_before_it_fits(command, option, name):
    os.link("d.csv", name)
    done = CliRunner().invoke(main, [command, "d.csv", "y ~ absent", option, name])
    assert done.exit_code == 2 and "is an input" in done.stderr


def test_standard_input():
    with open("d.csv") as stdin:
        command = [sys.executable, "-m", "goodfit", "rows", "-", "-o", "d.csv"]
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert done.returncode == 2 and "is an input" in done.stderr
    assert Path("d.csv").read_text() == TABLE


def test_the_files_of_a_query():
    os.mkdir("parts")
    pl.read_csv("d.csv").write_parquet("parts/p.parquet")
    texts, parquet = set(map(file_identity, ["d.csv", "e.csv"])), {file_identity("parts/p.parquet")}
    joined = pl.scan_csv("*.csv").join(pl.scan_parquet("parts"), on="x")
    assert polars_input_files(joined.map_batches(lambda frame: frame)) == texts | parquet
    assert polars_input_files(pl.LazyFrame({"x": [1]})) == set()
    assert dask_input_files(dd.read_csv("*.csv").assign(z=1)) == texts
    assert dask_input_files(dd.read_parquet("parts")[["x"]]) == parquet
