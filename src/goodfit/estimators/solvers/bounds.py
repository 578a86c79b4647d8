"""The user's `start`, `bounds` and `fixed`, checked against a model's parameters."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from goodfit.errors import GoodfitError, Option, suggestion
from goodfit.numerics.arrays import Floats

_OPEN = (-math.inf, math.inf)


class BoxBounds(NamedTuple):
    low: Floats
    high: Floats

    def hold(self, values: Floats) -> bool:
        return bool(((self.low <= values) & (values <= self.high)).all())

    def clip(self, values: Floats) -> Floats:
        return values.clip(self.low, self.high)


class _Fixed(NamedTuple):
    """Equal bounds that the user gave as `fixed`."""

    low: float
    high: float


class StartAndBounds(NamedTuple):
    start: dict[str, float]
    bounds: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, start: Any, bounds: Any, fixed: Any = None) -> StartAndBounds:
        """A fixed value takes the place of that parameter's start and bounds."""
        starts = {k: _finite("start", k, v) for k, v in _items(start, "start", "{'b': 0.1}")}
        pairs = {k: _pair(k, v) for k, v in _items(bounds, "bounds", "{'b': (0, None)}")}
        for name, given in _items(fixed, "fixed", "{'b': 1}"):
            value = _finite("fixed value", name, given)
            pairs[name] = _Fixed(value, value)
            starts.pop(name, None)
        for name, value in starts.items():
            low, high = pairs.get(name, _OPEN)
            if not low <= value <= high:
                raise GoodfitError(
                    f"The start for '{name}', {value:g}, is outside its bounds, {low:g} to "
                    f"{high:g}. Change one of them."
                )
        return cls(starts, pairs)

    @property
    def n_fixed(self) -> int:
        return sum(low == high for low, high in self.bounds.values())

    def confirm(self, parameters: Sequence[str]) -> None:
        for option, names in (("start", [*self.start]), ("bounds", [*self.bounds])):
            for name in names:
                if name not in parameters:
                    hint = suggestion(name, parameters, "parameters") or "The model has none."
                    given = "fixed" if isinstance(self.bounds.get(name), _Fixed) else option
                    raise GoodfitError(
                        Option(given), f" names '{name}', which is not a parameter. {hint}"
                    )

    def limits(self, parameters: Sequence[str]) -> BoxBounds | None:
        pairs = [self.bounds.get(name, _OPEN) for name in parameters]
        return BoxBounds(*np.array(pairs).T) if any(pair != _OPEN for pair in pairs) else None


def _items(given: Any, option: str, example: str) -> list[tuple[str, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise GoodfitError(f"{option} is a dict by the parameters' names, such as {example}.")
    return [(str(name), value) for name, value in (given or {}).items()]


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _finite(what: str, name: str, value: Any) -> float:
    if not math.isfinite(number := _number(value)):
        raise GoodfitError(f"The {what} for '{name}' is {value!r}. Give a finite number.")
    return number


def _pair(name: str, pair: Any) -> tuple[float, float]:
    ends = list(pair) if isinstance(pair, (tuple, list)) or np.ndim(pair) == 1 else []
    if len(ends) == 2:
        low, high = (_OPEN[at] if end is None else _number(end) for at, end in enumerate(ends))
        if low <= high and low < math.inf and high > -math.inf:
            return low, high
    raise GoodfitError(
        f"The bounds for '{name}' are {pair!r}. Give (low, high), with None for no limit."
    )
