"""Generalised linear models. tests/reference/test_glm_against_r.py has the grid against R."""

import math

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.errors import kind_of

X = np.arange(12.0)
Y = np.array([0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1])
NOISE = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8])
TWO_BY_TWO = {"exposed": [0, 1], "ill": [10, 30], "well": [40, 20]}


@pytest.fixture
def casebook(shared):
    return lambda name: next((shared / "casebook").rglob(f"{name}.csv"))


def logistic(model="y ~ x", y=Y, link=None, **columns):
    return gf.fit(model, {"x": X, "y": y} | columns, family="binomial", link=link)


def test_birth_weights(casebook):
    fit = gf.fit("low ~ smoke + lwt", casebook("birthwt"), family="binomial")
    assert fit.coefficients.row(1)[1:3] == approx((0.676673, 0.32470), abs=5e-6)
    assert (fit.deviance, fit.aic) == approx((224.3407, 230.3407), abs=5e-5)
    shares = fit.pseudo_r2["mcfadden"], fit.pseudo_r2["tjur"], fit.r2
    assert shares == approx((0.044025, 0.052097, 0.050743), abs=5e-7)
    nagelkerke = math.expm1((224.3407 - 234.6720) / 189) / math.expm1(-234.6720 / 189)
    assert fit.pseudo_r2["nagelkerke"] == approx(nagelkerke, rel=1e-5)
    text = str(fit.summary())
    for line in ("z value", "Residual deviance: 224.34  on 186", "Deviance Residuals", "AUC"):
        assert line in text
    assert "F-statistic" not in text and "standard error" not in text


def test_insurance_claims(casebook):
    model = "Claims ~ factor(District) + Age + offset(log(Holders))"
    fit = gf.fit(model, casebook("Insurance"), family="poisson")
    assert (fit.deviance, fit.df_resid, fit.aic) == approx((140.0868, 57, 471.4084), abs=5e-5)


def test_school_absences(casebook):
    poisson = gf.fit("Days ~ Eth + Sex + Age + Lrn", casebook("quine"), family="poisson")
    assert poisson.pearson_chi2 / poisson.df_resid == approx(13.17, abs=5e-3)
    fit = poisson.refit(family="negative_binomial")
    assert (fit.theta, *fit.coefficients.row(1)[1:3]) == approx((1.27489, -0.569372, 0.15333), 3e-5)
    assert fit.aic == approx(1109.151, abs=5e-4)


def test_odds_ratio_and_auc_of_a_two_by_two_table():
    fit = gf.fit("cbind(ill, well) ~ exposed", TWO_BY_TWO, family="binomial")
    (ratio,), error = fit.estimates.ratios, math.sqrt(1 / 10 + 1 / 30 + 1 / 40 + 1 / 20)
    assert (ratio.ratio, ratio.ci_high) == approx((6, 6 * math.exp(1.959964 * error)))
    assert fit.auc == approx((30 * 40 + (30 * 20 + 10 * 40) / 2) / (40 * 60))
    assert fit.estimates.ratio_name == "odds ratio" and not fit.notes
    risk = fit.refit(link="log").estimates
    assert (risk.ratio_name, risk.ratios[0].ratio) == ("risk ratio", approx(3))


@pytest.mark.parametrize(
    ("model", "y"),
    [
        ("y ~ x", Y > 0),
        ("y ~ .", np.where(Y, "yes", "no")),
        ("y ~ x", pl.Series(np.where(Y, "dead", "well"), dtype=pl.Enum(["well", "dead"]))),
        ("factor(y) ~ x", Y + 1),
        ("y == 2 ~ x", Y + 1),
        ("cbind(y, 1 - y) ~ x", Y),
    ],
)
def test_ways_to_write_yes_and_no(model, y, tmp_path):
    fit = logistic(model, y)
    assert fit.coef == approx(logistic().coef) and fit.aic == approx(logistic().aic)
    fit.save(tmp_path / "model.json")
    assert gf.load(tmp_path / "model.json").to_dict() == fit.to_dict()


@pytest.mark.parametrize(
    ("model", "family", "value", "said"),
    [
        ("y ~ x", "binomial", 2, "'y' is 2 in row 5"),
        ("y ~ x", "binomial", 0.5, "row 5. A share needs its number of trials"),
        ("cbind(x, y) ~ 1", "binomial", -9, "'y' is -9 in row 5"),
        ("y ~ x", "poisson", -1, "row 5. A count cannot be negative"),
        ("y ~ x", "negative_binomial", 1.5, "row 5. A count is a whole number"),
        ("y + 1 ~ x", "gamma", -1, "is 0 in row 5"),
    ],
)
@pytest.mark.parametrize("lazy", [False, True])
def test_the_first_response_out_of_range_is_named(model, family, value, said, lazy):
    table = pl.DataFrame({"x": X, "y": np.where((X == 4) | (X == 9), value, Y)})
    with tuned(block_rows=3), pytest.raises(gf.GoodfitError, match=said):
        gf.fit(model, table.lazy() if lazy else table, family=family)


@pytest.mark.parametrize(
    ("model", "y", "options", "said"),
    [
        ("y ~ x", list("abc") * 4, {"family": "binomial"}, "has 3 levels"),
        ("y ~ x", 0 * Y, {"family": "poisson"}, "0 in every row"),
        ("y ~ x", Y, {"link": "log"}, "goes with a family"),
        ("y ~ x", Y, {"family": "poisson", "link": "logit"}, "'log', 'identity' and 'sqrt'"),
        ("y ~ x", Y, {"family": "poison"}, "Did you mean 'poisson'"),
        ("y = a*x", Y, {"family": "poisson"}, "needs a formula"),
    ],
)
def test_refusals(model, y, options, said):
    with pytest.raises(gf.GoodfitError, match=said):
        gf.fit(model, {"x": X, "y": y}, **options)


def test_gaussian_is_least_squares():
    data = {"x": X, "y": NOISE}
    assert gf.fit("y ~ x", data, family="gaussian").to_dict() == gf.fit("y ~ x", data).to_dict()


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_separation_names_its_term(link):
    complete = logistic("y ~ z + x", X > 5, link, z=NOISE)
    assert not complete.converged and kind_of(complete.notes[0]) == "separation"
    assert complete.notes[0].startswith("Separation: 'x' predicts")
    assert complete.coefficients["std_error"].is_null().all()
    partial = logistic("y ~ x + g", Y, link, g=list("aaaaaaabbabb"))
    assert partial.notes[0].startswith("Separation: 'g'") and "of 'gb'." in partial.notes[0]
    rest = partial.refit("y ~ x", where="g == 'a'")
    assert partial.coefficients.row(1)[1:] == approx(rest.coefficients.row(1)[1:], rel=1e-3)


def test_a_level_of_zeros_is_separation_in_any_units():
    for family, unit in (("poisson", 1), ("quasipoisson", 1e-12), ("negative_binomial", 1)):
        data = {"g": list("aabbcc"), "y": unit * np.array([2, 30, 0, 0, 5, 14])}
        fit = gf.fit("y ~ g", data, family=family)
        assert "no finite estimate of 'gb'." in fit.notes[0]
        assert fit.coef["gc"] == approx(math.log(19 / 32))


def test_the_least_overlap_is_no_separation():
    fit = gf.fit("y ~ x", {"x": [1, 2, 3.001, 3, 4, 5], "y": [0, 0, 0, 1, 1, 1]}, family="binomial")
    assert fit.converged and not fit.notes


def test_a_mean_on_the_edge_of_its_range_is_not_convergence():
    y = [0, 0, 0, 0, 1, 0, 2, 5, 4, 9, 12, 20]
    fit = gf.fit("y ~ x", {"x": X, "y": y}, family="poisson", link="identity")
    assert not fit.converged and kind_of(fit.notes[0]) == "not_converged"


def test_counts_that_vary_too_little_for_theta(tmp_path):
    fit = gf.fit("y ~ x", {"x": X, "y": X + 3}, family="negative_binomial")
    assert fit.theta == math.inf and fit.coef == approx(fit.refit(family="poisson").coef)
    fit.save(tmp_path / "model.json")
    assert (
        gf.load(tmp_path / "model.json")
        .predict(3, "prediction")
        .equals(fit.predict(3, "prediction"))
    )


def test_far_origins_lose_no_digits():
    assert logistic(x=X + 1e10).coef["x"] == approx(logistic().coef["x"], rel=1e-9)
    cubic = "y ~ x + I(x^2) + I(x^3)"
    far, near = (logistic(cubic, x=X + origin).coefficients.row(3)[1:] for origin in (2000, 0))
    assert far == approx(near, rel=1e-8)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_the_equation_reproduces_the_fit(link):
    fit = logistic(link=link)
    typed = gf.fit(fit.equation, {"x": X, "y": Y})
    assert_allclose(typed.rows()["fitted"], fit.rows()["fitted"], atol=1e-4)


@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial"])
def test_a_large_table_solves_the_score_equations(family):
    """It starts from a sample, which misses the rare level and the few rows of the second."""
    rng, n = np.random.default_rng(0), 250_000
    x, g = rng.normal(3, 1, n), rng.integers(0, 10, n)
    mean = np.exp(x - 3)
    y = (
        rng.random(n) < mean / (1 + mean)
        if family == "binomial"
        else rng.poisson(mean * rng.gamma(3, 1 / 3, n))
    )
    g[1:3], y[1:3] = 10, (0, 1)
    fit = gf.fit("y ~ x + factor(g)", {"x": x, "g": g, "y": y}, family=family)
    assert fit.converged
    design = np.column_stack([np.ones(n), x, *(g == level for level in range(1, 11))])
    mu = np.exp(eta := design @ list(fit.coef.values()))
    mu = mu / (1 + mu) if family == "binomial" else mu
    damping = 1 / (1 + mu / fit.theta) if family == "negative_binomial" else 1
    weights = mu * (1 - mu) if family == "binomial" else mu * damping
    vcov = np.linalg.inv(design.T * weights @ design)
    assert np.abs(vcov @ (design.T @ ((y - mu) * damping))).max() < 1e-7
    assert_allclose(fit.vcov.diagonal(), vcov.diagonal(), rtol=2e-7)
    assert fit.r2 == approx(1 - np.mean((y - mu) ** 2) / y.var(), rel=1e-7)
    assert fit.rows().height == n
    if family == "binomial":
        pairs = stats.mannwhitneyu(eta[y], eta[~y]).statistic
        assert fit.auc == approx(pairs / y.sum() / (~y).sum(), abs=1e-5)


@pytest.mark.parametrize("family", ["poisson", "negative_binomial", "gamma"])
def test_prediction_intervals_cover(family):
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        x = rng.uniform(0, 2, 230)
        mean = np.exp(3 + x) * (1 if family == "poisson" else rng.gamma(4, 1 / 4, len(x)))
        y = mean if family == "gamma" else rng.poisson(mean)
        fit = gf.fit("y ~ x", {"x": x[:30], "y": y[:30]}, family=family, link="log")
        _, low, high, _ = fit.predict({"x": x[30:]}, "prediction").to_numpy().T
        covered.append(np.mean((low <= y[30:]) & (y[30:] <= high)))
    assert 0.92 < np.mean(covered) < 0.975


def test_a_yes_or_no_has_limits_only_for_its_probability():
    fit = logistic()
    _, low, high, _ = fit.predict([-1000, 5, 1000], "confidence").to_numpy().T
    assert (low >= 0).all() and (high <= 1).all()
    with pytest.raises(gf.GoodfitError, match="interval='confidence'"):
        fit.predict(5, "prediction")
    assert fit.invert(0.5, "confidence")["x"][0] == approx(5.5)  # the outcomes are symmetric


def test_nested_tests_are_those_of_the_analysis_of_deviance():
    data = {"g": list("aabb"), "y": [1, 3, 6, 10]}
    gain = 2 * (4 * math.log(2 / 5) + 16 * math.log(8 / 5))
    large = gf.fit("y ~ g", data, family="poisson")
    p = stats.chi2.sf(gain, 1)
    assert (large.anova().rows[0].deviance, large.anova().rows[0].p) == approx((gain, p))
    assert gf.compare(large.refit("y ~ 1"), large).p == approx(p)
    quasi = large.refit(family="quasipoisson")  # Pearson's χ² is 1 + 1, on 2 degrees of freedom
    p = stats.f.sf(gain, 1, 2)
    assert (quasi.anova().rows[0].p, gf.compare(quasi.refit("y ~ 1"), quasi).p) == approx((p, p))


def test_groups_folds_and_the_working():
    data = {"g": list("aaabbb"), "y": [1, 2, 6, 3, 4, 8]}
    groups = gf.fit_groups("y ~ 1", data, by="g", family="poisson")
    assert_allclose(groups["(Intercept)"], np.log([3, 5]))
    fit = gf.fit("y ~ 1", data, family="gamma")
    assert fit.cross_validate(6).r2 == approx(1 - (6 / 5) ** 2)
    probit = logistic(link="probit")
    assert probit.explain().totals.fitted == approx(probit.rows()["fitted"].sum())


@pytest.mark.parametrize("seed", range(40))
def test_wild_amounts_converge(seed):
    """Scoring alone oscillates or overflows on some of these."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=10)
    y = np.exp(x) * rng.gamma(0.15, 1, 10)
    fit = gf.fit("y ~ x", {"x": x, "y": y}, family="gamma", link="log")
    scores = y / fit.rows()["fitted"].to_numpy() - 1
    assert fit.converged and (scores.sum(), scores @ x) == approx((0, 0), abs=1e-8)
