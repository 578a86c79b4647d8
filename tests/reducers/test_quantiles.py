from functools import reduce

import numpy as np
import pytest

from goodfit.reducers.quantiles import exact_quantiles

RNG = np.random.default_rng(0)
VALUES = {
    "normal": RNG.normal(size=5001),
    "sorted": np.sort(RNG.normal(size=5000)),
    "ties": RNG.integers(3, size=5000).astype(float),
    "constant": np.full(5000, 0.1),
    "many magnitudes": RNG.choice([-1, 1], 5000) * 10.0 ** RNG.uniform(-100, 100, 5000),
    "neighbours": 1 + RNG.integers(4, size=5000) * 2.0**-52,
    "one": np.array([4.0]),
}


@pytest.mark.parametrize("name", VALUES)
@pytest.mark.parametrize("sample_size", [0, 3, 500])
@pytest.mark.parametrize("most_held", [10, 10**6])
def test_quantiles_are_exact_whatever_the_sample_and_the_memory(name, sample_size, most_held):
    values = VALUES[name]

    def run(fold):
        return reduce(fold.merge, map(fold.step, np.array_split(values, 7)), fold.empty())

    found = exact_quantiles(run, len(values), values[:sample_size], (0.25, 0.5, 0.75), most_held)
    np.testing.assert_allclose(found, np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), rtol=1e-15)
