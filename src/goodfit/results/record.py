"""What every result shares: it turns into plain data, and prints itself."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any, cast

from goodfit.results.views import DRAWERS, find_view

if TYPE_CHECKING:
    import polars as pl
    from _typeshed import DataclassInstance
    from matplotlib.figure import Figure

# An object of the `json` module, whose values may be of any JSON type.
JsonObject = dict[str, Any]


class Record:
    """Base of the library's results, which turn into plain data and print themselves.

    A subclass is a frozen dataclass declared with `repr=False`, and has an entry in
    `views.PRESENTERS`.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> fit = gf.fit("y ~ x", data)
    >>> fit.anova().to_text() == repr(fit.anova())
    True
    """

    __slots__ = ()

    def to_dict(self) -> JsonObject:
        """The fields as data that is strict JSON.

        Returns
        -------
        dict
            What is undefined is None, and a date is ISO text.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().to_dict()["rows"][-1]["p"] is None
        True
        """
        return _fields(self)

    def to_text(self) -> str:
        """Plain text for a terminal, as `print` shows it.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().to_text().splitlines()[0]
        'Analysis of Variance Table'
        """
        return self._render("text")

    def to_markdown(self) -> str:
        """Markdown, with pipe tables.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().to_markdown().splitlines()[0]
        '## Analysis of Variance Table'
        """
        return self._render("markdown")

    def to_latex(self) -> str:
        """A LaTeX fragment to include in a document.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().to_latex().count("begin{tabular}")
        1
        """
        return self._render("latex")

    def to_csv(self) -> str:
        """The tables as CSV, with every digit.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().to_csv().splitlines()[0]
        'term,df,ss,ms,f,p'
        """
        return self._render("csv")

    def to_html(self) -> str:
        """An HTML fragment with its own stylesheet.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> fit = gf.fit("y ~ x", data)
        >>> fit.anova().to_html().count("<table")
        1
        """
        return self._render("html")

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _render(self, style: str) -> str:
        from goodfit.render.dispatch import render

        return render(self, style)

    def _draw(self, ax: object, **options: object) -> Figure:
        return cast("Figure", find_view(DRAWERS, self)(self, ax, **options))


def table_of(
    rows: Sequence[DataclassInstance],
    without: Sequence[str] = (),
    of: type[DataclassInstance] | None = None,
) -> pl.DataFrame:
    """Dataclasses of one kind as a frame, in which what is undefined is null.

    `of` is that kind, where there may be no rows.
    """
    names = [field.name for field in fields(of or rows[0]) if field.name not in without]
    return frame_with_nulls({name: [getattr(row, name) for row in rows] for name in names})


def frame_with_nulls(columns: Mapping[str, Sequence[object]]) -> pl.DataFrame:
    """NaN becomes null without `fill_nan`, which needs threads that a forked process may lack."""
    import polars as pl

    return pl.DataFrame(
        {
            series.name: series.to_numpy() if series.dtype.is_float() else series
            for series in pl.DataFrame(columns, strict=False)
        },
        nan_to_null=True,
    )


def plain(value: object) -> Any:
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


def _fields(record: object) -> JsonObject:
    declared = fields(cast("DataclassInstance", record))
    names = (field.name for field in declared if field.metadata.get("data", True))
    return {name: plain(getattr(record, name)) for name in names}
