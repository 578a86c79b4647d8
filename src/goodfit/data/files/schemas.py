"""One schema for several files that each store their own names and types."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from goodfit.data.files.hive import partition_values
from goodfit.data.files.options import reader_option
from goodfit.data.source import find_column, no_such_column
from goodfit.errors import GoodfitError, Note

LevelOrder = tuple[str, ...]

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_TEXT = (pl.String, pl.Categorical, pl.Enum)


@dataclass(frozen=True)
class StoredTable:
    """One file. `levels` are declared orders that its Polars types do not carry."""

    name: str
    frame: pl.LazyFrame
    levels: Mapping[str, LevelOrder] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    extra_columns: frozenset[str] = frozenset()  # no part of `.`
    refusals: Mapping[str, str] = field(default_factory=dict)


@dataclass
class FileSchema:
    """What every file is read as. It is picklable, so that a worker can open one file under it.

    A column in `refusals` is an error only once it is used.
    """

    dtypes: dict[str, pl.DataType] = field(default_factory=dict)
    levels: dict[str, LevelOrder] = field(default_factory=dict)
    as_text: set[str] = field(default_factory=set)
    folder_cells: dict[str, set[str]] = field(default_factory=dict)
    index_columns: set[str] = field(default_factory=set)
    refusals: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def conform(self, table: StoredTable) -> pl.LazyFrame:
        """The file's rows, with the columns and types of the whole."""
        stored, folders = table.frame.collect_schema(), partition_values(table.name)
        if list(stored.items()) == list(self.dtypes.items()) and not self.as_text:
            return table.frame
        own = _own_names(list(stored), list(self.dtypes))
        positions = {name: position for position, name in enumerate(stored)}
        columns = []
        for name, dtype in self.dtypes.items():
            if name in self.refusals or not (name in own or name in folders):
                column = pl.lit(None, dtype)
            elif name in own:
                # By position, since Polars takes a name such as * or ^x$ for a pattern.
                column = _cast(pl.nth(positions[own[name]]), stored[own[name]], dtype)
            else:
                value = _parse(pl.Series([folders[name]], dtype=pl.String), dtype).item()
                column = pl.lit(value, dtype)
            columns.append((column.cast(pl.String) if name in self.as_text else column).alias(name))
        # Unlike select, with_columns gives a constant the file's length whatever is beside it.
        order = {name: i for i, name in enumerate(dict.fromkeys([*stored, *self.dtypes]))}
        return table.frame.with_columns(columns).select(pl.nth([order[n] for n in self.dtypes]))


def common_schema(tables: Sequence[StoredTable], as_text: Sequence[str]) -> FileSchema:
    schema = FileSchema()
    holders: dict[str, list[_StoredColumn]] = {}
    for table in tables:
        stored = table.frame.collect_schema()
        known = {own: name for name, own in _own_names(list(stored), list(holders)).items()}
        for position, (own, dtype) in enumerate(stored.items()):
            holders.setdefault(known.get(own, own), []).append(
                _StoredColumn(table, own, position, dtype)
            )
        schema.index_columns |= {*table.extra_columns, *filter(_PANDAS_INDEX.fullmatch, stored)}
        schema.notes |= table.notes
        schema.refusals |= table.refusals
    folders = [partition_values(table.name) for table in tables]
    names = list(dict.fromkeys([*holders, *(key for values in folders for key in values)]))
    for asked in as_text:
        if (found := find_column(asked, names)) is None:
            raise GoodfitError(no_such_column(asked, names))
        schema.as_text.add(found)

    for name in names:
        if name in holders:
            _unify_column(schema, name, holders[name])
        else:
            texts = pl.Series([values.get(name) for values in folders], dtype=pl.String)
            schema.dtypes[name] = pl.String() if name in schema.as_text else _infer(texts)
            if schema.dtypes[name].is_numeric():
                schema.folder_cells[name] = set(texts.drop_nulls())
            if texts.n_unique() == 1:  # as likely a folder's name as a partition
                schema.index_columns.add(name)
        held = {id(column.table) for column in holders.get(name, ())}
        for table, values in zip(tables, folders, strict=True):
            if id(table) not in held and name not in values:
                file = os.path.basename(table.name)
                schema.notes[name] = (
                    f"'{file}' has no column '{name}', so its rows lack that value."
                )
                break
    return schema


@dataclass(frozen=True)
class _StoredColumn:
    table: StoredTable
    name: str
    position: int
    dtype: pl.DataType

    @property
    def levels(self) -> LevelOrder | None:
        if isinstance(self.dtype, pl.Enum):
            return tuple(self.dtype.categories)
        return self.table.levels.get(self.name) if self.dtype == pl.Categorical else None

    def is_empty(self) -> bool:
        column = pl.nth(self.position)
        column = column.fill_nan(None) if self.dtype.is_float() else column
        return not self.table.frame.select(column.count()).collect(engine="streaming").item()


def _own_names(stored: list[str], names: list[str]) -> dict[str, str]:
    """What a file calls each of the `names` that it has: the case or spacing may differ."""
    own = {name: name for name in set(stored).intersection(names)}
    others = [name for name in stored if name not in own]
    for name in names if others else ():
        if name not in own and (found := find_column(name, others)):
            own[name] = found
            others.remove(found)
    return own


def _unify_column(schema: FileSchema, name: str, columns: list[_StoredColumn]) -> None:
    dtype = _common_type([column.dtype for column in columns])
    if dtype is None:  # a writer must give some type to a column that has no values
        columns = [column for column in columns if not column.is_empty()]
        dtype = _common_type([column.dtype for column in columns])
    schema.dtypes[name] = pl.String() if dtype is None else dtype
    remedy = Note("To read it as categories, use ", reader_option("as_text", [name]), ".")
    refusal = None
    if dtype is None:
        first = next(column for column in columns if column.dtype != pl.Null)
        other = next((c for c in columns if not _common_type([first.dtype, c.dtype])), columns[-1])
        refusal = Note(
            f"Column '{name}' is {first.dtype} in '{first.table.name}', but {other.dtype} in "
            f"'{other.table.name}'. Write the files with one type. ",
            remedy,
        )
    elif declared := [column for column in columns if column.levels]:
        fullest = max(declared, key=lambda column: len(column.levels or ()))
        levels = fullest.levels or ()
        if other_order := next((c for c in declared if not _follows(c.levels or (), levels)), None):
            refusal = Note(
                f"Column '{name}' has one order of categories in '{fullest.table.name}', and "
                f"another in '{other_order.table.name}'. Write the files with the same categories. "
                "To sort them by name, use ",
                reader_option("as_text", [name]),
                ".",
            )
        elif name not in schema.as_text:
            schema.levels[name] = levels
    if refusal and name not in schema.as_text:
        schema.refusals[name] = refusal


def _follows(levels: LevelOrder, order: LevelOrder) -> bool:
    remaining = iter(order)
    return all(level in remaining for level in levels)


def _common_type(dtypes: list[pl.DataType]) -> pl.DataType | None:
    """The type that holds the values of all with their meaning, if there is one."""
    types = {dtype for dtype in dtypes if dtype != pl.Null}
    if len(types) <= 1:
        return types.pop() if types else pl.Null()
    if all(dtype.is_integer() for dtype in types):
        return pl.Int128() if types & {pl.UInt64(), pl.Int128()} else pl.Int64()
    if all(dtype.is_numeric() for dtype in types):
        return pl.Float64()
    if all(isinstance(dtype, _TEXT) for dtype in types):
        return pl.String()
    if all(isinstance(dtype, pl.Duration) for dtype in types):
        return pl.Duration("ns" if pl.Duration("ns") in types else "us")
    if all(isinstance(dtype, (pl.Date, pl.Datetime)) for dtype in types):
        zones = {getattr(dtype, "time_zone", None) for dtype in types}
        # Beside a local time, one with no zone may be local or UTC.
        if None not in zones or zones <= {None, "UTC"}:
            # Nanoseconds reach only from 1677 to 2262, and seconds in a float do not hold them.
            return pl.Datetime("us", zones.pop() if len(zones) == 1 else "UTC")
    return None


def _cast(column: pl.Expr, stored: pl.DataType, dtype: pl.DataType) -> pl.Expr:
    if stored == dtype:
        return column
    if dtype == pl.String:
        return (column.fill_nan(None) if stored.is_float() else column).cast(dtype)
    if _common_type([stored, dtype]) is None or dtype == pl.Null:  # it was found to be empty
        return pl.lit(None, dtype)
    return column.cast(dtype)


def _infer(texts: pl.Series) -> pl.DataType:
    """The type of a partition's values."""
    for dtype in (pl.Int64(), pl.Int128(), pl.Float64(), pl.Boolean(), pl.Date(), pl.Datetime()):
        if _parse(texts, dtype, strict=False).null_count() == texts.null_count():
            return dtype
    return pl.String()


def _parse(texts: pl.Series, dtype: pl.DataType, strict: bool = True) -> pl.Series:
    if dtype == pl.Boolean:
        return texts.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    if dtype == pl.Date:
        return texts.str.to_date("%Y-%m-%d", strict=strict)
    if dtype == pl.Datetime:
        return texts.str.replace("T", " ").str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=strict)
    return texts.cast(dtype, strict=strict)
