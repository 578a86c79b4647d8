"""One in-memory column, from whatever holds it: an array, a list or any library's series."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from numbers import Number
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from goodfit.data.source import ColumnType, TimeZone
from goodfit.errors import GoodfitError, RowError
from goodfit.numerics.arrays import Flags, Numbers
from goodfit.reducers.block import Labels, Values
from goodfit.reducers.long_integers import widen, with_digits

if TYPE_CHECKING:
    import polars as pl

_NUMBER, _BOOLEAN = ColumnType("number"), ColumnType("boolean")


@dataclass(frozen=True, slots=True)
class _BlockwiseSeries:
    """A series that NumPy cannot view whole, converted a block at a time to spare the memory."""

    series: pl.Series

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, rows: slice) -> Values:
        from goodfit.data.series import values_of

        start, stop, stride = rows.indices(len(self.series))
        part = self.series.slice(start, max(stop - start, 0))
        return values_of(part if stride == 1 else part.gather_every(stride))


class Column(NamedTuple):
    type: ColumnType
    values: Values | _BlockwiseSeries


def is_instance(value: object, library: str, *classes: str) -> bool:
    """`isinstance`, without importing a library that the caller never loaded."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, attrgetter(*classes)(module))


def column_of(name: str, values: Any) -> Column:
    if isinstance(values, np.ndarray):
        return _from_array(name, values)
    if is_instance(values, "polars", "Series"):
        return from_polars(values)
    if is_instance(values, "pandas", "Series", "Index", "Categorical"):
        return _from_pandas(name, values)
    if is_instance(values, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(name, values)
    if is_instance(values, "narwhals", "Series"):
        return column_of(name, values.to_native())
    if hasattr(values, "__array__"):
        return _from_array(name, np.asarray(values))
    if isinstance(values, (str, bytes, dict, set)) or not isinstance(values, Iterable):
        raise GoodfitError(
            f"Column '{name}' is of type {type(values).__name__}, not a list or array of values."
        )
    return _from_list(name, list(values))


def from_polars(series: pl.Series) -> Column:
    if (
        type(series.dtype).__name__ == "Float64"
        and series.n_chunks() == 1
        and not series.null_count()
    ):
        return Column(_NUMBER, series.to_numpy())

    from goodfit.data.series import type_of, values_of

    column_type = type_of(series.dtype)
    if column_type.kind == "text":
        return Column(column_type, values_of(series))
    return Column(column_type, _BlockwiseSeries(series))


def _from_array(name: str, array: Numbers) -> Column:
    if array.ndim == 2 and array.shape[1] == 1:
        return _from_array(name, np.ravel(array))
    if array.ndim != 1:
        raise GoodfitError(f"Column '{name}' has shape {array.shape}. Give one value for each row.")
    kind = array.dtype.kind
    if kind in "fiub":
        if hasattr(array, "mask"):
            array = _mask_to_nan(np.ma.getdata(array), np.ma.getmaskarray(array))
        return Column(_BOOLEAN if kind == "b" else _NUMBER, array)
    if kind == "c":
        raise GoodfitError(f"Column '{name}' holds complex numbers. Use real ones.")
    if kind in "mM":
        import polars as pl

        unit = np.datetime_data(array.dtype)[0]
        unit = "D" if kind == "M" and unit in "YMWD" else "ns" if unit == "ns" else "us"
        return from_polars(pl.Series(name, array.astype(f"{kind}8[{unit}]")))
    return _from_list(name, array.tolist())


def _mask_to_nan(numbers: Numbers, missing: Flags) -> Numbers:
    return np.where(missing, np.nan, numbers if numbers.dtype.kind == "f" else widen(numbers))


def _from_list(name: str, values: list[object]) -> Column:
    try:
        return _from_objects(name, values)
    except OverflowError:
        raise GoodfitError(f"Column '{name}' holds a number too large to use.") from None


def _from_objects(name: str, given: list[object]) -> Column:
    values, types = given, set(map(type, given))
    if types <= {float, int}:
        numbers = np.array(values, dtype=np.float64)
        return Column(_NUMBER, with_digits(numbers, given) if int in types else numbers)

    import polars as pl

    if types != {str}:
        values = [_to_python(value) for value in values]
        types = set(map(type, values))
    if types - {type(None)} == {float}:
        return Column(_NUMBER, with_digits(np.array(values, dtype=np.float64), given))
    if str in types and float in types:
        row, text = next((i, v) for i, v in enumerate(values, 1) if isinstance(v, str))
        problem = f"Column '{name}' mixes numbers with the text '{text}'"
        raise RowError(problem, row, "Correct the value, or use None for a missing one.")
    try:
        column = from_polars(pl.Series(name, values, dtype=pl.Float64 if float in types else None))
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        raise GoodfitError(
            f"Column '{name}' mixes values of different types. Use numbers, text or dates."
        ) from None
    if column.type.kind != "datetime":
        return column
    clocks = {id(v.tzinfo): v.tzinfo for v in values if isinstance(v, datetime)}
    zones = set(map(_zone, clocks.values()))
    return _in_zone(column, zones.pop()) if len(zones) == 1 and any(clocks.values()) else column


def _zone(rules: tzinfo | None) -> TimeZone | None:
    if rules is None or rules is UTC:
        return None
    # A zone of pytz gives a wrong offset to a time that it did not make itself.
    name = getattr(rules, "zone", None)
    return TimeZone(str(rules), ZoneInfo(name) if name else rules)


def _in_zone(column: Column, zone: TimeZone | None) -> Column:
    return Column(column.type._replace(zone=zone, is_aware=True), column.values)


def _to_python(value: object) -> object:
    """None for every library's mark of a missing value, and a float for every kind of number."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, np.generic):
        in_nanoseconds = value.dtype.str.endswith("[ns]")  # whose item() is a bare count
        value = (value.astype(f"{value.dtype.kind}8[us]") if in_nanoseconds else value).item()
    if isinstance(value, Number) and not isinstance(value, (bool, complex)):
        number = float(value)  # type: ignore[arg-type]
        return None if number != number else number
    return value


def _from_pandas(name: str, series: Any) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(name, series.to_numpy())
    if dtype.name == "category":
        categorical = getattr(series, "array", series)
        levels = tuple(str(level) for level in categorical.categories)
        return Column(ColumnType("text", levels), Labels(categorical.codes, levels))
    if getattr(dtype, "tz", None):
        return _in_zone(
            _from_array(name, series.array.tz_convert(None).to_numpy()), _zone(dtype.tz)
        )
    if dtype.kind in "fiub":
        if (own := getattr(dtype, "numpy_dtype", None)) is None:  # sparse
            return _from_array(name, series.to_numpy())
        numbers, missing = series.to_numpy(dtype=own, na_value=0), np.asarray(series.isna())
        if dtype.kind in "iu":  # held as integers, to be written back so
            import polars as pl

            return from_polars(pl.Series(name, numbers).scatter(np.flatnonzero(missing), None))
        return Column(_BOOLEAN if dtype.kind == "b" else _NUMBER, _mask_to_nan(numbers, missing))
    if hasattr(series.array, "__arrow_array__") and "pyarrow" in sys.modules:
        return _from_arrow(name, series.array.__arrow_array__())
    return _from_list(name, series.tolist())


def _from_arrow(name: str, array: Any) -> Column:
    from goodfit.data.arrow import from_arrow

    values = from_arrow(name, array)
    if isinstance(values, Labels):
        return Column(ColumnType("text", values.levels), values)
    return Column(_NUMBER, values) if isinstance(values, np.ndarray) else from_polars(values)
