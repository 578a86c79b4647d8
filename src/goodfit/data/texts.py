"""Text with very many distinct values, which stays in Polars instead of becoming Python strings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from goodfit.data.forks import can_run_polars
from goodfit.data.threads import in_order
from goodfit.numerics.arrays import Flags, Integers
from goodfit.reducers.block import Labels
from goodfit.reducers.hashing import HashIndex, splitmix64

if TYPE_CHECKING:
    import polars as pl

_SAMPLE_ROWS = 4_096
_MANY_VALUES, _ROWS_PER_VALUE = 30_000, 4
_CODED_AT_ONCE = 500_000


class Texts(Labels):
    """Labels that are coded only if `codes` or `levels` is asked for. `series` holds strings."""

    series: pl.Series

    def __init__(self, series: pl.Series) -> None:
        object.__setattr__(self, "series", series)

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (self.series,)

    @cached_property
    def codes(self) -> Integers:
        return np.concatenate([codes_of(piece) for piece in as_categories(self.series)])

    @cached_property
    def levels(self) -> tuple[str, ...]:
        examples = np.zeros(self.codes.max(initial=-1) + 2, np.intp)  # the last is for nulls
        examples[self.codes] = np.arange(len(self))
        return tuple(self.series.gather(examples[:-1]).to_list())

    def __getitem__(self, rows: Any) -> Labels:
        if not can_run_polars():
            return super().__getitem__(rows)
        if isinstance(rows, slice) and rows.step in (None, 1):
            return Texts(self.series[rows])
        return Texts(self.series.gather(np.arange(len(self))[rows]))

    def __len__(self) -> int:
        return len(self.series)

    def copy(self) -> Texts:
        return Texts(self.series.clone())

    def missing(self) -> Flags:
        return self.series.is_null().to_numpy()

    def only(self, kept: Flags) -> Texts:
        return Texts(self.series.clone().scatter(np.flatnonzero(~kept), None))

    def equals(self, other: Labels) -> Flags:
        return self.series.eq_missing(strings_of(other)).to_numpy()

    def distinct(self) -> Texts:
        return Texts(self.series.unique())

    def present(self) -> list[str]:
        return self.series.drop_nulls().to_list()

    @classmethod
    def join(cls, parts: Sequence[Labels]) -> Texts:
        import polars as pl

        return Texts(pl.concat(map(strings_of, parts)))


def strings_of(labels: Labels) -> pl.Series:
    import polars as pl

    if isinstance(labels, Texts):
        return labels.series
    levels = pl.Series([None, *labels.levels], dtype=pl.String)
    return levels.gather(np.add(labels.codes, 1, dtype=np.int64))


def has_many_values(series: pl.Series, many: int = _MANY_VALUES) -> bool:
    """By Chao's estimate from a sample, which a few common values among rare ones do not fool."""
    if len(series) < 2 * _SAMPLE_ROWS or not can_run_polars():
        return False
    sample = series.gather(splitmix64(np.arange(_SAMPLE_ROWS)) % len(series))
    counts = np.unique(sample.hash().to_numpy(), return_counts=True)[1]
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    estimate = len(counts) + once**2 / (2 * twice + 2)
    return bool(estimate > min(many, len(series) / _ROWS_PER_VALUE))


def as_categories(series: pl.Series) -> list[pl.Series]:
    """In pieces that share categories of their own, which last as long as the pieces do."""
    import polars as pl

    dtype = pl.Categorical(pl.Categories.random())
    starts = range(0, max(len(series), 1), _CODED_AT_ONCE)
    return list(in_order(partial(series.slice(at, _CODED_AT_ONCE).cast, dtype) for at in starts))


def codes_of(category: pl.Series) -> Integers:
    import polars as pl

    physical = category.to_physical()
    if physical.has_nulls():
        physical = physical.cast(pl.Int32).fill_null(-1)
    return physical.to_numpy().astype(np.int32, copy=False)


class TextIndex:
    """Finds strings among distinct `levels`. Polars' own lookups take time for every level."""

    def __init__(self, levels: Sequence[str | None]) -> None:
        import polars as pl

        self._levels, self._seed = pl.Series(levels, dtype=pl.String), 0
        while (index := HashIndex(self._levels.hash(self._seed).to_numpy())).has_collision:
            self._seed += 1
        self._index = index

    def __reduce__(self) -> tuple[Any, ...]:
        return TextIndex, (self._levels,)  # another process may hash differently

    def find(self, texts: Texts, may_be_unknown: bool) -> Integers:
        """Each one's place. That of an unknown text is 0 if `may_be_unknown`, or else any."""
        places = self._index.find(texts.series.hash(self._seed).to_numpy())
        if may_be_unknown:
            places *= self._levels.gather(places).eq_missing(texts.series).to_numpy()
        return places
