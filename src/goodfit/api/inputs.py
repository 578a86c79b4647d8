"""The short ways of giving a model or its data."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from goodfit.data.columns import column_of
from goodfit.data.opening import Opened, open_source
from goodfit.data.source import Source
from goodfit.errors import GoodfitError, counted, listed
from goodfit.formula.syntax import quoted

NewData: TypeAlias = object  # a table of any kind, or values for a model's predictors


def require_model_first(model: Any, data: Any, example: str) -> None:
    is_formula = isinstance(data, str) and " ~ " in data and not os.path.exists(data)
    if not isinstance(model, str | None) or (is_formula and "~" not in (model or "~")):
        raise GoodfitError(f"The model comes first, as text: {example}.")


def model_text(text: str | None, source: Source) -> str:
    """With no text, the second of two columns on the first."""
    if text is not None:
        return text
    columns = source.data_columns()
    names = [quoted(name) for name in columns]
    if len(names) != 2:
        example = f"{names[-1]} ~ {names[0]}" if len(names) > 2 else "y ~ x"
        raise GoodfitError(
            f"The table has {counted(len(names), 'column')}: {listed(columns)}. Unless there "
            f"are just two, a model must say which to use, such as '{example}'."
        )
    return f"{names[1]} ~ {names[0]}"


def predictor_columns(X: Any) -> dict[str, Any]:
    """The columns of a frame, a matrix or a vector, by name."""
    if isinstance(X, Mapping):
        return dict(X)
    if hasattr(X, "columns"):
        labels = list(getattr(X, "column_names", X.columns))
        named = all(isinstance(label, str) for label in labels)
        return {label if named else f"x{at}": X[label] for at, label in enumerate(labels, 1)}
    if not _is_matrix(X):
        return {"x": X}
    return {f"x{at}": column for at, column in enumerate(_matrix(X).T, 1)}


def new_rows(new: Any, predictors: Sequence[str]) -> Source:
    """A table; or values, for the predictors in the model's order."""
    if isinstance(new, Mapping):
        sizes = [len(values) for values in new.values() if not _is_single(values)]
        count = max(sizes, default=1)
        return open_source({k: [v] * count if _is_single(v) else v for k, v in new.items()})
    is_table = isinstance(new, (str, os.PathLike, Opened, Source)) or hasattr(type(new), "columns")
    if is_table or getattr(getattr(new, "dtype", None), "names", None):
        return open_source(new)
    columns = list(_matrix(new).T) if _is_matrix(new) else [[new] if _is_single(new) else new]
    if len(columns) != max(len(predictors), 1):
        raise GoodfitError(
            f"The model has {counted(len(predictors), 'predictor')}: {listed(predictors)}. "
            "Give a dict or a table with a value for each."
        )
    return open_source(dict(zip(predictors or ["x"], columns, strict=True)))


def numbers_in(y: Any) -> list[float]:
    """One number or several; a missing one is NaN."""
    column = column_of("y", [y] if _is_single(y) else y)
    if column.type.kind == "text" or np.isinf(values := np.asarray(column.values[:]).real).any():
        raise GoodfitError("y is a finite number, or a list of them.")
    return [float(value) for value in values]


def _is_single(value: Any) -> bool:
    return (
        isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    )


def _is_matrix(values: Any) -> bool:
    if isinstance(values, (list, tuple)):
        return bool(values) and not _is_single(values[0])
    return len(getattr(values, "shape", ())) > 1


def _matrix(values: Any) -> Any:
    if isinstance(values, (list, tuple)):
        # As objects, so that a text column does not turn its neighbours into text.
        values = np.array(values, dtype=object)
    matrix = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    if matrix.ndim != 2:
        raise GoodfitError("Give a dense 2-D array, or a list of rows that are all of one length.")
    return matrix
