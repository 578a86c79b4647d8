"""Hidden sheets, merged cells, times, formulas, and archives that are no workbook."""

import io
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter
from data.tables import notes, upload, values

import goodfit as gf
from goodfit.data.files.content import FileContent
from goodfit.data.files.office import is_workbook
from goodfit.data.files.workbooks import long_times
from goodfit.errors import GoodfitError

HOUR = 3600


def xlsx(rows, merged=(), formats=None, **settings):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), settings) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(cells, "")
        for column, code in (formats or {}).items():
            sheet.set_column(column, column, None, book.add_format({"num_format": code}))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, tuple):
                    sheet.write_formula(row, column, cell[0], value=cell[1])
                else:
                    sheet.write(row, column, cell)
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def edited(data, old, new):
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert any(old in archive.read(name) for name in archive.namelist())
    return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<d {spaces}><table:table table:name="S">{body}</table:table></d>',
        }
    )


def cell(value, kind="float", more=""):
    key = "value" if kind == "float" else f"{kind}-value"
    start = f'<table:table-cell office:value-type="{kind}" office:{key}="{value}" {more}>'
    return start + "</table:table-cell>"


def test_a_hidden_sheet_is_read_only_if_asked_for(shared):
    path = shared / "reported" / "hidden_sheet.xlsx"
    assert values(path)["y"] == [2.1, 4, 6.1, 8, 10.1, 12]
    assert values(gf.read(path, sheet="old"))["y"][0] == -4.9
    said = " ".join(gf.fit("y ~ x", path).notes)
    assert "sheet 2 of 2" in said and "Data" not in said and "old" not in said


def test_merged_labels_fill_their_rows(shared):
    sites = values(shared / "reported" / "merged_labels.xlsx")["site"]
    assert sites == [site for site in "ABCD" for _ in range(4)]


def test_merged_titles_group_names_headings_and_footnotes_are_not_filled():
    rows = [
        ["Trial 4"],
        ["site", "Measured"],
        [None, "x", "y"],
        ["A", 1, 2],
        [None, 3, None],
        ["Second day"],
        ["B", 5, 6],
        ["Source: the lab"],
    ]
    data = xlsx(rows, ["A1:C1", "A2:A3", "B2:C2", "A4:A5", "C4:C5", "A6:C6", "A8:C8"])
    assert values(upload(data), "x", "y") == {"x": [1, 3, None, 5], "y": [2, 2, None, 6]}
    assert values(upload(data))["site"][:2] == ["A", "A"]


def test_a_name_merged_over_the_row_of_units():
    data = xlsx([["site", "x"], [None, "(cm)"], ["A", 1], ["B", 2]], ["A1:A2"])
    assert values(upload(data)) == {"site": ["A", "B"], "x": [1, 2]}


def test_merged_cells_of_ods():
    data = ods(
        [cell("g", "string"), cell("y", "string")],
        [cell("A", "string", 'table:number-rows-spanned="2"'), cell(1)],
        ["<table:covered-table-cell/>", cell(2)],
        ["<table:table-cell/>", cell(3)],
    )
    assert values(upload(data)) == {"g": ["A", "A", None], "y": [1, 2, 3]}


def test_reported_times_are_seconds(shared):
    durations = values(shared / "reported" / "durations.xlsx")["t"]
    assert durations == [hours * HOUR for hours in (5, 10, 15, 20, 25, 30)]
    times = values(shared / "reported" / "times.ods")
    assert times["t"] == [hours * HOUR for hours in (3.5, 6.5, 9.5, 12.5, 15.5)]
    assert times["day"][0] == 19_723 and times["stamp"][0] == 19_723 * 24 * HOUR + 10 * HOUR
    assert times["y"][-1] == 4.9999999999999995e-11


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("code", ["[h]:mm:ss", "h:mm", "mm:ss.0", "[mm]", "h:mm AM/PM", 21])
def test_a_time_is_its_stored_length_whatever_its_format_shows(code, date_1904):
    seconds = [0, 1.234567, 6 * HOUR, 24 * HOUR, 30 * HOUR]
    rows = [["t", "day"], *([s / 86_400, 25_569] for s in seconds)]
    data = xlsx(rows, formats={0: code, 1: "d mmm yyyy"}, date_1904=date_1904)
    assert values(upload(data)) == {"t": seconds, "day": [1462 * date_1904] * 5}


def test_long_and_negative_durations_are_spelt_in_hours():
    book = xlsx([["t"], [-0.25], [50.5], [1]], formats={0: "h:mm"}, date_1904=True)
    times = ([cell(time, "time")] for time in ("-PT06H00M00S", "PT1212H00M00S", "P1D"))
    for data in (book, ods([cell("t", "string")], *times)):
        assert values(upload(data, header=1, as_text=("t",)))["t"] == [
            "-6:00:00",
            "1212:00:00",
            "24:00:00",
        ]
        assert values(upload(data))["t"] == [-21_600, 4_363_200, 86_400]


def test_long_times_as_calamine_gives_those_of_xls():
    early = date(1900, 1, 1)
    rows = [[time(6), early], [early, early], [datetime(1904, 1, 2, 6), early]]
    assert long_times(rows) == {(1, 0): timedelta(hours=24), (2, 0): timedelta(hours=30)}


def test_a_unit_in_a_number_format_does_not_make_a_time():
    data = xlsx([["a", "b"], [2, 3], [4, 5]], formats={0: '0 "hours"', 1: "[Red]0\\s"})
    assert values(upload(data)) == {"a": [2, 4], "b": [3, 5]}


@pytest.mark.parametrize("stored", [0, ""], ids=["as XlsxWriter", "as openpyxl"])
def test_formulas_that_were_never_computed(stored):
    data = xlsx([["x", "z", "y"], *([x, x * x, (f"=A{x + 1}*2", stored)] for x in (1, 2, 4))])
    assert values(upload(data), "x", "z") == {"x": [1, 2, 4], "z": [1, 4, 16]}
    with pytest.raises(GoodfitError, match="'y' has a formula that was never computed in sheet"):
        gf.fit("y ~ x", upload(data))


def test_one_uncomputed_formula_among_numbers_is_refused_by_its_row():
    data = xlsx([["y"], [1], [2], [4], ["=A2+A3"]])
    with pytest.raises(GoodfitError, match=r"never computed' in row 4 \(sheet row 5\)"):
        values(upload(data))


def test_an_uncomputed_formula_of_ods():
    formula = '<table:table-cell table:formula="of:=1+1"/>'
    data = ods([cell("x", "string"), cell("y", "string")], [cell(1), formula], [cell(2), formula])
    with pytest.raises(GoodfitError, match="never computed"):
        values(upload(data), "y")


def test_a_computed_zero_is_a_zero():
    assert values(upload(xlsx([["y"], [("=1-1", 0)], [("=1+1", 2)]]))) == {"y": [0, 2]}
    saved = edited(xlsx([["y"], ["=1-1"], ["=2-2"]]), b' fullCalcOnLoad="1"', b"")
    assert values(upload(saved)) == {"y": [0, 0]}


def test_errors_of_formulas():
    spill, na = ("=A1:A9", "#REF!"), ("=NA()", "#N/A")
    rows = [
        ["x", "y", "g", "h"],
        [1, 2, "a", "a"],
        [na, spill, spill, na],
        [3, 4, "b", "b"],
    ]
    source = upload(data := edited(xlsx(rows), b"#REF!", b"#SPILL!"))
    assert values(source, "x", "h") == {"x": [1, None, 3], "h": ["a", None, "b"]}
    for name in "yg":
        with pytest.raises(GoodfitError, match=rf"'{name}'.*#SPILL!.*sheet row 3"):
            values(source, name)
    assert "gave an error were read as missing" in notes(upload(data, missing=("#SPILL!",)))


@pytest.mark.parametrize(
    ("parts", "kind"),
    [
        ({"word/document.xml": ""}, "a Word document"),
        ({"ppt/presentation.xml": ""}, "a PowerPoint presentation"),
        ({"mimetype": "application/vnd.oasis.opendocument.text"}, "an OpenDocument text"),
    ],
)
def test_another_document_is_called_what_it_is(parts, kind):
    with pytest.raises(GoodfitError, match=f"is {kind}, not a table"):
        upload(zipped(parts))


def test_a_workbook_is_told_from_other_archives():
    book = xlsx([["x"], [1]])
    assert is_workbook(FileContent("f", book)) and is_workbook(FileContent("f", ods()))
    for other in (zipped({"a.csv": "x\n1"}), zipped({"a.xlsx": book}), book[:200], b"x\n1", b""):
        assert not is_workbook(FileContent("f", other))
