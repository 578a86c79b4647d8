"""Spells the options that notes name as the interface that shows them does.

The command line and the page each run inside `spelling(...)`. Documents and JSON pass through
`respell` as they are rendered, so presenters need only keep a `Note` whole.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar, cast

from goodfit.errors import Note, Option

Content = TypeVar("Content")
# None means that the interface has no such option.
OptionSpeller = Callable[[Option], str | None]

_SPELLER: ContextVar[OptionSpeller | None] = ContextVar("speller", default=None)
_REWORD: ContextVar[Callable[[str], str]] = ContextVar("reword", default=str)
_SCALARS = frozenset({str, int, float, bool, type(None)})
# Stands in the text for an option that the interface lacks. It is a Unicode noncharacter.
_GAP = "\ufdd0"
_WITHIN_SENTENCE = r"(?:(?![.?]\s).)"
_ADVICE = (
    re.compile(rf" \([^()]*{_GAP}[^()]*\)"),
    re.compile(rf"; (?:(?!; ){_WITHIN_SENTENCE})*{_GAP}{_WITHIN_SENTENCE}*?(?=\.(?:\s|$)|$)"),
    re.compile(rf"(?<=[.?])\s{_WITHIN_SENTENCE}*{_GAP}{_WITHIN_SENTENCE}*[.?]?"),
)
_NUMBERED_GAP = re.compile(rf"{_GAP}(\d+){_GAP}")


@contextmanager
def spelling(speller: OptionSpeller, reword: Callable[[str], str] = str) -> Iterator[None]:
    """Within it, `respell` uses `speller`. Elsewhere options keep Python's spelling.

    `reword` then fits the rest of each note to that spelling.
    """
    token, reword_token = _SPELLER.set(speller), _REWORD.set(reword)
    try:
        yield
    finally:
        _SPELLER.reset(token)
        _REWORD.reset(reword_token)


def respell(value: Content) -> Content:
    """`value` with each `Note` respelled, at any depth of lists, tuples and dicts."""
    speller = _SPELLER.get()
    return value if speller is None else cast(Content, _respell(value, speller))


def _respell(value: object, speller: OptionSpeller) -> object:
    if isinstance(value, Note):
        return Note(_REWORD.get()(_spell_note(value, speller)), kind=value.kind)
    if isinstance(value, dict):
        return {key: _respell(item, speller) for key, item in value.items()}
    # A table's cells are many, and are passed over without a call for each.
    if isinstance(value, (list, tuple)) and not _SCALARS.issuperset(map(type, value)):
        build = getattr(value, "_make", type(value))
        return build(_respell(item, speller) for item in value)
    return value


def _spell_note(note: Note, speller: OptionSpeller) -> str:
    """The bracket, clause or later sentence that names an unavailable option is left out.

    Anywhere else the option is part of the finding, and is given by its bare name.
    """
    unavailable: list[Option] = []

    def spell(option: Option) -> str:
        if (text := speller(option)) is not None:
            return text
        unavailable.append(option)
        return f"{_GAP}{len(unavailable) - 1}{_GAP}"

    text = note.spell(spell)
    if not unavailable:
        return text
    for advice in _ADVICE:
        text = advice.sub("", text)
    return _NUMBERED_GAP.sub(lambda gap: unavailable[int(gap[1])].name, text)
