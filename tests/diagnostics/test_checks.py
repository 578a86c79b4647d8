import json
import math
import pickle
import tracemalloc

import numpy as np
import pytest

import goodfit as gf
from goodfit.data.memory import MemorySource
from goodfit.data.threads import tuned
from goodfit.reducers import replicates as repeats
from goodfit.reducers import serial_stats as succession

NAMES = {
    *("r2", "scaled_residuals", "linearity", "lack_of_fit", "constant_variance"),
    *("normality", "independence", "influence", "collinearity", "overfitting"),
}
ANSCOMBE_X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = [
    (ANSCOMBE_X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    (ANSCOMBE_X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
    (ANSCOMBE_X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    ([8] * 7 + [19] + [8] * 3, [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]),
]


def sample(n=200, seed=3):
    rng = np.random.default_rng(seed)
    x, z, e = rng.uniform(1, 10, n), rng.normal(size=n), rng.normal(size=n)
    g, k = rng.choice(["a", "b", "c"], n), rng.integers(1, 7, n)
    return {"x": x, "z": z, "e": e, "g": g, "k": k, "t": rng.permutation(n), "y": 10 + 2 * x + e}


def drifting(e, rho):
    values = e.copy()
    for index in range(1, len(values)):
        values[index] += rho * values[index - 1]
    return values


def statistics(adequacy):
    return {check.name: check.statistic for check in adequacy.checks}


def test_the_calculator_has_too_few_points(shared):
    found = gf.fit("y ~ x", shared / "courses/calculator.csv", curve="quadratic").check()
    assert (found.verdict, found.cause) == ("too_few_points", None)
    assert "cannot fail" in found["scaled_residuals"].message
    assert found["normality"].status == "not_applicable"
    assert found["r2"].details["chance"] == pytest.approx(2 / 5)


def test_thermal_expansion_curves_despite_its_r2(shared):
    path = shared / "courses/thermal_expansion.csv"
    line, quadratic = gf.fit(None, path).check(), gf.fit(None, path, curve="quadratic").check()
    assert (line.verdict, line.checks[0].name) == ("inadequate", "linearity")
    assert "Add I(temperature^2)" in line.summary
    assert line["scaled_residuals"].message.startswith("21 of 22")
    assert line["independence"].statistic == pytest.approx(0.113641, abs=5e-7)
    assert "deal with that first" in line["independence"].message
    assert (quadratic.verdict, quadratic.cause) == ("inadequate", "linearity")
    assert "cubic" in quadratic.summary


def test_only_the_first_of_anscombes_quartet_is_adequate():
    first, curved, outlier, lever = (gf.fit_xy(x, y).check() for x, y in ANSCOMBE)
    assert first.verdict == "adequate"
    assert [each.verdict for each in (curved, outlier, lever)] == ["inadequate"] * 3
    assert [each.cause for each in (curved, outlier, lever)] == ["linearity", *["influence"] * 2]
    assert (outlier["influence"].rows, lever["influence"].rows) == ((3,), (8,))
    assert "Row 8 alone decides the line" in lever["influence"].message


def test_orthogonal_predictors_far_from_zero_have_vifs_of_one():
    data = {"a": [9, 11, 9, 11], "b": [9, 9, 11, 11], "y": [1, 3, 2, 5]}
    terms = gf.fit("y ~ a + b", data).check()["collinearity"].details["terms"]
    assert [term["vif"] for term in terms] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("model", "make", "cause", "words"),
    [
        ("y ~ x + z", lambda d: d["y"] + d["z"] ** 2, "linearity", "Add I(z^2)"),
        ("y ~ x + z", lambda d: d["y"] + d["x"] * d["z"], "linearity", "interaction x:z"),
        ("y ~ 0 + x", lambda d: d["y"], "linearity", "Add an intercept"),
        ("y = a*sqrt(x)", lambda d: d["y"], "linearity", "Fit the linear curve"),
        ("y ~ k", lambda d: d["e"] + d["k"] + 2 * (d["k"] % 2), "lack_of_fit", "same value of k"),
        ("y ~ z + x", lambda d: d["x"] * (2 + d["e"]), "constant_variance", "where x is above"),
        (
            "y ~ x + g",
            lambda d: d["x"] + d["e"] * np.where(d["g"] == "b", 5, 1),
            "constant_variance",
            "groups of g",
        ),
        ("y ~ x", lambda d: d["x"] + np.exp(d["e"]), "normality", "long upper tail"),
        ("y ~ x", lambda d: d["y"] + 9 * (d["z"] > 0), "normality", "two clusters"),
        ("y ~ x", lambda d: d["x"] + drifting(d["e"], 0.7), "independence", "use HAC"),
        ("y ~ x + I(x + z/20)", lambda d: d["y"], "collinearity", "cannot be told apart"),
        ("y ~ x + I(2*x) + z", lambda d: d["y"], "collinearity", "Leave out I(2 * x)"),
    ],
)
def test_each_fault_is_named_first_with_what_to_try(model, make, cause, words):
    data = sample()
    found = gf.fit(model, data | {"y": make(data)}).check()
    assert found.verdict != "adequate"
    assert found.cause == found.checks[0].name == cause
    assert words in found[cause].message


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ 0 + g + x", {}),
        ("y ~ x * g + x^2 + z", {}),
        ("y ~ 1", {}),
        ("e ~ x", {}),
        ("y = a + b*x", {}),
        ("y ~ x", {"curve": "median_median"}),
        ("I(x * (2 + e)) ~ x", {"weights": "1/x^2"}),
        ("exp(y/10) ~ x", {"curve": "exponential", "log_fit": True}),
        ("y ~ x + factor(t %% 100)", {}),
        ("y ~ x + factor(t %% 150)", {}),
    ],
)
def test_sound_models_of_every_kind_are_adequate(model, options):
    data = sample() | ({"y": sample()["e"]} if model == "y ~ 1" else {})
    found = gf.fit(model, data, **options).check()
    assert found.verdict == "adequate", found
    assert {check.name for check in found.checks} == NAMES


def test_sound_fits_are_seldom_troubled():
    rng, verdicts = np.random.default_rng(5), []
    for n in [10, 30, 100] * 100:
        x = rng.lognormal(size=n)
        verdicts.append(gf.fit_xy(x, x + rng.normal(size=n)).check().verdict)
    assert verdicts.count("adequate") >= 0.95 * len(verdicts)


def test_departures_that_are_certain_but_tiny_pass():
    data = sample(300_000)
    x, e = data["x"], data["e"] + 0.05 * np.roll(data["e"], 1)
    y = x + 0.01 * (x - 5.5) ** 2 + (e + 0.03 * e**2) * (1 + x / 50)
    y[17] += 25
    found = gf.fit_xy(x, y).check()
    assert found.verdict == "adequate"
    for name in ("linearity", "constant_variance", "normality", "independence", "influence"):
        assert found[name].p < 1e-6
        assert "too little to matter" in found[name].message


def test_an_outlier_is_named_as_the_table_numbers_it():
    data = sample()
    data["y"][[2, 5]], data["y"][40] = np.nan, 80
    found = gf.fit("y ~ x", data, exclude=[1]).check()
    assert (found.cause, found["influence"].rows) == ("influence", (41,))
    assert "Row 41 is an outlier" in found.summary


def test_many_terms_on_few_rows_overfit():
    found = gf.fit("y ~ poly(x, 8)", sample(12)).check()
    assert found["overfitting"].flagged
    assert found.verdict != "adequate"


@pytest.mark.parametrize(
    ("r2", "field", "rating"),
    [
        (0.92, "general", "very good"),
        (0.75, "general", "good"),
        (0.55, "general", "not great"),
        (0.3, "general", "poor"),
        (0.75, "science", "poor"),
        (0.55, "social", "good"),
        (0.3, "social", "modest, but it can be useful"),
    ],
)
def test_r2_is_rated_on_a_named_scale_and_never_decides(r2, field, rating):
    data = sample()
    x, e = data["x"], gf.fit("e ~ x", data).rows()["residual"].to_numpy()
    found = gf.fit_xy(x, x / x.std() + e / e.std() * math.sqrt(1 / r2 - 1)).check(field=field)
    assert found["r2"].statistic == pytest.approx(r2)
    assert f"that is {rating}." in found["r2"].message
    assert f"the {field} scale" in found["r2"].message
    assert found.verdict == "adequate"


def test_fits_with_nothing_to_check_say_why():
    x = np.arange(10.0)
    exact, constant = gf.fit_xy(x, 0.1 + 0.3 * x), gf.fit_xy(x, [0.1] * 10).check()
    assert (exact.check().verdict, exact.check("science").verdict) == ("doubtful", "adequate")
    assert "suspicious" in exact.check()["r2"].message
    assert exact.check()["linearity"].status == "not_applicable"
    assert (constant.verdict, constant["r2"].status) == ("doubtful", "not_applicable")
    assert gf.fit_xy([1, 3], [4, 10]).check().verdict == "too_few_points"
    assert "worse than the mean" in gf.fit("y = 30 - 2*x", sample()).check()["r2"].message


def test_independence_fails_only_along_a_named_time():
    data = sample()
    data["y"] = data["x"] + drifting(data["e"], 0.8)
    in_order = gf.fit("y ~ x", data | {"when": np.arange(200)})
    assert in_order.check()["independence"].status == "warn"
    assert in_order.check(order="when")["independence"].status == "fail"
    shuffled = gf.fit(
        "y ~ x", {name: values[data["t"]] for name, values in data.items()} | {"when": data["t"]}
    )
    assert shuffled.check()["independence"].status == "pass"
    assert shuffled.check(order="when")["independence"].statistic == pytest.approx(
        in_order.check()["independence"].statistic
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_independence_does_not_apply_to_rows_sorted_by_y(sign):
    data = sample()
    order = np.argsort(sign * data["y"])
    with tuned(block_rows=16):
        fit = gf.fit("y ~ x", {name: values[order] for name, values in data.items()})
        assert fit.check()["independence"].status == "not_applicable"
        assert fit.check(order="t")["independence"].status == "pass"


def test_only_the_earliest_rows_are_sorted(monkeypatch):
    monkeypatch.setattr(succession, "MOST_SORTED", 5_000)
    data = sample(60_000)
    with tuned(block_rows=2_000):
        fit = gf.fit("y ~ x", data)
        found = fit.check(order="t")["independence"]
    e = fit.rows()["residual"].to_numpy()[np.argsort(data["t"])][:5_000]
    assert found.statistic == pytest.approx(np.diff(e) @ np.diff(e) / (e @ e))
    assert "first 5,000 rows" in found.message


def test_lack_of_fit_samples_whole_groups_when_there_are_many():
    rng = np.random.default_rng(2)
    x = rng.permutation(np.repeat(np.arange(4 * repeats.MOST_GROUPS), 3))
    fit = gf.fit_xy(x, x / 1000 + 0.5 * np.sin(x) + rng.normal(size=len(x)))
    whole = fit.check()["lack_of_fit"]
    with tuned(block_rows=4_000):
        assert fit.check()["lack_of_fit"].statistic == pytest.approx(whole.statistic)
    assert whole.details["df_pure"] == 2 * repeats.MOST_GROUPS
    assert whole.statistic == pytest.approx(1 + 3 * 0.5**2 / 2, rel=0.08)


def test_copied_rows_are_not_pure_error():
    data = {name: np.tile(values, 2) for name, values in sample(30).items()}
    assert "copies" in gf.fit("y ~ x", data).check()["lack_of_fit"].message


def test_a_log_fit_and_a_resistant_line_are_judged_as_their_regressions():
    data = sample() | {"grown": np.exp(sample()["y"] / 10)}
    for model, options, same in (
        ("grown ~ x", {"curve": "exponential", "log_fit": True}, "log(grown) ~ x"),
        ("y ~ x", {"curve": "median_median"}, "y ~ x"),
        ("y = a + b*x", {}, "y ~ x"),
    ):
        found = statistics(gf.fit(model, data, **options).check())
        expected = statistics(gf.fit(same, data).check())
        for name in ("linearity", "constant_variance", "normality", "independence", "influence"):
            assert found[name] == pytest.approx(expected[name], rel=1e-6), (model, name)


def test_predicted_r2_of_a_log_fit_is_that_of_refitting():
    data = sample(12)
    x, y = data["x"], np.exp(data["y"] / 5)
    left_out = [
        np.polyval(np.polyfit(np.delete(x, i), np.delete(np.log(y), i), 1), x[i]) for i in range(12)
    ]
    fit = gf.fit("y ~ x", {"x": x, "y": y}, curve="exponential", log_fit=True)
    assert fit.predicted_r2() == pytest.approx(1 - ((y - np.exp(left_out)) ** 2).mean() / y.var())
    assert math.isnan(gf.fit_xy(*ANSCOMBE[3]).predicted_r2())


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e15, 0), (1, 1e6)])
def test_units_and_origins_change_nothing(scale, shift):
    data = sample()
    moved = data | {name: data[name] * scale + shift for name in ("k", "z", "y")}
    found, expected = (statistics(gf.fit("y ~ k + z + g", d).check()) for d in (moved, data))
    assert found == pytest.approx(expected, rel=1e-6, nan_ok=True)


def test_robust_errors_settle_an_uneven_spread():
    fit = gf.fit("I(x * (2 + e)) ~ x", sample())
    assert fit.check()["constant_variance"].status == "fail"
    assert fit.with_errors("HC3").check()["constant_variance"].status == "pass"


def test_one_picklable_scan_in_bounded_memory(monkeypatch):
    scans, fold = [], MemorySource.fold

    def counting(self, pass_, columns):
        scans.append(pass_)
        return pickle.loads(pickle.dumps(fold(self, pickle.loads(pickle.dumps(pass_)), columns)))

    fit = gf.fit("y ~ x + z", sample(600_000))
    gf.fit("y ~ x + z", sample()).check()  # so that imports are not counted
    monkeypatch.setattr(MemorySource, "fold", counting)
    with tuned(block_rows=4_096, threads=1):
        tracemalloc.start()
        fit.check()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert len(scans) == 1
    assert peak < 600_000 * 8


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"field": "sciense"}, "Did you mean 'science'"),
        ({"order": "when"}, "no column 'when'"),
        ({"order": "g"}, "numbers or dates"),
        ({"order": 3}, "name of one column"),
        ({"order": "gap"}, "has no value in row 200"),
    ],
)
def test_bad_options_are_explained(options, words):
    with pytest.raises(gf.GoodfitError, match=words):
        gf.fit("y ~ x", sample() | {"gap": [*range(199), None]}).check(**options)


def test_names_stay_inert_in_every_style():
    data, name = sample(), "<script>$x_1$\x1b[2J"
    fit = gf.fit(f"y ~ `{name}`", {name: data["x"], "y": data["x"] ** 2 + data["e"]})
    for record in (fit.check(), fit.explain()):
        assert "<script>" not in record.to_html() + record.to_markdown()
        assert "$x_1$" not in record.to_latex() + record.to_markdown()
        assert "\x1b" not in record.to_text() + record.to_csv()
        json.dumps(record.to_dict(), allow_nan=False)


def test_a_model_with_no_coefficients_is_checked_with_weights():
    found = gf.fit("y = 10 + 2*x", sample(), weights="1 + k/100").check()
    assert (found.verdict, found["constant_variance"].status) == ("adequate", "not_applicable")


def test_an_exact_parabola_leaves_no_rounding_in_the_message():
    x = np.arange(12) / 7
    assert "would take up 100% of SSres" in gf.fit_xy(x, x**2).check()["linearity"].message
