import numpy as np

from goodfit.reducers.hashing import splitmix64
from goodfit.reducers.replicates import keys_of


def generate(state, count):
    """SplitMix64 one step at a time, in Python's own integers."""
    for _ in range(count):
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


def test_any_position_of_the_generator():
    for seed in (0, 1234567, 2**64 - 1):
        assert splitmix64(np.arange(1, 6), seed).tolist() == list(generate(seed, 5))


def test_rows_of_a_grid_have_their_own_keys():
    x, y = np.divmod(np.arange(90_000.0), 300)
    assert len(set(keys_of([x, y], len(x)).tolist())) == len(x)
