"""From a path to a table: archives, patterns, folders, and files of other kinds."""

import bz2
import csv
import io
import lzma
import zipfile

import pytest
from data.tables import upload, values

import goodfit as gf
from goodfit.errors import GoodfitError


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack", [bz2.compress, lzma.compress, lambda data: zipped(**{"d/a.csv": data, "d/.x": ""})]
)
def test_packed_files(pack):
    data = pack(b"x,y\n1,2\n3,4\n")
    assert values(upload(data)) == {"x": [1, 3], "y": [2, 4]}
    with pytest.raises(GoodfitError, match="damaged"):
        values(upload(data[:-25]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped(a="x\n1\n", b="x\n2\n"), "zip archive of 2 files: 'a' and 'b'"),
        (b"%PDF-1.4\n%\xe2\xe3\n1 0 obj", "is a PDF file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "is a PNG file"),
    ],
    ids=["zip", "pdf", "png"],
)
def test_what_is_not_a_table_is_named(data, message):
    with pytest.raises(GoodfitError, match=message):
        upload(data)


def test_brackets_are_no_pattern(tmp_path):
    (folder := tmp_path / "runs [a]").mkdir()
    (folder / "data1.csv").write_text("x\n1\n")
    with pytest.raises(GoodfitError, match="There is no file"):
        gf.read(folder / "data[1].csv")
    assert values(folder / "*.csv") == {"x": [1]}


def test_a_folder_of_partitioned_csv_files(tmp_path):
    for year in (2023, 2024):
        (tmp_path / f"year={year}").mkdir()
        (tmp_path / f"year={year}" / "part-0.csv").write_text("x,y\n1,2\n")
    (tmp_path / "_SUCCESS").touch()
    assert values(tmp_path) == {"x": [1, 1], "y": [2, 2], "year": [2023, 2024]}


def test_a_long_cell_leaves_the_csv_module_alone():
    limit = csv.field_size_limit()
    assert values(upload(f"g,x\n{'a' * 2 * limit},1\n"))["x"] == [1]
    assert csv.field_size_limit() == limit
