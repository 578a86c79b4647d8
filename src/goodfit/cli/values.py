"""Reads the values of options: row numbers, lists and name=value pairs."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from goodfit.data.source import Source

_MOST_EXCLUDED = 10_000_000
# Commas separate the items, except between quotes or backticks.
_ITEM = re.compile(r"""(?:"[^"]*"|`[^`]*`|[^,])+""")


class WordChoice(click.Choice):  # type: ignore[type-arg]
    """One of some words, typed in any case and shown in the help as they are spelled here."""

    def __init__(self, *words: str) -> None:
        super().__init__(words, case_sensitive=False)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "|".join(self.choices)


def items(texts: Sequence[str]) -> list[str]:
    """The comma-separated items of an option that may also be repeated."""
    return [item.strip() for text in texts for item in _ITEM.findall(text) if item.strip()]


def column_names(texts: Sequence[str], source: Source) -> list[str]:
    """Commas separate the names, except in a column's own name or a function's arguments."""
    groups = ([text] if source.find(text) or "(" in text else items([text]) for text in texts)
    return [name for names in groups for name in names]


def number(text: str) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise click.BadParameter(f"{text!r} is not a number.")
    return value


def finite(text: str) -> float:
    if math.isinf(value := number(text)):
        raise click.BadParameter(f"{text!r} is not a finite number.")
    return value


def numbers(_ctx: click.Context, _option: click.Parameter, texts: Sequence[str]) -> list[float]:
    return [finite(item) for item in items(texts)]


def row_numbers(
    _ctx: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> list[int] | None:
    rows: list[int] = []
    for item in items(texts):
        match = re.fullmatch(r"(\d{1,18})(?:\s*[-:]\s*(\d{1,18}))?", item)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span:
            raise click.BadParameter(f"{item!r} is not a row such as 7, or a range such as 5-9.")
        if 0 in span:
            raise click.BadParameter("Rows are counted from 1, so there is no row 0.")
        if len(rows) + len(span) > _MOST_EXCLUDED:
            raise click.BadParameter("That is too many rows to list. Use --where.")
        rows.extend(span)
    return rows or None


def starts(
    _ctx: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, float] | None:
    return {name: finite(value) for name, value in _pairs(texts, "a=1").items()} or None


def factors(
    _ctx: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, str] | None:
    return {name: _unquote(column) for name, column in _pairs(texts, "ec50=drug").items()} or None


def bounds(
    _ctx: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, tuple[float, float]] | None:
    return {name: _limits(value) for name, value in _pairs(texts, "a=0:10").items()} or None


def points(
    _ctx: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> list[str] | dict[str, list[str]] | None:
    """The items of `1,2,3`, or the columns of `x=1,2,g=a`: a value goes with the name before it.

    A name with one value is held at it. Repeating the option adds more rows.
    """
    if not any("=" in text for text in texts):
        return [_unquote(item) for item in items(texts)] or None
    columns: dict[str, list[str]] = {}
    name = ""
    for item in items(texts):
        if "=" in item and not (item.startswith('"') and item.endswith('"') and '"=' not in item):
            name, item = _pair(item, "x=12")
        elif not name:
            raise click.BadParameter(f"{item!r} has no name. Write it as x={item}.")
        columns.setdefault(name, []).append(_unquote(item))
    count = max(map(len, columns.values()))
    if any(len(column) not in (1, count) for column in columns.values()):
        raise click.BadParameter(f"Give each name either one value or {count}.")
    return {name: column * (count // len(column)) for name, column in columns.items()}


def _pairs(texts: Sequence[str], example: str) -> dict[str, str]:
    return dict(_pair(item, example) for item in items(texts))


def _pair(item: str, example: str) -> tuple[str, str]:
    match = re.fullmatch(r"""("[^"]+"|`[^`]+`|[^=]+?)\s*=\s*(.+)""", item)
    if not match:
        raise click.BadParameter(f"{item!r} is not a name and a value, such as {example}.")
    return _unquote(match[1]), match[2]


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _limits(text: str) -> tuple[float, float]:
    low, colon, high = text.partition(":")
    if not colon:
        raise click.BadParameter(f"{text!r} is not LOW:HIGH, such as 0:10, 0: or :10.")
    limits = number(low.strip() or "-inf"), number(high.strip() or "inf")
    if limits[0] > limits[1]:
        raise click.BadParameter(f"{text!r} runs downwards. Write the lower limit first.")
    return limits
