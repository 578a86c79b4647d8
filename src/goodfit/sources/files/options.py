"""What the user can tell the reader, when a file does not say it itself."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.errors import GoodfitError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMAL_NAMES = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")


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

    def __post_init__(self) -> None:
        decimal = _DECIMAL_NAMES.get(str(self.decimal), self.decimal)
        separator = _SEPARATOR_NAMES.get(str(self.separator), self.separator)
        object.__setattr__(self, "decimal", decimal)
        object.__setattr__(self, "separator", separator)
        if decimal not in (None, ".", ","):
            raise GoodfitError(f"decimal is {decimal!r}. Give '.' or ','.")
        if self.dates not in (None, *DATE_ORDERS):
            raise GoodfitError(f"dates is {self.dates!r}. Give 'dmy', 'mdy' or 'ymd'.")
        if separator is not None and not _can_separate(separator):
            raise GoodfitError(
                f"separator is {separator!r}. Give one sign, such as ';', or 'tab' or 'space'."
            )
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise GoodfitError(
                f"header is {self.header!r}. Give the number of the line that holds the columns' "
                "names, or 0 if there is none."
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


def option(name: str, value: str | int | list[str]) -> str:
    """An option as both the command line and Python spell it, for a message."""
    typed = value[0] if isinstance(value, list) else value
    typed = typed if str(typed).isalnum() else f"'{typed}'"
    return f"--{name.replace('_', '-')} {typed} (in gf.read, {name}={value!r})"
