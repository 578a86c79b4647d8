"""A file of new rows is read as the fitted data was."""

import pickle

import pytest
from data.tables import upload, values

import goodfit as gf
from goodfit.data.readings import Reading
from goodfit.errors import GoodfitError


def test_new_data_is_read_as_the_fitted_data_was(tmp_path):
    rows = ["3.1;clay;0,5;1", "3.10;clay;1,5;5", "3.1;sand;2;4", "3.10;CLAY;3;9", "3.1;sand;-9;0"]
    (tmp_path / "d.csv").write_text("\n".join(["v;soil;x;y", *rows, "3.10;sand;4;12"]))
    (tmp_path / "new.csv").write_text("v;soil;x\n3.10;CLAY;1.250\n3.1;sand;-9\n")
    fit = gf.fit("y ~ v + soil + x", gf.read(tmp_path / "d.csv", as_text="v", missing=-9))
    expected = fit.predict({"v": "3.10", "soil": "clay", "x": 1250})["predicted"][0]
    fit.save(tmp_path / "model.json")
    for each in (fit, gf.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fit))):
        assert each.predict(tmp_path / "new.csv")["predicted"].to_list() == [expected, None]


def fitted(*cells, separator=","):
    """y is 1, 2, 3 and so on."""
    rows = "".join(f"{cell}{separator}{y}\n" for y, cell in enumerate(cells, 1))
    return gf.fit("y ~ x", upload(f"x{separator}y\n{rows}"))


@pytest.mark.parametrize(
    ("cells", "separator", "new", "kind", "options", "expected"),
    [
        (["10%", "20%", "30%"], ",", "x\n25\n", "percent_scale", {"percent": "number"}, 2.5),
        (["0.5", "1", "1.5"], ",", "id;x\na;1,125\n", "decimal_mark", {"decimal": ","}, 2.25),
        (["0,5", "1", "1,5"], ";", "id,x\na,1.125\n", "decimal_mark", {"decimal": "."}, 2.25),
        (["1", "2", "3"], ",", "x\n-9999\n", "missing_code", {"missing": ("",)}, -9999),
    ],
)
def test_what_new_data_leaves_open_is_asked(cells, separator, new, kind, options, expected):
    fit = fitted(*cells, separator=separator)
    with pytest.raises(GoodfitError) as asked:
        fit.predict(upload(new))
    assert asked.value.note.kind == kind
    assert fit.predict(upload(new, **options))["predicted"][0] == pytest.approx(expected)


def test_percentages_keep_their_fitted_scale():
    with pytest.raises(GoodfitError, match="fitted with 5% read as 5"):
        fitted("10%", "20%", "30%").predict(upload("x\n25%\n", percent="fraction"))


def test_a_serial_number_is_no_date():
    fit = fitted("2024-01-01", "2024-01-02", "2024-01-03")
    with pytest.raises(GoodfitError, match="holds dates, but has '45377'"):
        fit.predict(upload("x\n45377\n"))


def test_another_variant_of_a_merged_level():
    fit = fitted("clay", "clay", "sand", "sand", "Sand")
    assert fit.predict(upload("x\nSAND\n"))["predicted"][0] == pytest.approx(4)


def test_times_that_must_have_an_offset():
    zoned = {"x": Reading("datetime", needs_offset=True)}
    text = "n,x\n1,1970-01-01T02:00+01:00\n2,1970-01-01 02:00:00Z\n"
    assert values(upload(text).read_as(zoned))["x"] == [3_600, 7_200]
    with pytest.raises(GoodfitError, match="had a time zone"):
        values(upload(text + "3,1970-01-01 02:00:00\n").read_as(zoned))
