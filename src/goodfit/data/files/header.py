"""Finds where a table begins among titles and blank lines, and what its columns are called."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile

from goodfit import limits
from goodfit.data.files.body import Layout, is_blank, is_comment
from goodfit.data.files.options import ReaderOptions, reader_option
from goodfit.data.files.shapes import BLANK, VALUE, WORDS, shape_of
from goodfit.data.files.splitting import SPACES
from goodfit.data.files.table import NotesByTopic, Row
from goodfit.data.readings import clean_cell
from goodfit.errors import GoodfitError, Note, counted

_EXAMINED_ROWS, _EXAMINED_CELLS = 150, 20_000
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%‰$€£/²³µμΩ].*|units?|[kcmnd]?(m|g|s|l|V|A|W|N|J|Pa|Hz|mol|Wh)|[CFK-]"
    r"|sec|min|h|hrs?|days?|years?|lbs?|ft|in|mph|rpm|pp[mb]|psi|bar|deg ?[CF]?|USD|EUR|GBP|",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(1[89]|2[01])[0-9][0-9]")


@dataclass(frozen=True)
class _LeadingRows:
    """The first rows that are not blank, with the usual `width` and the columns of values."""

    rows: list[Row]
    shapes: list[str]
    width: int
    value_columns: frozenset[int]

    def holds(self, index: int, sort: str) -> bool:
        """Whether a row has this sort of cell in a column of values."""
        return any(s == sort and i in self.value_columns for i, s in enumerate(self.shapes[index]))

    def filled(self, index: int) -> int:
        return len(self.shapes[index]) - self.shapes[index].count(BLANK)

    def follows_gap(self, index: int) -> bool:
        return index > 0 and self.rows[index].line > self.rows[index - 1].line + 1


def detect_layout(
    rows: list[Row], options: ReaderOptions, separator: str, line_word: str = "line"
) -> tuple[Layout, NotesByTopic]:
    """The layout has no names if the table has no header."""
    is_spaced, header = separator == SPACES, options.header
    top = _leading_rows(
        _without_comments([row for row in rows if not is_blank(row.cells)], is_spaced)
    )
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
        top = _leading_rows(
            [given, *(r for r in rows if r.line > header and not is_blank(r.cells))]
        )
        named, first = 0, 1

    notes: NotesByTopic = {}
    names = [] if named is None else _align_names(top.rows[named].cells, top, first, separator)
    if is_spaced and header is None and len(names) != top.width and first < len(top.rows):
        named, names = None, []  # the words of a title
    if not names and header is None:
        notes[None, "header"] = Note(
            f"No header was found, so the columns are called V1, V2 and so on. If a {line_word} "
            "holds their names, give its number, as in ",
            reader_option("header", 1),
            ".",
        )
    after = top.rows[first - 1].line if first else 0
    written = None if named is None else top.rows[named]
    above = (row for row in rows if row.line <= after and row is not written)
    if skipped := [row.line for row in above if not is_blank(row.cells)]:
        # Notes are saved with a model, so they quote nothing from outside its columns.
        notes[None, "titles"] = (
            f"Skipped {counted(len(skipped), line_word)} above the data, from {line_word} "
            f"{skipped[0]}."
        )
    width = len(names) or max(len(row.cells) for row in top.rows[first:] or top.rows)
    if is_spaced and not names:
        width = top.width
    if width > limits.TABLE_COLUMNS:
        raise GoodfitError(
            f"The table has {width:,} columns; the limit is {limits.TABLE_COLUMNS:,}. "
            "Check that it has one row on each line."
        )
    cells = written.cells if written else [""] * (width + 1)
    units = top.rows[named + 1].cells if named is not None and first > named + 1 else []
    return Layout(
        after, width, top.value_columns, is_spaced, line_word, cells, names, units, options.as_text
    ), notes


def _without_comments(rows: list[Row], is_spaced: bool) -> list[Row]:
    """The comment just above the first values stays if it is all words: it may hold the names."""
    marked = [is_comment(row.cells) or (is_spaced and row.cells[0] == "#") for row in rows]
    if not any(marked) or all(marked):
        return rows
    first = marked.index(False)
    has_names = first and VALUE in shape_of(rows[first].cells)
    if has_names and VALUE not in shape_of(rows[first - 1].cells):
        marked[first - 1] = False
    return [row for row, is_marked in zip(rows, marked, strict=True) if not is_marked]


def _leading_rows(rows: list[Row]) -> _LeadingRows:
    if not rows:
        raise GoodfitError("The table is empty. Give one with a header and some rows.")
    widest = max(len(row.cells) for row in rows[:_EXAMINED_ROWS])
    rows = rows[: min(_EXAMINED_ROWS, max(12, _EXAMINED_CELLS // widest))]
    shapes = [shape_of(row.cells[: limits.TABLE_COLUMNS + 1]) for row in rows]
    end = _end_of_first_table(rows, shapes)
    rows, shapes = rows[:end], shapes[:end]
    data = [shape for shape in shapes if VALUE in shape] or shapes
    widths = Counter(map(len, data))
    width = max(widths, key=lambda width: (widths[width], width))
    columns = zip(*(shape for shape in data if len(shape) == width), strict=True)
    value_columns = [
        i for i, sorts in enumerate(columns) if sorts.count(VALUE) > sorts.count(WORDS)
    ]
    return _LeadingRows(rows, shapes, width, frozenset(value_columns))


def _end_of_first_table(rows: list[Row], shapes: list[str]) -> int:
    """Words after a gap end a table that has its names and some rows, whatever follows.

    Rows such as "Rate, 10" are a title's settings, unless their header shares a name with the next.
    """
    names: list[str] = []
    data_rows = setting_rows = 0
    for index, (row, shape) in enumerate(zip(rows, shapes, strict=True)):
        if VALUE in shape:
            if len(shape) == len(names):
                is_setting = shape[0] != VALUE and len(shape.rstrip(BLANK)) <= 2
                setting_rows += is_setting
                data_rows += not is_setting
            continue
        shares_name = setting_rows > 1 and any(cell and cell in names for cell in row.cells)
        if (data_rows > 1 or shares_name) and row.line > rows[index - 1].line + 1:
            return index
        if data_rows < 2:
            names, data_rows, setting_rows = row.cells, 0, 0
    return len(rows)


def _first_data(top: _LeadingRows) -> int:
    """Without a header, a title is a line of words that is narrower than the table."""
    for index, shape in enumerate(top.shapes):
        if shape[0] != WORDS or (len(shape) == top.width and top.filled(index) > 1):
            return index
        if top.holds(index, VALUE) and 0 not in top.value_columns:
            return index
    return 0


def _header_and_data(top: _LeadingRows) -> tuple[int | None, int]:
    """The indexes of the header and of the first row of data."""
    used = max(map(top.filled, range(len(top.rows))))
    used = min(used, top.width)

    def could_be_header(index: int) -> bool:
        shape = top.shapes[index]
        # One name may be lacking, above the rows' labels.
        is_full = top.filled(index) > used / 2 or (shape[0] == BLANK and used == 2)
        is_wordy = top.holds(index, WORDS) or not top.value_columns or len(shape) < top.width
        return is_full and is_wordy and WORDS in shape and VALUE not in shape

    def is_data(index: int) -> bool:
        is_setting = top.shapes[index][0] == WORDS and top.filled(index) <= 2  # "Rate, 10"
        is_prose = top.shapes[index][0] == WORDS and len(top.shapes[index]) != top.width
        sorts = [sort for at, sort in enumerate(top.shapes[index]) if at in top.value_columns]
        is_wordy = sorts.count(WORDS) > 2 * sorts.count(VALUE)  # a logger's name and serial number
        return VALUE in sorts and not (is_setting or is_prose or is_wordy)

    above = list(takewhile(lambda index: not is_data(index), range(len(top.rows))))
    candidates = [index for index in above if could_be_header(index)]
    if not candidates:
        first = _first_data(top)
        return (first, first + 1) if _names_with_numbers(top, first) else (None, first)

    # With words in the first column, a later row of words may be data: only a gap says otherwise.
    can_tell = len(above) < len(top.rows) and bool(top.value_columns)
    starts = [i for i in candidates if top.follows_gap(i) and i < len(top.rows) / 2 + 1]
    if can_tell:
        starts += [i for i in candidates if i - 1 not in candidates]
    start = max([candidates[0], *starts])
    run = list(takewhile(candidates.__contains__, range(start, len(top.rows))))
    return _header_among_stacked(top, run) if top.value_columns else (start, start + 1)


def _header_among_stacked(top: _LeadingRows, run: list[int]) -> tuple[int, int]:
    """Of consecutive rows of words: group names or settings, the header, then units or labels."""
    named = run[0]
    for index in run[1:]:
        upper = [clean_cell(cell) for cell in top.rows[named].cells]
        if _describes_names(top, index):
            break
        upper = upper[: len(top.shapes[index].rstrip(BLANK))]
        is_title = len(set(filter(None, upper))) < max(top.filled(index), len(upper) - 1)
        is_title |= len(top.shapes[named]) > top.width == len(top.shapes[index])
        if not (
            is_title or 0 in top.value_columns or upper[0].endswith(":") or upper[0][:1] == "#"
        ):
            break
        named = index
    first = named + 1
    if _describes_names(top, first):
        first += 1
        while first < len(top.rows) - 1 and _is_all_words(top, first):
            first += 1
    return named, first


def _is_all_words(top: _LeadingRows, index: int) -> bool:
    shape = top.shapes[index]
    misplaced = sum(shape[at : at + 1] == WORDS for at in top.value_columns)
    return VALUE not in shape and misplaced > 1


def _describes_names(top: _LeadingRows, index: int) -> bool:
    """Whether a row holds the units or the longer labels of the names above it."""
    if index >= len(top.rows) - 1 or VALUE in top.shapes[index]:
        return False
    cells, names = ([clean_cell(cell) for cell in top.rows[at].cells] for at in (index, index - 1))
    if not top.holds(index, WORDS) and set(cells) - {""} != {"-"}:  # a dash: it has no unit
        return False
    filled = list(filter(None, names))
    if set(top.shapes[index - 1].strip(BLANK)) != {WORDS} or len(set(filled)) < len(filled):
        return False
    if len(names) > top.width == len(cells) and not re.search(r"[(\[#]", "".join(names)):
        return False  # the words of a title, split at their spaces
    if len(cells) < min(len(names), top.width):  # between spaces, a blank leaves no cell
        return all(map(_is_unit, cells))
    units = [_is_unit(cells[at]) for at in top.value_columns if at < len(cells)]
    if all(units) or sum(units) > 1:
        return True
    labels = [cell for cell in cells if cell]
    is_longer = len("".join(labels)) > len("".join(filled)) and len(set(labels)) == len(labels)
    is_prose = 2 * sum(" " in label for label in labels) > len(labels)
    return is_longer and is_prose and len(filled) >= len(labels) and len(names) == len(cells)


def _is_unit(text: str) -> bool:
    # "Temperature (°C)" is a name, though it holds a unit.
    is_short = len(text) <= 10 or text[0] in "(["
    return is_short and not re.match(r"[^(\[]+[(\[]", text) and bool(_UNIT.fullmatch(text))


def _names_with_numbers(top: _LeadingRows, index: int) -> bool:
    """Whether the first row is a header although some names are numbers, such as years."""
    shape = top.shapes[index]
    if top.holds(index, WORDS) or (
        shape[0] == BLANK and BLANK not in shape[1:] and 0 in top.value_columns
    ):
        return True
    below = top.rows[index + 1 : index + 2]
    return _are_years(top.rows[index].cells) and not any(_are_years(row.cells) for row in below)


def _are_years(cells: list[str]) -> bool:
    years = [cell for cell, sort in zip(cells, shape_of(cells), strict=True) if sort == VALUE]
    in_order = all(earlier < later for earlier, later in pairwise(years))
    return len(years) > 1 and in_order and all(_YEAR.fullmatch(clean_cell(year)) for year in years)


def _align_names(cells: list[str], top: _LeadingRows, first: int, separator: str) -> list[str]:
    """The header's cells, lined up with the columns of data."""
    names = [unicodedata.normalize("NFC", " ".join(clean_cell(cell).split())) for cell in cells]
    if separator == SPACES and len(names) > top.width:
        if names[0] == "#" or names[0].endswith(":"):
            names = names[1:]
        names = re.findall(r"[^\0]+(?:\0[(\[][^)\]]*[)\]])?", "\0".join(names))  # Time (s)
        names = [name.replace("\0", " ") for name in names]
    elif names[0].startswith("# "):  # as NumPy's savetxt writes it
        names[0] = names[0][2:]
    data = top.rows[first:]
    if len(names) == top.width - 1 and data:
        if all(not clean_cell(row.cells[-1]) for row in data if len(row.cells) == top.width):
            return [*names, ""]
        labels = [row.cells[0] for row in data]  # R writes no name above its row names
        # Between commas, 1,2,5 under two names is likelier to hold a decimal comma.
        is_count = separator != "," and all(label.isdecimal() for label in labels)
        if len(set(labels)) == len(labels) and (0 not in top.value_columns or is_count):
            return ["", *names]
    return names


def positions_of(layout: Layout, rows: list[Row], notes: NotesByTopic) -> dict[str, int]:
    """Each column's place in a row, under a name of its own. Empty margins are left out."""
    positions: dict[str, int] = {}
    names = layout.names
    taken, uses = set(names), Counter[str]()
    for position, given in enumerate(names or [""] * layout.width):
        if not given and not any(clean_cell(row.cells[position]) for row in rows):
            continue
        base = name = given or f"V{len(positions) + 1}"
        while name in positions or (name != given and name in taken):
            uses[base] += 1
            name = f"{base}_{uses[base] + 1}"
        positions[name] = position
        if names and name != given:
            notes[name, "name"] = "the file repeats the name or gives none, so one was made."
    return positions


def units_of(layout: Layout, positions: dict[str, int]) -> dict[str, str]:
    cells = dict(enumerate(clean_cell(cell) for cell in layout.units))
    units = {name: cells.get(position, "") for name, position in positions.items()}
    return {name: unit.strip("()[]") for name, unit in units.items() if unit and _is_unit(unit)}


def index_columns_of(layout: Layout, positions: dict[str, int]) -> frozenset[str]:
    """R's row names and a pandas index are a first column with no name."""
    is_unnamed = len(positions) > 1 and layout.names[:1] == [""]
    return frozenset(name for name, position in positions.items() if is_unnamed and position == 0)
