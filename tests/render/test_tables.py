import json
import math

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from goodfit.errors import GoodfitError
from goodfit.render.dispatch import render_document
from goodfit.render.tables import frame_table, frame_text, write_frames

FRAME = pl.DataFrame({"row": [1, 2, 3], "^a.*$": [-0.5, None, 1 / 3], "g": ["a", "温", "c,d"]})
READERS = {
    "csv": pl.read_csv,
    "tsv": lambda path: pl.read_csv(path, separator="\t"),
    "parquet": pl.read_parquet,
    "arrow": pl.read_ipc,
    "jsonl": pl.read_ndjson,
    "json": lambda path: pl.DataFrame(json.loads(path.read_text())["rows"]),
}


def parts():
    return iter([FRAME[:0], FRAME[:2], FRAME[:0], FRAME[2:]])


@pytest.mark.parametrize("suffix", READERS)
def test_frames_come_back_as_one_table(suffix, tmp_path):
    path = tmp_path / f"out.{suffix}"
    write_frames(parts(), path)
    back = READERS[suffix](path)
    assert (back.columns, back.rows()) == (FRAME.columns, FRAME.rows())


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow"])
@pytest.mark.parametrize("failure", [GoodfitError, KeyboardInterrupt])
def test_a_failure_part_way_leaves_the_old_file(suffix, failure, tmp_path):
    def failing():
        yield FRAME
        raise failure("bad row")

    path = tmp_path / f"out.{suffix}"
    path.write_text("old")
    with pytest.raises(failure, match="bad row"):
        write_frames(failing(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_overwriting_keeps_the_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.arrow", tmp_path / "link.arrow"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_frames(FRAME, link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert_frame_equal(pl.read_ipc(real), FRAME)


@pytest.mark.parametrize(("name", "message"), [("a.doc", "'.csv'"), ("no/a.csv", "Cannot write")])
def test_a_bad_path_is_refused(name, message, tmp_path):
    with pytest.raises(GoodfitError, match=message):
        write_frames(FRAME, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_streamed_csv_is_as_inert_as_a_document(kind):
    cells = ["=1+1", "-3", "-3x", " +a", "\ta", "a\x1b[0m", "-3\n", None]
    frame = pl.DataFrame({"@a": pl.Series(cells, dtype=kind), "b": [-1.5] * 7 + [math.nan]})
    streamed = "".join(frame_text(frame, "csv"))
    assert streamed == render_document([frame_table(frame)], "csv") + "\n"
    assert streamed.startswith("'@a,b\n'=1+1,-1.5\n-3,-1.5\n'-3x,-1.5\n")


def test_json_is_strict():
    frame = pl.DataFrame({"a": [math.nan, math.inf], "b": ["\x9b", "😀"]})
    text = "".join(frame_text(frame, "json"))
    assert text.isascii()
    assert json.loads(text) == {"rows": [{"a": None, "b": "\x9b"}, {"a": None, "b": "😀"}]}


@pytest.mark.parametrize("style", ["markdown", "latex", "html"])
def test_parts_make_the_same_table_as_the_whole(style):
    assert "".join(frame_text(parts(), style)) == "".join(frame_text(FRAME, style))
