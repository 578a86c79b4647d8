"""`compare` as a paper's table. The estimates, errors and stars are R's."""

import re
from pathlib import Path

import pytest
from command_line import as_json, output_of

import goodfit as gf

R = (Path(__file__).parents[1] / "reference" / "regression_table.txt").read_text().splitlines()
WORDS = [
    "mpg ~ wt",
    "mpg ~ wt + hp --errors HC3",
    "log(mpg) ~ wt | cyl --cluster carb",
    "am ~ wt --family binomial --where 'cyl > 4'",
]
D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


@pytest.fixture
def cars(shared):
    return shared / "casebook" / "mtcars.csv"


def fits(cars):
    return [
        gf.fit("mpg ~ wt", cars),
        gf.fit("mpg ~ wt + hp", cars, errors="HC3"),
        gf.fit("log(mpg) ~ wt | cyl", cars, cluster="carb"),
        gf.fit("am ~ wt", cars, family="binomial", where="cyl > 4"),
    ]


def rows_of(markdown):
    """Each row's cells by its name. An unnamed row is joined to the one above."""
    rows, name = {}, ""
    for line in re.findall(r"^\|(.*)\|$", markdown.replace("\\", ""), re.MULTILINE)[2:]:
        stub, *cells = map(str.strip, line.split("|"))
        if not stub:
            cells = [f"{a} {b}".strip() for a, b in zip(rows[name], cells, strict=True)]
        rows[name := stub or name] = cells
    return rows


def test_each_column_follows_its_own_fit(cars):
    markdown = output_of("compare", cars, *WORDS, "--paper", "--format", "markdown")
    rows = rows_of(markdown)
    assert len(R) == 8
    for number, term, cell in (line.split(" ", 2) for line in R):
        assert rows[term][int(number) - 1] == cell
    assert rows["n"] == ["32", "32", "32", "21"] and rows["R²"][0] == "0.753"
    assert rows["cyl (absorbed)"] == ["no", "no", "yes", "no"]
    assert rows["Standard errors"] == ["classical", "HC3", "clustered", "classical"]
    assert rows["Method"][2:] == ["least squares", "binomial, logit"]
    assert (
        "(3): Standard errors are clustered by 'carb'" in markdown and "(4): Rows where" in markdown
    )
    assert markdown.strip() == gf.compare(*fits(cars), paper=True).to_markdown()


def test_a_deviance_is_not_the_share_of_it_explained(cars):
    fit = gf.fit("am ~ wt", cars, family="binomial")
    assert rows_of(gf.compare(fit, paper=True).to_markdown())["Deviance"] == ["19.2"]


def test_saved_models_give_the_same_table(cars, tmp_path):
    paths = [tmp_path / f"{at}.json" for at in range(3)]
    for fit, path in zip(fits(cars), paths, strict=False):
        fit.save(path)
    assert output_of("compare", *paths, "--paper").rstrip() == str(
        gf.compare(*fits(cars)[:3], paper=True)
    )
    assert len(as_json("compare", paths[0], "--paper")["models"]) == 1
    assert not as_json("compare", *paths)["comparable"]
    assert "compared alone" in output_of("compare", cars, "mpg ~ 1", paths[0], status=2)


def test_no_row_is_read(cars, monkeypatch):
    finished = fits(cars)
    for name in ("fold", "map", "sample"):
        monkeypatch.delattr(f"goodfit.model.residuals.FittedModel.{name}")
    assert "Wald limits" in str(gf.compare(*finished, limits=True))


def test_limits_digits_and_stars():
    # The slope is 1.1 ± 0.519615, p is 0.168, and t(0.95, 2) is 2.919986.
    table = gf.compare("y ~ x", data=D, level=0.9, digits=2, stars=[0.1, 0.5, 0.2])
    assert rows_of(table.to_markdown())["x"] == ["1.10** [-0.42, 2.62]"]
    assert "90% Wald limits in brackets. * p < 0.5, ** p < 0.2, *** p < 0.1." in str(table)
    assert "*" not in str(gf.compare("y ~ x", data=D, stars=False))


@pytest.mark.parametrize(
    ("unit", "cell"),
    [
        (1e4, "0.000110 (0.000052)"),
        (1e12, "1.100e-12 (5.196e-13)"),
        (1e-12, "1.100e+12 (5.196e+11)"),
    ],
)
def test_no_estimate_is_rounded_away(unit, cell):
    table = gf.compare("y ~ x", data=D | {"x": [x * unit for x in D["x"]]}, paper=True)
    assert rows_of(table.to_markdown())["x"] == [cell]


def test_held_and_redundant_coefficients():
    held = {"model": "y = a + b*x", "fixed": {"b": 1}}
    rows = rows_of(gf.compare(held, "y ~ x + I(2*x)", data=D, paper=True).to_markdown())
    assert rows["b"] == ["1.000 (fixed)", ""] and list(rows.values())[4] == ["", "NA"]


def test_a_variables_label_serves_its_levels_and_interactions(cars):
    labels = "wt=Weight (1,000 lb),factor(cyl)=Cylinders,poly(hp,2)=Power,factor(cyl)8=V8,mpg=MPG"
    model = "mpg ~ wt*factor(cyl) + poly(hp, 2)"
    (column,) = as_json("compare", cars, model, "--labels", labels, "--names", "Full")["models"]
    assert (column["name"], column["response"]) == ("Full", "MPG")
    assert [row["label"] for row in column["estimates"]][1:] == [
        *["Weight (1,000 lb)", "Cylinders: 6", "V8", "Power: 1", "Power: 2"],
        *["Weight (1,000 lb) × Cylinders: 6", "Weight (1,000 lb) × V8"],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"(intercep)": "a"}}, r"Did you mean '\(Intercept\)'"),
        ({"labels": {"x": "a", "(Intercept)": "a"}}, "2 terms of one model 'a'"),
        ({"labels": ["x"]}, "a label for each name"),
        ({"digits": -1}, "from 0 to 15"),
        ({"names": ["a", "b"]}, "needs 1 name"),
        ({"stars": [5]}, "between 0 and 1"),
        ({"level": 95}, "level"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.compare("y ~ x", data=D, **options)
