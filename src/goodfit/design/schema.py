"""Ties the names in an expression to a table's columns, and checks that their types fit."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache, reduce

from goodfit.data.number_labels import number_of
from goodfit.data.source import (
    TIME_UNITS,
    ColumnType,
    Kind,
    Source,
    TimeZone,
    find_column,
    no_such_column,
)
from goodfit.design.basis import BASES, InlineBasis, is_basis_call, read_basis
from goodfit.errors import Note, Option, kind_of, suggestion
from goodfit.formula.arguments import CONSTANTS, arguments_of, items_of
from goodfit.formula.equivalents import equivalent_of
from goodfit.formula.functions import COMPARISONS, EXTREMES, FUNCTIONS
from goodfit.formula.syntax import (
    BACKTICKS,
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
    names_in,
    walk,
    with_children,
)

FACTOR_CALLS = ("factor", "as.factor", "C", "relevel")
_TERM_CALLS = (*FACTOR_CALLS, "offset")


class TextAsNumberError(SpotError):
    """A text column where numbers are needed. Whoever has the data can name the value."""

    def __init__(self, column: str, span: tuple[int, int]) -> None:
        super().__init__(f"Column '{column}' holds text, and this needs numbers.", span)
        self.column = column


@dataclass(frozen=True)
class Schema:
    """A table's names, and the types of those that a model mentions.

    `dot` is the columns that a `.` may stand for. `sees_missing` is true for an option such
    as `where`, which is evaluated before the rows with missing values are dropped.
    """

    names: tuple[str, ...]
    mentioned: tuple[tuple[str, ColumnType], ...]
    dot: tuple[str, ...] = ()
    sees_missing: bool = False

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
        if isinstance(node, Call):
            _refuse_foreign_call(node)
        if not isinstance(node, Name):
            return with_children(node, lambda child: self.resolve(child, free))
        if node.name in free or node.name in self.types:
            return node
        if column := find_column(node.name, self.names):
            return replace(node, name=column)
        if node.name in ("T", "F"):
            return Logical(node.name == "T", span=node.span)
        if (constant := node.name.replace("π", "pi")) in CONSTANTS:
            return Call(constant, (), span=node.span)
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
        raise SpotError(
            "This is text where a number is needed. Names go in backticks.", node.span, BACKTICKS
        )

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
            case Binary(operator) if operator in (*COMPARISONS, "%in%"):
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
        if node.function == "Inf":
            raise SpotError("Inf belongs among the breaks of cut(), not here.", node.span)
        if node.function == "is.na":
            return Call("is.na", (self.checked(arguments_of(node, "x")["x"])[0],)), "boolean"
        if node.function == "log" and len(node.arguments) == 2:
            given = arguments_of(node, "x", "base")
            above, below = (Call("log", (self.number(given[k]),)) for k in ("x", "base"))
            return Binary("/", above, below), "number"
        if node.function == "ifelse":
            return self._ifelse(node)
        if node.function in EXTREMES:
            return self._extreme(node), "number"
        if node.function in FUNCTIONS:
            names = FUNCTIONS[node.function].arguments
            given = arguments_of(node, *names, required=len(names))
            operands = tuple(self.number(given[name]) for name in names)
            is_power = node.function == "pow"
            return Binary("^", *operands) if is_power else Call(node.function, operands), "number"
        if is_basis_call(node):
            basis, x = read_basis(node)
            if isinstance(basis, InlineBasis):
                return self._inline_basis(node, basis, x), basis.kind
        if node.function in _TERM_CALLS or is_basis_call(node):
            problem = f"{node.function}() makes a whole term on the right side of a formula"
            raise SpotError(f"{problem}, and cannot be used here.", _name_span(node))
        hint = suggestion(node.function, [*FUNCTIONS, *BASES, *_TERM_CALLS], "functions")
        raise SpotError(f"There is no function '{node.function}'. {hint}", _name_span(node))

    def _inline_basis(self, call: Call, basis: InlineBasis, x: Expr) -> Expr:
        checked = self.number(x)
        if basis.is_learnt:
            return basis.write_out(checked)
        if self.sees_missing:
            raise SpotError(f"{basis.name}() belongs in the model, not in an option.", call.span)
        return with_children(call, lambda argument: checked if argument is x else argument)

    def _ifelse(self, node: Call) -> tuple[Expr, Kind]:
        given = arguments_of(node, "test", "yes", "no", required=3)
        for part in () if self.sees_missing else walk(given["test"]):
            if isinstance(part, Call) and part.function == "is.na":
                problem = (
                    "Rows with a missing value are dropped before a model's terms are computed"
                )
                raise SpotError(f"{problem}. Fill the gaps in the column first.", part.span)
        (yes, yes_kind), (no, no_kind) = self.checked(given["yes"]), self.checked(given["no"])
        if (yes_kind == "text") != (no_kind == "text"):
            raise SpotError("ifelse gives text in both cases, or a number in both.", node.span)
        keeps_kind = yes_kind == no_kind and yes_kind in ("text", "boolean")
        call = Call("ifelse", (self.number(given["test"]), yes, no))
        return call, yes_kind if keeps_kind else "number"

    def _extreme(self, node: Call) -> Expr:
        if len(node.arguments) < 2 or any(node.keywords):
            raise SpotError(
                f"{node.function}(a, b) compares two or more values in each row. For a whole "
                "column's extreme, write the number itself.",
                node.span,
            )
        return reduce(lambda a, b: Call(node.function, (a, b)), map(self.number, node.arguments))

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
            return _parse_time(side, wanted, self.zone_of(whole.left) or self.zone_of(whole.right))
        if (kind == "text") != (wanted == "text"):
            self._refuse_quoted_number(whole)
            problem = "This compares text with a number. Text goes in quotes, and numbers do not."
            raise SpotError(problem, whole.span)
        return side

    def _refuse_quoted_number(self, whole: Binary) -> None:
        texts = (part.value for part in walk(whole) if isinstance(part, Text))
        columns = [name for name in names_in(whole) if name in self.types]
        is_number = len(columns) == 1 and self.types[columns[0]].kind == "number"
        for text in texts if is_number else ():
            if math.isnan(number_of(text)):
                continue
            problem = Note(
                f"'{columns[0]}' is read as numbers, and '{text}' is text. To compare numbers, "
                "leave out the quotes; to compare labels as a file writes them, use ",
                Option("as_text", columns, "gf.read"),
                ".",
            )
            raise SpotError(problem, whole.span)


def _name_span(call: Call) -> tuple[int, int]:
    return call.span[0], call.span[0] + len(call.function)


def _refuse_foreign_call(call: Call) -> None:
    """Answer another package's function with its equivalent, before its arguments are read."""
    name, span = call.function, _name_span(call)
    match call:
        case Call("C", (_, Name(contrast) as argument)):  # as in C(g, Sum)
            name, span = contrast, argument.span
    if (remedy := equivalent_of(name)) and not is_basis_call(call):
        raise SpotError(Note(f"There is no function '{name}'. ", remedy), span, kind_of(remedy))


def _parse_time(text: Text, kind: Kind, zone: TimeZone | None) -> Number:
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
