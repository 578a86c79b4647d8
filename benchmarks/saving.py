"""Saving and loading a model of 2,000 coefficients."""

from __future__ import annotations

from functools import cache, partial
from tempfile import TemporaryDirectory

import numpy as np
from harness import main, within

import goodfit as gf


@cache
def _wide_fit():
    columns = np.random.default_rng(0).normal(size=(2000, 3000))
    return gf.fit("x0 ~ .", {f"x{index}": column for index, column in enumerate(columns)})


def save():
    with TemporaryDirectory() as folder:
        call = partial(_wide_fit().save, f"{folder}/wide.json")
        return within("Saving 2,000 coefficients", call, 2, rounds=3)


def load():
    with TemporaryDirectory() as folder:
        _wide_fit().save(path := f"{folder}/wide.json")
        return within("Loading 2,000 coefficients", partial(gf.load, path), 2, rounds=3)


BENCHMARKS = [save, load]

if __name__ == "__main__":
    main(BENCHMARKS)
