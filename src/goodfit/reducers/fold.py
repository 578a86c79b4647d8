"""What a pass is, and how several share one scan."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from goodfit.reducers.block import Block

State = TypeVar("State")
Item = TypeVar("Item")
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
class Together(Generic[Item]):
    """Several folds in one scan. The state is the tuple of theirs."""

    folds: tuple[Fold[Item, Any], ...]

    def empty(self) -> tuple[Any, ...]:
        return tuple(fold.empty() for fold in self.folds)

    def step(self, item: Item, /) -> tuple[Any, ...]:
        return tuple(fold.step(item) for fold in self.folds)

    def merge(self, left: tuple[Any, ...], right: tuple[Any, ...], /) -> tuple[Any, ...]:
        return tuple(fold.merge(*pair) for fold, *pair in zip(self.folds, left, right, strict=True))
