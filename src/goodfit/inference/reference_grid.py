"""The reference grid: every combination of levels, with each number at its mean."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from goodfit.data.number_labels import is_unusual, number_of
from goodfit.data.source import ColumnType, find_column
from goodfit.design.design_matrix import BlockColumns, ColumnGroup, Design
from goodfit.design.factors import level_text
from goodfit.design.row_filter import RowFilter
from goodfit.errors import GoodfitError, Option, RowError, listed, suggestion
from goodfit.formula.syntax import Name, names_in, quoted
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Block, Labels, Values

_DAY = 86_400
_MOST_ENTRIES = 50_000_000


class GridAxis(NamedTuple):
    """A variable's levels or values, as text. A numeric column has `numbers` too."""

    levels: tuple[str, ...]
    numbers: Floats | None = None


class ReferenceGrid:
    """A factor of one column has that column's name as its axis.

    A computed factor such as `cut(x, 3)` is an axis too, unless its column has another use: then
    it is evaluated there, as `I(x > 5)` is beside `x`. `at` replaces a variable's own values.
    """

    def __init__(self, design: Design, types: Mapping[str, ColumnType], at: object) -> None:
        self._design, self._types = design, types
        if not isinstance(at, Mapping):
            raise GoodfitError(Option("at"), f" is {at!r}. Give a dict, such as {{'x': [1, 2]}}.")
        self._aliases = {name: name for name in types} | {
            factor.label: factor.expression.name
            for factor in design.factors
            if isinstance(factor.expression, Name)
        }
        given = {self._resolve(name): values for name, values in at.items()}
        numeric = [base.expression for base in design.bases]
        # The offset is held at its own mean, unless one of its columns is given a value.
        self.offset = design.offset_mean
        if design.offset and (self.offset is None or given.keys() & names_in(design.offset)):
            self.offset = None
            numeric.append(design.offset)
        expressions = [*numeric, *(factor.expression for factor in design.factors)]
        uses = Counter(name for each in expressions for name in names_in(each))

        self.axes: dict[str, GridAxis] = {}
        self._axis_of: dict[int, str] = {}
        for index, factor in enumerate(design.factors):
            columns = names_in(factor.expression)
            if isinstance(factor.expression, Name):
                name = factor.expression.name
            elif all(uses[column] == 1 and column not in given for column in columns):
                name = factor.label
                self._aliases |= dict.fromkeys([name, *columns], name)
            else:
                numeric.append(factor.expression)
                continue
            levels = factor.levels
            if name in given:
                chosen = (find_level(each, levels, name) for each in _values_of(name, given[name]))
                levels = tuple(dict.fromkeys(chosen))
            self._axis_of[index], self.axes[name] = name, GridAxis(levels)
        self.factors = tuple(self.axes)
        self._held: dict[str, float | None] = {}  # at its mean, which is None if not known
        for name in names_in(*numeric):
            self.axes[name] = self._column_axis(name, given)

    def knows(self, name: str) -> bool:
        return name in self._aliases

    def find(self, name: str) -> str:
        """The axis that the user means by `name`, which must have levels or given values."""
        for factor in self._design.factors:
            if name == factor.label and not self.knows(name):
                raise GoodfitError(
                    f"'{name}' follows from {listed(names_in(factor.expression))}, which the model "
                    "uses elsewhere too. Name that, and give its values with ",
                    Option("at"),
                    ".",
                )
        found = self._resolve(name)
        if found in self._held or found not in self.axes:
            raise GoodfitError(
                f"'{found}' is not a factor in this model. Write factor({quoted(found)}) there, "
                "or give the values to compare with ",
                Option("at"),
                ".",
            )
        return found

    def _resolve(self, name: object) -> str:
        if (found := find_column(str(name), list(self._aliases))) is None:
            hint = suggestion(str(name), self._aliases, "variables")
            raise GoodfitError(f"The model has no variable '{name}'. {hint}".strip())
        return self._aliases[found]

    def _column_axis(self, name: str, given: Mapping[str, object]) -> GridAxis:
        column = self._types[name]
        values: Sequence[object]
        if name in self.axes:
            values = self.axes[name].levels
        elif name in given:
            values = _values_of(name, given[name])
        elif column.kind == "boolean":
            values = (False, True)
        elif name in self._design.means:
            self._held[name] = mean = self._design.means[name]
            text = level_text(
                float(f"{mean:.7g}") if column.kind == "number" else mean, column.kind
            )
            return GridAxis((text,), np.array([mean]))
        else:
            self._held[name] = None
            return GridAxis(("",))
        if column.kind == "text":
            return GridAxis(tuple(dict.fromkeys(map(str, values))))
        numbers = np.array([*dict.fromkeys(_as_number(each, name, column) for each in values)])
        if name in self.axes:
            return self.axes[name]._replace(numbers=numbers)
        texts = (level_text(each, column.kind, column.zone) for each in numbers.tolist())
        return GridAxis(tuple(texts), numbers)

    def varying(self, group: ColumnGroup) -> tuple[str, ...]:
        """The axes along which a group's columns change."""
        return tuple(name for name in self._inputs(group) if len(self.axes[name].levels) > 1)

    def _inputs(self, group: ColumnGroup) -> list[str]:
        design = self._design
        expressions = [design.bases[index].expression for index, _ in group.powers]
        expressions += [
            Name(self._axis_of[index])
            if index in self._axis_of
            else design.factors[index].expression
            for index, _ in group.factors
        ]
        return sorted(names_in(*expressions))

    def cells(self, names: Sequence[str]) -> dict[str, Integers]:
        """Each combination of these axes, as places along them. The first runs fastest."""
        sizes = [len(self.axes[name].levels) for name in names]
        if (count := math.prod(sizes)) * len(self._design.names) > _MOST_ENTRIES:
            raise GoodfitError(f"That makes {count:,} combinations of levels. Name fewer factors.")
        places = np.indices(sizes[::-1]).reshape(len(sizes), count)[::-1]
        return dict(zip(names, places, strict=True))

    def average(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """For each of the `cells`, the design's columns and the offset, averaged over the rest.

        A column is averaged over its own axes alone, so the whole grid is never made.
        """
        self._require_means()
        design, cells = self._design, self.cells(names)
        count = len(cells[names[0]])
        by_axes: dict[tuple[str, ...], list[ColumnGroup]] = defaultdict(list)
        for group in design.column_groups:
            by_axes[self.varying(group)].append(group)
        matrix, offsets = np.empty((count, len(design.names))), np.full(count, self.offset or 0.0)
        try:
            for axes, groups in by_axes.items():
                part = _GridPart(self, axes, cells, {n for g in groups for n in self._inputs(g)})
                columns = BlockColumns(design, part.rows, False, self._codes(part.places))
                for group in groups:
                    codes = columns.codes(group) if group.factors else 1
                    width = len(group.columns)
                    matrix[:, group.columns] = part.average(columns.values(group), codes, width)
            if design.offset and self.offset is None:
                inputs = names_in(design.offset)
                varying = [name for name in inputs if len(self.axes[name].levels) > 1]
                part = _GridPart(self, varying, cells, inputs)
                offsets = part.average(part.rows.values(design.offset))[:, 0]
        except RowError as error:
            raise GoodfitError(
                error.problem,
                " where the means are taken. Give other values with ",
                Option("at"),
                ".",
            ) from None
        return matrix, offsets

    def _require_means(self) -> None:
        for name in (name for name, mean in self._held.items() if mean is None):
            lacking, why = "mean", "A fit learns it only beside a factor: write one"
            if self._types[name].kind == "text":
                lacking, why = "levels", "Make it a term of the model"
            elif self._design.factors:
                why = "An older goodfit did not save it: fit the model again"
            raise GoodfitError(
                f"This needs the {lacking} of '{name}'. {why}, or give its values with ",
                Option("at"),
                ".",
                kind="no_mean",
            )

    def _codes(self, places: Mapping[str, Integers]) -> dict[int, Integers]:
        codes = {}
        for index, name in self._axis_of.items():
            if name in places:
                position = {
                    level: at for at, level in enumerate(self._design.factors[index].levels)
                }
                codes[index] = np.array([position[k] for k in self.axes[name].levels])[places[name]]
        return codes


class _GridPart:
    """The grid along some `axes`, as rows that hold the `inputs`."""

    def __init__(
        self,
        grid: ReferenceGrid,
        axes: Sequence[str],
        cells: Mapping[str, Integers],
        inputs: Iterable[str],
    ) -> None:
        size = math.prod(len(grid.axes[name].levels) for name in axes)
        self.places = dict.fromkeys(inputs, np.zeros(size, np.intp)) | grid.cells(axes)
        columns: dict[str, Values] = {}
        for name, places in self.places.items():
            levels, numbers = grid.axes[name]
            columns[name] = Labels(places, levels) if numbers is None else numbers[places]
        texts = tuple(name for name, column in columns.items() if isinstance(column, Labels))
        numeric = tuple(name for name in columns if name not in texts)
        self.rows = RowFilter(numeric, texts).rows(Block(columns, size))
        # Rows and cells are both numbered by their places along the axes that they share.
        self._of_row, self._of_cell = (
            np.zeros(size, np.intp),
            np.zeros_like(next(iter(cells.values()))),
        )
        self._count = 1
        for name in (name for name in axes if name in cells):
            self._of_row += self._count * self.places[name]
            self._of_cell += self._count * cells[name]
            self._count *= len(grid.axes[name].levels)

    def average(self, values: object, codes: Integers | int = 1, width: int = 1) -> Floats:
        """For each cell, the mean of each of `width` columns, in `BlockColumns`' form."""
        weights = None if values is None else np.asarray(values)
        sums = np.bincount(self._of_row * (width + 1) + codes, weights, self._count * (width + 1))
        means = sums.reshape(self._count, -1)[:, 1:] / (len(self._of_row) // self._count)
        return means[self._of_cell]


def find_level(given: object, levels: Sequence[str], factor: str) -> str:
    text = str(given)
    if isinstance(given, bool | np.bool_ | float):
        text = level_text(float(given), "number" if isinstance(given, float) else "boolean")
    found = find_column(text, levels)
    if found is None and not is_unusual(text):  # 7 is the level 007, unless 07 is one too
        equal = [level for level in levels if number_of(level) == number_of(text)]
        found = equal[0] if len(equal) == 1 else None
    if found is None:
        raise GoodfitError(
            f"'{factor}' has no level '{text}'. {suggestion(text, levels, 'levels')}"
        )
    return found


def _values_of(name: str, given: object) -> list[object]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise GoodfitError(Option("at"), f" has no value for '{name}'. Give at least one.")
    return values


def _as_number(given: object, name: str, column: ColumnType) -> float:
    """A number, truth value, date or time, or its text, as the model counts it."""
    text, is_time = str(given), column.kind in ("date", "datetime")
    try:
        if is_time:
            moment = datetime.fromisoformat(text)
            zone = moment.tzinfo or (column.zone.rules if column.zone else UTC)
            return moment.replace(tzinfo=zone).timestamp() / (_DAY if column.kind == "date" else 1)
        if math.isfinite(number := float({"TRUE": "1", "FALSE": "0"}.get(text.upper(), text))):
            return number
    except ValueError:
        pass
    needed = "a date such as 2024-03-31" if is_time else "a finite number"
    raise GoodfitError(Option("at"), f" gives '{name}' the value '{text}'. Give {needed}.")
