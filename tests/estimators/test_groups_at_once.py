"""Curves, polynomials and robust errors are solved for all groups together, as each is alone."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.estimators.grouped import each

GROUPS = 30
DOSES, TIMES = np.repeat(np.geomspace(0.01, 100, 8), 2), np.linspace(0, 10, 16)
FOUR = "y = bottom + (top - bottom)/(1 + (ec50/x)^hill)"


@pytest.fixture
def own_fits(monkeypatch):
    """Gains an entry for each group that is fitted alone."""
    calls, solve = [], each.solve
    monkeypatch.setattr(each, "solve", lambda *given: calls.append(1) or solve(*given))
    return calls


def table(x, curve, low, high, noise, groups=GROUPS, seed=0):
    rng = np.random.default_rng(seed)
    y = curve(x, *rng.uniform(low, high, (groups, len(low))).T[:, :, None])
    return pl.DataFrame(
        {
            "g": np.arange(groups).repeat(len(x)),
            "x": np.tile(x, groups),
            "y": y.ravel() + rng.normal(0, noise, y.size),
            "w": rng.uniform(0.5, 2, y.size),
            "f": rng.permuted(np.tile(np.arange(len(x)) % 2, (groups, 1)), axis=1).ravel() > 0,
        }
    ).sample(fraction=1, shuffle=True, seed=seed)


def plates(groups=GROUPS, noise=2, seed=0):
    """Rising and falling curves."""

    def curve(x, bottom, top, place, hill, side):
        return bottom + (top - bottom) / (1 + (10**place / x) ** (hill * np.sign(side)))

    return table(DOSES, curve, [-5, 80, -1, 0.7, -1], [10, 120, 1, 1.5, 1], noise, groups, seed)


def decays():
    return table(TIMES, lambda x, a, k, c: a * np.exp(-k * x) + c, [5, 0.2, 0], [20, 1, 1], 0.1)


def assert_as_if_alone(model, data, **options):
    groups = gf.fit_groups(model, data, by="g", **options)
    for row in groups.iter_rows(named=True):
        try:
            own = gf.fit(model, data.filter(g=row["g"]), **options)
        except gf.GoodfitError:
            assert row["r2"] is None
            assert row["note"]
            continue
        assert row["n"] == own.n
        measures = np.array([row["r2"], row["adj_r2"], row["rse"]], float)
        assert_allclose(measures, [own.r2, own.adj_r2, own.rse], rtol=1e-8)
        for term, *values in own.coefficients["term", "estimate", "std_error", "p"].rows():
            found = np.array([row[term], row[f"{term}_std_error"], row[f"{term}_p"]], float)
            expected = np.array(values, float)
            assert_allclose(found, expected, rtol=1e-5, err_msg=f"{term} of {row['g']}")
    return groups


@pytest.mark.parametrize(
    ("model", "data", "options"),
    [
        ("y ~ x", plates, {"curve": "4pl"}),
        ("y ~ x", plates, {"curve": "4pl", "weights": "w", "errors": "HC3"}),
        ("y ~ x", plates, {"curve": "4pl", "where": "w > 0.6", "errors": "HC1"}),
        ("y ~ x", plates, {"curve": "4pl", "fixed": {"bottom": 2}}),
        ("y ~ x", decays, {"curve": "decay"}),
        ("y = a*exp(-k*x) + c", decays, {"fixed": {"c": 0.5}}),
        ("y ~ x", decays, {"curve": "exponential"}),
        ("y = a*exp(-k*x) + c", decays, {}),
        ("y = a*exp(-k*x) + c + d*f", decays, {"start": {"k": 0.5}}),
        ("y = a*x + b*sqrt(x)", decays, {}),
    ],
)
def test_curves_are_solved_together(model, data, options, own_fits):
    assert_as_if_alone(model, data(), **options)
    assert len(own_fits) < GROUPS / 2


@pytest.mark.parametrize(
    "options",
    [
        {"curve": "4pl", "bounds": {"bottom": (0, None)}},
        {"curve": "4pl", "fixed": {"hill": 1}},
        {"curve": "4pl", "vary": {"top": "f"}},
        {"curve": "4pl", "sigma": "w"},
        {"curve": "4pl", "errors": "cluster", "cluster": "x"},
        {"curve": "5pl"},
        {"curve": "michaelis_menten"},
        {"curve": "power"},
    ],
    ids=str,
)
def test_other_options_and_curves_that_suit_only_some_groups(options):
    assert_as_if_alone("y ~ x", plates(16), **options)


def test_parameters_by_level():
    assert_as_if_alone("y = a[f]*exp(-k*x) + c", decays().filter(pl.col("g") < 12))


def test_weights_in_an_array():
    data = plates()
    listed = gf.fit_groups("y ~ x", data, by="g", curve="4pl", weights=data["w"].to_numpy())
    assert listed.equals(gf.fit_groups("y ~ x", data, by="g", curve="4pl", weights="w"))


def test_hopeless_groups_spoil_no_other():
    g, x, y = pl.col("g"), pl.col("x"), pl.col("y")
    data = plates().with_columns(
        y=pl.when(g == 0).then(None).when((g == 7) & (x > 50)).then(np.inf)
        .when(g == 8).then(3.0).when(g == 9).then(pl.col("w"))
        .when((g == 12) & (x < 0.02)).then(None).otherwise(y),
        x=pl.when(g == 10).then(1.0).when(g == 11).then(x - 0.02).otherwise(x),
    )  # fmt: skip
    groups = assert_as_if_alone("y ~ x", data.filter((g != 13) | (x > 50)), curve="4pl")
    assert groups.filter(pl.col("rse").is_null())["g"].to_list() == [0, 7, 10, 11, 13]
    assert "infinite" in groups["note"][7]
    assert "0 or more" in groups["note"][11]
    assert groups["n_dropped"][12] == 2


def test_every_group_takes_the_twin_of_its_own_fit():
    groups = assert_as_if_alone(FOUR, plates())
    assert (groups["top"] > groups["bottom"]).all()


def test_every_subject_takes_the_same_twin(shared):
    model = "conc = Dose*ka/(V*(ka-ke))*(exp(-ke*Time)-exp(-ka*Time))"
    groups = gf.fit_groups(model, next(shared.rglob("Theoph.csv")), by="Subject")
    assert (groups["ka"] > groups["ke"]).to_list() == [True] * 12


def test_peaks_that_lie_far_apart():
    def peak(x, height, centre, width):
        return height * np.exp(-(((x - centre) / width) ** 2) / 2)

    data = table(np.linspace(0, 100, 80), peak, [1, 10, 2], [30, 90, 4], 0.1)
    assert_as_if_alone("y = h*exp(-(x - m)^2/(2*s^2))", data)


@pytest.mark.parametrize("errors", ["HC0", "HC1", "HC2", "HC3"])
@pytest.mark.parametrize(
    ("model", "options"),
    [("y ~ x", {}), ("y ~ x*f + x^2", {"weights": "w"}), ("y ~ 0 + x + offset(w)", {})],
)
def test_robust_errors(model, options, errors, own_fits):
    assert_as_if_alone(model, decays().filter(pl.col("g") < 5), errors=errors, **options)
    assert not own_fits


def test_a_row_with_full_leverage_is_left_to_its_groups_own_fit():
    data = decays().with_columns(f=pl.when(pl.col("g") == 3).then(pl.col("x") == 0).otherwise("f"))
    notes = assert_as_if_alone("y ~ x + f", data, errors="HC3")["note"]
    assert "leverage 1" in notes[3]
    assert notes.null_count() == GROUPS - 1


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ poly(x, 3)", {}),
        ("y ~ f + poly(x, 2) + poly(w, 2)", {"errors": "HC3"}),
        ("y ~ poly(x, 2) + f*w", {}),
        ("y ~ poly(x, 2, raw=TRUE)", {}),
        ("y ~ x", {"curve": "linear"}),
        ("y ~ x", {"curve": "quadratic", "weights": "w", "errors": "HC1"}),
        ("y ~ x", {"curve": "cubic"}),
        ("y ~ x", {"curve": "logarithmic"}),
    ],
)
def test_polynomials(model, options, own_fits):
    data = decays().filter(pl.col("g") < 6).with_columns(x=pl.col("x") + pl.col("g") + pl.col("w"))
    assert_as_if_alone(model, data, **options)
    assert not own_fits


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ poly(x, 2)", {}),
        ("y ~ poly(x, 2)", {"weights": "w"}),
        ("y ~ poly(x, 2)*f", {}),
        ("y ~ 0 + poly(x, 2)", {}),
        ("y ~ x", {"curve": "cubic"}),
        ("y ~ x", {"curve": "logarithmic"}),
    ],
)
@pytest.mark.parametrize("shift", [0, 1e6])
def test_awkward_polynomials(model, options, shift):
    g, x = pl.col("g"), pl.col("x")
    data = decays().filter(g < 6).with_columns(
        x=pl.when(g == 1).then(x > 5).when(g == 2).then(x + 1e4).otherwise(x + g) + shift,
        y=pl.when((g != 3) | (x > 1)).then("y"),
    )  # fmt: skip
    assert_as_if_alone(model, data, **options)
