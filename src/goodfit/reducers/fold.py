"""The fold contract, and the combinators that make one fold of others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Block

State = TypeVar("State")
Item = TypeVar("Item")
Inner = TypeVar("Inner")
Summand = TypeVar("Summand", float, Floats)
Item_contra = TypeVar("Item_contra", contravariant=True)


class Fold(Protocol[Item_contra, State]):
    """Turns each item into a small state, and merges states.

    A fold and its states are picklable. `step` runs in any thread or process. `merge` is
    associative, is given `left` from earlier rows than `right`, and changes neither.
    """

    def empty(self) -> State: ...

    def step(self, item: Item_contra, /) -> State: ...

    def merge(self, left: State, right: State, /) -> State: ...


Pass = Fold[Block, State]


@dataclass(frozen=True)
class Adapted(Generic[Item, Inner, State]):
    """A fold over what `prepare` makes of each item. None stands for an item with no rows."""

    prepare: Callable[[Item], Inner | None]
    fold: Fold[Inner, State]

    def empty(self) -> State:
        return self.fold.empty()

    def step(self, item: Item, /) -> State:
        inner = self.prepare(item)
        return self.fold.empty() if inner is None else self.fold.step(inner)

    def merge(self, left: State, right: State, /) -> State:
        return self.fold.merge(left, right)


@dataclass(frozen=True)
class Sum(Generic[Item, Summand]):
    """The sum of `term` over the items, which is a number or an array."""

    term: Callable[[Item], Summand]
    zero: Summand

    def empty(self) -> Summand:
        return self.zero

    def step(self, item: Item, /) -> Summand:
        return self.term(item)

    def merge(self, left: Summand, right: Summand, /) -> Summand:
        return left + right


@dataclass(frozen=True)
class Together(Generic[Item]):
    """Several folds in one scan. The state is the tuple of theirs."""

    folds: tuple[Fold[Item, Any], ...]

    def empty(self) -> tuple[Any, ...]:
        return tuple(fold.empty() for fold in self.folds)

    def step(self, item: Item, /) -> tuple[Any, ...]:
        return tuple(fold.step(item) for fold in self.folds)

    def merge(self, left: tuple[Any, ...], right: tuple[Any, ...], /) -> tuple[Any, ...]:
        return tuple(fold.merge(*pair) for fold, *pair in zip(self.folds, left, right, strict=True))
