"""score, compare, and the options of fit that add to R² or fit groups."""

import json
from pathlib import Path

import pytest
from command_line import as_json, goodfit
from pytest import approx

import goodfit as gf

PLANTS = Path(__file__).parents[2] / "examples" / "plants.csv"


@pytest.fixture
def predictions(tmp_path):
    path = tmp_path / "predictions.csv"
    path.write_text("g,y,near,far\na,1,1,11\na,2,2,12\n=b,3,4,13\n", encoding="utf-8")
    return ["score", path, "--observed", "y", "--predicted"]


def test_score(predictions):
    score = as_json(*predictions, "far")
    assert (score["n"], score["r2"], score["r"], score["adj_r2"]) == (3, -149, 1, None)
    assert "offset" in goodfit(*predictions, "far").stdout
    assert as_json(*predictions, "far - 10")["r2"] == 1
    assert as_json(*predictions, "near", "--baseline", "0")["r2"] == approx(13 / 14)
    assert as_json(*predictions, "near", "--baseline", "far")["r2"] == approx(299 / 300)


@pytest.mark.parametrize("rivals", [["near", "far"], ["near,far"], ["near", "--predicted", "far"]])
def test_rivals(predictions, rivals):
    assert [row["r2"] for row in as_json(*predictions, *rivals)["rows"]] == [0.5, -149]


def test_the_gate(predictions):
    goodfit(*predictions, "near", "--min-r2", 0.5)
    failed = goodfit(*predictions, "near", "--min-r2", 0.6, "--json", status=1)
    assert json.loads(failed.stdout)["r2"] == 0.5 and "--min-r2" in failed.stderr
    goodfit(*predictions, "near", "far", "--min-r2", 0, status=1)
    goodfit(*predictions, "near", "--by", "g", "--min-r2", -99, status=1)  # one R² is undefined
    goodfit(*predictions, "near", "--min-r2", 80, status=2)


def test_scores_as_csv_are_inert(predictions):
    lines = goodfit(*predictions, "near", "--by", "g", "--format", "csv").stdout.splitlines()
    assert lines[0].startswith("g,observed,predicted,n,n_dropped,r2,")
    assert lines[1].startswith("'=b,y,near,1,")


def test_compare_house_prices(shared):
    file = shared / "courses" / "house_price.csv"
    words = ["compare", file, "price ~ room_num", "price ~ room_num + n_hos_beds"]
    first, second = as_json(*words)["rows"]
    assert (first["n"], first["f"], second["f"]) == (498, None, approx(7.4682, abs=5e-5))
    assert "498 rows" in goodfit(*words).stdout


def test_compare_takes_every_kind_of_model(shared):
    models = ["linear", "y ~ x + x^2", "y = a*x^2 + b"]
    rows = as_json("compare", shared / "courses" / "calculator.csv", *models)["rows"]
    assert [(row["model"], row["against"]) for row in rows] == list(
        zip(models, [None, 1, 2], strict=True)
    )
    assert rows[1]["r2"] == approx(0.957438, abs=1e-6)
    goodfit("compare", PLANTS, "height ~ water", status=2)


def test_more_on_r2():
    model, fit = "height ~ water + soil", gf.fit("height ~ water + soil", PLANTS)
    options = ["--predicted-r2", "--r2-interval", "--r2-shares", "--cross-validate", 5, "--seed", 3]
    found = as_json("fit", PLANTS, model, *options, "--level", 0.9)
    assert found["predicted_r2"] == fit.predicted_r2()
    assert tuple(found["r2_interval"].values()) == (*fit.r2_interval(0.9), 0.9, "observed")
    assert found["r2_shares"] == fit.r2_shares()
    assert found["cross_validation"] == fit.cross_validate(5, seed=3).to_dict()
    text = goodfit("fit", PLANTS, model, *options).stdout
    assert all(part in text for part in ("Predicted R²", "95% interval", "Shares", "5-fold"))


def test_fit_by_group():
    words = ["fit", PLANTS, "height ~ water", "--by", "soil"]
    assert as_json(*words)["rows"] == gf.fit_groups("height ~ water", PLANTS, by="soil").to_dicts()
    assert goodfit(*words, "--format", "csv").stdout.startswith("soil,n,n_dropped,r2,")
    goodfit(*words, "--r2-shares", status=2)


def test_a_failed_group_is_explained_under_the_table(tmp_path):
    path = tmp_path / "stores.csv"
    path.write_text("store,x,y\na,1,1\na,2,3\na,3,2\n,1,1\n", encoding="utf-8")
    assert "'(missing)': Too few rows" in goodfit("fit", path, "--by", "store").stdout
