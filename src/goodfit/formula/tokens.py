"""Splits a model's text into tokens."""

from __future__ import annotations

import re
from typing import NamedTuple

from goodfit.errors import Note
from goodfit.formula.syntax import BACKTICKS, NAME_PATTERN, SpotError

_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>{NAME_PATTERN})
    |(?P<column>`(?:[^`\\]|\\.)*`)
    |(?P<index>\[\s*(?:{NAME_PATTERN}|`(?:[^`\\]|\\.)*`)\s*\])
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^”]*”|‘[^’]*’)
    |(?P<operator>\*\*|%in%|%%|[=!<>]=|&&|\|\||[-+*/^:~=<>!&|(),−×·])""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {
    "**": "^",
    "−": "-",
    "×": "*",
    "·": "*",
    "&&": "&",
    "||": "|",
    "and": "&",
    "or": "|",
    "not": "!",
}


class Token(NamedTuple):
    kind: str  # number, name, column (in backticks), index (in []), text, operator or end
    text: str
    span: tuple[int, int]


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        found = _TOKEN.match(text, position)
        if found is None:
            raise SpotError(describe_stray(text[position]), (position, position + 1))
        kind, word = str(found.lastgroup), found.group()
        if kind in ("column", "text"):
            word = re.sub(r"""\\([\\`"'])""", r"\1", word[1:-1])
        elif word in _SPELLINGS:
            kind, word = "operator", _SPELLINGS[word]
        if kind != "space":
            tokens.append(Token(kind, word, found.span()))
        position = found.end()
    return [*tokens, Token("end", "", (position, position + 1))]


def describe_stray(character: str) -> str:
    if character == "$":
        return "Name a column by itself: x for data$x. If $ is part of its name, use backticks."
    if character in "`\"'“‘":
        return f"This {character} is never closed."
    return Note(
        f"The character {character!r} has no meaning here. "
        "If it is part of a column's name, put the name in backticks: `like this`.",
        kind=BACKTICKS,
    )
