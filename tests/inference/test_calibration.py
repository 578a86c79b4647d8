"""Unknown samples. Limits are from uniroot on the prediction band of R's lm."""

import polars as pl
import pytest
from command_line import as_json, goodfit

import goodfit as gf

PLATE = {"well": list("ABCDE"), "sample": ["a", "a", "b", None, None]}
PLATE["OD"] = [0.4, 0.6, 1.5, None, 0.5]
ONE, TWO = (0.56478644, 0.53517744, 0.59457274), (0.56478644, 0.54238502, 0.58736516)


@pytest.fixture
def line(shared):
    return gf.fit("optden ~ carb", shared / "casebook/Formaldehyde.csv")


def test_a_line_reaches_everything(line):
    found = line.invert([1.5, -1e4])
    assert found["x"].to_list() == pytest.approx([1.706, -11411.8], rel=1e-4)
    assert found["extrapolated"].all()


@pytest.mark.parametrize("options", [{"curve": "michaelis_menten"}, {}])
def test_nothing_is_reached_past_an_asymptote(shared, options):
    model = "rate ~ conc" if options else "rate = Vmax*conc/(Km + conc)"
    fit = gf.fit(model, shared / "casebook/Puromycin.csv", **options)
    found = fit.unknowns({"rate": [190, 300]}, "rate")
    expected = 190 * fit.coef["Km"] / (fit.coef["Vmax"] - 190)
    assert found["x"].to_list() == [pytest.approx(expected), None]
    assert found["extrapolated"].all()


def test_one_row_for_each_reading(line):
    found = line.unknowns(PLATE, "OD", keep="well")
    assert found.columns == ["well", "y", "x", "low", "high", "extrapolated"]
    assert found["extrapolated"].to_list() == [False, False, True, False, False]
    assert found["x"][3] is None
    assert found["x", "low", "high"].row(4) == pytest.approx(ONE)


def test_replicates_narrow_the_limits(line):
    found = line.unknowns(PLATE, "OD", keep="well", replicates="sample")
    assert found["well", "n"].rows() == [("A B", 2), ("C", 1), ("D", 0), ("E", 1)]
    assert found["x", "low", "high"].row(0) == pytest.approx(TWO)


def test_readings_are_transformed_as_the_left_side_is():
    fit = gf.fit("log(y) ~ log(x)", {"x": [1, 2, 3, 4], "y": [1, 4, 9, 16]})
    assert fit.unknowns({"y": [6.25, -1]}, "y")["x"].to_list() == [pytest.approx(2.5), None]


def test_a_root_among_the_standards_is_preferred():
    fit = gf.fit("y ~ x + x^2", {"x": [1, 2, 3, 4], "y": [9, 16, 21, 24]})  # 10x − x²
    assert fit.unknowns({"y": [22.75]}, "y")["x"].to_list() == pytest.approx([3.5])


def test_bad_readings(line):
    with pytest.raises(gf.GoodfitError, match="OVER"):
        line.unknowns({"OD": ["0.1", "0.2", "OVER"]}, "OD")
    with pytest.raises(gf.GoodfitError, match="its own column 'x'"):
        line.unknowns({"OD": [0.1], "x": [1]}, "OD", keep="x")
    assert line.unknowns(pl.DataFrame(schema={"OD": pl.Float64}), "OD").is_empty()


def test_detection_limits(line):
    assert line.detection_limits() == pytest.approx((0.032570094, 0.098697253))
    for other in (line.refit("optden ~ log(carb)"), line.refit(weights="1/carb")):
        with pytest.raises(gf.GoodfitError, match="straight calibration line"):
            other.detection_limits()


def test_predict_keeps_columns(line):
    found = line.predict({"carb": [0.2, 2], "id": ["a", "b"]}, keep="id")
    assert found["id", "extrapolated"].rows() == [("a", False), ("b", True)]


def test_on_the_command_line(shared, tmp_path):
    model, plate = tmp_path / "m.json", tmp_path / "plate.csv"
    pl.DataFrame(PLATE).write_csv(plate)
    path = shared / "casebook/Formaldehyde.csv"
    fitted = as_json("fit", path, "optden ~ carb", "--save", model, "--invert", 1.5)
    assert fitted["detection_limits"]["lod"] == pytest.approx(0.032570094)
    words = "predict", model, plate, "--invert", "OD", "--keep", "well"
    assert [row["well"] for row in as_json(*words)["rows"]] == PLATE["well"]
    assert as_json(*words, "--replicates", "sample")["rows"][0]["low"] == pytest.approx(TWO[1])
    notes = goodfit(*words).stderr
    assert "Outside the standards: 1 row" in notes and "Limit of detection 0.03257" in notes


def test_each_group_has_its_own_curve(shared):
    path, model = shared / "casebook/Puromycin.csv", "rate = Vm[state]*conc/(K + conc)"
    fit = gf.fit(model, path)
    expected = [150 * 0.0579718 / (top - 150) for top in (208.630, 166.604)]
    assert fit.invert(150)["x"].to_list() == pytest.approx(expected, rel=1e-4)
    found = fit.unknowns({"state": ["untreated", "treated"], "rate": [150, 150]}, "rate")
    assert found["x"].to_list() == pytest.approx(expected[::-1], rel=1e-4)
    assert "untreated" in goodfit("fit", path, model, "--invert", 150).stdout.splitlines()[-1]
    with pytest.raises(gf.GoodfitError, match="no curve for state = 'other'"):
        fit.unknowns({"state": ["other"], "rate": [150]}, "rate")


def test_the_text_has_the_users_names_and_the_side_of_the_curve(shared, tmp_path):
    model, plate = tmp_path / "m.json", tmp_path / "plate.csv"
    # The plateaus are 208.6 and 166.6.
    gf.fit("rate = Vm[state]*conc/(K + conc)", shared / "casebook/Puromycin.csv").save(model)
    plate.write_text("state,OD,conc\ntreated,190,1\nuntreated,190,1\ntreated,205,1\ntreated,,1\n")
    words = "predict", model, plate, "--invert", "OD"
    header, within, above, outside, missing = goodfit(*words).stdout.splitlines()
    assert header.split() == ["state", "OD", "conc", "low", "high"]
    assert above.endswith("above the curve") and outside.endswith("outside the standards")
    assert "the" not in within + missing
    assert "conc (found)" in goodfit(*words, "--keep", "conc").stdout
    assert goodfit(*words, "--format", "csv").stdout.startswith("state,y,x,low,high,extrapolated")
