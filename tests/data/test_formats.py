"""Workbooks, JSON, Parquet, Arrow, globs, standard input, and what gf.read shows."""

import datetime
import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from click.testing import CliRunner
from data.tables import notes, upload, values

from goodfit.api.reading import read
from goodfit.cli import main
from goodfit.data.opening import open_source
from goodfit.data.passthrough import beside
from goodfit.errors import GoodfitError

TABLE = {"g": ["a", "b", None], "x": [1.5, None, 1.2345678901234e-7]}
FRAME = pl.DataFrame(TABLE)


@pytest.mark.parametrize(
    "writer", ["csv", "parquet", "ipc", "ipc_stream", "json", "ndjson", "excel"]
)
def test_each_format_whatever_the_file_is_called(tmp_path, writer):
    buffer = io.BytesIO()
    getattr(FRAME, f"write_{writer}")(buffer)
    path = tmp_path / "data [1].txt"
    path.write_bytes(buffer.getvalue())
    assert values(path) == values(upload(buffer.getvalue())) == TABLE


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_json_as_pandas_writes_it(orient):
    text = FRAME.head(2).to_pandas().to_json(orient=orient)
    assert values(upload(text), "g", "x") == {"g": ["a", "b"], "x": [1.5, None]}


def test_nested_and_broken_json():
    assert values(upload('[{"a": {"b": 1}}, {"a": {"b": 2}}]')) == {"a.b": [1, 2]}
    assert values(upload('```json\n// two\n{"x": [1, 2]}\n```')) == {"x": [1, 2]}
    with pytest.raises(GoodfitError, match="Line 3 is not valid JSON"):
        upload('{"x": 1}\n{"x": 2}\n{"x": \n')


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Exported from the lab")
        sheet = book.add_worksheet("Run 1")
        day = book.add_format({"num_format": "dd/mm/yy"})
        sheet.write("B2", "A title")
        sheet.write_row("B4", ["day", "y", "typo"])
        for row, (y, typo) in enumerate([(1.234, 1), ("n/a", 2), (3, "3x")]):
            sheet.write_datetime(4 + row, 1, datetime.date(1970, 1, 2 + row), day)
            sheet.write_row(4 + row, 2, [y, typo])
        sheet.write("B9", "Source: the lab")
        book.add_worksheet("Run 2").write_column("A1", ["z", 7])
    return tmp_path / "book.xlsx"


def test_a_sheet_with_a_title_dates_and_a_footnote(workbook):
    assert values(workbook, "day", "y") == {"day": [1, 2, 3], "y": [1.234, None, 3]}
    assert "Read sheet 2 of 3" in " ".join(read(workbook).notes)
    with pytest.raises(GoodfitError, match=r"'3x' in row 3 \(sheet row 7\)"):
        values(workbook)


def test_choosing_a_sheet(workbook):
    assert values(read(workbook, sheet="run 2")) == values(read(workbook, sheet=3)) == {"z": [7]}
    with pytest.raises(GoodfitError, match="Did you mean 'Run"):
        read(workbook, sheet="Run2")


def test_ods():
    name = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="2.5"/>'
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in (name, number))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<d><table:table table:name="S">{rows}</table:table></d>')
    assert values(upload(buffer.getvalue())) == {"x": [2.5]}


def test_a_glob_is_one_table_in_natural_order(tmp_path):
    (tmp_path / "part10.csv").write_text("Title\nX;day\n3;25/01/1970\n")
    (tmp_path / "part2.csv").write_text("day,x\n02/01/1970,1\n03/01/1970,2\n")
    source = open_source(tmp_path / "part*.csv")
    assert values(source) == {"day": [1, 2, 24], "x": [1, 2, 3]}
    assert source.locate(3) == f"line 3 of '{tmp_path / 'part10.csv'}'"
    assert "part10.csv: Skipped 1 line" in notes(source)
    (tmp_path / "part11.csv").write_text("z\n1\n")
    with pytest.raises(GoodfitError, match=r"part11\.csv' has no column 'x'"):
        values(tmp_path / "part*.csv", "x")


def test_a_glob_of_parquet_files(tmp_path):
    pl.DataFrame({"x": [1], "g": ["a"]}).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"g": ["b"], "x": [2.5]}).write_parquet(tmp_path / "2.parquet")
    assert values(tmp_path / "*.parquet") == {"x": [1, 2.5], "g": ["a", "b"]}
    pl.DataFrame({"g": ["c"]}).write_parquet(tmp_path / "3.parquet")
    assert "3.parquet' has no column 'x'" in notes(open_source(tmp_path / "*.parquet"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("dta.csv", "Did you mean 'data.csv'"), ("*.tsv", "No file matches"), ("", "is a folder")],
)
def test_a_path_that_leads_nowhere(tmp_path, name, message):
    (tmp_path / "data.csv").touch()
    with pytest.raises(GoodfitError, match=message):
        open_source(tmp_path / name)


@pytest.mark.parametrize(
    "options",
    [{"decimal": ";"}, {"dates": "x"}, {"separator": "ab"}, {"header": -1}, {"encoding": "hex"}],
)
def test_a_wrong_option(options):
    with pytest.raises(GoodfitError, match=next(iter(options))):
        read(io.StringIO("x\n1"), **options)


def test_a_small_file_is_out_of_reach_of_later_edits(tmp_path):
    FRAME.write_csv(tmp_path / "data.csv")
    source = open_source(tmp_path / "data.csv")
    (tmp_path / "data.csv").unlink()
    assert values(source) == TABLE


def test_columns_reports_a_bad_column_and_counts_the_others():
    text = "g;x;y\na;1,5;1\n;?;2\nb;2;3e\n"
    result = CliRunner().invoke(main, ["columns", "-", "--json"], input=text)
    shown = json.loads(result.stdout)
    assert shown["n"] == 3
    assert [tuple(column.values()) for column in shown["columns"]] == [
        ("g", "text", 1),
        ("x", "number", 1),
        ("y", "number", None),
    ]
    assert "'3e' in row 3 (line 4)" in shown["notes"][0]
    assert "y       number  unreadable" in repr(read(io.StringIO(text)))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (upload("id,x\n007,1\n1.50,2\nNA,3\n"), ["007", "1.50", "NA"]),
        (pl.DataFrame({"id": [2**60 + 1, None, 3]}), [2**60 + 1, None, 3]),
        (pl.LazyFrame({"id": [2**60 + 1, None, 3]}), [2**60 + 1, None, 3]),
        ({"id": ["007", None, "b"]}, ["007", None, "b"]),
    ],
)
def test_kept_columns_stay_as_they_were_written(data, expected):
    frames = [pl.DataFrame({"predicted": [1.0]}), pl.DataFrame({"predicted": [2.0, 3.0]})]
    joined = pl.concat(beside(open_source(data), ["ID"], frames))
    assert joined.to_dict(as_series=False) == {"id": expected, "predicted": [1, 2, 3]}


def test_a_stored_number_is_not_taken_for_thousands_beside_a_typed_comma():
    cells = [1.234, "2,5", 2.345]
    with xlsxwriter.Workbook(book := io.BytesIO()) as sheets:
        sheets.add_worksheet().write_column(0, 0, ["y", *cells])
    for data in (book.getvalue(), json.dumps({"y": cells})):
        with pytest.raises(GoodfitError, match="decimal point, but has '2,5' in row 2"):
            values(upload(data))


def test_a_list_of_numpy_times_in_nanoseconds_is_in_seconds():
    moments = list(np.array(["1970-01-02", "1970-01-03"], "datetime64[ns]"))
    assert values({"t": moments}) == {"t": [86_400, 172_800]}


def test_json_lines_with_bare_returns():
    assert values(upload('{"x": 1}\r{"x": 2}\r')) == {"x": [1, 2]}
