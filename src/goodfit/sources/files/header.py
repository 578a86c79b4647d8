"""Finds where a table begins among titles and blank lines, and what its columns are called."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile

from goodfit import limits
from goodfit.errors import GoodfitError, counted, listed
from goodfit.sources.files.body import Layout, is_blank
from goodfit.sources.files.options import option
from goodfit.sources.files.readings import cleaned
from goodfit.sources.files.shapes import BLANK, VALUE, WORDS, shape_of
from goodfit.sources.files.table import Notes, Row, shown

_EXAMINED_ROWS, _EXAMINED_CELLS = 150, 20_000
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%‰$€£/²³µμΩ].*|units?|[kcmnd]?(m|g|s|l|V|A|W|N|J|Pa|Hz|mol|Wh)|[CFK-]"
    r"|sec|min|h|hrs?|days?|years?|lbs?|ft|in|mph|rpm|pp[mb]|psi|bar|deg ?[CF]?|USD|EUR|GBP|",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(1[89]|2[01])[0-9][0-9]")


@dataclass(frozen=True)
class _Top:
    """The first rows that are not blank, with the usual `width` and the columns of values."""

    rows: list[Row]
    shapes: list[str]
    width: int
    valued: frozenset[int]

    def holds(self, index: int, sort: str) -> bool:
        """Whether a row has this sort of cell in a column of values."""
        return any(s == sort and i in self.valued for i, s in enumerate(self.shapes[index]))

    def filled(self, index: int) -> int:
        return len(self.shapes[index]) - self.shapes[index].count(BLANK)

    def follows_gap(self, index: int) -> bool:
        return index > 0 and self.rows[index].line > self.rows[index - 1].line + 1


def layout_of(
    rows: list[Row], header: int | None, is_spaced: bool, line_word: str = "line"
) -> tuple[Layout, list[str], Notes]:
    """The layout and the header's cells, which are none if the table has no header."""
    top = _top([row for row in rows if not is_blank(row.cells)])
    if header is None:
        named, first = _header_and_data(top)
    elif header == 0:
        named, first = None, _first_data(top)
    else:
        given = next((row for row in rows if row.line == header and any(row.cells)), None)
        if given is None:
            raise GoodfitError(
                f"There are no names on {line_word} {header:,}, which was given as the header. "
                f"Give the {line_word} that holds them, counting from 1."
            )
        top = _top([given, *(r for r in rows if r.line > header and not is_blank(r.cells))])
        named, first = 0, 1

    notes: Notes = {}
    names = [] if named is None else _fitted(top.rows[named].cells, top, first, is_spaced)
    if is_spaced and header is None and len(names) != top.width and first < len(top.rows):
        named, names = None, []  # the words of a title
    if not names and header is None:
        notes[None, "header"] = (
            f"No header was found, so the columns are called V1, V2 and so on. If a {line_word} "
            f"holds their names, give its number, as in {option('header', 1)}."
        )
    skipped = [row for index, row in enumerate(top.rows[:first]) if index != named]
    if skipped:
        notes[None, "titles"] = (
            f"Skipped {counted(len(skipped), line_word)} above the data, from {line_word} "
            f"{skipped[0].line}: {shown(' '.join(filter(None, skipped[0].cells)))}."
        )
    width = len(names) or max(len(row.cells) for row in top.rows[first:] or top.rows)
    if is_spaced and not names:
        width = top.width
    if width > limits.TABLE_COLUMNS:
        raise GoodfitError(
            f"The table has {width:,} columns; the limit is {limits.TABLE_COLUMNS:,}. "
            "Check that it has one row on each line."
        )
    after = top.rows[first - 1].line if first else 0
    return Layout(after, width, top.valued, is_spaced, line_word), names, notes


def _top(rows: list[Row]) -> _Top:
    if not rows:
        raise GoodfitError("The table is empty. Give one with a header and some rows.")
    widest = max(len(row.cells) for row in rows[:_EXAMINED_ROWS])
    rows = rows[: min(_EXAMINED_ROWS, max(12, _EXAMINED_CELLS // widest))]
    shapes = [shape_of(row.cells[: limits.TABLE_COLUMNS + 1]) for row in rows]
    data = [shape for shape in shapes if VALUE in shape] or shapes
    widths = Counter(map(len, data))
    width = max(widths, key=lambda width: (widths[width], width))
    columns = zip(*(shape for shape in data if len(shape) == width), strict=True)
    valued = [i for i, sorts in enumerate(columns) if sorts.count(VALUE) > sorts.count(WORDS)]
    return _Top(rows, shapes, width, frozenset(valued))


def _first_data(top: _Top) -> int:
    """Without a header, a title is a line of words that is narrower than the table."""
    for index, shape in enumerate(top.shapes):
        if shape[0] != WORDS or (len(shape) == top.width and top.filled(index) > 1):
            return index
        if top.holds(index, VALUE) and 0 not in top.valued:
            return index
    return 0


def _header_and_data(top: _Top) -> tuple[int | None, int]:
    """The indexes of the header and of the first row of data."""
    used = max(map(top.filled, range(len(top.rows))))
    used = min(used, top.width)

    def could_be_header(index: int) -> bool:
        shape = top.shapes[index]
        # One name may be lacking, above the rows' labels.
        is_full = top.filled(index) > used / 2 or (shape[0] == BLANK and used == 2)
        is_wordy = top.holds(index, WORDS) or not top.valued or len(shape) < top.width
        return is_full and is_wordy and WORDS in shape and VALUE not in shape

    def is_data(index: int) -> bool:
        is_setting = top.shapes[index][0] == WORDS and top.filled(index) <= 2  # "Rate, 10"
        is_prose = top.shapes[index][0] == WORDS and len(top.shapes[index]) != top.width
        return top.holds(index, VALUE) and not (is_setting or is_prose)

    above = list(takewhile(lambda index: not is_data(index), range(len(top.rows))))
    candidates = [index for index in above if could_be_header(index)]
    if not candidates:
        first = _first_data(top)
        return (first, first + 1) if _names_with_numbers(top, first) else (None, first)

    # With words in the first column, a later row of words may be data: only a gap says otherwise.
    can_tell = len(above) < len(top.rows) and bool(top.valued)
    starts = [i for i in candidates if top.follows_gap(i) and i < len(top.rows) / 2 + 1]
    if can_tell:
        starts += [i for i in candidates if i - 1 not in candidates]
    start = max([candidates[0], *starts])
    run = list(takewhile(candidates.__contains__, range(start, len(top.rows))))
    return _among_stacked(top, run) if top.valued else (start, start + 1)


def _among_stacked(top: _Top, run: list[int]) -> tuple[int, int]:
    """Of consecutive rows of words: group names or settings, then the header, then units."""
    named = run[0]
    for index in run[1:]:
        upper = [cleaned(cell) for cell in top.rows[named].cells]
        if _are_units(top, index):
            break
        upper = upper[: len(top.shapes[index].rstrip(BLANK))]
        is_title = len(set(filter(None, upper))) < max(top.filled(index), len(upper) - 1)
        if not (is_title or 0 in top.valued or upper[0].endswith(":") or upper[0][:1] == "#"):
            break
        named = index
    return named, named + 1 + _are_units(top, named + 1)


def _are_units(top: _Top, index: int) -> bool:
    if index >= len(top.rows) - 1 or VALUE in top.shapes[index]:
        return False
    cells = [cleaned(cell) for cell in top.rows[index].cells]
    if not top.holds(index, WORDS) and set(cells) - {""} != {"-"}:  # a dash: it has no unit
        return False
    if not any(sort != WORDS for sort in top.shapes[index - 1].strip(BLANK)):
        above = [cleaned(cell) for cell in top.rows[index - 1].cells if cell]
        is_distinct = len(set(above)) == len(above)
        return is_distinct and all(_is_unit(cells[i]) for i in top.valued if i < len(cells))
    return False


def _is_unit(text: str) -> bool:
    # "Temperature (°C)" is a name, though it holds a unit.
    is_short = len(text) <= 10 or text[0] in "(["
    return is_short and not re.match(r"[^(\[]+[(\[]", text) and bool(_UNIT.fullmatch(text))


def _names_with_numbers(top: _Top, index: int) -> bool:
    """Whether the first row is a header although some names are numbers, such as years."""
    shape = top.shapes[index]
    if top.holds(index, WORDS) or (
        shape[0] == BLANK and BLANK not in shape[1:] and 0 in top.valued
    ):
        return True
    below = top.rows[index + 1 : index + 2]
    return _are_years(top.rows[index].cells) and not any(_are_years(row.cells) for row in below)


def _are_years(cells: list[str]) -> bool:
    years = [cell for cell, sort in zip(cells, shape_of(cells), strict=True) if sort == VALUE]
    in_order = all(earlier < later for earlier, later in pairwise(years))
    return len(years) > 1 and in_order and all(_YEAR.fullmatch(cleaned(year)) for year in years)


def _fitted(cells: list[str], top: _Top, first: int, is_spaced: bool) -> list[str]:
    """The header's cells, lined up with the columns of data."""
    names = [unicodedata.normalize("NFC", " ".join(cleaned(cell).split())) for cell in cells]
    if is_spaced and len(names) > top.width:
        if names[0] == "#" or names[0].endswith(":"):
            names = names[1:]
        names = re.findall(r"[^\0]+(?:\0[(\[][^)\]]*[)\]])?", "\0".join(names))  # Time (s)
        names = [name.replace("\0", " ") for name in names]
    elif names[0].startswith("# "):  # as NumPy's savetxt writes it
        names[0] = names[0][2:]
    data = top.rows[first:]
    if len(names) == top.width - 1 and data:
        if all(not cleaned(row.cells[-1]) for row in data if len(row.cells) == top.width):
            return [*names, ""]
        labels = [row.cells[0] for row in data]  # R writes no name above its row names
        is_count = labels == [str(number) for number in range(1, len(data) + 1)]
        if len(set(labels)) == len(labels) and (0 not in top.valued or (is_count and is_spaced)):
            return ["", *names]
    return names


def positions_of(names: list[str], width: int, rows: list[Row], notes: Notes) -> dict[str, int]:
    """Each column's place in a row, under a name of its own. Empty margins are left out."""
    positions: dict[str, int] = {}
    taken, uses, renamed = set(names), Counter[str](), []
    for position, given in enumerate(names or [""] * width):
        if not given and not any(cleaned(row.cells[position]) for row in rows):
            continue
        base = name = given or f"V{len(positions) + 1}"
        while name in positions or (name != given and name in taken):
            uses[base] += 1
            name = f"{base}_{uses[base] + 1}"
        positions[name] = position
        if names and name != given:
            renamed.append(name)
    if renamed:
        notes[None, "names"] = (
            f"Columns with a repeated name, or none, are called {listed(renamed, most=4)}."
        )
    return positions
