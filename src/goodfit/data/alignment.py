"""Rows are matched by position, so pandas objects must agree on which row is where."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from goodfit.data.columns import is_instance
from goodfit.errors import GoodfitError


def index_of(values: Any) -> Any:
    """The index of a pandas series or frame; None for anything else."""
    if is_instance(values, "narwhals", "Series", "DataFrame"):
        values = values.to_native()
    return values.index if is_instance(values, "pandas", "Series", "DataFrame") else None


def shared_index(indexes: Mapping[str, Any]) -> Any:
    """The one pandas index among these, by their owners' names; None if there is none."""
    present = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in present[1:]:
        first, expected = present[0]
        # Unequal lengths get a plainer error later.
        if len(index) == len(expected) and not _same_labels(index, expected):
            raise GoodfitError(
                f"The pandas indexes of '{first}' and '{name}' differ, so their rows may not "
                "belong together. Align them with .reindex() or .loc[], or match them by "
                "position with .to_numpy()."
            )
    return present[0][1] if present else None


def _same_labels(left: Any, right: Any) -> bool:
    # `equals` alone tells Int64 from int64.
    return bool(left.equals(right) or left.astype(object).equals(right.astype(object)))
