"""Where two features meet, each of which is tested alone elsewhere."""

import pickle
from fractions import Fraction
from itertools import chain, permutations

import numpy as np
import pytest

import goodfit as gf


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    u, z, noise = np.round(rng.normal(size=(3, 30)) * 64) / 16
    g = np.arange(30) % 3
    return {
        "u": u,
        "x": np.linspace(1, 9, 30),
        "seconds": u + 1.7e9,
        "z": z,
        "twice": 2 * z,
        "g": np.array(["a", "b", "c"])[g],
        "w": rng.uniform(0.5, 2, 30),
        "y": 40 + u + 0.3 * u * u + g + noise,
        "growth": 3 * np.linspace(1, 9, 30) ** 1.3 * np.exp(noise / 20),
    }


def exact_ss_res(columns, y):
    """With an intercept, by elimination in fractions."""
    vectors = [[Fraction(1)] * len(y), *columns, list(map(Fraction, y))]
    products = np.array(vectors, dtype=object) @ np.array(vectors, dtype=object).T
    while len(products) > 1:
        pivot = products[0, 0] or 1
        products = products[1:, 1:] - np.outer(products[1:, 0], products[0, 1:]) / pivot
    return products[0, 0]


def test_a_redundant_column_does_not_hide_powers_far_from_zero(table):
    terms = {"seconds": 1, "I(seconds^2)": 2, "I(seconds^3)": 3}
    columns = {name: [Fraction(v) ** k for v in table["seconds"]] for name, k in terms.items()}
    columns["z"] = list(map(Fraction, table["z"]))
    fit = gf.fit(f"y ~ {' + '.join(columns)} + twice", table)
    whole = exact_ss_res(columns.values(), table["y"])
    last = {row.term: row.ss for row in fit.anova(type=2).rows}
    for name in terms:
        without = exact_ss_res([c for k, c in columns.items() if k != name], table["y"])
        assert last[name] == pytest.approx(float(without - whole), rel=1e-6)

    # So far out, either power alone is the line, and the second to enter is the bend.
    shares = gf.fit("y ~ seconds + I(seconds^2) + z + twice", table).r2_shares()
    assert shares["seconds"] == pytest.approx(shares["I(seconds^2)"], rel=1e-6)
    assert shares["z"] == pytest.approx(shares["twice"], rel=1e-6)
    assert sum(shares.values()) == pytest.approx(gf.fit("y ~ u + u^2 + z", table).r2)


def test_shares_allow_for_an_empty_cell_in_a_wide_interaction():
    rng = np.random.default_rng(2)
    e, f = np.arange(90) % 9, np.arange(90) // 9 % 2
    f[e == 4] = 0
    data = {"e": e, "f": f, "y": e + f + rng.normal(size=90)}
    cells = [f"I(f * (e == {level}))" for level in range(1, 9)]
    terms = {"factor(e)": ["factor(e)"], "f": ["f"], "factor(e):f": cells}

    def r2(labels):
        return gf.fit("y ~ " + " + ".join(["1", *chain(*map(terms.get, labels))]), data).r2

    expected = dict.fromkeys(terms, 0.0)
    for order in permutations(terms):
        for at, label in enumerate(order):
            expected[label] += (r2(order[: at + 1]) - r2(order[:at])) / 6
    for f_as in ("f", "factor(f)"):
        fit = gf.fit(f"y ~ factor(e) * {f_as}", data)
        assert list(fit.r2_shares().values()) == pytest.approx(list(expected.values()))
        assert [row.df for row in fit.anova(type=2).rows] == [8, 1, 7, 73]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("model", "usual"),
    [
        ("y ~ 0 + g + u", "y ~ g + u"),
        ("y = a + b*u + c*z", "y ~ u + z"),
        ("y = b*x + c*z", "y ~ 0 + x + z"),
    ],
)
def test_the_robust_f_is_the_same_however_the_constant_is_written(table, model, usual, weights):
    found, expected = (
        gf.fit(each, table, weights=weights).with_errors("HC3").f for each in (model, usual)
    )
    assert found == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    "model", ["y ~ poly(u, 2):g", "y ~ 0 + g + poly(seconds, 3)", "y ~ z:poly(x, 8)"]
)
def test_the_equation_of_a_poly_without_its_margins_reads_back(table, model):
    fit = gf.fit(model, table)
    gaps = gf.fit(fit.equation, table).rows()["fitted"] - fit.rows()["fitted"]
    assert np.sqrt((gaps**2).mean()) < 1e-4 * table["y"].std()


@pytest.mark.parametrize("name", ["exponential", "median_median"])
def test_a_ranked_curve_is_cross_validated_by_refitting(table, name):
    fit = gf.rank_curves("growth ~ x", table).fits[name]
    predicted = [
        gf.fit("growth ~ x", table, curve=name, exclude=[row]).predict(x)["predicted"][0]
        for row, x in enumerate(table["x"], 1)
    ]
    assert fit.cross_validate(30).r2 == pytest.approx(gf.r2(table["growth"], predicted))


def test_a_log_fit_is_left_out_and_made_robust_on_the_scale_of_its_line(table):
    options = {"curve": "power", "log_fit": True, "weights": "w^2"}
    fit = gf.fit("growth ~ x", table, **options)
    assert fit.predicted_r2() == pytest.approx(fit.cross_validate(30).r2)
    line = gf.fit("log(growth) ~ log(x)", table, weights="w^2")
    found, expected = (each.with_errors("HC3").coefficients["std_error"] for each in (fit, line))
    assert found.to_list() == pytest.approx([fit.coef["a"] * expected[0], expected[1]])


def test_an_equation_through_the_origin_is_judged_as_its_formula_is(table):
    line = gf.fit("y = m*x", {"x": [1, 2, 3], "y": [11, 12, 13]})
    assert (line.r2, line.r2_uncentered) == pytest.approx((-20.428571, 0.901251), rel=1e-6)
    explained = 74**2 / 14
    assert [line.f, line.anova().rows[0].f] == pytest.approx(
        [2 * explained / (434 - explained)] * 2
    )
    for model in ("y = a*x + b*(1 - x)", "y = a*x + z", "y = a*x^b"):
        assert np.isnan(gf.fit(model, table).r2_uncentered)


def test_of_two_powers_that_are_one_column_the_first_is_estimated():
    fit = gf.fit("y ~ I(x^2) + x", {"x": [0, 1, 0, 1, 1, 0], "y": [1, 4, 2, 6, 5, 3]})
    assert list(fit.coef.values()) == pytest.approx([2, 3, np.nan], nan_ok=True)


def test_a_group_counts_its_weightless_rows_whether_or_not_another_has_gaps():
    for gap in (1.0, None):
        data = {"g": list("aaabbb"), "y": [1, 2, 3] * 2, "p": [1, 2, 4, gap, 2, 4]}
        scores = gf.score("y", "p", data, weights=[0, 1, 1, 1, 1, 1], by="g")
        assert scores.to_dict()["rows"][0]["n_dropped"] == 1


def test_a_fit_keeps_no_hold_on_a_generator_of_excluded_rows(table):
    fit = gf.fit("growth = a*x^b", table, exclude=(row for row in (2, 5)))
    assert pickle.loads(pickle.dumps(fit)).cross_validate(2).n == 28


@pytest.mark.parametrize("model", ['y = a + b*(g == "a")', "y ~ x + I(x > 5)"])
def test_a_factor_cannot_be_read_backwards(table, model):
    with pytest.raises(gf.GoodfitError, match="is a factor"):
        gf.fit(model, table).invert(40)


def test_a_group_without_the_reference_level_of_a_term_with_no_margin(table):
    data = table | {"part": np.where((np.arange(30) < 15) & (table["g"] != "a"), 1, 2)}
    model = "y ~ u:z + u:g"
    row = gf.fit_groups(model, data, by="part").row(0, named=True)
    assert row["r2"] == pytest.approx(gf.fit(model, data, where="part == 1").r2)
