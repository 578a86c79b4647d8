"""A file that comes in many chunks reads as it would in one."""

import errno
import gzip
import json
import tempfile

import polars as pl
import pytest
from data.tables import notes, stream_small_files, upload, values

from goodfit.data.files.cell_source import CellSource
from goodfit.data.files.polars_parser import _cells_per_row
from goodfit.data.opening import open_source
from goodfit.data.progress import listening
from goodfit.data.scratch import ScratchFile
from goodfit.data.threads import tuned
from goodfit.errors import GoodfitError, RowError

N, LATE = 400, 300
COLUMNS = {
    "x": list(range(N)),
    "g": ["ab"[i % 2] for i in range(N)],
    "y": [i % 7 for i in range(N)],
}


@pytest.fixture(autouse=True)
def _streamed(monkeypatch):
    stream_small_files(monkeypatch)


def text(late_line=None, separator=","):
    lines = [separator.join(map(str, row)) for row in zip(*COLUMNS.values(), strict=True)]
    if late_line is not None:
        lines[LATE] = late_line
    return "\n".join([separator.join(COLUMNS), *lines, ""])


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data.csv").write_text(text())
    return tmp_path / "data.csv"


@pytest.mark.parametrize(
    "data",
    [
        text().encode(),
        text(separator="  ").replace("\n", " \r\n ").encode(),
        text().replace("\n", "\r").encode(),
        text().replace("\n", "\r\n").encode("utf-16"),
        text().replace("a", '"a"').encode(),
        text().replace("5\n", "5\n\n,,\n").encode(),
        text().replace("5\n", "5\n,,\n").encode(),
        f"Title\n\n{text()}\nSource: a, b, c, d\n".encode(),
        gzip.compress(text().encode()),
        pl.DataFrame(COLUMNS).write_ndjson().encode(),
    ],
    ids=range(10),
)
def test_every_layout_streams_and_any_columns_give_the_same_rows(data):
    assert values(upload(data)) == COLUMNS
    for name in COLUMNS:
        assert values(upload(data), name) == {name: COLUMNS[name]}


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("300;a;2.5", "y", 2.5),
        ("300;a;2,5", "y", 2.5),
        ("300;a;?", "y", None),
        ("300;a", "y", None),
        ("300;new;1", "g", "new"),
        ("300; b ;1", "g", "b"),
        ("300;Größe;1", "g", "Größe"),
        ('300;"two;\nlines";1', "g", "two;\nlines"),
        ('300;5" pipe;1', "g", '5" pipe'),
    ],
)
def test_what_first_comes_late(line, name, expected):
    column = values(upload(text(line, ";").encode()), name)[name]
    assert column == [*COLUMNS[name][:LATE], expected, *COLUMNS[name][LATE + 1 :]]


def test_a_late_typo_names_its_line_and_row():
    source = upload("Title\n" + text("300,a,4o").replace("\n100,", "\n\n100,"))
    with pytest.raises(RowError, match=r"'4o' in row 301 \(line 304\)"):
        values(source)
    assert source.locate(N) == f"line {N + 3}"


def test_a_late_typo_in_json_lines():
    rows = [{"x": "4o" if i == LATE else i} for i in range(N)]
    with pytest.raises(RowError, match=r"'4o' in row 301 \(line 301\)"):
        values(upload("\n".join(map(json.dumps, rows))))


@pytest.mark.parametrize("names", [["x"], ["y"], ["x", "g", "y"]])
def test_a_late_row_with_a_cell_too_many(names):
    with pytest.raises(GoodfitError, match="Line 302 has 4 values"):
        values(upload(text("300,a,1,5")), *names)
    with pytest.raises(GoodfitError, match="Line 303 has 4 values"):
        values(upload(text("300,a\n300,a,1,5")), *names)


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("1,234", "0,5", 1.234, 0.5),
        ("1,234", "1,234.5", 1234, 1234.5),
        ("02/01/1970", "25/01/1970", 1, 24),
        ("", "word", None, "word"),
        ("1970-01-01 00:01:00", "1970-01-01T00:00:01.5Z", 60, 1.5),
    ],
)
def test_evidence_that_comes_late(early, late, first, last):
    cells = [early] * LATE + [late] * (N - LATE)
    column = values(upload("n;x\n" + "".join(f"1;{cell}\n" for cell in cells)))["x"]
    assert column == [first] * LATE + [last] * (N - LATE)


def test_late_notes_are_kept():
    assert "'?' was read as missing" in notes(upload(text("300,a,?")))
    assert "Row 401 is labelled like a total" in notes(upload(text() + "1,Total,2\n"))


@pytest.fixture
def scans(monkeypatch):
    """The columns of each scan that parses the file."""
    seen, stream = [], CellSource.stream
    monkeypatch.setattr(CellSource, "stream", lambda s, c: seen.append(c) or stream(s, c))
    return seen


def test_later_scans_come_from_a_copy_that_has_no_name(path, scans, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    source = open_source(path)
    with tuned(block_rows=17):
        for _ in range(5):
            assert values(source, "x", "g") == {"x": COLUMNS["x"], "g": COLUMNS["g"]}
        assert values(source) == values(source) == COLUMNS
    assert scans == [["x", "g"], ["x", "g", "y"]]
    assert list(tmp_path.iterdir()) == [path]
    sample = source.sample(["x"], 50)
    assert sample.columns["x"].tolist() == list(sample.row_numbers() - 1) == list(range(0, N, 9))


def test_a_full_disk_only_costs_time(path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(ScratchFile, "append", refuse)
    source = open_source(path)
    assert [values(source) for _ in range(3)] == [COLUMNS] * 3


def test_a_large_file_that_changes_is_refused(path):
    source = open_source(path)
    values(source, "x")
    path.write_text(text("300,a,66"))
    with pytest.raises(GoodfitError, match="has changed"):
        values(source)


def test_long_standard_input_can_be_scanned_again(path, monkeypatch):
    with path.open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        source = open_source("-")
    assert values(source) == values(source) == COLUMNS


@pytest.mark.parametrize("kind", ["csv", "parquet", "lazy"])
def test_blocks_carry_their_positions_and_progress_is_reported(tmp_path, kind):
    frame = pl.DataFrame(COLUMNS)
    if kind != "lazy":
        getattr(frame, f"write_{kind}")(tmp_path / "data")
    source = open_source(frame.lazy() if kind == "lazy" else tmp_path / "data")
    reports = []
    with tuned(block_rows=30), listening(reports.append):
        blocks = list(source.map(lambda block: block, ["x"]))
    assert all(list(b.row_numbers() - 1) == b.columns["x"].tolist() for b in blocks)
    assert max(block.size for block in blocks) <= 30
    assert reports[-2][:2] == (N, None if kind == "lazy" else 1) and reports[-1].finished
    assert sum(source.map(lambda block: block.size, [])) == N


def test_a_lazy_frame_that_fails():
    lazy = pl.LazyFrame({"x": ["1", "a"]}).with_columns(pl.col("x").cast(pl.Float64))
    with pytest.raises(GoodfitError, match="lazy frame cannot be read"):
        values(lazy)


def test_separators_and_line_ends_within_quotes_are_not_counted():
    line = '1,"' + "a,\n" * 50 + '""b""",2\n'
    assert _cells_per_row((line + "1,2\n").encode() * 40, ",").tolist() == [3, 2] * 40


def test_a_code_page_that_shows_only_past_what_is_held_is_asked_for():
    late = text("300,Größe,1")
    assert values(upload(late.encode()))["g"][LATE] == "Größe"
    with pytest.raises(GoodfitError, match="encoding='cp1252'"):
        values(upload(late.encode("cp1252")))


def test_a_last_row_of_totals_that_is_excluded_needs_no_note():
    source = upload(text() + "1,Total,2\n")
    values(source)
    assert source.notes(["x"], [N]) and not source.notes(["x"], [N + 1])
