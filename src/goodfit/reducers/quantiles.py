"""Exact quantiles in bounded memory, by narrowing a window around each."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.fold import Together

HELD_VALUES = 1_000_000
_BINS = 1024
_SAMPLE_ERRORS = 4.5

ValueRange = tuple[float, float]
Which = TypeVar("Which")


class WindowState(NamedTuple):
    below: int
    counts: Integers
    inside: ValueRange
    overall: ValueRange
    held: tuple[Floats, ...] | None  # None once there are too many


@dataclass(frozen=True)
class Window:
    """Counts the values below `bounds`, and bins (and, while few, holds) those within them."""

    bounds: ValueRange
    most_held: int = HELD_VALUES

    def edges(self) -> Floats:
        return np.linspace(*self.bounds, _BINS + 1)[1:]

    def empty(self) -> WindowState:
        return self.step(np.empty(0))

    def step(self, values: Floats) -> WindowState:
        low, high = self.bounds
        reached = values >= low
        within = np.sort(values[reached & (values <= high)])
        counts = np.diff(within.searchsorted(self.edges(), side="right"), prepend=0)
        below = len(values) - int(np.count_nonzero(reached))
        held = (within,) if len(within) <= self.most_held else None
        return WindowState(below, counts, _bounds(within), _bounds(values), held)

    def merge(self, left: WindowState, right: WindowState) -> WindowState:
        counts = left.counts + right.counts
        few = counts.sum() <= self.most_held
        return WindowState(
            left.below + right.below,
            counts,
            _union(left.inside, right.inside),
            _union(left.overall, right.overall),
            left.held + right.held if few and left.held and right.held else None,
        )

    def narrow(self, state: WindowState, rank: int) -> ValueRange:
        """Closer bounds on the value of this rank, counted from 0. They meet when it is found."""
        place = rank - state.below
        if place < 0:
            return state.overall[0], math.nextafter(self.bounds[0], -math.inf)
        if place >= state.counts.sum():
            return math.nextafter(self.bounds[1], math.inf), state.overall[1]
        if state.held:
            value = float(np.partition(np.concatenate(state.held), place)[place])
            return value, value
        index = int(state.counts.cumsum().searchsorted(place, side="right"))
        edges = self.edges()
        low = math.nextafter(edges[index - 1], math.inf) if index else -math.inf
        return max(low, state.inside[0]), min(float(edges[index]), state.inside[1])


def exact_quantiles(
    run: Callable[[Together[Floats]], tuple[WindowState, ...]],
    count: int,
    sample: Floats,
    probabilities: Sequence[float],
    most_held: int = HELD_VALUES,
) -> tuple[float, ...]:
    """The minimum, the quantiles (R's type 7) and the maximum of `count` values.

    `run` folds over them all. One run is enough when `sample` is fair and `count` is below
    some tens of millions; a poor sample only costs more runs.
    """
    positions = [(count - 1) * p for p in probabilities]
    sample = np.sort(sample)
    searches = {
        (None, rank): likely_bounds(sample, p)
        for p, position in zip(probabilities, positions, strict=True)
        for rank in (math.floor(position), math.ceil(position))
    }
    found, states = values_at_ranks(
        lambda windows: run(Together(tuple(window for _, window in windows))), searches, most_held
    )
    least, greatest = states[0].overall
    pairs = [(found[None, math.floor(at)], found[None, math.ceil(at)], at % 1) for at in positions]
    return least, *(a + share * (b - a) for a, b, share in pairs), greatest


def values_at_ranks(
    run: Callable[[list[tuple[Which, Window]]], Sequence[WindowState]],
    searches: Mapping[tuple[Which, int], ValueRange],
    most_held: int,
) -> tuple[dict[tuple[Which, int], float], Sequence[WindowState]]:
    """Each search is for a rank, from 0, among some values, and has a first guess at its bounds.

    `run` folds each window over the values that it names. All searches share each run, and the
    states of the last are given too.
    """
    bounds = pending = dict(searches)
    while pending:
        windows = {key: (key[0], Window(each, most_held)) for key, each in pending.items()}
        distinct = list(dict.fromkeys(windows.values()))
        states = run(distinct)
        for key, window in windows.items():
            bounds[key] = window[1].narrow(states[distinct.index(window)], key[1])
        pending = {key: each for key, each in bounds.items() if each[0] < each[1]}
    return {key: low for key, (low, _) in bounds.items()}, states


def likely_bounds(sample: Floats, p: float) -> ValueRange:
    if not len(sample):
        return 0.0, 0.0
    margin = _SAMPLE_ERRORS * math.sqrt(p * (1 - p) / len(sample))
    places = np.clip([p - margin, p + margin], 0, 1) * (len(sample) - 1)
    low, high = sample[[math.floor(places[0]), math.ceil(places[1])]]
    return float(low), float(high)


def _bounds(values: Floats) -> ValueRange:
    return float(values.min(initial=math.inf)), float(values.max(initial=-math.inf))


def _union(left: ValueRange, right: ValueRange) -> ValueRange:
    return min(left[0], right[0]), max(left[1], right[1])
