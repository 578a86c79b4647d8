"""What the reader cannot decide is refused with a kind, and with the options that decide it."""

import pickle

import pytest
from click.testing import CliRunner
from data.tables import values

import goodfit as gf
from goodfit.cli import main
from goodfit.errors import GoodfitError, Option


@pytest.mark.parametrize(
    ("file", "column", "keyword", "flag", "expected"),
    [
        ("missing_code.csv", "temp", ("missing", ["-9999"]), "--missing=-9999", [14.2, 12.1, None]),
        ("missing_code.csv", "temp", ("missing", []), "--missing ''", [14.2, 12.1, -9999]),
        ("thousands_point.tsv", "Umsatz", ("decimal", ","), "--decimal ','", [850, 990, 1120]),
        ("short_dates.csv", "day", ("dates", "ymd"), "--dates ymd", [19727, 19758, 19787]),
        (
            "percent_mixed.csv",
            "rate",
            ("percent", "fraction"),
            "--percent fraction",
            [0.05, 0.06, 0.07],
        ),
        ("percent_mixed.csv", "rate", ("percent", "number"), "--percent number", [5, 0.06, 7]),
        ("region_na.csv", "region", ("missing", ["NA"]), "--missing NA", [None, "EU", None]),
        (
            "region_na.csv",
            "region",
            ("missing_as_level", True),
            "--missing-as-level",
            ["NA", "EU", "NA"],
        ),
        ("two_tables.csv", "Fund", ("table", 1), "--table 1", [0.4, -7, -11.9]),
    ],
)
def test_the_options_offered_work(shared, file, column, keyword, flag, expected):
    path = shared / "reported" / file
    with pytest.raises(GoodfitError) as asked:
        values(path, column)
    assert Option(*keyword, "gf.read") in asked.value.note.options
    assert values(gf.read(path, **dict([keyword])), column)[column][:3] == expected
    shown = CliRunner().invoke(main, f"columns '{path}' {flag}")
    assert shown.exit_code == 0 and "unreadable" not in shown.output


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize(
    ("cells", "kind", "option"),
    [
        ("1,234 2,345 3,456", "decimal_mark", "decimal"),
        ("01/02/2020 03/04/2020 05/06/2020", "date_order", "dates"),
        ("13/01/55 14/01/56 15/01/57", "century", "first_year"),
        ("59:30 58:10 45:00", "time_parts", "times"),
        ("5% 0.06 7%", "percent_scale", "percent"),
        ("3 4 -9999", "missing_code", "missing"),
        ("EU US NA", "missing_code", "missing"),
        ("3 4 5.O", "unreadable_cell", "missing"),
        ("3 4 5\t6", "", "separator"),
    ],
)
def test_a_refusal_keeps_its_parts(tmp_path, files, cells, kind, option):
    rows = "".join(f"{y}\t{cell}\n" for y, cell in enumerate(cells.split(" ")))
    for part in range(files):
        (tmp_path / f"{part}.tsv").write_text("y\tx\n" + rows)
    with pytest.raises(GoodfitError) as asked:
        gf.fit("y ~ x", tmp_path / "*.tsv")
    note = pickle.loads(pickle.dumps(asked.value)).note
    assert (note.kind, note.options[0].name) == (kind, option)


@pytest.mark.parametrize("files", [1, 2])
def test_notes_keep_their_parts_when_merged_and_prefixed(tmp_path, files):
    for part in range(files):
        (tmp_path / f"{part}.csv").write_text("1,red,low\n2,NA,NA\n3,blue,high\n4,red,low\n")
    notes = pickle.loads(pickle.dumps(gf.read(tmp_path / "*.csv").notes))
    assert {note.kind: note.options for note in notes} == {
        "header": (Option("header", 1, "gf.read"),),
        "NA": (Option("missing_as_level", True, "gf.read"),),
    }
