"""Levels, times and codes for missing values, as a whole column decides them."""

import pytest
from data.tables import notes, upload, values

from goodfit.errors import GoodfitError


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


@pytest.mark.parametrize(
    "codes", [("-9999", "-9998"), ("-9999", "-8888"), ("999", "998"), ("99", "98")]
)
def test_one_code_does_not_hide_another(codes):
    cells = ["1", codes[0], "5", codes[1], "3"]
    for known, code in enumerate(codes):
        with pytest.raises(GoodfitError, match=f"has {code}, far from"):
            column(*cells, missing=codes[:known])
    assert column(*cells, missing=codes) == [1, None, 5, None, 3]


def test_every_merged_spelling_is_noted():
    said = notes(upload("g\nclay\nclay\nCLAY\nsand\nsand\nSand\n"))
    assert "'CLAY' was read as 'clay' and 'Sand' was read as 'sand'" in said


@pytest.mark.parametrize("row", [0, 500])
def test_a_code_in_a_long_column_is_judged_by_the_whole_range(row):
    cells = ["1", "5"] * 300
    cells[row] = "999"
    with pytest.raises(GoodfitError, match="has 999, far from"):
        column(*cells)
    assert column(*cells, "700")[row] == 999
