"""Several Parquet or Arrow files as one table, ordered categories, and Hive partitions."""

import pickle
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.tables import notes, values

import goodfit as gf
from goodfit.data.files.columnar import columnar_source
from goodfit.data.files.content import FileContent
from goodfit.data.files.hive import data_files, partition_values
from goodfit.data.files.options import ReaderOptions
from goodfit.data.opening import open_source
from goodfit.errors import GoodfitError

DAY = 86_400
NOON = pl.Series([datetime(1970, 1, 2, 12)])
DATE = pl.Series([date(1970, 1, 2)])
ORDER = ["low", "mid", "high"]


def written(folder, *columns):
    for number, column in enumerate(columns):
        pl.DataFrame({"v": column, "n": number}).write_parquet(folder / f"{number}.parquet")
    return folder / "*.parquet"


def one_by_one(pattern, name):
    """As workers read: each file alone, under the client's schema."""
    contents = [
        FileContent.of_path(str(path)) for path in sorted(pattern.parent.rglob(pattern.name))
    ]
    schema = pickle.loads(pickle.dumps(columnar_source(contents, ReaderOptions()).file_schema))
    sources = (columnar_source([content], ReaderOptions(), schema) for content in contents)
    return [value for source in sources for value in values(source, name)[name]]


def zoned(zone):
    return NOON.dt.replace_time_zone(zone)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (DATE, NOON, [DAY, 1.5 * DAY]),
        (DATE, zoned("UTC"), [DAY, 1.5 * DAY]),
        (NOON.dt.cast_time_unit("ns"), [datetime(9999, 1, 1)], [1.5 * DAY, 253_370_764_800]),
        (NOON.dt.cast_time_unit("ms"), NOON + timedelta(microseconds=1), [129_600, 129_600.000001]),
        (zoned("UTC"), zoned("Asia/Tokyo"), [1.5 * DAY, 1.5 * DAY - 9 * 3600]),
        (pl.Series([1500]).cast(pl.Duration("ms")), [timedelta(microseconds=5)], [1.5, 5e-6]),
        (pl.Series([-1], dtype=pl.Int8), pl.Series([2**63], dtype=pl.UInt64), [-1, 2**63]),
        ([2**24 + 1], pl.Series([0.5], dtype=pl.Float32), [2**24 + 1, 0.5]),
        ([Decimal("1.5")], [0.125], [1.5, 0.125]),
        (pl.Series(["a"], dtype=pl.Categorical), ["b"], ["a", "b"]),
        ([float("nan")], ["b"], [None, "b"]),
        (pl.Series([None], dtype=pl.String), DATE, [None, 1]),
        ([None], [True], [None, 1]),
    ],
)
def test_types_that_agree_in_meaning_are_converted(tmp_path, first, second, expected):
    pattern = written(tmp_path, first, second)
    assert values(pattern)["v"] == one_by_one(pattern, "v") == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DATE, [5]),
        (NOON, [5.0]),
        ([1], ["1"]),
        ([True], [2]),
        (NOON, zoned("Asia/Tokyo")),
        ([timedelta(1)], [5]),
        (pl.Series(["a"], dtype=pl.Enum("ab")), pl.Series(["a"], dtype=pl.Enum("ba"))),
    ],
)
def test_other_types_are_refused_if_the_column_is_used(tmp_path, first, second):
    pattern = written(tmp_path, first, second)
    assert values(pattern, "n") == {"n": [0, 1]}
    for use in (values, one_by_one):
        with pytest.raises(
            GoodfitError, match=r"'v' .*0\.parquet', .*1\.parquet'.*as_text=\['v'\]"
        ):
            use(pattern, "v")
    with pytest.raises(GoodfitError, match=r"as_text=\['v'\]"):
        gf.fit("n ~ v", pattern)


def test_as_text_settles_numbers_beside_text(tmp_path):
    pattern = written(tmp_path, [1], ["a"])
    assert values(gf.read(pattern, as_text="v"))["v"] == ["1", "a"]


def test_names_may_differ_in_case_and_a_note_names_no_folder(tmp_path):
    pl.DataFrame({"x": [1], "*": [2]}).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"X": [3, 4]}).write_ipc(tmp_path / "2.arrow")
    source = open_source(tmp_path / "*")
    assert values(source, "*") == {"*": [2, None, None]}
    assert values(source) == {"x": [1, 3, 4], "*": [2, None, None]}
    assert notes(source) == "'2.arrow' has no column '*', so its rows lack that value."


def write_stream(frame, path):
    table = pa.table(frame)
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write(table)


def write_polars(method):
    def write(frame, path):
        table = pl.from_pandas(frame).with_columns(pl.col("g").cast(str).cast(pl.Enum(ORDER)))
        getattr(table, method)(path)

    return write


@pytest.mark.parametrize(
    "write",
    [
        pd.DataFrame.to_parquet,
        pd.DataFrame.to_feather,
        lambda f, path: pq.write_table(pa.table(f).replace_schema_metadata(), path, 2),
        write_stream,
        write_polars("write_parquet"),
        write_polars("write_ipc"),
    ],
)
def test_an_ordered_category_keeps_its_order(tmp_path, write):
    levels = pd.Categorical(["high", "mid", "low"] * 2, ORDER, ordered=True)
    write(pd.DataFrame({"g": levels, "y": [9, 4, 1, 11, 6, 3]}), tmp_path / "f")
    coef = gf.fit("y ~ g", tmp_path / "f").coef
    assert list(coef)[1:] == ["gmid", "ghigh"]
    assert list(coef.values()) == pytest.approx([2, 3, 8])


def test_a_dictionary_that_is_not_ordered_declares_nothing(tmp_path):
    pq.write_table(pa.table({"g": pa.array(["b", "a"]).dictionary_encode()}), tmp_path / "1")
    pl.DataFrame({"g": ["b", "a"]}, {"g": pl.Categorical}).write_parquet(tmp_path / "2")
    pl.DataFrame({"g": ["b", "a"]}, {"g": pl.Categorical}).write_ipc(tmp_path / "3")
    assert open_source(tmp_path / "*").column_type("g").declared_levels is None


def test_the_fullest_order_holds_for_all_files(tmp_path):
    parts = (pl.Series(["high"], dtype=pl.Enum(order)) for order in (["low", "high"], ORDER))
    source = open_source(written(tmp_path, *parts, ["other"]))
    assert source.column_type("v").declared_levels == tuple(ORDER)
    assert values(source)["v"] == ["high", "high", "other"]


def test_a_pandas_index_is_marked(tmp_path):
    pd.DataFrame({"x": [1, 2, 3]}, index=[7, 1, 2]).to_parquet(tmp_path / "f")
    assert open_source(tmp_path / "f").index_columns == {"__index_level_0__"}


@pytest.mark.parametrize("writer", ["pyarrow", "polars"])
def test_partition_columns_are_columns(tmp_path, writer):
    table = {
        "y": [1.0, 2.0, 3.0],
        "year": [2023, 2024, 2024],
        "site": [None, "a/b c", "z"],
        "day": [date(1970, 1, 2)] * 3,
        "on": [True, False, True],
    }
    root, keys = tmp_path / "run=1" / "table", list(table)[1:]
    if writer == "pyarrow":
        pq.write_to_dataset(pa.table(table), root, keys)
    else:
        pl.DataFrame(table).write_parquet(root, partition_by=keys, mkdir=True)
    source = open_source(root / "**" / "*.parquet")
    assert values(source) == table | {"day": [1, 1, 1]}
    assert [source.column_type(key).kind for key in keys] == ["number", "text", "date", "boolean"]
    assert values(source, "year")["year"] == one_by_one(root / "*.parquet", "year") == table["year"]


def test_one_type_holds_for_all_partitions_and_a_constant_one_is_set_apart(tmp_path):
    for code in ("007", "x1"):
        (folder := tmp_path / "lr=0.1" / f"code={code}").mkdir(parents=True)
        pl.DataFrame({"y": [1]}).write_parquet(folder / "part.parquet")
    assert one_by_one(tmp_path / "*.parquet", "code") == ["007", "x1"]
    assert open_source(tmp_path / "**" / "*.parquet").index_columns == {"lr"}


def test_the_files_of_a_folder_that_hold_data():
    litter = ["t/_SUCCESS", "t/_metadata", "t/k=1/.p.parquet.crc", "t/_temporary/0/k=1/p.parquet"]
    assert data_files([*litter, "t/k=1/p.parquet", "_2.csv"]) == ["t/k=1/p.parquet", "_2.csv"]
    assert partition_values("a=1/t/k=1/j=%3D/x=y.csv") == {"k": "1", "j": "="}
    with pytest.raises(GoodfitError, match="Delta table"):
        data_files(["t/_delta_log/0.json"])
