"""Picks the rows of data from the lines below the header."""

from __future__ import annotations

import re
from dataclasses import dataclass

from goodfit.data.files.options import reader_option
from goodfit.data.files.shapes import BLANK, MARK, VALUE, WORDS, shape_of
from goodfit.data.files.summary_labels import statistic_of_label
from goodfit.data.files.table import NotesByTopic, Row, quote_cell
from goodfit.data.source import find_column
from goodfit.errors import GoodfitError, counted

_RULE = re.compile(
    r"\s*(?::?[-=_]{3,}:?|:-+:?|-+:)\s*|\s*"
)  # also the line under a Markdown table's header
_REMARK = re.compile(r"[#*†‡©`]|(foot)?notes?\b|sources?\b|[^\W\d][\w ]{1,30}:( |$)", re.IGNORECASE)
_PROSE_WORDS = 5


def is_blank(cells: list[str]) -> bool:
    return all(map(_RULE.fullmatch, cells))


def is_comment(cells: list[str], width: int = 0) -> bool:
    """#N/A, #3 and a column called # also start a line with the sign, and have the full `width`."""
    if not cells or not cells[0].startswith("#"):
        return False
    return cells[0][1:2] in (" ", "#") or len(cells) != width > 0


class SecondTable(GoodfitError):
    """Another table's header is on line `header`, and its titles start on line `start`."""

    def __init__(self, start: int, header: int, line_word: str) -> None:
        self.start, self.header, self.line_word = start, header, line_word
        super().__init__(
            f"There are two tables or more: the second begins on {line_word} {header:,}. "
            "Choose one, as in ",
            reader_option("table", 1),
            " or ",
            reader_option("table", 2),
            ".",
        )

    def __reduce__(self) -> tuple[type[SecondTable], tuple[int, int, str]]:
        return SecondTable, (self.start, self.header, self.line_word)


@dataclass(frozen=True)
class Layout:
    """Rows of `width` cells start after line `after`. `value_columns` hold numbers or dates.

    `header` is the header's cells as they are written, and `names` has one for each column.
    `units` is the row of units below it, if any. `as_text` is the reader's option.
    """

    after: int
    width: int
    value_columns: frozenset[int]
    is_spaced: bool
    line_word: str
    header: list[str]
    names: list[str]
    units: list[str]
    as_text: tuple[str, ...]

    def body(self, rows: list[Row], is_last: bool, notes: NotesByTopic) -> list[Row]:
        """The rows of data, each of the full width. `is_last` if the table ends with these."""
        rows = [row for row in rows if row.line > self.after]
        if is_last:
            rows = self._without_footer(rows, notes)
        self._refuse_second_table(rows)
        body: list[Row] = []
        for row in rows:
            cells = row.cells
            if is_blank(cells) and not (self.width == 1 and cells == [""]):
                if body:
                    notes[None, "empty"] = "Empty rows were skipped, and are not numbered."
            elif cells[0].startswith("#") and self._is_comment(row):
                self._note(notes, "comments", "Comments were skipped", row)
            elif len(cells) == self.width:
                body.append(row)
            else:
                body.append(self._pad_or_trim(row, notes))
        return body

    def is_data(self, cells: list[str]) -> bool:
        """Whether a line is surely a row of data, so that a chunk may start or end with it."""
        if not self.value_columns:
            return True
        return any(shape_of(cells[at : at + 1]) == VALUE for at in self.value_columns)

    def _is_comment(self, row: Row) -> bool:
        cells, name = row.cells, next(iter(self.names), "") or "V1"
        if is_comment(cells, self.width) or (self.is_spaced and cells[0] == "#"):
            return True
        is_misplaced = 0 in self.value_columns and shape_of(cells[:1]) == WORDS
        if not is_misplaced or cells[0][-1] == "!" or find_column(name, self.as_text):
            return False
        if cells[0][1:].isdecimal() and not self.is_spaced:
            raise GoodfitError(
                f"{self.line_word.capitalize()} {row.line} begins with {quote_cell(cells[0])}, so "
                "it may be a comment or a row of data. If it is a comment, put a space after the "
                "#; if it is data, use ",
                reader_option("as_text", [name]),
                ".",
                kind="comment",
            )
        return True

    def _refuse_second_table(self, rows: list[Row]) -> None:
        """Its header repeats the first, or follows a gap and has words where values should be."""
        gap = None  # the index of the first empty row since the last row of data
        for index, row in enumerate(rows[:-1]):
            if not row.cells or (not row.cells[0] and is_blank(row.cells)):
                gap = index if gap is None else gap
            elif row.cells == self.header or (gap is not None and self._is_header(row.cells)):
                below = (other.cells for other in rows[index + 1 : index + 4])
                if not self.value_columns or any(VALUE in shape_of(cells) for cells in below):
                    above = (r.line for r in reversed(rows[:index]) if self.is_data(r.cells))
                    start = next(above, rows[0].line - 1) + 1
                    raise SecondTable(start, row.line, self.line_word)
            elif gap is not None and self.is_data(row.cells):
                gap = None

    def _is_header(self, cells: list[str]) -> bool:
        if self.is_data(cells) or is_comment(cells):
            return False
        shape = shape_of(cells)
        words = [cell for cell, sort in zip(cells, shape, strict=True) if sort == WORDS]
        misplaced = sum(shape[at : at + 1] == WORDS for at in self.value_columns)
        # One word among numbers is a typo, unless the row is of another width too.
        is_unlike = misplaced > 1 or (misplaced and len(shape.rstrip(BLANK)) != self.width)
        return bool(is_unlike) and VALUE not in shape and len(set(words)) == len(words) > 1

    def _note(self, notes: NotesByTopic, topic: str, sentence: str, row: Row) -> None:
        notes.setdefault((None, topic), f"{sentence}, first on {self.line_word} {row.line}.")

    def _pad_or_trim(self, row: Row, notes: NotesByTopic) -> Row:
        count = len(row.cells)
        if self.is_spaced and self._ends_in_remark(row.cells):
            self._note(notes, "remarks", "Words after the last column were skipped", row)
        elif self.is_spaced or not is_blank(row.cells[self.width :]):
            remedy = (
                "Put quotes around a value that holds the separator"
                if count > self.width
                else "Write NA for a missing value"
            )
            raise GoodfitError(
                f"{self.line_word.capitalize()} {row.line} has {counted(count, 'value')}, but the "
                f"table has {counted(self.width, 'column')}: {quote_cell(' | '.join(row.cells))}. "
                f"{remedy}, or name the separator, as in ",
                reader_option("separator", ";"),
                ".",
            )
        if count < self.width:
            self._note(notes, "short", "Short rows were filled out with missing values", row)
        return Row(row.line, (row.cells + [""] * self.width)[: self.width])

    def _ends_in_remark(self, cells: list[str]) -> bool:
        """As in a weather station's file, where Provisional follows the latest values."""
        shape = shape_of(cells)
        is_aligned = all(shape[at : at + 1] in (VALUE, MARK) for at in self.value_columns)
        is_last_valued = self.width - 1 in self.value_columns
        return is_aligned and is_last_valued and set(shape[self.width :]) == {WORDS}

    def _without_footer(self, rows: list[Row], notes: NotesByTopic) -> list[Row]:
        end, footer = len(rows), []
        while end:
            row = rows[end - 1]
            if not is_blank(row.cells):
                if not self._is_footnote(row, rows[max(0, end - 6) : end - 1]):
                    break
                footer.append(row)
            end -= 1
        if footer:
            notes[None, "footnotes"] = (
                f"Skipped {counted(len(footer), self.line_word)} below the data, from "
                f"{self.line_word} {footer[-1].line}."
            )
        return rows[:end]

    def _is_footnote(self, row: Row, above: list[Row]) -> bool:
        shape = shape_of(row.cells)
        position = len(shape) - len(shape.lstrip(BLANK))
        text = " ".join(row.cells[position:]).strip() if self.is_spaced else ""
        text = text or "".join(row.cells[position : position + 1]).strip()
        if not above or shape[position : position + 1] != WORDS:
            return bool(above) and text.startswith("*") and WORDS in shape
        misplaced, ragged = position in self.value_columns, len(shape) != self.width
        if misplaced and statistic_of_label(row.cells[position]):
            return True
        if self.width == 1:
            return misplaced and bool(_REMARK.match(text))
        if any(sort == VALUE and i in self.value_columns for i, sort in enumerate(shape)):
            return (misplaced or ragged) and bool(_REMARK.match(text))
        is_prose = bool(_REMARK.match(text)) or len(text.split()) >= _PROSE_WORDS
        is_alone = shape.strip(BLANK) == WORDS
        after_gap = is_blank(above[-1].cells) or (
            any(is_blank(earlier.cells) for earlier in above)
            and VALUE not in shape_of(above[-1].cells)
        )
        if is_alone:
            return misplaced or ragged or after_gap or (is_prose and bool(self.value_columns))
        return (is_prose or after_gap) and (ragged or misplaced)
