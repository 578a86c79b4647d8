"""A cell's value does not depend on the chunk, file or worker that it falls in."""

import os
import random

import numpy as np
import pytest
from data.messy_tables import messy_table, outcome, write_parts
from data.tables import stream_small_files, upload, values

import goodfit as gf
from goodfit.data import dask_files as cluster_files
from goodfit.data.files import file_set
from goodfit.data.files.file_set import FileSet
from goodfit.errors import GoodfitError, RowError


@pytest.fixture
def local_workers(monkeypatch):
    """Dask's threads stand for a cluster. test_cluster.py has real worker processes."""
    monkeypatch.setattr(cluster_files, "_connect", lambda _: None)


@pytest.mark.parametrize("seed", range(int(os.environ.get("GOODFIT_SEEDS", 60))))
def test_any_cut_gives_the_same_values_or_the_same_error(
    seed, tmp_path, monkeypatch, local_workers
):
    monkeypatch.setattr(file_set, "MOST_LEADING", 50)
    lines, rng = messy_table(seed), random.Random(seed)
    text, names = "\n".join([*lines, ""]), rng.choice([["a"], ["b"], ["n", "a", "b"]])
    pattern = write_parts(tmp_path / "parts", lines, seed)
    whole = outcome(lambda: upload(text), names)
    assert outcome(lambda: pattern, names) == whole
    stream_small_files(monkeypatch, chunk=rng.choice([1, 40, 300, 900]))
    assert outcome(lambda: upload(text), names) == whole
    assert outcome(lambda: pattern, names) == whole
    assert outcome(lambda: gf.read(pattern, scheduler="local"), names) == whole


def german(number):
    return f"{number:,}".replace(",", ".")


@pytest.mark.parametrize("files", [1, 3])
def test_sorted_whole_numbers_with_thousands_points(tmp_path, files):
    y = np.concatenate([np.arange(1_000) // 2 + 450, np.arange(59_000) * 17 + 1_014])
    for index, rows in enumerate(np.array_split(np.arange(len(y)), files)):
        lines = (f"{row};{german(y[row])}\n" for row in rows.tolist())
        (tmp_path / f"{index}.csv").write_text("x;y\n" + "".join(lines))
    fit = gf.fit("y ~ x", tmp_path / "*.csv")
    assert fit.coef["x"] == pytest.approx(np.polyfit(np.arange(len(y)), y, 1)[0], rel=1e-10)


@pytest.mark.parametrize("proof_in", ["x", "y"])
def test_a_decimal_comma_midway_decides_the_last_row(monkeypatch, proof_in):
    stream_small_files(monkeypatch, chunk=5_000)
    rows = [{"x": "1", "y": "2"} for _ in range(6_000)]
    rows[3_000][proof_in], rows[-1]["y"] = "7,5", "1.234"
    read = values(upload("x;y\n" + "".join("{x};{y}\n".format(**row) for row in rows)))
    assert (read[proof_in][3_000], read["y"][-1]) == (7.5, 1234)


@pytest.mark.parametrize("first", ["$5", "5"])
def test_dollars_in_one_file_and_euros_in_the_next(tmp_path, first):
    (tmp_path / "1.csv").write_text("x,y\n" + f"1,{first}\n" * 1_500 + "2,$6\n")
    (tmp_path / "2.csv").write_text("x,y\n3,€7\n")
    with pytest.raises(RowError, match="'€7' in row 1502"):
        gf.fit("y ~ x", tmp_path / "*.csv")


def test_a_plain_large_file_is_parsed_once(monkeypatch):
    stream_small_files(monkeypatch, chunk=5_000)
    rng, scans, pieces = np.random.default_rng(0), [], FileSet.pieces
    text = "x,k,y\n" + "".join(f"{a},{i},{b}\n" for i, (a, b) in enumerate(rng.random((3_000, 2))))

    def counted(files, wanted, read_ahead=True):
        scans.append(read_ahead)
        return pieces(files, wanted, read_ahead)

    monkeypatch.setattr(FileSet, "pieces", counted)
    assert gf.fit("y ~ x + k", upload(text)).n == 3_000
    assert scans.count(True) == 1


def test_an_error_from_a_misread_value_is_not_reported(monkeypatch):
    stream_small_files(monkeypatch, chunk=2_000)
    cells = ["3", "5"] * 600 + ["1.014", "7"] * 400 + ["1.000.610"]
    text = "x\ty\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells))
    assert gf.fit("log(y - 2) ~ x", upload(text)).n == len(cells)


ROWS = [f"{name},{i % 7 + 1},{i * i % 11 + 1}" for i, name in enumerate(["a", "b", "c"] * 200)]
SUMS = [sum(int(row.split(",")[at]) for row in ROWS) for at in (1, 2)]


@pytest.mark.parametrize("label", ["Total", "Everywhere", ""])
@pytest.mark.parametrize("place", [0, len(ROWS)])
@pytest.mark.parametrize("scheduler", [None, "local"])
def test_a_total_in_each_large_file(tmp_path, monkeypatch, local_workers, label, place, scheduler):
    stream_small_files(monkeypatch)
    lines = [*ROWS[:place], f"{label},{SUMS[0]},{SUMS[1]}", *ROWS[place:]]
    for name in "12":
        (tmp_path / f"{name}.csv").write_text("\n".join(["g,x,y", *lines, ""]))
    fit = gf.fit("y ~ x", gf.read(tmp_path / "*.csv", scheduler=scheduler))
    left_out = set(range(1, 2 * len(lines) + 1)) - set(fit.rows()["row"])
    assert left_out == {place + 1, len(lines) + place + 1}


@pytest.mark.parametrize("choice", [{"exclude": [902]}, {"where": "x != 70"}])
@pytest.mark.parametrize("scheduler", [None, "local"])
def test_a_bad_cell_in_a_row_left_out(tmp_path, monkeypatch, local_workers, choice, scheduler):
    stream_small_files(monkeypatch)
    (tmp_path / "1.csv").write_text("\n".join(["g,x,y", *ROWS, ""]))
    (tmp_path / "2.csv").write_text("\n".join(["g,x,y", *ROWS[:301], "a,70,oops", *ROWS, ""]))
    table = gf.read(tmp_path / "*.csv", scheduler=scheduler)
    assert gf.fit("y ~ x", table, **choice).summary().to_dict()["n"] == 1_501
    for other in ({}, {"exclude": [901]}, {"where": "y > 0"}):
        with pytest.raises(RowError, match="'oops' in row 902"):
            gf.fit("y ~ x", table, **other)


@pytest.mark.parametrize("between", ["\n", "\nSecond part\n", ""])
@pytest.mark.parametrize("chunk", [1, 500, 10**6])
def test_a_second_table_far_down(monkeypatch, between, chunk):
    stream_small_files(monkeypatch, chunk)
    text = "\n".join(["g,x,y", *ROWS, f"{between}g,x,y", *ROWS[:300], ""])
    line = len(ROWS) + 2 + between.count("\n")
    for name in "gx":
        with pytest.raises(GoodfitError, match=f"the second begins on line {line}"):
            values(upload(text), name)
    assert [len(values(upload(text, table=n))["x"]) for n in (1, 2)] == [600, 300]


@pytest.mark.parametrize("files", [1, 2])
def test_a_json_key_that_first_appears_late(tmp_path, monkeypatch, files):
    stream_small_files(monkeypatch)
    lines = ['{"x": 1}\n'] * 1_200 + ['{"x": 2, "z": 5, "w": {"k": "a"}}\n'] + ['{"x": 3}\n'] * 99
    for index, part in enumerate(np.array_split(lines, files)):
        (tmp_path / f"{index}.jsonl").write_text("".join(part))
    read = values(tmp_path / "*.jsonl")
    assert read["z"] == [None] * 1_200 + [5] + [None] * 99
    assert read["w.k"][1_200] == "a"


def test_long_ids_stay_apart_in_every_chunk(monkeypatch):
    stream_small_files(monkeypatch)
    ids = [2**60 + 1, 2**60 + 2]
    for first in ("1", "1.5"):
        lines = (f"{ids[i % 2]},{i % 2 * 10 + i % 3}\n" for i in range(1_500))
        source = upload(f"id,y\n{first},0\n" + "".join(lines))
        fit = gf.fit("y ~ factor(id)", source, exclude=[1])
        assert fit.coef == pytest.approx({"(Intercept)": 1, f"factor(id){ids[1]}": 10})
        assert gf.fit("y ~ 1", source, where=f"id == {ids[1]}").n == 750


@pytest.mark.parametrize("scheduler", [None, "local"])
def test_files_with_unlike_rows_of_units(tmp_path, local_workers, scheduler):
    (tmp_path / "1.csv").write_text("x,y,z\ns,kg,m\n1,2,1\n2,4,1\n3,7,2\n")
    (tmp_path / "2.csv").write_text("x,y,z\ns,kg,cm\n4,8,300\n5,9,400\n6,12,200\n")
    table = gf.read(tmp_path / "*.csv", scheduler=scheduler)
    assert gf.fit("y ~ x", table).n == 6
    with pytest.raises(GoodfitError, match="'z' is in 'm' in the first file, but in 'cm'"):
        gf.fit("y ~ z", table)


@pytest.mark.parametrize("names", ["12", "21"])
@pytest.mark.parametrize("scheduler", [None, "local"])
def test_files_whose_separators_suggest_unlike_marks(tmp_path, local_workers, names, scheduler):
    (tmp_path / f"{names[0]}.csv").write_text("x,y\n1.5,2\n2.25,4\n3.5,7\n")
    (tmp_path / f"{names[1]}.csv").write_text("x;y\n4,125;8\n5,250;11\n6,375;12\n")
    with pytest.raises(RowError, match="'4,125', which is ambiguous"):
        gf.fit("y ~ x", gf.read(tmp_path / "*.csv", scheduler=scheduler))


@pytest.mark.parametrize("scheduler", [None, "local"])
def test_a_bad_cell_in_the_column_of_a_condition(tmp_path, local_workers, scheduler):
    (tmp_path / "1.csv").write_text("\n".join(["g,x,y", *ROWS, ""]))
    (tmp_path / "2.csv").write_text("\n".join(["g,x,y", *ROWS, "a,oops,1", *ROWS, ""]))
    with pytest.raises(RowError, match="'oops' in row 1201"):
        gf.fit("y ~ x", gf.read(tmp_path / "*.csv", scheduler=scheduler), where="x > 1")
