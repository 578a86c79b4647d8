"""The page's plot, in the data's own units. The browser turns it into pixels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from goodfit.api.fit_result import Fit
from goodfit.data.files.numbers import is_symbol
from goodfit.data.source import Kind
from goodfit.design.evaluation import evaluate
from goodfit.design.variables import label_of
from goodfit.diagnostics.plot_data.axes import Abscissa, Trace, straightened, traces_of
from goodfit.diagnostics.plot_data.calibration import is_yes_no
from goodfit.diagnostics.plot_data.interactive import interactive_plot, thin_keeping_extremes
from goodfit.errors import GoodfitError
from goodfit.formula.syntax import names_in, quoted
from goodfit.numerics.arrays import Floats
from goodfit.reducers.scatter import PointColumns, pick
from goodfit.web.grid import PageTable, column_kind, table_of
from goodfit.web.question import Question

_COUNTS = ("poisson", "quasipoisson", "negative_binomial")


class PageAxis(NamedTuple):
    """`column` is the position of the table's column that the axis follows, if any.

    A dragged value is written with `decimal` and `unit`. With no `decimal` it cannot be dragged.
    With `is_whole` it is a count.
    """

    label: str
    kind: Kind = "number"
    column: int | None = None
    decimal: str | None = None
    unit: str = ""
    is_whole: bool = False
    can_be_log: bool = False
    is_log: bool = False


class PagePlot(NamedTuple):
    """`levels` names the groups in `points`. `left_out` has `row`, `x` and `y`."""

    x_axis: PageAxis
    y_axis: PageAxis
    points: PointColumns
    traces: Sequence[Trace] = ()
    levels: Sequence[str] = ()
    left_out: PointColumns | None = None

    def to_dict(self) -> dict[str, object]:
        """As plot.js takes it, with rows counted from 0. One left out has no `fitted`."""
        shown, count = thin_keeping_extremes(self.points), len(self.points["row"])
        if self.left_out:
            blank = np.full(len(self.left_out["row"]), np.nan)
            shown = {k: np.append(v, self.left_out.get(k, blank)) for k, v in shown.items()}
            shown = pick(shown, shown["row"].argsort())
        return {
            "x_axis": self.x_axis._asdict(),
            "y_axis": self.y_axis._asdict(),
            "count": count,
            "rows": shown["row"] - 1,
            **{name: shown.get(name) for name in ("x", "y", "fitted", "group", "sigma")},
            "curves": [(trace.x, trace.y) for trace in self.traces],
            "levels": self.levels,
        }

    def with_log_axes(self, question: Question) -> PagePlot:
        """As in a figure, a log axis has a place for 0 but none for a value below it."""

        def scaled(axis: PageAxis, name: str, is_wanted: bool) -> PageAxis:
            values = np.append(self.points[name], (self.left_out or {}).get(name, []))
            can = self.x_axis.column is not None and axis.kind == "number"
            can = can and bool((values >= 0).all() and values.any())
            return axis._replace(can_be_log=can, is_log=can and is_wanted)

        return self._replace(
            x_axis=scaled(self.x_axis, "x", question.logx),
            y_axis=scaled(self.y_axis, "y", question.logy),
        )


def plot_without_fit(table: PageTable, x_name: str, y_name: str) -> PagePlot | None:
    """The points alone, without any bad cell's, so that one can still be added or moved."""
    if "text" in (column_kind(table, x_name), column_kind(table, y_name)):
        return None
    x, y = table.readable(x_name), table.readable(y_name)
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    points = {"row": rows + 1, "x": x[rows], "y": y[rows]}
    return PagePlot(_column_axis(table, x_name), _column_axis(table, y_name), points)


def plot_of_fit(fit: Fit, question: Question) -> PagePlot:
    table = table_of(question)
    abscissa, points, traces = interactive_plot(fit._fitted, question.span, question.logx)
    abscissa = straightened(abscissa, fit._solution)
    if abscissa.term:
        points |= {"column": points["x"], "x": _along(abscissa, points["x"])}
        traces = list(traces_of(fit._solution, abscissa, points))
    if question.sigma != "":
        points["sigma"] = points["weight"] ** -0.5
    label = fit.estimates.response
    name = next((name for name in table.names if label in (name, quoted(name))), None)
    y_axis = PageAxis(label) if name is None else _column_axis(table, name)
    y_axis = y_axis._replace(is_whole=fit.estimates.distribution in _COUNTS)
    if name is not None and is_yes_no(fit._solution) and points["y"].max() == 1:
        yes = question.rows[points["row"][points["y"].argmax()] - 1][table.names.index(name)]
        y_axis = PageAxis(f"probability that {name} is {yes.strip()}", "boolean", y_axis.column)
    if abscissa.term:
        x_axis = PageAxis(
            label_of(abscissa.term.expression), column=table.names.index(abscissa.column)
        )
    elif abscissa.along == "column":
        x_axis = _column_axis(table, abscissa.column)
    else:
        x_axis = PageAxis(f"predicted {y_axis.label}", y_axis.kind)
    plot = PagePlot(x_axis, y_axis, points, traces, abscissa.levels)
    if question.exclude:
        plot = plot._replace(left_out=_left_out(fit, table, plot, abscissa, question.exclude))
    return plot.with_log_axes(question)


def _along(abscissa: Abscissa, values: Floats) -> Floats:
    """A column's values as the x axis shows them."""
    if abscissa.term is None:
        return values
    return np.asarray(evaluate(abscissa.term.expression, {abscissa.column: values}), float)


def _left_out(
    fit: Fit, table: PageTable, plot: PagePlot, abscissa: Abscissa, numbers: Sequence[int]
) -> PointColumns:
    """Where these rows lie on the plot's axes. One with no place, as log(0) has none, is absent."""
    rows = np.array(numbers) - 1
    x = y = np.full(len(rows), np.nan)
    with suppress(GoodfitError), np.errstate(all="ignore"):
        y = _observed(fit, table, plot.points)[rows]
        if plot.x_axis.column is None:
            columns = {name: table.values(name) for name in fit.predictors}
            x = np.array(
                [_predicted(fit, {k: [v[row]] for k, v in columns.items()}) for row in rows]
            )
        else:
            x = _along(abscissa, table.readable(table.names[plot.x_axis.column])[rows])
    return pick({"row": rows + 1, "x": x, "y": y}, np.flatnonzero(np.isfinite(x + y)))


def _observed(fit: Fit, table: PageTable, points: PointColumns) -> Floats:
    """The model's left side in every row. A word has the value that it has among `points`."""
    left = fit._solution.response.expression
    names = {name: table.source.require(name) for name in names_in(left)}
    if words := [name for name in names.values() if column_kind(table, name) == "text"]:
        cells = table.values(words[0])
        known = {cells[row - 1]: y for row, y in zip(points["row"], points["y"], strict=True)}
        return np.array([known.get(cell, np.nan) for cell in cells])
    return np.asarray(evaluate(left, {k: table.readable(v) for k, v in names.items()}), float)


def _predicted(fit: Fit, row: dict[str, list[object]]) -> float:
    with suppress(GoodfitError):  # its level may be in no other row
        return float(fit.predict(row or [0])["predicted"].to_numpy()[0])
    return np.nan


def _column_axis(table: PageTable, name: str) -> PageAxis:
    axis = PageAxis(name, column_kind(table, name), table.names.index(name))
    reading = table.source.readings([name])[name]
    if reading.form != "number" or reading.is_ambiguous:
        return axis
    is_optional = is_symbol(reading.unit) and reading.takes_bare_numbers
    return axis._replace(decimal=reading.decimal, unit="" if is_optional else reading.unit)
