"""Ties the names in an expression to a table's columns, and checks that their types fit."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache

from goodfit.data.source import (
    TIME_UNITS,
    ColumnType,
    Kind,
    Source,
    TimeZone,
    find_column,
    no_such_column,
)
from goodfit.errors import suggestion
from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.syntax import (
    Binary,
    Call,
    Dot,
    Expr,
    Group,
    Logical,
    Name,
    Number,
    SpotError,
    Text,
    Unary,
    bare,
    deparse,
    names_in,
    with_children,
)

FACTOR_CALLS = ("factor", "as.factor", "C", "relevel")
_TERM_CALLS = (*FACTOR_CALLS, "poly", "offset")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class TextAsNumberError(SpotError):
    """A text column where numbers are needed. Whoever has the data can name the value."""

    def __init__(self, column: str, span: tuple[int, int]) -> None:
        super().__init__(f"Column '{column}' holds text, and this needs numbers.", span)
        self.column = column


@dataclass(frozen=True)
class Schema:
    """A table's names, and the types of those that a model mentions.

    `dot` is the columns that a `.` may stand for.
    """

    names: tuple[str, ...]
    mentioned: tuple[tuple[str, ColumnType], ...]
    dot: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: Source, mentions: tuple[str, ...]) -> Schema:
        found = _find_columns(mentions, source.names)
        types = tuple((name, source.column_type(name)) for name in found)
        return cls(source.names, types, source.data_columns())

    @cached_property
    def types(self) -> dict[str, ColumnType]:
        return dict(self.mentioned)

    def resolve(self, node: Expr, free: Collection[str] = ()) -> Expr:
        """`node` with each name spelt as its column is. Names in `free` are left as they are."""
        if isinstance(node, Binary) and node.operator in ("==", "!="):
            self._refuse_bare_level(node.left, node.right, free)
        if not isinstance(node, Name):
            return with_children(node, lambda child: self.resolve(child, free))
        if node.name in free or node.name in self.types:
            return node
        if column := find_column(node.name, self.names):
            return replace(node, name=column)
        if node.name in ("T", "F"):
            return Logical(node.name == "T", span=node.span)
        if node.name in ("pi", "π"):
            return Call("pi", (), span=node.span)
        raise SpotError(no_such_column(node.name, self.names), node.span)

    def _refuse_bare_level(self, left: Expr, right: Expr, free: Collection[str]) -> None:
        if not (isinstance(left, Name) and isinstance(right, Name)) or right.name in free:
            return
        is_text = left.name in self.types and self.types[left.name].kind == "text"
        if is_text and not find_column(right.name, self.names):
            problem = f"There is no column '{right.name}'. If it is a value of '{left.name}'"
            raise SpotError(f"{problem}, put it in quotes: '{right.name}'.", right.span)

    def respellings(self, *nodes: Expr) -> list[str]:
        pairs = ((name, find_column(name, self.names)) for name in names_in(*nodes))
        return [f"'{a}' was taken to mean the column '{b}'." for a, b in pairs if b and a != b]

    def zone_of(self, node: Expr) -> TimeZone | None:
        """The time zone of a resolved expression that is just a column."""
        inner = bare(node)
        is_column = isinstance(inner, Name) and inner.name in self.types
        return self.types[names_in(inner)[0]].zone if is_column else None

    def number(self, node: Expr) -> Expr:
        """A resolved expression, checked to give numbers, ready to be evaluated."""
        node, kind = self.checked(node)
        if kind != "text":
            return node
        if isinstance(inner := bare(node), Name):
            raise TextAsNumberError(inner.name, node.span)
        raise SpotError("This is text where a number is needed. Names go in backticks.", node.span)

    def checked(self, node: Expr) -> tuple[Expr, Kind]:
        """A resolved expression ready to be evaluated, and the kind of value that it gives."""
        match node:
            case Name(name):
                kind = self.types[name].kind if name in self.types else "number"
                if kind == "other":
                    problem = f"Column '{name}' holds neither numbers, text nor dates."
                    raise SpotError(f"{problem} Convert it, or leave it out.", node.span)
                return node, kind
            case Number():
                return node, "number"
            case Logical():
                return node, "boolean"
            case Text():
                return node, "text"
            case Group(inner) | Call("I", (inner,)):
                inner, kind = self.checked(inner)
                return with_children(node, lambda _: inner), kind
            case Binary(operator) if operator in (*_COMPARISONS, "%in%"):
                return self._comparison(node), "boolean"
            case Binary(":") | Dot():
                mark = "':'" if isinstance(node, Binary) else "'.'"
                raise SpotError(f"{mark} belongs among a formula's terms, not here.", node.span)
            case Binary(operator) | Unary(operator):
                logical = operator in ("&", "|", "!")
                return with_children(node, self.number), "boolean" if logical else "number"
            case Call():
                return self._call(node)

    def _call(self, node: Call) -> tuple[Expr, Kind]:
        if node.function == "pi" and not node.arguments:
            return Number(math.pi), "number"
        if node.function == "is.na":
            return Call("is.na", (self.checked(arguments_of(node, "x")["x"])[0],)), "boolean"
        if node.function == "scale":
            given = arguments_of(node, "x", "center", "scale")
            flags = (Logical(flag_of(given, name, True)) for name in ("center", "scale"))
            return Call("scale", (self.number(given["x"]), *flags)), "number"
        if node.function == "log" and len(node.arguments) == 2:
            given = arguments_of(node, "x", "base")
            above, below = (Call("log", (self.number(given[k]),)) for k in ("x", "base"))
            return Binary("/", above, below), "number"
        if node.function in FUNCTIONS:
            return Call(node.function, (self.number(arguments_of(node, "x")["x"]),)), "number"
        spot = (node.span[0], node.span[0] + len(node.function))
        if node.function in _TERM_CALLS:
            problem = f"{node.function}() makes a whole term on the right side of a formula"
            raise SpotError(f"{problem}, and cannot be used here.", spot)
        hint = suggestion(node.function, [*FUNCTIONS, "scale", *_TERM_CALLS], "functions")
        raise SpotError(f"There is no function '{node.function}'. {hint}", spot)

    def _comparison(self, node: Binary) -> Expr:
        if node.operator == "%in%":
            left, kind = self.checked(node.left)
            choices = (self._comparable(item, kind, node) for item in items_of(node.right))
            return Binary("%in%", left, Call("c", tuple(choices)))
        kinds = [self.checked(side) for side in (node.left, node.right)]
        kind = kinds[isinstance(node.left, Text)][1]
        if kind == "text" and node.operator not in ("==", "!="):
            self.number(node.right if isinstance(node.left, Text) else node.left)
        left, right = (self._match_kind(side, own, kind, node) for side, own in kinds)
        return Binary(node.operator, left, right)

    def _comparable(self, item: Expr, wanted: Kind, whole: Binary) -> Expr:
        return self._match_kind(*self.checked(item), wanted, whole)

    def _match_kind(self, side: Expr, kind: Kind, wanted: Kind, whole: Binary) -> Expr:
        if isinstance(side, Text) and wanted in TIME_UNITS:
            return _moment(side, wanted, self.zone_of(whole.left) or self.zone_of(whole.right))
        if (kind == "text") != (wanted == "text"):
            problem = "This compares text with a number. Text goes in quotes, and numbers do not."
            raise SpotError(problem, whole.span)
        return side


def arguments_of(call: Call, *names: str) -> dict[str, Expr]:
    """The arguments by name, matched as R does. The first name is required."""
    pairs = list(zip(call.keywords, call.arguments, strict=True))
    given = {keyword: value for keyword, value in pairs if keyword}
    unfilled = [name for name in names if name not in given]
    given.update(zip(unfilled, (value for keyword, value in pairs if not keyword), strict=False))
    if len(given) < len(pairs) or names[0] not in given or given.keys() - names:
        raise SpotError(f"Call this as {call.function}({', '.join(names)}).", call.span)
    return given


def flag_of(given: dict[str, Expr], name: str, default: bool) -> bool:
    flag = given.get(name, Logical(default))
    if not isinstance(flag, Logical):
        raise SpotError(f"{name} is TRUE or FALSE, not {deparse(flag)}.", flag.span)
    return flag.value


def items_of(node: Expr) -> tuple[Expr, ...]:
    return node.arguments if isinstance(node, Call) and node.function == "c" else (node,)


def _moment(text: Text, kind: Kind, zone: TimeZone | None) -> Number:
    """A time with no offset is on the column's own clock."""
    try:
        moment = datetime.fromisoformat(text.value)
    except ValueError:
        raise SpotError('Write a date as "2024-12-31" or "2024-12-31 18:30".', text.span) from None
    moment = moment.replace(tzinfo=moment.tzinfo or (zone.rules if zone else UTC))
    if zone and moment.utcoffset() != moment.replace(fold=1).utcoffset():
        problem = f"The clocks change at this time in {zone.name}. Give its offset from UTC"
        raise SpotError(f'{problem}, as in "{moment.isoformat(" ")}".', text.span)
    seconds = moment.timestamp()
    return Number(seconds / 86_400 if kind == "date" else seconds)


@lru_cache(maxsize=256)
def _find_columns(mentions: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    exact = set(names)
    columns = (name if name in exact else find_column(name, names) for name in mentions)
    return tuple(dict.fromkeys(column for column in columns if column is not None))
