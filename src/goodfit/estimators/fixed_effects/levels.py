"""An absorbed factor: its levels, of which there may be millions, and each row's code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from goodfit.data.source import ColumnType, Kind, Source
from goodfit.design.factors import UnseenLevel, labels_of
from goodfit.design.keys import KeyValues, NumberKey, TextKey, distinct_of, key_of
from goodfit.design.rows import Rows
from goodfit.design.serialization import Data
from goodfit.formula.syntax import Name
from goodfit.numerics.arrays import Flags, Integers, Numbers
from goodfit.reducers.block import Labels, Values
from goodfit.reducers.fold import Together
from goodfit.reducers.long_integers import LONG, is_long, widen

# Whole numbers are looked up in a table if they span no more than this, or this many per level.
_TABLE_SPAN, _SPAN_PER_LEVEL = 1 << 20, 8
_UNSEEN = "No row of the fit has that level, so its effect is unknown."


@dataclass(frozen=True, eq=False)
class AbsorbedFactor:
    """`levels` are sorted: texts, or numbers as `widen` gives them."""

    name: str
    kind: Kind
    levels: tuple[str, ...] | Numbers

    @property
    def size(self) -> int:
        return len(self.levels)

    def codes(self, rows: Rows) -> Integers:
        """Each row's level, from 0. An unseen one is an error, or -1 if `rows` is not strict."""
        values = rows.exact_values(Name(self.name))
        codes = self._look_up(values)
        if rows.strict and codes.min(initial=0) < 0:
            at = int(codes.argmin())
            label = labels_of(values[at : at + 1], self.kind)
            raise UnseenLevel(
                self.name,
                label.levels[label.codes[0]],
                rows.numbers()[codes < 0],
                _UNSEEN,
                self.name,
            )
        return codes

    def _look_up(self, values: Values) -> Integers:
        if isinstance(values, Labels):
            return self._text_key.codes(values) - 1
        levels, values = np.asarray(self.levels), widen(values)
        if self._table is None or is_long(values):
            codes = self._number_key.codes(values).clip(max=self.size - 1)
            codes[levels.take(codes) != values] = -1
            return codes
        offsets = values - (levels[0] - 1)
        with np.errstate(invalid="ignore"):
            places = offsets.astype(np.intp)
        found: Integers = self._table.take(places, mode="clip")
        found[places != offsets] = -1
        return found

    @cached_property
    def _number_key(self) -> NumberKey:
        return NumberKey(self.name, ColumnType(self.kind), np.asarray(self.levels), None)

    @cached_property
    def _text_key(self) -> TextKey:
        """Numbered from 1, since a key gives 0 for a text that it does not know."""
        return TextKey(self.name, (None, *map(str, self.levels)), may_be_unknown=True)

    @cached_property
    def _table(self) -> Integers | None:
        """The code of each whole number from one below the least level to one above the last."""
        levels = np.asarray(self.levels)
        if is_long(levels) or (levels != levels.round()).any():
            return None
        offsets = levels - (levels[0] - 1)
        if offsets[0] != 1 or offsets[-1] > max(_TABLE_SPAN, _SPAN_PER_LEVEL * self.size):
            return None
        table = np.full(int(offsets[-1]) + 2, -1)
        table[offsets.astype(np.intp)] = np.arange(self.size)
        return table

    def only(self, used: Flags) -> AbsorbedFactor:
        if used.all():
            return self
        if isinstance(self.levels, tuple):
            return replace(self, levels=tuple(compress(self.levels, used.tolist())))
        return replace(self, levels=self.levels[used])

    def to_data(self) -> Data:
        if isinstance(self.levels, tuple):
            return {"name": self.name, "levels": self.levels, "remainders": None}
        remainders = self.levels.imag if is_long(self.levels) else None
        return {"name": self.name, "levels": self.levels.real, "remainders": remainders}

    @classmethod
    def from_data(cls, data: Data, kind: Kind) -> AbsorbedFactor:
        if kind == "text":
            return cls(data["name"], kind, tuple(data["levels"]))
        levels = np.array(data["levels"], dtype=np.float64)
        if data["remainders"] is None:
            return cls(data["name"], kind, levels)
        return cls(data["name"], kind, levels + 1j * np.array(data["remainders"]))


def find_levels(source: Source, names: Sequence[str]) -> list[AbsorbedFactor]:
    """Every level in the table, whether or not its rows are usable."""
    factors = []
    states = source.fold(Together(tuple(map(KeyValues, names))), names)
    for name, state in zip(names, states, strict=True):
        source.check_labels(name)
        column_type = source.column_type(name)
        levels: tuple[str, ...] | Numbers = ()
        found = distinct_of(state) if state else None
        if isinstance(found, Labels):
            levels = tuple(sorted(found.present()))
        elif found is not None:
            key_of(name, column_type, (found[abs(found.real) >= LONG],))  # refuses rounded IDs
            levels = widen(found[np.isfinite(found)])
        factors.append(AbsorbedFactor(name, column_type.kind, levels))
    return factors
