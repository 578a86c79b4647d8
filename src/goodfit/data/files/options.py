"""What the user can tell the reader, when a file does not say it itself."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from goodfit.errors import GoodfitError, Option, listed

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMAL_NAMES = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")
_CHOICES = {
    "decimal": (".", ","),
    "dates": DATE_ORDERS,
    "times": ("h:mm", "m:ss"),
    "percent": ("fraction", "number"),
}


@dataclass(frozen=True)
class ReaderOptions:
    """None means: work it out from the file. `goodfit.read` describes each."""

    sheet: str | int | None = None
    decimal: str | None = None
    dates: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: int | None = None
    missing: tuple[str, ...] = ()
    missing_as_level: bool = False
    as_text: tuple[str, ...] = ()
    as_number: tuple[str, ...] = ()
    keep_totals: bool = False
    table: int | None = None
    times: str | None = None
    percent: str | None = None
    first_year: int | None = None

    def __post_init__(self) -> None:
        decimal = _DECIMAL_NAMES.get(str(self.decimal), self.decimal)
        separator = _SEPARATOR_NAMES.get(str(self.separator), self.separator)
        object.__setattr__(self, "decimal", decimal)
        object.__setattr__(self, "separator", separator)
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise GoodfitError(
                    Option(name), f" is {value!r}. The choices are {listed(choices)}."
                )
        if self.table is not None and (type(self.table) is not int or self.table < 1):
            raise GoodfitError(
                Option("table"), f" is {self.table!r}. Give its number in the file, from 1."
            )
        for name in set(self.as_text) & set(self.as_number):
            raise GoodfitError(
                f"Give '{name}' to ",
                Option("as_text"),
                " or to ",
                Option("as_number"),
                ", not both.",
            )
        year = self.first_year
        if year is not None and (type(year) is not int or not 1000 <= year <= 9900):
            raise GoodfitError(Option("first_year"), f" is {year!r}. Give a year such as 1930.")
        if separator is not None and not _can_separate(separator):
            raise GoodfitError(
                Option("separator"),
                f" is {separator!r}. Give one sign, such as ';', or 'tab' or 'space'.",
            )
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise GoodfitError(
                Option("header"),
                f" is {self.header!r}. Give the number of the line that holds the columns' "
                "names, or 0 if there is none.",
            )
        if self.encoding is not None:
            try:
                "x".encode(self.encoding)
            except (LookupError, TypeError, ValueError):
                raise GoodfitError(
                    f"There is no encoding {self.encoding!r}. Give one such as utf-8 or cp1250."
                ) from None


def _can_separate(sign: object) -> bool:
    return isinstance(sign, str) and len(sign) == 1 and sign.isascii() and sign not in '"\r\n\0'


def reader_option(name: str, value: str | int | list[str]) -> Option:
    """For a message that may come from a fit, which does not take the reader's keywords."""
    return Option(name, value, "gf.read")


def separated(parts: Iterable[str | Option], separator: str) -> list[str | Option]:
    """`separator.join(parts)`, as the parts of a Note."""
    return [piece for part in parts for piece in (separator, part)][1:]
