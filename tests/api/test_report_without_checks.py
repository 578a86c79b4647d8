import numpy as np
import pytest

import goodfit as gf


def test_a_report_leaves_out_checks_that_the_fit_does_not_support():
    rng = np.random.default_rng(0)
    data = {name: rng.permutation(6000) % 1200 for name in "ab"}
    fit = gf.fit("y ~ x | a + b", data | {name: rng.normal(size=6000) for name in "xy"})
    with pytest.raises(gf.GoodfitError, match="several factors of many levels"):
        fit.check()
    page = fit.report()
    assert 'id="summary"' in page and 'id="checks"' not in page and 'id="verdict"' not in page
