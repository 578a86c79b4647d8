"""Notes on a column that can be read, but may not mean what it was read as.

Each is a topic and a sentence, in front of which the column's name will be put.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from goodfit.numerics.arrays import Floats
from goodfit.sources.files.shapes import VALUE, WORDS, shape_of
from goodfit.sources.files.table import shown

_DATE_NAME = re.compile(r"(\b|_)(date|datum|fecha)(\b|_)", re.IGNORECASE)
_EXAMINED_LEVELS = 200


def about_numbers(name: str, numbers: Floats) -> Iterator[tuple[str, str]]:
    if not len(numbers):
        return
    least, most = numbers.min(), numbers.max()
    if least > 20_000 and most < 60_000 and _DATE_NAME.search(name):
        advice = "If they are a spreadsheet's dates, they count days since 1899-12-30."
    elif least > 1900_00_00 and most < 2100_00_00 and _spell_dates(numbers):
        advice = "If they are dates, write them as 2024-01-31, or each month's end is a jump."
    else:
        return
    yield "dates", f"the numbers were read as they stand. {advice}"


def _spell_dates(numbers: Floats) -> bool:
    months, days = np.divmod(numbers % 10_000, 100)
    return bool(np.all(np.isin(months, range(1, 13)) & np.isin(days, range(1, 32))))


def about_levels(levels: Sequence[str], is_declared: bool) -> Iterator[tuple[str, str]]:
    """`is_declared` if the user said that the column is text."""
    seen: dict[str, str] = {}
    for level in levels:
        key = unicodedata.normalize("NFKC", level).casefold().rstrip(".")
        if (twin := seen.setdefault(key, level)) != level:
            yield "twins", f"{shown(twin)} and {shown(level)} look alike but are two levels."
            break
    shape = "" if is_declared else shape_of(levels[:_EXAMINED_LEVELS])
    if shape.count(VALUE) > 1 and WORDS in shape:
        word, value = (shown(levels[shape.index(sort)]) for sort in (WORDS, VALUE))
        yield "mixed", f"most cells are text, such as {word}, so {value} is a level like them."
