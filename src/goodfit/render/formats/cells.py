"""The cells of a table that hold numbers, and how those line up."""

from __future__ import annotations

import re

_WHOLE, _REST = r"[-−]?\d+(?:,\d{3})*", r"(?:\.\d*)?(?:e[-+]\d+)?"
_LIMIT = rf"(?:{_WHOLE}{_REST}|-?Inf)"
# A number, perhaps a bound, in brackets or with stars. The groups part at its point.
_SINGLE = re.compile(rf"(\(?(?:< ?)?{_WHOLE})({_REST}\)?\**)")
_OTHER = re.compile(rf"\[{_LIMIT}, {_LIMIT}\]|-?Inf|\*+")


def is_numeric(cell: str) -> bool:
    """Whether it is a number, a pair of limits or stars, and so holds nothing of the user's."""
    return bool(_SINGLE.fullmatch(cell) or _OTHER.fullmatch(cell))


def at_point(cell: str) -> tuple[str, str] | None:
    """What stands before a single number's decimal point, and the rest."""
    found = _SINGLE.fullmatch(cell)
    return (found[1], found[2]) if found else None


def split_stars(cell: str) -> tuple[str, str]:
    number = cell.rstrip("*") if is_numeric(cell) else cell
    return number, cell[len(number) :]
