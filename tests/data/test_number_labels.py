"""The labels 1.1 and 1.10, or 7 and 007, are never pooled unasked, and come out as written."""

import io

import polars as pl
import pytest
from command_line import goodfit, output_of

import goodfit as gf

USES = {
    "by": lambda data: gf.fit_groups("y ~ x", data, by="s"),
    "factor": lambda data: gf.fit("y ~ x + factor(s)", data),
    "factor in groups": lambda data: gf.fit_groups("y = a[s]", data, by="x"),
    "absorb": lambda data: gf.fit("y ~ x", data, absorb="s"),
    "cluster": lambda data: gf.fit("y ~ x", data, cluster="s"),
    "folds": lambda data: gf.fit("y ~ x", data).cross_validate(cluster="s"),
    "score": lambda data: gf.score("y", "x", data, by="s"),
    "parameter": lambda data: gf.fit("y = a[s] + b*x", data),
    "figure": lambda data: gf.fit("y ~ x", data).plot(by="s"),
}
MODELS = ["y ~ x + factor(s)", "y ~ x | s", "y = a[s] + b*x"]


def text(*labels):
    """The groups' slopes are 1.5, −2.5 and 1.5, and their means 10/3, 20/3 and 7/3."""
    groups = zip(labels, [(2, 3, 5), (9, 7, 4), (1, 2, 4)], strict=True)
    rows = (f"{label},{x},{y}\n" for label, ys in groups for x, y in enumerate(ys, 1))
    return "s,x,y\n" + "".join(rows)


def read(*labels, **options):
    return gf.read(io.StringIO(text(*labels)), **options)


@pytest.mark.parametrize("pair", [("1.1", "1.10"), ("7", "007"), ("1E3", "1000"), ("07", "007")])
@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_refused_until_settled(use, pair):
    with pytest.raises(gf.GoodfitError, match=f"'s' has {pair[0]} and {pair[1]},"):
        use(read(*pair, "2", decimal="."))
    use(read(*pair, "2", as_text="s"))
    use(read(*pair, "2", as_number="s"))


def test_each_option_gives_its_groups():
    apart = USES["by"](read("1.1", "1.10", "1.2", as_text="s"))
    assert apart["x"].to_list() == pytest.approx([1.5, -2.5, 1.5])
    pooled = USES["by"](read("007", "7", "010", as_number="s"))
    assert pooled.select("s", "n").rows() == [(7, 6), (10, 3)]


def test_numbers_are_not_asked_about():
    assert gf.fit("y ~ s", read("1.1", "1.10", "2")).n == 9
    assert USES["by"](read("1", "1.0", "2.00")).select("s", "n").rows() == [(1, 6), (2, 3)]
    assert USES["by"](read("100000", "1e+05", "0.5"))["s"].to_list() == [0.5, 1e5]
    thousands = text("1.100", "1100", "2").replace(",", ";")
    assert USES["by"](gf.read(io.StringIO(thousands), decimal=","))["n"].to_list() == [3, 6]


@pytest.mark.parametrize("labels", [("007", "010", "100"), ("1.10", "2.0", "10.5")])
def test_labels_come_out_as_written_in_the_order_of_their_numbers(labels):
    data = read(*labels)
    assert tuple(USES["by"](data)["s"]) == labels
    assert tuple(row.group["s"] for row in USES["score"](data).rows) == labels
    assert list(USES["factor"](data).coef)[2:] == [f"factor(s){each}" for each in labels[1:]]
    assert list(USES["parameter"](data).coef)[:3] == [f"a[{each}]" for each in labels]
    assert f"a[{labels[0]}]" in USES["factor in groups"](data).columns
    assert tuple(USES["factor"](data).rows(keep="s")["s"][::3]) == labels
    assert tuple(USES["factor"](data).predict(data, keep="s")["s"][::3]) == labels


def test_a_label_is_still_a_number():
    data = read("007", "010", "100")
    assert gf.fit_groups("y ~ x", data, by="s", where="s > 8")["s"].to_list() == ["010", "100"]
    fit = gf.fit("y ~ relevel(factor(s), ref='010')", data)
    assert fit.coef["(Intercept)"] == pytest.approx(20 / 3)
    assert fit.predict({"s": [7]})["predicted"][0] == pytest.approx(10 / 3)


def test_an_id_is_as_written():
    from goodfit.diagnostics.row_ids import ids_of

    fit = gf.fit("y ~ x", read("007", "7", "1.10"), id="s")
    assert ids_of(fit._fitted, [1, 4, 9]) == {1: "007", 4: "7", 9: "1.10"}


@pytest.mark.parametrize("model", MODELS)
def test_new_rows_are_matched_by_spelling(model, tmp_path):
    gf.fit(model, read("1.1", "007", "3")).save(tmp_path / "m.json")
    fit = gf.load(tmp_path / "m.json")
    new = "s,x\n1.10,2\n007,2\n7,2\n3.0,2\n?,2\n4,2\n1.1,2\n"
    with pytest.raises(gf.GoodfitError, match=r"'1\.10' in row 1.*as_number.*unseen='missing'"):
        fit.predict(gf.read(io.StringIO(new)))
    expected = [None, 20 / 3, None, 7 / 3, None, None, 10 / 3]
    for table in gf.read(io.StringIO(new)), pl.read_csv(new.encode(), infer_schema_length=9):
        found = fit.predict(table, unseen="missing")["predicted"]
        assert found.to_list() == pytest.approx(expected)
    found = fit.predict(gf.read(io.StringIO(new), as_number="s"), unseen="missing")["predicted"]
    assert found.to_list()[:3] == pytest.approx([10 / 3, 20 / 3, 20 / 3])


def test_a_test_for_one_label_does_not_pick_two():
    for labels, where in [(("1.1", "1.10"), "s == 1.10"), (("7", "007"), "s %in% c(2, 7)")]:
        with pytest.raises(gf.GoodfitError, match="two labels but one number"):
            gf.fit("y ~ x", read(*labels, "2"), where=where)
        assert gf.fit("y ~ x", read(*labels, "2"), where="s == 2").n == 3
    with pytest.raises(gf.GoodfitError, match=r"as_text=\['s'\]"):
        gf.fit("y ~ x", read("1.1", "1.10", "2"), where="s == '1.10'")
    fit = gf.fit("y ~ x", read("1.1", "1.10", "2", as_text="s"), where="s == '1.10'")
    assert fit.coef["x"] == pytest.approx(-2.5)


def test_the_list_of_columns_mentions_them():
    assert "1.1 and 1.10" in read("1.1", "1.10", "2").notes[0]
    assert "007" in read("007", "010", "2").notes[0]
    assert not read("1.10", "2.25", "3.00").notes


def test_a_late_label_among_many(tmp_path):
    rows = "".join(f"{at % 9000 + 1},{at},{at % 7}\n" for at in range(60_000))
    (path := tmp_path / "d.csv").write_text(f"s,x,y\n{rows}007,1,2\n{rows}")
    with pytest.raises(gf.GoodfitError, match="7 and 007"):
        USES["absorb"](path)


def test_the_keys_of_folders(tmp_path):
    def write(label):
        (tmp_path / f"s={label}").mkdir()
        pl.DataFrame({"x": [1, 2], "y": [1, 3]}).write_parquet(tmp_path / f"s={label}/0.parquet")

    write("007"), write("010")
    assert USES["by"](tmp_path)["s"].to_list() == ["007", "010"]
    write("7")
    with pytest.raises(gf.GoodfitError, match="7 and 007"):
        USES["by"](tmp_path)
    assert USES["by"](gf.read(tmp_path, as_number="s"))["n"].to_list() == [4, 2]


def test_on_the_command_line(tmp_path):
    (fitted := tmp_path / "a.csv").write_text(text("1.1", "2", "3"))
    (new := tmp_path / "b.csv").write_text("s,x\n1.10,2\n2,\n2,2\n9,2\n")
    model = tmp_path / "m.json"
    goodfit("fit", fitted, MODELS[0], "--save", model)
    assert "--unseen missing" in output_of("predict", model, new, status=2)
    goodfit("predict", model, new, "--as-number", "s", "--unseen", "missing")
    said = output_of("predict", model, new, "--unseen", "missing")
    assert "3 rows" in said and "'x' is missing in 1" in said and "'s' has a new level in" in said
    assert "'1.10'" in output_of("fit", model, "--at", "x=2,s=1.10", status=2)


def test_a_total_is_found_among_many_labels(tmp_path):
    rows = "".join(f"u{at % 9000},{at % 5},{at % 7}\n" for at in range(70_000))
    (path := tmp_path / "d.csv").write_text(f"s,x,y\n{rows}Total,140000,210000\n")
    assert gf.fit("y ~ x", path).n == 70_000


def test_three_decimals_are_not_taken_for_a_total():
    from goodfit.data.files.summary_labels import may_be_total

    rows = [["a", "80.744", "39.226"], ["b", "90.5", "41.2"], ["c", "70.1", "38.7"]]
    assert not may_be_total(rows)
    assert may_be_total([["a", "1.744", "2.226"], ["b", "90", "41"], ["c", "70", "38"]])


def test_padded_doses_are_named_as_in_r():
    table = read("0.25", "0.50", "1.00")
    fit = gf.fit("y ~ x + factor(s)", table)
    assert list(fit.coef)[2:] == ["factor(s)0.5", "factor(s)1"]
    assert fit.predict(table)["predicted"].to_list() == pytest.approx(fit.fitted)
    assert gf.fit_groups("y ~ x", table, by="s")["s"].to_list() == [0.25, 0.5, 1]
    assert list(gf.fit("y = a[s]*x", table).coef) == ["a[0.25]", "a[0.5]", "a[1]"]
