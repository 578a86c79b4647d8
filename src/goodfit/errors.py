"""The errors that a user can cause, and the phrases that their messages share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any


class GoodfitError(ValueError):
    """Bad input. The message names the cause, the place and the remedy."""


class GoodfitWarning(UserWarning):
    """Said where a result has no `notes` to say it in."""


class RowError(GoodfitError):
    """A bad value in one row, counted from 1. A text file adds its line as `place`."""

    def __init__(self, problem: str, row: int, remedy: str, place: str = "") -> None:
        self.problem, self.row, self.remedy, self.place = problem, row, remedy, place
        where = f"row {row} ({place})" if place else f"row {row}"
        super().__init__(f"{problem} in {where}. {remedy}")

    def __reduce__(self) -> tuple[Any, ...]:
        return RowError, (self.problem, self.row, self.remedy, self.place)


def listed(names: Iterable[object], most: int = 8) -> str:
    """`'a', 'b' and 'c'`, cut short after `most` names."""
    return joined((f"'{name}'" for name in names), most)


def joined(phrases: Iterable[str], most: int = 8) -> str:
    """`a, b and c`, cut short after `most` phrases."""
    kept = list(phrases)
    if len(kept) > most:
        kept[most:] = [f"{len(kept) - most} more"]
    return " and ".join(filter(None, [", ".join(kept[:-1]), *kept[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 row`, `2,000 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, known: Iterable[str], what: str) -> str:
    """A sentence that offers the nearest of `known` to a misspelt `name`, or lists them."""
    from difflib import get_close_matches

    folded = {candidate.casefold(): candidate for candidate in known}
    if close := get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean '{folded[close[0]]}'?"
    return f"The {what} are {listed(folded.values(), most=20)}." if folded else ""
