"""Characters that act on a terminal, and how wide the others are."""

from __future__ import annotations

import unicodedata

# C0, DEL and C1 move the cursor or start escapes; the rest break or reorder a line.
_ACTIVE = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
SPELLED_OUT = {chr(code): repr(chr(code))[1:-1] for code in _ACTIVE}
_TRANSLATION = str.maketrans(SPELLED_OUT)


def visible(text: str, keep: str = "") -> str:
    """`text` with each control character spelled out (`\\x1b`), apart from those in `keep`."""
    if text.isprintable():
        return text
    return text.translate(_TRANSLATION | {ord(character): character for character in keep})


def width(text: str) -> int:
    """The terminal cells that `text` fills: two for an ideograph, none for an accent."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
