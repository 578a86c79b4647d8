"""Picks the rows of data from the lines below the header."""

from __future__ import annotations

import re
from dataclasses import dataclass

from goodfit.errors import GoodfitError, counted
from goodfit.sources.files.options import option
from goodfit.sources.files.shapes import BLANK, VALUE, WORDS, shape_of
from goodfit.sources.files.table import Notes, Row, shown

TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|average|mean|overall):?", re.IGNORECASE)
_RULE = re.compile(
    r"\s*(?::?[-=_]{3,}:?|:-+:?|-+:)\s*|\s*"
)  # also the line under a Markdown table's header
_REMARK = re.compile(r"[#*†‡©`]|(foot)?notes?\b|sources?\b|[^\W\d][\w ]{1,30}:( |$)", re.IGNORECASE)
_PROSE_WORDS = 5


def is_blank(cells: list[str]) -> bool:
    return all(map(_RULE.fullmatch, cells))


@dataclass(frozen=True)
class Layout:
    """Rows of `width` cells start after line `after`. `valued` columns hold numbers or dates."""

    after: int
    width: int
    valued: frozenset[int]
    is_spaced: bool
    line_word: str

    def body(self, rows: list[Row], is_last: bool, notes: Notes) -> list[Row]:
        """The rows of data, each of the full width. `is_last` if the table ends with these."""
        rows = [row for row in rows if row.line > self.after]
        if is_last:
            rows = self._without_footer(rows, notes)
        body: list[Row] = []
        for row in rows:
            cells = row.cells
            if is_blank(cells) and not (self.width == 1 and cells == [""]):
                if body:
                    notes[None, "empty"] = "Empty rows were skipped, and are not numbered."
            elif len(cells) == self.width:
                body.append(row)
            elif cells[0].startswith("#") and cells[0][1:2] in " #":
                self._note(notes, "comments", "Comments were skipped", row)
            else:
                body.append(self._evened(row, notes))
        return body

    def _note(self, notes: Notes, topic: str, sentence: str, row: Row) -> None:
        notes.setdefault((None, topic), f"{sentence}, first on {self.line_word} {row.line}.")

    def _evened(self, row: Row, notes: Notes) -> Row:
        count = len(row.cells)
        if self.is_spaced or not is_blank(row.cells[self.width :]):
            remedy = (
                "Put quotes around a value that holds the separator"
                if count > self.width
                else "Write NA for a missing value"
            )
            raise GoodfitError(
                f"{self.line_word.capitalize()} {row.line} has {counted(count, 'value')}, but the "
                f"table has {counted(self.width, 'column')}: {shown(' | '.join(row.cells))}. "
                f"{remedy}, or name the separator, as in {option('separator', ';')}."
            )
        if count < self.width:
            self._note(notes, "short", "Short rows were filled out with missing values", row)
        return Row(row.line, (row.cells + [""] * self.width)[: self.width])

    def _without_footer(self, rows: list[Row], notes: Notes) -> list[Row]:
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
                f"{self.line_word} {footer[-1].line}: "
                f"{shown(' '.join(filter(None, footer[-1].cells)))}."
            )
        return rows[:end]

    def _is_footnote(self, row: Row, above: list[Row]) -> bool:
        shape = shape_of(row.cells)
        position = len(shape) - len(shape.lstrip(BLANK))
        text = " ".join(row.cells[position:]).strip() if self.is_spaced else ""
        text = text or "".join(row.cells[position : position + 1]).strip()
        if not above or shape[position : position + 1] != WORDS:
            return bool(above) and text.startswith("*") and WORDS in shape
        misplaced, ragged = position in self.valued, len(shape) != self.width
        if misplaced and TOTAL.fullmatch(row.cells[position].strip()):
            return True
        if self.width == 1:
            return misplaced and bool(_REMARK.match(text))
        if any(sort == VALUE and i in self.valued for i, sort in enumerate(shape)):
            return (misplaced or ragged) and bool(_REMARK.match(text))
        is_prose = bool(_REMARK.match(text)) or len(text.split()) >= _PROSE_WORDS
        is_alone = shape.strip(BLANK) == WORDS
        after_gap = is_blank(above[-1].cells) or (
            any(is_blank(earlier.cells) for earlier in above)
            and VALUE not in shape_of(above[-1].cells)
        )
        if is_alone:
            return misplaced or ragged or after_gap or (is_prose and bool(self.valued))
        return (is_prose or after_gap) and (ragged or misplaced)
