import math

import numpy as np
import polars as pl
import pytest
from pytest import approx

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.model_selection.same_rows import in_step

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


def table(rows=80):
    generator = np.random.default_rng(5)
    x, z = generator.uniform(1, 9, rows), generator.normal(size=rows)
    level = generator.integers(0, 12, rows)
    y = 2 * np.exp(0.2 * x) + 3 + generator.normal(0, 0.3, rows)
    names = {"fine": [f"l{at}" for at in level], "coarse": [f"c{at // 4}" for at in level]}
    return pl.DataFrame({"x": x, "z": z, "t": 1.7e9 + x, "y": y} | names)


def test_line_against_quadratic_in_either_order():
    line, quadratic = gf.fit("y ~ x", D), gf.fit("y ~ x", D, curve="quadratic")
    forward, backward = gf.compare(line, quadratic), gf.compare(quadratic, line)
    for comparison in (forward, backward):
        assert (comparison.f, comparison.p) == approx((0.102041, 0.80316), abs=1e-5)
        assert "does not earn its place" in comparison.conclusions[0]
    assert forward.rows[1].delta_r2 == approx(0.25 / 8.75) == -backward.rows[1].delta_r2
    assert forward.table["against"].to_list() == [None, 1]


def test_house_prices_are_compared_on_the_rows_they_share(shared):
    models = ("price ~ room_num", "price ~ room_num + n_hos_beds")
    file = shared / "courses" / "house_price.csv"
    comparison = gf.compare(*models, data=file)
    assert [row.n for row in comparison.rows] == [498, 498]
    assert comparison.f == approx(7.4682, abs=5e-5)
    assert "498 rows they share" in comparison.notes[0]
    assert "506 and 498" in gf.compare(*(gf.fit(model, file) for model in models)).notes[0]


@pytest.mark.parametrize(
    ("small", "large", "nested"),
    [
        ("y ~ I(x + z)", "y ~ x + z", True),
        ("y ~ coarse", "y ~ fine", True),
        ("y ~ t", "y ~ t + t^2 + t^3", True),
        ("y ~ t + t^2", "y ~ poly(t, 3)", True),
        ("y = 2*x", "y ~ x", True),
        ("y ~ x", "y = a*x^b + c", True),
        ("exponential", "y = a*exp(b*x) + c", True),
        ("y ~ 1", "exponential", True),
        ("y ~ log(x)", "y ~ x + x^2 + x^3", False),
        ("y ~ z", "y ~ x + fine", False),
        ("y ~ x", "y ~ 0 + x + z + x^2", False),
        ("y ~ offset(z)", "y ~ x", False),
        ("power", "y = a*exp(b*x) + c", False),
        ("exponential", "cubic", False),
    ],
)
def test_nesting_is_judged_on_the_rows(small, large, nested):
    with tuned(block_rows=33):
        comparison = gf.compare(small, large, data=table(), on="y ~ x")
    assert comparison.comparable
    assert math.isnan(comparison.f) != nested


def test_the_same_names_do_not_make_models_nested():
    frame = table()
    other = frame.with_columns(x=pl.col("x").reverse())
    comparison = gf.compare(gf.fit("y ~ x", frame), gf.fit("y ~ x + z", other))
    assert math.isnan(comparison.f) and "not nested" in comparison.notes[0]


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        ("y/x ~ z", {"exclude": [1]}, "different responses"),
        ("y ~ x + z", {"exclude": [2]}, "different rows"),
        ("y ~ x + z", {}, "different rows, 79 and 80"),
        ("y ~ x + z", {"exclude": [1], "weights": "x"}, "different weights"),
    ],
)
def test_fits_that_differ_in_their_data_are_not_tested_or_ranked(model, options, reason):
    comparison = gf.compare(
        gf.fit("y ~ x", table(), exclude=[1]), gf.fit(model, table(), **options)
    )
    assert not comparison.comparable and not comparison.conclusions
    assert math.isnan(comparison.f) and math.isnan(comparison.rows[0].delta_aicc)
    assert reason in comparison.notes[0]


def test_equal_responses_do_not_hide_different_rows():
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 2, 2, 5, 4, 7]}
    fits = (gf.fit("y ~ 1", data, exclude=[2]), gf.fit("y ~ x", data, exclude=[3]))
    assert not gf.compare(*fits).comparable


def test_the_same_rows_are_recognised_in_another_table():
    small = gf.fit("y ~ x", table().lazy(), where="z > 0")
    assert gf.compare(small, gf.fit("y ~ x + z", table().filter(pl.col("z") > 0))).f > 0


def test_streams_cut_differently_are_read_in_step():
    values = np.arange(10)
    left, right = ([(part,) for part in np.split(values, at)] for at in ([3, 3, 8], [1, 8]))
    pairs = list(in_step(left, right))
    assert np.concatenate([a for (a,), _ in pairs]).tolist() == values.tolist()
    assert all(np.array_equal(a, b) for (a,), (b,) in pairs)


def test_one_model_written_twice_is_said_to_be_so():
    comparison = gf.compare("y ~ x + x^2", "y ~ poly(x, 2)", data=table())
    assert math.isnan(comparison.f) and "written two ways" in comparison.notes[0]


def test_a_tiny_gain_is_not_praised_for_its_p_value():
    generator = np.random.default_rng(0)
    x, z, noise = generator.normal(size=(3, 50_000))
    comparison = gf.compare("y ~ x", "y ~ x + z", data={"x": x, "z": z, "y": x + 0.03 * z + noise})
    assert comparison.p < 1e-4 and "under 1%" in comparison.conclusions[0]


def test_a_log_fit_gets_no_f_test():
    logged = gf.fit("y ~ x", table(), curve="exponential", log_fit=True)
    comparison = gf.compare(gf.fit("y ~ 1", table()), logged)
    assert math.isnan(comparison.f) and "least squares" in comparison.notes[0]


def test_saved_models_cannot_be_verified(tmp_path):
    gf.fit("y ~ x", D).save(tmp_path / "line.json")
    comparison = gf.compare(gf.fit("y ~ 1", D), gf.load(tmp_path / "line.json"))
    assert not comparison.comparable and "saved model" in comparison.notes[0]


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (["y ~ x"], {"data": D}, "two models or more"),
        (["y ~ x", "y ~ 1"], {}, "with their data"),
        (["y ~ x", "quadrtic"], {"data": D}, "Did you mean 'quadratic'"),
        (["y ~ x", "y ~ q"], {"data": D}, r"Model 2 \(y ~ q\)"),
        (["linear", "cubic"], {"data": table()}, "needs to know its columns"),
        (["y ~ x", "y = a*x"], {"data": D, "start": {"b": 1}}, "no equation has"),
    ],
)
def test_bad_input(models, options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.compare(*models, **options)
