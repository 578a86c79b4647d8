"""Which remedy leads, and which steps `improve` takes, refuses and takes back."""

import numpy as np
import polars as pl
import pytest

import goodfit as gf
from goodfit.diagnostics.take_back import reversals


def homes(seed, n=120):
    random = np.random.default_rng(seed)
    area, age = np.round(random.lognormal(4.7, 0.55, n)), random.integers(1, 90, n)
    district = random.choice(["centre", "suburb"], n)
    ageing = np.where(district == "centre", 0.004, -0.012)
    price = 5 * area**0.9 * np.exp(ageing * age + random.normal(0, 0.12, n))
    return {"price": np.round(price), "area": area, "age": age, "district": district}


def assert_predicts_no_worse(found):
    for step, before, after in zip(found.steps, found.path, found.path[1:], strict=False):
        is_exempt = step.kind in ("errors", "family", "rows")
        assert is_exempt or after.predicted_r2 >= before.predicted_r2


def test_what_a_later_step_makes_needless_is_taken_back():
    truth, taken_back = "log(price) ~ log(area) + age + district + age:district", 0
    for seed in range(12):
        fit = gf.fit("price ~ area + age + district", homes(seed))
        found = fit.improve()
        assert found.command.replace("district:age", "age:district") == f"gf.fit('{truth}', data)"
        assert_predicts_no_worse(found)
        for step in found.steps:
            fit = fit.refit(**step.changes)
            assert fit.coef == pytest.approx(step.fit.coef)
            taken_back += "and replace log(age) with age" in step.text
    assert taken_back


def test_a_skewed_response_is_not_met_with_a_robust_fit():
    refused = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        x = random.uniform(0, 10, 80)
        found = gf.fit("y ~ x", {"x": x, "y": random.lognormal(0.2 * x, 1)}).improve()
        assert_predicts_no_worse(found)
        if "You could use log(y)" in found.to_text():
            refused += 1
            assert "robust" not in found.path[1].change
    assert refused


def test_overdispersed_counts_along_a_skewed_x():
    families = 0
    for seed in range(15):
        random = np.random.default_rng(seed)
        x = random.lognormal(0, 1.2, 150)
        mean = 3 * x**0.7
        y = random.negative_binomial(mean / 4, 0.2)  # its variance is five times its mean
        found = gf.fit("y ~ x", {"x": x, "y": y}).improve()
        assert found.path[-1].r2 > 0
        assert_predicts_no_worse(found)
        if "quasipoisson" in found.command:
            families += 1
            assert "You could use" in found.notes[0]
            assert "spread grow with the mean" in found.steps[0].text
    assert families


def test_advice_that_may_not_apply_hides_no_real_gain():
    random = np.random.default_rng(0)
    x, drift = random.uniform(1, 10, 600), np.convolve(random.normal(size=604), np.ones(5), "valid")
    fit = gf.fit("y ~ x", {"x": x, "y": 2.2 * np.log(x) + drift - 50})
    assert [remedy.kind for remedy in fit.check().remedies][:2] == ["errors", "transform"]
    assert [step.kind for step in fit.improve().steps] == ["transform", "errors"]


@pytest.mark.parametrize("name", [str, float])
def test_blank_clusters_are_named_and_the_remedy_runs(name):
    random = np.random.default_rng(0)
    unit, x = random.integers(0, 40, 400), random.uniform(0, 10, 400)
    y = x + random.normal(size=40)[unit] * (1 + x / 2) + random.normal(size=400)
    units = [None if row % 100 == 0 else name(each) for row, each in enumerate(unit)]
    fit = gf.fit("y ~ x", pl.DataFrame({"x": x, "y": y, "unit": units}), where="x > 0")
    found = fit.check(cluster="unit")
    remedy = found.remedies[0]
    assert "the 4 rows where it is blank" in found.summary
    assert (remedy.fit.n, remedy.verdict, eval(remedy.command).n) == (396, "adequate", 396)
    assert "over time" not in found.to_text()
    alone = remedy.fit.check(cluster="unit")["independence"].statistic
    assert found["independence"].statistic == pytest.approx(alone, abs=0.005)
    improved = fit.improve(cluster="unit")
    assert improved.steps == ()
    assert "rows of one unit are related" in improved.reason.lower()
    assert "!is.na(unit)" in improved.reason


def test_a_cluster_column_that_is_all_blank():
    x = np.arange(20.0)
    table = {"x": x, "y": x + np.sin(x * x), "unit": np.full(20, np.nan)}
    assert gf.fit("y ~ x", table).check(cluster="unit")["independence"].status == "not_applicable"


def test_a_robust_fit_is_not_credited_with_the_r2_of_the_rows_kept():
    fit = gf.fit("Calls ~ Year", {"Year": range(20), "Calls": calls()}, method="robust")
    check = fit.check()["r2"]
    assert "least-squares fit to the 18 rows kept" in check.brief
    assert "least-squares fit to the 18 rows kept" in check.message


def calls():
    y = np.arange(20) + np.random.default_rng(0).normal(size=20)
    y[[4, 9]] += 50
    return y


def test_a_bend_that_stays_without_the_outliers_leads():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 200)
    y = 0.12 * (x - 5) ** 2 + random.normal(size=200) + 8 * (np.arange(200) % 40 == 3)
    found = gf.fit("y ~ x", {"x": x, "y": y}).check()
    assert [remedy.kind for remedy in found.remedies][:2] == ["curve", "rows"]
    assert found.remedies[1].gain > found.remedies[0].gain


def test_of_comparable_remedies_one_that_ends_adequate_leads():
    for seed in range(40):
        remedies = gf.fit("price ~ area + age * district", homes(seed, 50)).check().remedies
        for other in remedies[1:]:
            is_better = other.verdict == "adequate" != remedies[0].verdict
            is_shape = other.kind in ("transform", "curve", "interaction")
            assert not (is_better and is_shape and other.gain >= 0.75 * remedies[0].gain)


def test_errors_and_a_robust_fit_that_a_later_step_makes_needless_are_dropped():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 60)
    table = {"x": x, "y": 1 + x * x + random.normal(size=60)}
    start = gf.fit("y ~ x", table)
    for option in ({"errors": "HC3"}, {"method": "robust"}):
        first = start.refit(**option)
        second = first.refit("y ~ x + I(x^2)")
        (reversal,) = reversals(start._fitted, first._fitted, second._fitted)
        plain = second.refit(**reversal.changes)
        assert plain.to_text() == start.refit("y ~ x + I(x^2)").to_text()
