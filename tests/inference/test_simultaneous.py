import math

import numpy as np
import pytest
from scipy import integrate, stats

from goodfit.numerics.simultaneous import dunnett, tukey


@pytest.mark.parametrize("df", [1, 2, 7, 60, 1e7, math.inf])
def test_one_comparison_is_a_t_test_far_into_the_tail(df):
    t = np.array([0, 0.01, 1, 3, 12, 30])
    for largest in (tukey(1), dunnett(np.eye(1))):
        np.testing.assert_allclose(largest.upper(t, df), 2 * stats.t.sf(t, df), rtol=1e-9)
        assert largest.quantile(0.95, df) == pytest.approx(stats.t.isf(0.025, df), rel=1e-9)


@pytest.mark.parametrize("means", [3, 20, 500])
@pytest.mark.parametrize("df", [1, 5, 300])
def test_tukey_against_scipy(means, df):
    t = np.array([1, 3, 4.5, 6])
    expected = stats.studentized_range.sf(t * math.sqrt(2), means, df)
    found = tukey(math.comb(means, 2)).upper(t, df)
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-10)


def test_dunnett_is_exact_for_groups_of_unequal_sizes():
    control, sizes = 4, np.array([3, 9, 40, 200])
    covariances = 1 / control + np.diag(1 / sizes)
    spreads = np.sqrt(covariances.diagonal())

    def within(mean):
        ends = [(mean + way * 2.3 * spreads) * np.sqrt(sizes) for way in (-1, 1)]
        return np.diff(stats.norm.cdf(ends), axis=0).prod() * stats.norm.pdf(mean, 0, control**-0.5)

    found = dunnett(covariances / np.outer(spreads, spreads)).upper(np.array([2.3]), math.inf)
    assert found[0] == pytest.approx(1 - integrate.quad(within, -5, 5)[0], rel=1e-7)
