"""What the server answers to each kind of question."""

import json

import pytest

from goodfit import limits
from goodfit.web import jobs
from goodfit.web.scene import r2_text

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


def table(columns):
    rows = [list(map(str, row)) for row in zip(*columns.values(), strict=True)]
    return {"names": list(columns), "rows": rows, "response": list(columns).index("y")}


def reply_to(job, cells, **chosen):
    reply = jobs.run(job, json.dumps(cells | chosen).encode(), {})
    assert reply.status == 200, reply.body
    return reply.body


def ask(job, cells, **chosen):
    return json.loads(reply_to(job, cells, **chosen))


def read(data, **options):
    return json.loads(jobs.run("read", data, options).body)


@pytest.mark.parametrize(
    ("file", "y", "x", "n", "r2"),
    [
        ("sao_paulo_traffic.csv", -1, 0, 135, "0.5328"),
        ("consumo_cerveja.csv", -1, 3, 365, "0.4130"),
        ("giss_global_temp.csv", 13, 0, 138, "0.7550"),
        ("kff_healthcare_spending.csv", -1, 1, 51, "0.9786"),
        ("pasco_cooling_trials.csv", 1, 0, 780, "0.9803"),
        ("auto-mpg.data", 0, 3, 392, "0.6059"),
        ("auto_mpg_cr_endings.csv", 1, 2, 398, "0.6918"),
    ],
)
def test_a_messy_file_fits_the_same_from_its_cells(shared, file, y, x, n, r2):
    cells = read((shared / "messy" / file).read_bytes())
    scene = ask("fit", cells, response=y % len(cells["names"]), predictors=[x])
    assert (scene["picture"]["count"], scene["result"]["r2"]) == (n, r2)


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_CELLS", 5)
    assert "up to 5 cells" in read(b"x,y\n1,2\n3,4\n5,6")["error"]["message"]


def test_rows_keep_their_numbers_past_blank_ones():
    cells = table({"x": ["", 1, 2, "", 3, 4], "y": ["", 1, 3, 9, 2, 5]})
    picture = ask("fit", cells)["picture"]
    assert picture["rows"] == [1, 2, 4, 5]
    assert picture["fitted"] == pytest.approx([1.1, 2.2, 3.3, 4.4])
    cells["rows"][4][1] = "two"
    assert ask("fit", cells)["error"]["row"] == 5


def test_the_points_stay_when_the_curve_cannot_be_fitted():
    scene = ask("fit", table({"x": [-1, 2, 3], "y": [1, 2, 4]}), curve="logarithmic")
    assert scene["error"]
    assert scene["picture"]["x"] == [-1, 2, 3]


def test_a_curve_is_drawn_only_where_it_is_defined():
    ((along, _),) = ask("fit", table(D), curve="logarithmic", span=[-1, 9])["picture"]["curves"]
    assert 0 < along[0] < 1
    assert along[-1] == 9


@pytest.mark.parametrize(
    ("formula", "x_axis", "y_column", "curves"),
    [
        ("y ~ x + g", "x", 1, 2),
        ("log(y) ~ x", "x", None, 1),
        ("y ~ x + z", "predicted y", 1, 1),
        ("y ~ g", "predicted y", 1, 1),
        ("y ~ factor(z)", "predicted y", 1, 1),
        ("y ~ 1", "predicted y", 1, 1),
    ],
)
def test_each_kind_of_model_has_a_picture(formula, x_axis, y_column, curves):
    cells = table(D | {"g": "aabb", "z": [1, 2, 2, 1]})
    picture = ask("fit", cells, curve="formula", formula=formula)["picture"]
    found = picture["x_axis"]["label"], picture["y_axis"]["column"], len(picture["curves"])
    assert found == (x_axis, y_column, curves)


def test_a_sample_of_many_points_keeps_the_outlier():
    y = [2 * x + x % 3 for x in range(9_000)]
    y[4_321] += 50
    picture = ask("fit", table({"x": range(9_000), "y": y}))["picture"]
    assert len(picture["rows"]) < 4_000
    assert 4_321 in picture["rows"]


def test_the_wrong_way_line():
    cells = table({"x": [2, 4, 6, 8, 10, 12], "y": [20, 9, 6, 11, 21, 30]})
    own = ask("fit", cells, own_line=[0, 30, 10, 10])["own_line"]
    assert (own["r2"], own["equation"]) == ("−1.5680", "y = -2*x + 30")


@pytest.mark.parametrize(
    ("r2", "text"),
    [
        (0.99996, "0.99996"),
        (1 - 1e-12, "0.99999999…"),
        (1, "1"),
        (-1e-17, "0.0000"),
        (float("nan"), "undefined"),
    ],
)
def test_r2_is_never_rounded_to_a_perfect_fit(r2, text):
    assert r2_text(r2) == text


def test_predictions_read_their_boxes_as_cells():
    cells = table(D | {"g": ["007", "b", "b", "b"]})
    answer = ask("predict", cells, predictors=[2], inputs={"g": "007"})
    assert "y ≈ 1<" in answer["forward"]["html"]
    assert "y ≈ 2.75<" in ask("predict", cells, inputs={"x": "2,5"})["forward"]["html"]
    answer = ask("predict", cells, inputs={"x": "two"})
    assert answer["forward"]["error"]["message"] == "For 'x', give a number."


@pytest.mark.parametrize(
    ("columns", "chosen", "r2"),
    [
        ({'a"b\\`\x1b': D["x"], "y": D["y"]}, {}, 0.691429),
        ({"day": [f"2024-01-0{day}" for day in D["x"]], "y": D["y"]}, {}, 0.691429),
        (D | {"g": "aabb"}, {"curve": "formula", "formula": "Y ~ ."}, 8.5 / 8.75),
        (
            {"x": range(1, 7), "y": [15, 37, 52, 59, 83, 92]},
            {"curve": "exponential", "log_fit": True},
            0.854390,
        ),
        ({"x": D["x"] * 300, "y": D["y"] * 300}, {}, 0.691429),
    ],
    ids=["odd name", "dates", "formula", "log fit", "from a file"],
)
def test_the_python_gives_the_same_result(columns, chosen, r2, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = ask("panel", table(columns), topic="python", **chosen)
    if answer["needs_file"]:
        data = reply_to("download", table(columns), topic="table.parquet", **chosen)
        (tmp_path / "table.parquet").write_bytes(data)
    exec(answer["code"], names := {})
    assert names["fit"].r2 == pytest.approx(r2, abs=1e-6)


def test_the_downloaded_table_holds_no_live_formula():
    data = reply_to("download", table({"=1+1": [-1, "@a"], "y": [1, 2]}), topic="table.csv")
    assert data.decode("utf-8-sig") == "'=1+1,y\n-1,1\n'@a,2\n"


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"names": ["x", "y"], "rows": []}, "The table is empty"),
        ({"names": ["x", " "], "rows": [["1", "2"]]}, "has no name"),
        ({"names": ["x", "x"], "rows": [["1", "2"]]}, "2 columns are called 'x'"),
        (table(D) | {"predictors": [1]}, "'y' is on both sides"),
    ],
)
def test_an_unfinished_table_is_explained(cells, said):
    assert said in ask("fit", cells)["error"]["message"]


@pytest.mark.parametrize(
    "body",
    [
        b"\xff",
        b"[]",
        b"[" * 100_000,
        b'{"names": [], "rows": []}',
        b'{"names": ["x", "y"], "rows": [["1"]]}',
        b'{"names": ["x", "y"], "rows": [[1, 2]]}',
        b'{"names": ["x", "y"], "rows": [], "response": 2}',
        b'{"names": ["x", "y"], "rows": [], "options": {"decimal": 1}}',
        b'{"names": ["x", "y"], "rows": [], "own_line": [0, 1, NaN, 2]}',
    ],
    ids=lambda body: repr(body[-24:]),
)
def test_a_malformed_request_is_refused(body):
    assert jobs.run("fit", body, {}).status == 400


def test_errors_reach_the_library():
    assert "HC3 robust" in ask("panel", table(D), topic="summary", errors="HC3")["html"]
    assert 'errors="HC3"' in ask("panel", table(D), topic="python", errors="HC3")["code"]


def test_groups_keep_their_colours_against_the_fitted_values():
    cells = table(D | {"g": "abba", "z": [1, 2, 2, 7]})
    picture = ask("fit", cells, curve="formula", formula="y ~ x + z + g")["picture"]
    assert (picture["levels"], picture["group"]) == (["a", "b"], [0, 1, 1, 0])
