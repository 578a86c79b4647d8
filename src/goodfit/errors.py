"""Errors and notes for the user, and the phrases that their sentences share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self


class Invocation(NamedTuple):
    """A whole fit, as an Option's value: its text in Python, and its model and keywords."""

    python: str
    model: str
    keywords: dict[str, object]


class Option(NamedTuple):
    """A keyword that a sentence names, with a value unless that is None.

    `function` is the one that takes it, where that may not be the function just called.
    """

    name: str
    value: object = None
    function: str = ""

    def __str__(self) -> str:
        if isinstance(self.value, Invocation):
            return self.value.python
        keyword = self.name if self.value is None else f"{self.name}={self.value!r}"
        return f"{keyword} in {self.function}" if self.function else keyword


Speller = Callable[[Option], str]


class Note(str):
    """A sentence for the user, which is also a plain string.

    Its text spells options as Python does. What code needs from it is a field, never its wording.

    Parameters
    ----------
    *parts : str, Option or Note
        The pieces of the sentence, in order.
    kind : str
        What it is about, where some code must tell it from other notes.

    Examples
    --------
    >>> note = Note("Give ", Option("decimal", ","), ".", kind="decimal_mark")
    >>> note, note.kind
    ("Give decimal=','.", 'decimal_mark')
    >>> note.spell(lambda option: f"--{option.name} {option.value}")
    'Give --decimal ,.'
    """

    parts: tuple[str | Option, ...]
    kind: str

    def __new__(cls, *parts: str | Option, kind: str = "") -> Self:
        flat = tuple(_flatten(parts))
        note = super().__new__(cls, "".join(map(str, flat)))
        note.parts, note.kind = flat, kind
        return note

    @property
    def options(self) -> tuple[Option, ...]:
        """The options that it names."""
        return tuple(part for part in self.parts if isinstance(part, Option))

    def spell(self, speller: Speller) -> str:
        """The sentence with each option as `speller` writes it."""
        return "".join(speller(part) if isinstance(part, Option) else part for part in self.parts)


def _flatten(parts: Iterable[str | Option]) -> Iterator[str | Option]:
    for part in parts:
        yield from part.parts if isinstance(part, Note) else (part,)


def kind_of(sentence: str) -> str:
    """A note's kind. A plain string has none."""
    return sentence.kind if isinstance(sentence, Note) else ""


class GoodfitError(ValueError):
    """Bad input. The message names the cause, the place and the remedy.

    It takes the arguments of `Note`.

    Attributes
    ----------
    note : Note
        The message, with its kind and the options that it names.

    Examples
    --------
    >>> import goodfit as gf
    >>> try:
    ...     gf.fit("y ~ z", {"x": [1, 2], "y": [1, 3]})
    ... except gf.GoodfitError as error:
    ...     print(str(error).splitlines()[0])
    There is no column 'z'. The columns are 'x' and 'y'.
    """

    def __init__(self, *parts: str | Option, kind: str = "") -> None:
        self.note = Note(*parts, kind=kind)
        super().__init__(self.note)


class GoodfitWarning(UserWarning):
    """A note on a result that has no `notes` to hold it.

    Examples
    --------
    >>> import warnings, goodfit as gf
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     gf.r2([1, 1, 1], [1, 2, 3])
    nan
    >>> caught[0].category is gf.GoodfitWarning
    True
    """


class RowError(GoodfitError):
    """A bad value in one row, counted from 1. A text file adds its line as `place`."""

    def __init__(self, problem: str, row: int, remedy: str, place: str = "") -> None:
        self.problem, self.row, self.remedy, self.place = problem, row, remedy, place
        where = f"row {row} ({place})" if place else f"row {row}"
        super().__init__(problem, f" in {where}. ", remedy, kind=kind_of(problem))

    def __reduce__(self) -> tuple[type[RowError], tuple[str, int, str, str]]:
        return RowError, (self.problem, self.row, self.remedy, self.place)


def how_to_install(extra: str) -> str:
    return (
        f"Install goodfit again with that extra, from its folder: uv tool install '.[{extra}]' "
        f"for the program, or pip install '.[{extra}]' for the library."
    )


def listed(names: Iterable[object], most: int = 8) -> str:
    """`'a', 'b' and 'c'`, cut short after `most` names."""
    return joined((f"'{name}'" for name in names), most)


def joined(phrases: Iterable[str], most: int = 8) -> str:
    """`a, b and c`, cut short after `most` phrases."""
    kept = list(phrases)
    if len(kept) > most:
        kept[most:] = [f"{len(kept) - most} more"]
    return " and ".join(filter(None, [", ".join(kept[:-1]), *kept[-1:]]))


def rows_text(rows: Sequence[int], count: int = 0) -> str:
    """`row 3`, `rows 3 and 8`, or with a larger `count` `rows 3, 8 and 40 more`."""
    more = [f"{count - len(rows):,} more"] if count > len(rows) else []
    phrases = [*map(str, rows), *more]
    return f"row{'s' * (len(phrases) > 1)} {joined(phrases, len(phrases))}"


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
