"""What every result shares: it turns into plain data, and prints itself."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


class Record:
    """Base of the frozen dataclasses that the library returns. Declare them with `repr=False`."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Data that is strict JSON: what is undefined is None."""
        return _fields(self)

    def to_text(self) -> str:
        return self._render("text")

    def to_markdown(self) -> str:
        return self._render("markdown")

    def to_latex(self) -> str:
        return self._render("latex")

    def to_csv(self) -> str:
        return self._render("csv")

    def to_html(self) -> str:
        return self._render("html")

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _render(self, style: str) -> str:
        from goodfit.render.dispatch import render

        return render(self, style)

    def _draw(self, ax: Any, *options: Any) -> Any:
        from goodfit.render.dispatch import draw

        return draw(self, ax, *options)


def table_of(rows: Sequence[Any], without: Sequence[str] = ()) -> pl.DataFrame:
    """Dataclasses of one kind as a frame, in which what is undefined is null."""
    names = [field.name for field in fields(rows[0]) if field.name not in without]
    return frame_with_nulls({name: [getattr(row, name) for row in rows] for name in names})


def frame_with_nulls(columns: Mapping[str, Sequence[Any]]) -> pl.DataFrame:
    """NaN becomes null without `fill_nan`, which needs threads that a forked process may lack."""
    import polars as pl

    return pl.DataFrame(
        {
            series.name: series.to_numpy() if series.dtype.is_float() else series
            for series in pl.DataFrame(columns, strict=False)
        },
        nan_to_null=True,
    )


def plain(value: Any) -> Any:
    """`value` made of dicts, lists, text, finite numbers and None."""
    if isinstance(value, Record):
        return value.to_dict()
    if is_dataclass(value):
        return _fields(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _fields(record: Any) -> dict[str, Any]:
    names = (field.name for field in fields(record) if field.metadata.get("data", True))
    return {name: plain(getattr(record, name)) for name in names}
