"""GLMs on a predictor with a few very far values, against likelihoods written out in logarithms."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, log_ndtr

import goodfit as gf


def binomial(log_yes, log_no):
    return lambda eta, y, _: -2 * np.where(y > 0, log_yes(eta), log_no(eta)).sum()


def negative_binomial(eta, y, fit):
    theta, counted = fit.theta, np.maximum(y, 1)
    total = np.logaddexp(eta, np.log(theta))
    return 2 * np.sum(y * (np.log(counted) - eta) - (y + theta) * (np.log(y + theta) - total))


DEVIANCES = {
    ("binomial", "logit"): binomial(log_expit, lambda eta: log_expit(-eta)),
    ("binomial", "probit"): binomial(log_ndtr, lambda eta: log_ndtr(-eta)),
    ("binomial", "cloglog"): binomial(
        lambda eta: np.log(-np.expm1(-np.exp(np.minimum(eta, 300)))),
        lambda eta: -np.exp(np.minimum(eta, 300)),
    ),
    ("negative_binomial", "log"): negative_binomial,
    ("gamma", "log"): lambda eta, y, _: 2 * np.sum(y * np.exp(-eta) - 1 - np.log(y) + eta),
}


def far_rows(family, rows, far):
    """The response rises with x, but is low again at the one far value."""
    rng = np.random.default_rng(rows)
    x = rng.uniform(0, 4, rows)
    mean = np.exp(x - 2)
    y, low = {
        "binomial": (rng.random(rows) < mean / (1 + mean), 0),
        "negative_binomial": (rng.negative_binomial(2, 2 / (2 + mean)), 0),
        "gamma": (rng.gamma(2, mean / 2), 1),
    }[family]
    return np.append(x, far), np.append(y, low).astype(float)


@pytest.mark.parametrize(("rows", "far"), [(3000, 100), (20_000, 600), (150_000, 2000)])
@pytest.mark.parametrize(("family", "link"), DEVIANCES)
def test_the_fit_and_its_limits_follow_the_true_likelihood(family, link, rows, far):
    x, y = far_rows(family, rows, far)
    fit = gf.fit("y ~ x", {"x": x, "y": y}, family=family, link=link)
    (intercept, slope), error = fit.coef.values(), fit.coefficients["std_error"][1]

    def deviance(a, b):
        return DEVIANCES[family, link](a + b * x, y, fit)

    def profile(b):
        start = (intercept - 0.01, intercept)
        return minimize_scalar(deviance, start, args=(b,)).fun

    assert fit.converged
    assert fit.deviance == approx(deviance(intercept, slope), rel=1e-9)
    assert fit.deviance == approx(profile(slope), abs=1e-4)
    assert min(profile(slope + side * error / 20) for side in (-1, 1)) > fit.deviance
    limits = fit.confint().row(1, named=True)
    rises = [(profile(limits[end]) - fit.deviance) for end in ("low", "high")]
    assert rises == approx([3.841459 * fit.dispersion] * 2, rel=1e-3)


@pytest.mark.parametrize(("family", "link"), DEVIANCES)
def test_the_rows_are_read_again_and_the_far_one_is_named(family, link):
    x, y = far_rows(family, 150_000, 60)
    fit = gf.fit("y ~ x", {"x": x, "y": y}, family=family, link=link)
    assert np.sum(fit.residuals**2) == approx(fit.ss_res, rel=1e-4)
    result = fit.check()
    assert result.verdict == "inadequate"
    assert [check.rows for check in result.checks if check.name == "influence"] == [(len(x),)]
