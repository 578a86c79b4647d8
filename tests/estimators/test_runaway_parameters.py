"""A peak on rising data sends its height off towards the largest double."""

import numpy as np
import pytest

import goodfit as gf

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def runaway():
    y = [-0.9, 0.9, 1.7, 5.5, 15.6, 33.5, 60.6, 80.7, 94.0, 95.2, 97.9, 97.1]
    fit = gf.fit("y ~ x", {"x": np.geomspace(1e-9, 1e-4, 12), "y": y}, curve="gaussian")
    assert not fit.converged
    assert fit.coef["height"] < -1e300
    return fit


def test_its_leverages_add_up_to_its_rank(runaway):
    assert runaway.rows()["leverage"].sum() == pytest.approx(runaway.n - runaway.df_resid)


def test_it_takes_robust_errors_and_reports_none(runaway):
    assert runaway.with_errors("HC3").coefficients["std_error"].null_count() == 4


@pytest.mark.parametrize("kind", ["fit", "coefficients"])
def test_it_is_drawn(runaway, kind):
    assert runaway.image(kind, dpi=30)[1:4] == b"PNG"


def test_a_huge_parameter_that_the_data_determine_is_reached():
    years = np.arange(2000.0, 2021)
    y = np.exp(-0.345 * (years - 2000)) * (1 + 1e-6 * (-1) ** years)
    fit = gf.fit("y = a*exp(-k*x)", {"x": years, "y": y})
    assert fit.converged
    assert np.log(fit.coef["a"]) == pytest.approx(690, rel=1e-4)
