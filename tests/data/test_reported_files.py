"""Files that are easy to misread: each gives the right value, or asks with the option that does."""

import bz2
import csv
import io
import lzma
import pickle
import zipfile

import pytest
from data.tables import notes, upload, values

import goodfit as gf
from goodfit.errors import GoodfitError


@pytest.mark.parametrize(
    ("file", "model", "options", "n", "r2"),
    [
        ("row_names.txt", "resp ~ .", {}, 12, 0.150068),
        ("row_names_short_header.tsv", "price ~ .", {}, 8, 0.546489),
        ("total_row.csv", "sales ~ ads", {}, 5, 0.09),
        ("mean_and_sd_rows.csv", "y ~ x", {}, 4, 1),
        ("missing_code.csv", "temp ~ elev", {"missing": [-9999]}, 7, 0.999598),
        ("comments.txt", "y ~ x", {}, 4, 0.998324),
        ("title_and_unit_names.txt", "cm ~ days", {}, 4, 0.997506),
        ("logger_header.dat", "Flux ~ Temp", {}, 5, 0.963709),
        ("label_row.csv", "after ~ before", {}, 5, 0.998559),
        ("flags.txt", "high ~ year", {}, 5, 0.800989),
        ("two_tables.csv", "Fund ~ Market", {"table": 2}, 2, 1),
        ("cp1250.csv", "výška ~ věk", {}, 4, 0.995675),
    ],
)
def test_read_right(shared, file, model, options, n, r2):
    fit = gf.fit(model, gf.read(shared / "reported" / file, **options))
    assert (fit.n, fit.r2) == (n, pytest.approx(r2, abs=5e-7))


def test_other_code_pages_and_minutes(shared):
    assert gf.read(shared / "reported/shift_jis.csv").names[0] == "都道府県"
    assert gf.fit(None, shared / "reported/race_times.csv").coef["age"] == pytest.approx(22.9)


def test_a_first_row_that_is_a_total_with_no_label(shared):
    path = shared / "messy/kff_healthcare_spending.csv"
    model = "`2014__Total Health Spending` ~ `1991__Total Health Spending`"
    for fit in (gf.fit(model, path), gf.fit(model, path, exclude=[1])):
        assert (fit.n, fit.r2) == (51, pytest.approx(0.978559, abs=5e-7))
    assert gf.fit(model, gf.read(path, keep_totals=True)).r2 == pytest.approx(0.999385, abs=5e-7)


PARTS = "g,x,y\na,1,5\nb,2,3\nc,4,1\nd,5,2\n"


@pytest.mark.parametrize(
    ("text", "used"),
    [
        (PARTS + "Total,12,11\n", [1, 2, 3, 4]),
        (PARTS + ",12,11\n", [1, 2, 3, 4]),
        (PARTS + "Mean,3,2.75\nMedian,3,2.5\nSD,1.83,1.71\n", [1, 2, 3, 4]),
        (
            PARTS + "N Total,12,11\ne,1,1\nf,2,7\nS Total,3,8\nGrand Total,15,19\n",
            [1, 2, 3, 4, 6, 7],
        ),
        (PARTS + "Total,7,30\n", [1, 2, 3, 4, 5]),  # the oil company
        (PARTS + "SE,5,5\n", [1, 2, 3, 4, 5]),  # Sweden
        ("g,x,y\na,1,2\nb,2,4\nc,3,6\nd,6,12\n", [1, 2, 3, 4]),
        ("g,x,y\nPoor,1,2\nGood,3,4\nAverage,2,3\nGood,5,5\nAverage,1,1\n", [1, 2, 3, 4, 5]),
    ],
)
def test_a_row_is_a_total_by_its_values(text, used):
    assert gf.fit("y ~ x", upload(text)).rows()["row"].to_list() == used
    assert gf.fit_groups("y ~ 1", upload(text), by="g")["n"].sum() == len(used)
    assert gf.score("y", "x", upload(text)).n == len(used)


def column(*cells, **options):
    text = "n;x\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells))
    return values(upload(text, **options))["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["clay", "CLAY", "clay.", "clay", "sand"], ["clay"] * 4 + ["sand"]),
        (["Yes", "No", "no", "No"], ["Yes", "No", "No", "No"]),
        (["AA", "Aa", "aa", "unknown"], None),
        (["AABB", "AaBb", "aabb"], None),
        (["AB", "Ab", "ab"], None),
        (["m", "M", "female"], None),
        (["well a1", "well A1"], None),
        (["59:30", "1:02:10"], [3570, 3730]),
        (["3:45.5", "12:10"], [225.5, 730]),
        (["13:30", "9:15:05"], [48600, 33305]),
        (["-6:00:00", "1212:00:00"], [-21600, 4363200]),
        (["120", "480", "999", "1500"], [120, 480, 999, 1500]),
        (["-120", "-99", "35"], [-120, -99, 35]),
    ],
)
def test_values(cells, expected):
    assert column(*cells) == (expected or cells)


@pytest.mark.parametrize(
    ("cells", "option", "expected"),
    [
        (["25/03/55"], {"first_year": 1930, "dates": "dmy"}, [-5396]),
        (["52:10", "55:40"], {"times": "m:ss"}, [3130, 3340]),
        (["1", "5", "3", "99"], {"missing": ("99",)}, [1, 5, 3, None]),
        (["120", "1720", "-99"], {"missing": ("",)}, [120, 1720, -99]),
        (["0.5", "0.25", "5%"], {"percent": "fraction"}, [0.5, 0.25, 0.05]),
        (["1.234", "2.345"], {"decimal": "."}, [1.234, 2.345]),
    ],
)
def test_what_is_asked(cells, option, expected):
    with pytest.raises(GoodfitError, match=f"{next(iter(option))}="):
        column(*cells)
    assert column(*cells, **option) == expected


def test_variants_stay_apart_as_text_and_are_noted_otherwise():
    assert column("clay", "CLAY", as_text=("x",)) == ["clay", "CLAY"]
    assert "'CLAY' was read as 'clay'" in notes(upload("g,x\nclay,1\nclay,2\nCLAY,3\n"))


def test_quotes_tell_whether_na_is_a_level():
    assert values(upload('"g","x"\n"EU",1\n"NA",2\nNA,NA\n'))["g"] == ["EU", "NA", None]
    assert values(upload('[{"g": "EU"}, {"g": "NA"}, {"g": null}]'))["g"] == ["EU", "NA", None]
    with pytest.raises(GoodfitError, match=r"missing=\['NA'\]"):
        values(upload('"g","x"\n"EU","1"\n"NA","2"\n'))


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


def test_new_data_is_read_as_the_fitted_data_was(tmp_path):
    rows = ["3.1;clay;0,5;1", "3.10;clay;1,5;5", "3.1;sand;2;4", "3.10;CLAY;3;9", "3.1;sand;-9;0"]
    (tmp_path / "d.csv").write_text("\n".join(["v;soil;x;y", *rows, "3.10;sand;4;12"]))
    (tmp_path / "new.csv").write_text("v,soil,x\n3.10,CLAY,1.250\n3.1,sand,-9\n")
    fit = gf.fit("y ~ v + soil + x", gf.read(tmp_path / "d.csv", as_text="v", missing=-9))
    expected = fit.predict({"v": "3.10", "soil": "clay", "x": 1250})["predicted"][0]
    fit.save(tmp_path / "model.json")
    for each in (fit, gf.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fit))):
        assert each.predict(tmp_path / "new.csv")["predicted"].to_list() == [expected, None]


def test_nothing_from_outside_the_models_columns_leaves(tmp_path):
    (folder := tmp_path / "Secret folder").mkdir()
    body = "x,y,Secret,Secret\n1,2,a,b\n2,5,a,b\n3,5,a,b\n4,9,a,b\n10,21,Secret total,b\n"
    for name in "12":
        (folder / f"{name}.csv").write_text(f"Patient: Secret\n\n{body}\nSource: Secret\n")
    fit = gf.fit("y ~ x", folder / "*.csv")
    fit.save(tmp_path / "model.json")
    assert fit.n == 8 and "1.csv: Skipped 1 line above" in " ".join(fit.notes)
    for output in (
        (tmp_path / "model.json").read_bytes(),
        fit.report().encode(),
        pickle.dumps(fit),
    ):
        assert b"Secret" not in output
