"""Factors: their levels, the order of these, and each row's code."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property

import numpy as np

from goodfit import limits
from goodfit.data.forks import can_run_polars
from goodfit.data.number_labels import Spellings, number_of
from goodfit.data.source import Kind, Source, TimeZone
from goodfit.design.intervals import Intervals
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, RowError, listed
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Binary, Expr, Name, Text, Unary, bare, children
from goodfit.numerics.arrays import Integers, Numbers
from goodfit.reducers.block import Block, Labels
from goodfit.reducers.long_integers import exact_number, is_long, widen

_NARROW_RANGE = 2048  # whole numbers within this span are coded by subtraction, without a sort
_SORTED_BY_POLARS = 20_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Text is taken for mistyped measurements if this share of at least this many levels are numbers.
_NUMERIC_SHARE, _MANY_LEVELS = 0.8, 5


@dataclass(frozen=True)
class Factor:
    """`levels` is in coding order, the reference first. Until learnt, it is the declared order."""

    label: str
    expression: Expr
    kind: Kind
    levels: tuple[str, ...] = ()
    reference: str | int | None = None  # relevel's: a level, or a position from 1
    zone: TimeZone | None = None

    def labels(self, rows: Rows) -> Labels:
        labels = labels_of(rows.exact_values(self.expression), self.kind, self.zone)
        if not self._spellings:
            return labels
        return Labels(labels.codes, tuple(spell(each, self._spellings) for each in labels.levels))

    @cached_property
    def _spellings(self) -> Spellings:
        """Levels that are numbers are named as they were written."""
        levels = {number_of(level): level for level in self.levels if self.kind == "number"}
        return {n: level for n, level in levels.items() if level != level_text(n, "number")}

    def spelt(self, spellings: Spellings | None) -> Factor:
        if not spellings:
            return self
        levels = tuple(dict.fromkeys(spell(level, spellings) for level in self.levels))
        reference = self.reference
        if isinstance(reference, str):
            reference = spell(reference, spellings)
        return replace(self, levels=levels, reference=reference)

    def codes(self, rows: Rows) -> Integers:
        labels = self.labels(rows)
        lookup = np.array([self._positions.get(label, -1) for label in labels.levels], np.intp)
        codes = lookup.take(labels.codes.astype(np.intp, copy=False))
        if lookup.min(initial=0) < 0 and codes.min(initial=0) < 0:
            remedy = f"The model knows only {listed(self.levels)}."
            level = labels.levels[labels.codes[codes.argmin()]]
            column = self.expression.name if isinstance(self.expression, Name) else ""
            raise UnseenLevel(self.label, level, rows.numbers()[codes < 0], remedy, column)
        return codes

    def condition(self, level: str) -> Expr:
        """The test that a row has this level."""
        subject = bare(self.expression)
        if intervals := Intervals.of(subject):
            return intervals.condition(children(subject)[0], level)
        if self.kind == "boolean":
            return subject if level == "TRUE" else Unary("!", subject)
        value = parse_expression(level) if self.kind == "number" else Text(level)
        return Binary("==", subject, value)

    @cached_property
    def _positions(self) -> dict[str, int]:
        codes = {level: code for code, level in enumerate(self.levels)}
        return {_synonym(level, self.kind): code for level, code in codes.items()} | codes

    def learn(self, present: Iterable[str]) -> Factor:
        """With the levels that occur, in order."""
        present = set(present)
        if self.kind == "boolean":
            levels = list(self.levels or ("FALSE", "TRUE"))
        elif self.levels:
            levels = [level for level in self.levels if level in present]
        elif intervals := Intervals.of(bare(self.expression)):
            levels = [level for level in intervals.labels if level in present]
        elif self.zone:  # the clocks may have gone back
            levels = sorted(present, key=datetime.fromisoformat)
        else:
            levels = sorted_levels(present, self.kind)
        reference = self.reference
        if isinstance(reference, int) and 0 < reference <= len(levels):
            reference = levels[reference - 1]
        if reference is not None:
            if reference not in levels:
                raise GoodfitError(
                    f"{self.label} asks for the level {reference!r}, which no row in use has. "
                    f"The levels are {listed(levels)}; name one, in quotes."
                )
            levels.insert(0, levels.pop(levels.index(str(reference))))
        return replace(self, levels=tuple(levels), reference=None)


class UnseenLevel(RowError):
    """`rows` numbers all the block's rows that have such a level. The first has `level`.

    `column` is empty if the factor is an expression.
    """

    def __init__(self, label: str, level: str, rows: Integers, remedy: str, column: str) -> None:
        super().__init__(f"'{label}' is '{level}'", int(rows[0]), remedy)
        self.label, self.rows, self.column = label, rows, column


def spell(level: str, spellings: Spellings | None) -> str:
    return spellings.get(number_of(level), level) if spellings else level


def _synonym(level: str, kind: Kind) -> str:
    """The label of the same value in UTC, or in float32 if it was widened from that."""
    with suppress(ValueError), np.errstate(over="ignore"):  # a declared level may be any text
        if kind == "datetime" and (moment := datetime.fromisoformat(level)).tzinfo:
            return level_text(moment.timestamp(), kind)
        if kind == "number" and "." in level:
            narrow = np.float32(level)
            if level_text(float(narrow), kind) == level:
                return level_text(float(str(narrow)), kind)
    return level


def labels_of(values: Numbers | Labels, kind: Kind, zone: TimeZone | None = None) -> Labels:
    """Any column as labels. Numbers must be finite."""
    if isinstance(values, Labels):
        return values
    distinct, codes = _factorize(values if values.dtype.kind == "f" else widen(values))
    return Labels(codes, tuple(level_text(v, kind, zone) for v in python_numbers(distinct)))


def _factorize(values: Numbers) -> tuple[Numbers, Integers]:
    if not is_long(values):
        low, high = np.float64(values.min(initial=np.inf)), np.float64(values.max(initial=-np.inf))
        if 0 <= high - low < min(len(values), _NARROW_RANGE):
            codes = (values - low).astype(np.intp)
            if (codes + low == values).all() and low.is_integer():
                return low + np.arange(int(high - low) + 1), codes
    return np.unique(values, return_inverse=True)


def python_numbers(values: Numbers) -> list[float]:
    """The numbers as they were written: a float32 0.1 is 0.1, and a long integer is an int."""
    if is_long(values):
        return [exact_number(pair) for pair in values.tolist()]
    if values.dtype.kind == "f" and values.itemsize < 8:
        whole = values == values.round()
        values = np.where(whole, values, values.astype(str).astype(np.float64))
    return values.tolist()  # type: ignore[no-any-return]


def local_time(seconds: float, zone: TimeZone) -> datetime:
    return (_EPOCH + timedelta(seconds=seconds)).astimezone(zone.rules)


def level_text(value: float, kind: Kind, zone: TimeZone | None = None) -> str:
    if kind == "boolean":
        return "TRUE" if value else "FALSE"
    if kind == "date":
        return str(np.datetime64(int(value), "D"))
    if kind == "datetime" and zone:
        return local_time(value, zone).isoformat()
    if kind == "datetime":
        return str(np.datetime64(round(value * 1e6), "us")).removesuffix(".000000")
    if isinstance(value, int):
        return str(value)
    return f"{value + 0.0:.0f}" if value.is_integer() and abs(value) < 1e19 else f"{value:.15g}"


def sorted_levels(levels: Iterable[str], kind: Kind) -> list[str]:
    """Text is sorted without its case and accents, and then with lower case first."""
    if kind == "number":
        return sorted(levels, key=Decimal)
    texts = list(levels)
    if len(texts) < _SORTED_BY_POLARS or not can_run_polars():
        return sorted(texts, key=lambda text: (_base_letters(text), text.swapcase()))

    import polars as pl

    series = pl.Series("text", texts)
    if is_ascii := "".join(texts).isascii():  # whose capitals come before its small letters
        keys = [series.str.to_lowercase(), series]
    else:
        keys = [pl.Series(list(map(key, texts))) for key in (_base_letters, str.swapcase)]
    frame = pl.DataFrame({"base": keys[0], "case": keys[1], "text": series})
    ordered = frame.sort("base", "case", descending=[False, is_ascii], multithreaded=False)
    return ordered["text"].to_list()


def _base_letters(label: str) -> str:
    if label.isascii():
        return label.lower()
    letters = unicodedata.normalize("NFKD", label.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c))


@dataclass(frozen=True)
class LevelCounts:
    """How many usable rows have each level of a factor."""

    factor: Factor

    def empty(self) -> Counter[str]:
        return Counter()

    def step(self, rows: Rows) -> Counter[str]:
        return Counter(self.factor.labels(rows).counts())

    def merge(self, left: Counter[str], right: Counter[str]) -> Counter[str]:
        if len(left) > limits.DESIGN_COLUMNS:
            raise TooManyLevels(self.factor, left)
        return left + right


class TooManyLevels(GoodfitError):
    """Ends the count of an ID column, with the counts so far."""

    def __init__(self, factor: Factor, counts: Counter[str]) -> None:
        super().__init__(f"'{factor.label}' has too many levels.")
        self.args = factor, counts


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def looks_numeric(levels: Iterable[str]) -> bool:
    """Whether these are measurements with a typo among them, rather than categories."""
    numeric = [is_number(level) for level in levels]
    return len(numeric) >= _MANY_LEVELS and _NUMERIC_SHARE <= sum(numeric) / len(numeric) < 1


def non_number_error(source: Source, column: str, remedy: str) -> RowError | None:
    """The error that names the first value of a text column that is not a number."""
    for found in source.map(_FirstNonNumber(column), [column]):
        if found:
            problem = f"Column '{column}' should hold numbers, but has '{found[1]}'"
            return source.locate_error(RowError(problem, found[0], remedy))
    return None


@dataclass(frozen=True)
class _FirstNonNumber:
    column: str

    def __call__(self, block: Block) -> tuple[int, str] | None:
        labels = block.columns[self.column]
        assert isinstance(labels, Labels)
        words = np.array([*(not is_number(level) for level in labels.levels), False])[labels.codes]
        for at in np.flatnonzero(words)[:1]:
            return int(block.row_numbers()[at]), labels.levels[labels.codes[at]]
        return None
