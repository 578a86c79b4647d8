"""The page's plot, in the data's own units. The browser turns it into pixels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goodfit.api.fit_result import Fit
from goodfit.data.files.numbers import is_symbol
from goodfit.data.source import Kind
from goodfit.diagnostics.plot_data.axes import Trace
from goodfit.diagnostics.plot_data.interactive import interactive_plot, thin_keeping_extremes
from goodfit.formula.syntax import quoted
from goodfit.reducers.scatter import PointColumns
from goodfit.web.grid import PageTable, column_kind


class PageAxis(NamedTuple):
    """`column` is the position of the table's column that the axis shows untransformed, if any.

    A dragged value is written with `decimal` and `unit`. With no `decimal` it cannot be dragged.
    """

    label: str
    kind: Kind = "number"
    column: int | None = None
    decimal: str | None = None
    unit: str = ""


class PagePlot(NamedTuple):
    """`levels` names the groups in `points`."""

    x_axis: PageAxis
    y_axis: PageAxis
    points: PointColumns
    traces: Sequence[Trace] = ()
    levels: Sequence[str] = ()

    def to_dict(self) -> dict[str, object]:
        """As plot.js takes it, with rows counted from 0."""
        shown = thin_keeping_extremes(self.points)
        return {
            "x_axis": self.x_axis._asdict(),
            "y_axis": self.y_axis._asdict(),
            "count": len(self.points["row"]),
            "rows": shown["row"] - 1,
            **{name: shown.get(name) for name in ("x", "y", "fitted", "group")},
            "curves": [(trace.x, trace.y) for trace in self.traces],
            "levels": self.levels,
        }


def plot_without_fit(table: PageTable, x_name: str, y_name: str) -> PagePlot | None:
    """The points alone, without any bad cell's, so that one can still be added or moved."""
    if "text" in (column_kind(table, x_name), column_kind(table, y_name)):
        return None
    x, y = table.readable(x_name), table.readable(y_name)
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    points = {"row": rows + 1, "x": x[rows], "y": y[rows]}
    return PagePlot(_column_axis(table, x_name), _column_axis(table, y_name), points)


def plot_of_fit(fit: Fit, table: PageTable, span: Sequence[float]) -> PagePlot:
    abscissa, points, traces = interactive_plot(fit._fitted, span)
    label = fit.estimates.response
    name = next((name for name in table.names if label in (name, quoted(name))), None)
    y_axis = PageAxis(label) if name is None else _column_axis(table, name)
    if abscissa.along == "column":
        x_axis = _column_axis(table, abscissa.column)
    else:
        x_axis = PageAxis(f"predicted {y_axis.label}", y_axis.kind)
    return PagePlot(x_axis, y_axis, points, traces, abscissa.levels)


def _column_axis(table: PageTable, name: str) -> PageAxis:
    axis = PageAxis(name, column_kind(table, name), table.names.index(name))
    reading = table.source.readings([name])[name]
    if reading.form != "number" or reading.is_ambiguous:
        return axis
    is_optional = is_symbol(reading.unit) and reading.takes_bare_numbers
    return axis._replace(decimal=reading.decimal, unit="" if is_optional else reading.unit)
