"""Separators, encodings, titles and footnotes."""

import gzip

import numpy as np
import pytest
from data.tables import notes, upload, values

import goodfit as gf
from goodfit.data.opening import open_source
from goodfit.errors import GoodfitError

CLEAN = {"x": [1, 2, 3], "y": [2.5, 4, 7]}
PLAIN = "x,y\n1,2.5\n2,4\n3,7\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *((PLAIN.replace(",", sign), "") for sign in (";", "\t", "|", " ", "   ", ", ", " ; ")),
        *((PLAIN.replace("\n", end), "") for end in ("\r\n", "\r", ",\n")),
        (PLAIN.replace("\n", "\r\r\n"), "Empty rows"),
        (PLAIN.rstrip(), ""),
        ("x y\n1 2,5\n2 4\n3 7", "decimal mark"),
        ('"x","y"\n"1","2,5"\n"2",4\n3,7', "decimal mark"),
        ("sep=;\nx;y\n1;2,5\n2;4\n3;7", "decimal mark"),
        (" x , y \n 1 , 2.5 \n2,4\n3,7\n,\n,\n", ""),
        (",,\n,x,y\n,1,2.5\n,2,4\n,3,7\n", ""),
        ("| x | y |\n|---|--:|\n| 1 | 2.5 |\n| 2 | 4 |\n| 3 | 7 |", ""),
        ("(x, y)\n(1, 2.5)\n(2, 4)\n(3, 7)", ""),
        ("# x y\n1 2.5\n2 4\n3 7", ""),
        ("Results\n\n" + PLAIN, "Skipped 1 line above"),
        ("Results,\n,\n" + PLAIN, "Skipped 1 line above"),
        ("Report, March 2024\n" + PLAIN, "Skipped 1 line above"),
        ("Instrument,ABC\nRate,10\n\n" + PLAIN, "Skipped 2 lines above"),
        ("Run 1,Run 1\n" + PLAIN, "Skipped 1 line above"),
        (PLAIN.replace("y\n", "y\n(s),m/s\n"), "from line 2"),
        (PLAIN.replace("y\n", "y\n-,-\n"), "from line 2"),
        (PLAIN.replace("4\n", "4\n\n , \n"), "Empty rows"),
        (PLAIN.replace("4\n", "4\n# paused\n"), "Comments were skipped, first on line 4"),
        (PLAIN + "\nSource: Smith, 2020\n* estimated\n", "Skipped 2 lines below"),
        (PLAIN + "Total,13.5\n", "Skipped 1 line below"),
        ("```\n" + PLAIN + "```\n", "below"),
    ],
)
def test_the_same_as_a_clean_file(text, said):
    source = upload(text)
    assert values(source) == CLEAN
    assert said in notes(source) if said else not notes(source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(encoding, pack):
    data = pack("T (°C);Größe\r\n1;5 €\r\n2;6 €\r\n".encode(encoding))
    assert values(upload(data)) == {"T (°C)": [1, 2], "Größe": [5, 6]}


def test_a_guessed_code_page_is_named_and_can_be_overruled():
    data = "długość;y\n1;2\n".encode("cp1250")
    assert "encoding=" in notes(upload(data))
    assert upload(data, encoding="cp1250").names == ("długość", "y")
    with pytest.raises(GoodfitError, match="not utf-8 text"):
        upload(data, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2\n3,4", ("V1", "V2")),
        ("a,1\nb,2", ("V1", "V2")),
        ("A title\n1,2\n3,4", ("V1", "V2")),
        ("x,x,x_2\n1,2,3", ("x", "x_3", "x_2")),
        (",x\n0,5\n1,6", ("V1", "x")),
        ('"x" "y"\n"1" 5 6\n"2" 7 8', ("V1", "x", "y")),
        ("country,1990,1991\nA,1,2\nB,3,4", ("country", "1990", "1991")),
        ("site,Na\nA,1\nB,2", ("site", "Na")),
        ("Time (s)  Temp (C)\n1 2\n3 4", ("Time (s)", "Temp (C)")),
        ("dose level\n1\n2", ("dose level",)),
        ("a,b\nx,y\nz,w", ("a", "b")),
    ],
)
def test_names(text, names):
    assert upload(text).names == names


def test_the_header_can_be_given():
    assert values(upload("note\n10,20\n1,2\n", header=2)) == {"10": [1], "20": [2]}
    assert values(upload("a,b\nc,d\n", header=0)) == {"V1": ["a", "c"], "V2": ["b", "d"]}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("x,y\n1,abc\n2,3\n3,4", 2),
        ("x,y\nabc,2\n2,3\n3,4", 2),
        ("x,y\n1,2\n2,3\nabc,4", 4),
        ("name,y\nann,absent\nbob,3\ncy,4", 2),
        ("name,y\nann,2\nbob,3\ncy,absent", 4),
        ("x,y\n1,2\n2,3\n\na,b\n5,6\n7,8", 5),
        ('Title\n\ng,y\n"two\nlines",1\n\nb,2\nc,3x', 8),
    ],
)
def test_a_typo_is_not_taken_for_a_title_or_a_footnote(text, line):
    with pytest.raises(GoodfitError, match=f"line {line}"):
        values(upload(text))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("x,y\n1,2,5\n2,3,5\n", "Line 2 has 3 values, but the table has 2 columns"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", "Line 3 has 2 values"),
        ('g,y\n"a,1\nb,2\nc,3\n', "Line 2 opens a quote"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)), "not"),
        (gzip.compress(PLAIN.encode())[:-10], "damaged"),
        (b"PK\x03\x04 no more", "damaged"),
        (b"PAR1\x15 no more", "cannot be read"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(GoodfitError, match=message):
        values(upload(data))


def test_short_rows_are_filled_out():
    source = upload("x,y\n1,2\n3\n4,5\n")
    assert values(source) == {"x": [1, 3, 4], "y": [2, None, 5]}
    assert "line 3" in notes(source)


@pytest.mark.parametrize("model", ["y ~ x", "y = a*x + b"])
def test_a_total_that_is_excluded_needs_no_note(model):
    source = upload("g,x,y\na,1,5\nb,2,3\nc,4,1\nd,5,1\nAll,12,10\n")
    for exclude, is_said in ([1], True), ([5], False), (None, True):
        said = " ".join(gf.fit(model, source, exclude=exclude).notes)
        assert ("Row 5 holds a total" in said) == is_said


@pytest.mark.parametrize(
    ("file", "x", "y", "n", "r2"),
    [
        ("sao_paulo_traffic.csv", "Hour (Coded)", "Slowness in traffic (%)", 135, 0.532845),
        ("consumo_cerveja.csv", "Temperatura Maxima (C)", -1, 365, 0.413028),
        ("giss_global_temp.csv", "Year", "J-D", 138, 0.754961),
        ("kff_healthcare_spending.csv", 1, -1, 52, 0.999385),
        ("pasco_cooling_trials.csv", 0, 1, 780, 0.980261),
        ("auto-mpg.data", "V4", "V1", 392, 0.605948),
        ("auto_mpg_cr_endings.csv", "weight", "mpg", 398, 0.691793),
    ],
)
def test_files_as_they_come(shared, file, x, y, n, r2):
    source = open_source(shared / "messy" / file)
    names = [source.names[name] if isinstance(name, int) else name for name in (x, y)]
    pairs = np.array(list(values(source, *names).values()), dtype=float)
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    assert pairs.shape[1] == n
    assert np.corrcoef(pairs)[0, 1] ** 2 == pytest.approx(r2, abs=5e-7)


def test_a_numbered_id_is_not_dropped_as_a_comment():
    text = "id,x\n#1,1\n2,2\n3,3\n4,4\n"
    with pytest.raises(GoodfitError, match="Line 2 begins with '#1'"):
        values(upload(text), "x")
    assert values(upload(text, as_text=("id",)))["id"] == ["#1", "2", "3", "4"]
    assert values(upload(text.replace("#", "# ")))["x"] == [2, 3, 4]


def test_a_narrow_first_table_is_no_title():
    text = "g,x\na,2\nb,3\nc,4\n\ng,x,y\na,1,12\nb,2,13\nc,3,16\nd,4,1\n"
    with pytest.raises(GoodfitError, match="two tables"):
        values(upload(text))
    assert [values(upload(text, table=n))["x"] for n in (1, 2)] == [[2, 3, 4], [1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("text", "expected"), [("x\n500 g\n700 g\n", [500, 700]), ("x\n1970-01-02 12:00\n", [129_600])]
)
def test_one_column_whose_cells_hold_a_space(text, expected):
    assert values(upload(text)) == {"x": expected}
