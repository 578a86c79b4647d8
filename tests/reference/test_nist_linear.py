import pytest
from reference.nist_linear import ANOVA_SETS, LINEAR_MODELS, anova_digits, linear_digits

from goodfit.data.threads import tuned


@pytest.mark.parametrize("block_rows", [None, 7])
@pytest.mark.parametrize("name", LINEAR_MODELS)
def test_linear_sets(shared, name, block_rows):
    with tuned(block_rows=block_rows):
        estimates, *others = linear_digits(shared, name)
    assert estimates >= 13
    assert min(others) >= 12


@pytest.mark.parametrize("name", ANOVA_SETS)
def test_anova_sets_are_as_exact_as_their_doubles_allow(shared, name):
    ours, possible = anova_digits(shared, name)
    assert ours >= possible - 0.2
