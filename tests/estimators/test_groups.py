import math
from datetime import date

import numpy as np
import polars as pl
import pytest
from pytest import approx

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.design import group_tables as gathering
from goodfit.estimators.grouped import each as groups


def table(rows=240, count=6, noise=1.0, apart=0.0):
    generator = np.random.default_rng(3)
    g, x, z = np.arange(rows) % count, generator.uniform(1, 5, rows), generator.normal(size=rows)
    return pl.DataFrame(
        {
            "g": g,
            "x": x + apart * g,
            "z": z,
            "f": generator.choice(["a", "b", "c"], rows),
            "month": [f"m{at:02}" for at in generator.integers(0, 10, rows)],
            "w": generator.uniform(0.5, 2, rows),
            "y": 3 + (g + 1) * x - z + noise * generator.normal(size=rows) - apart * g,
        }
    )


def assert_as_if_alone(model, frame, rel=1e-9, **options):
    found = gf.fit_groups(model, frame, by="g", **options)
    assert found["g"].to_list() == frame["g"].unique().sort(nulls_last=True).to_list()
    for row in found.to_dicts():
        alone = gf.fit(model, frame.filter(pl.col("g").eq_missing(row["g"])), **options).to_dict()
        expected = {name: alone[name] for name in ("n", "n_dropped", "r2", "adj_r2", "rse")}
        expected |= {name: alone[name] for name in ("r2_uncentered", "r2_log")}
        expected["r"] = alone["r"] if options.get("log_fit") else None
        expected["x0"] = alone["x0"] if alone["kind"] == "curve" else None
        for each in alone["coefficients"]:
            expected[each["term"]] = each["estimate"]
            expected |= {f"{each['term']}_{name}": each[name] for name in ("std_error", "p")}
        given = {k: v for k, v in row.items() if v is not None and k not in ("g", "note")}
        wanted = {name: value for name, value in expected.items() if value is not None}
        assert given == approx(wanted, rel=rel, abs=1e-40)
    return found


@pytest.fixture
def refits(monkeypatch):
    """The groups that were fitted one at a time."""
    calls, solve = [], groups.solve
    monkeypatch.setattr(groups, "solve", lambda *a, **k: calls.append(1) or solve(*a, **k))
    return calls


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "model",
    [
        "y ~ x + z",
        "y ~ 1",
        "y ~ x * f",
        "y ~ 0 + x",
        "y ~ 0 + f + x",
        "y ~ x + x^2",
        "y ~ z + offset(x)",
        "sqrt(abs(y)) ~ log(x)",
    ],
)
def test_formulas_are_fitted_at_once(model, weights, refits):
    with tuned(block_rows=50):
        assert_as_if_alone(model, table(), weights=weights)
    assert not refits or model == "y ~ 1"


@pytest.mark.parametrize(
    "model", ["y ~ poly(x, 2)", "y ~ scale(x)", "y ~ x + month", "y ~ x:month"]
)
def test_columns_that_depend_on_the_group(model):
    assert_as_if_alone(model, table())


def test_groups_far_apart_keep_their_digits(refits):
    assert_as_if_alone("y ~ x + z", table(apart=1e6), rel=1e-10)
    assert not refits
    assert_as_if_alone("y ~ x + x^2", table(apart=1e6))


@pytest.mark.parametrize(("noise", "at_once"), [(1e-3, True), (1e-9, False), (0, False)])
def test_close_fits_keep_their_digits(noise, at_once, refits):
    assert_as_if_alone("y ~ x + z", table(noise=noise))
    assert bool(refits) != at_once


def test_a_redundant_column_is_one_groups_affair(refits):
    frame = table().with_columns(z=pl.when(g=2).then(2 * pl.col("x")).otherwise("z"))
    found = assert_as_if_alone("y ~ x + z", frame)
    assert len(refits) == 1
    assert found["note"].is_null().to_list() == [True, True, False, True, True, True]
    assert "redundant" in found["note"][2]


def test_a_group_may_lack_a_level():
    lacking = {0: "a", 1: "c", 2: "b"}
    frame = table().filter(
        *(~((pl.col("g") == g) & (pl.col("f") == f)) for g, f in lacking.items())
    )
    frame = frame.filter((pl.col("g") != 3) | (pl.col("f") == "a"))
    found = assert_as_if_alone("y ~ x + f", frame)
    assert "against 'b'" in found["note"][0]


def test_groups_that_cannot_be_fitted_say_why(refits):
    extra = {"g": [7, 8, 9, 9, 9, 10, 10], "x": [1, None, 1, 0, 2, math.inf, 1], "y": [1] * 7}
    frame = pl.concat(
        [table().select("g", "x", "y"), pl.DataFrame(extra, strict=False)], how="vertical_relaxed"
    )
    found = gf.fit_groups("y ~ log(x)", frame, by="g")
    assert len(refits) == 4
    assert found["r2"][:6].to_list() == approx(gf.fit_groups("y ~ log(x)", table(), by="g")["r2"])
    assert found["r2"][6:].is_null().all()
    assert found["n"][6:].to_list() == [1, 0, 3, 2]
    for note, part in zip(
        found["note"][6:], ["Too few", "No rows", "row 244", "row 246"], strict=True
    ):
        assert part in note


def test_missing_values_and_keys():
    gaps = pl.int_range(240)
    frame = table().with_columns(
        g=pl.when(pl.col("g") != 4).then("g"), x=pl.when(gaps % 7 > 0).then("x")
    )
    assert_as_if_alone("y ~ x", frame)
    assert_as_if_alone("y ~ x", frame.with_columns(pl.col("g").cast(pl.String)), where="z > -1")


def test_several_keys_keep_their_types():
    frame = table().with_columns(
        day=pl.date(2024, 1, 1 + pl.col("g") % 2), big=2**60 + pl.col("g") // 2, up=pl.col("z") > 0
    )
    found = gf.fit_groups("y ~ x", frame, by=["day", "big", "up"])
    assert found.height == 12
    assert found.row(5)[:3] == (date(2024, 1, 1), 2**60 + 2, True)
    assert found["x"][5] == approx(gf.fit("y ~ x", frame.filter(g=4, up=True)).coef["x"])


def test_keys_that_were_rounded_are_refused():
    ids = [2**60 + 1, 2**60 + 1, 2**60 + 2, 2**60 + 2]
    with pytest.raises(gf.GoodfitError, match="too long to tell apart"):
        gf.fit_groups("y ~ 1", {"y": [1, 2, 3, 4], "id": np.array(ids, float)}, by="id")


def test_rows_are_chosen_and_weighted_by_their_place_in_the_whole_table():
    frame = table()
    for options in ({}, {"curve": "linear"}):
        found = gf.fit_groups(
            "y ~ x", frame, by="g", weights=frame["w"], exclude=[2], where="g < 3", **options
        )
        assert found["n"].to_list() == [40, 39, 40]
        assert found["r2"][1] == approx(gf.fit("y ~ x", frame[7::6], weights="w").r2)
        with pytest.raises(gf.GoodfitError, match="3 weights"):
            gf.fit_groups("y ~ x", frame, by="g", weights=[1, 2, 3], **options)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ x", {"curve": "quadratic"}),
        ("y ~ x", {"curve": "exponential", "log_fit": True}),
        ("y = a*x^b", {"weights": "w"}),
    ],
)
def test_curves(model, options):
    assert_as_if_alone(model, table(120, 3, noise=0.1), **options)


@pytest.mark.parametrize("held", [100, 500])
def test_groups_larger_than_memory_allows(held, monkeypatch):
    monkeypatch.setattr(gathering, "HELD_CELLS", held)
    assert_as_if_alone("y ~ poly(x, 2) + f", table(), weights="w")


def test_streamed_and_partitioned_tables(tmp_path):
    import dask.dataframe as dd

    frame = table().with_columns(g=pl.format("s{}", "g"))
    frame.write_parquet(tmp_path / "table.parquet")
    for model in ("y ~ x + f", "y = a*x^b"):
        expected = gf.fit_groups(model, frame, by="g")
        for data in (
            tmp_path / "table.parquet",
            frame.lazy(),
            dd.from_pandas(frame.to_pandas(), 3),
        ):
            found = gf.fit_groups(model, data, by="g")
            assert found["g"].equals(expected["g"])
            assert found["rse"].to_list() == approx(expected["rse"].to_list())


def test_the_keys_are_not_predictors():
    frame = table().select("x", "g", "y")
    expected = gf.fit_groups("y ~ x", frame, by="g")
    assert gf.fit_groups("y ~ .", frame, by="g").equals(expected)
    assert gf.fit_groups(None, frame, by="g").equals(expected)


def test_robust_errors():
    found = gf.fit_groups("y ~ x", table(), by="g", errors="HC3")
    alone = gf.fit("y ~ x", table().filter(g=0)).with_errors("HC3")
    assert found["x_std_error"][0] == approx(alone.coefficients["std_error"][1])


def test_the_users_names_give_way():
    found = gf.fit_groups("y ~ n", table().rename({"x": "n", "g": "note"}), by="note")
    assert {"note_", "n_estimate", "n_std_error"} < set(found.columns)
    assert found["n"][0] == 40


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y ~ x", {"by": "gg"}, "Did you mean 'g'"),
        ("y ~ x", {"by": []}, "name of a column"),
        ("y ~ mnth", {"by": "g"}, "Did you mean 'month'"),
        ("y ~ x", {"by": "x"}, "No group could be fitted. Too few rows"),
        ("y ~ x", {"by": "g", "where": "x < 0"}, "No rows are left"),
        ("y ~ x", {"by": "g", "curve": "quadric"}, "Did you mean"),
    ],
)
def test_bad_input(model, options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit_groups(model, table(), **options)
