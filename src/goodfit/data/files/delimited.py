"""CSV, TSV and space-separated text."""

from __future__ import annotations

import re

from goodfit.data.files.chunks import ChunkedTable
from goodfit.data.files.header import detect_layout, index_columns_of, positions_of, units_of
from goodfit.data.files.options import ReaderOptions
from goodfit.data.files.splitting import detect_separator, split_line, split_rows
from goodfit.data.files.table import ColumnCells, ColumnReadings, NotesByTopic, Row
from goodfit.data.files.text_file import Chunk, TextFile
from goodfit.data.readings import LITERAL_NA

# A textbook's (1, 2), alone on its line.
_POINT = re.compile(r"^ *\(([^(),;\n]+[,;][^()\n]+)\),? *\r?$", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_LITERALS = re.compile("TRUE|FALSE|NaN|Inf")


class DelimitedTable(ChunkedTable):
    def __init__(self, file: TextFile, options: ReaderOptions, lines: range) -> None:
        super().__init__(file, quoted=True, lines=lines)
        text = file.text(self._head)
        if self._head.is_last and len(_POINT.findall(text)) >= max(2, text.strip().count("\n")):
            text = _POINT.sub(r"\1", text)
        self.separator = options.separator or detect_separator(text)
        self.quotes_text = _quotes_only_text(text)
        rows = split_rows(self._mark_na(text), self.separator, lines.start)
        if text[:5].lstrip('"').lower().startswith("sep="):
            rows = rows[1:]
        self._layout, notes = detect_layout(rows, options, self.separator)
        self.notes |= notes
        if not self._head.is_last:  # it may end among the titles of a second table
            while len(rows) > 1 and not self._layout.is_data(rows[-1].cells):
                rows.pop()
        body = self._layout.body(rows, self._head.is_last, self.notes)
        if self._head.is_last:
            self._head_rows = body
        self.positions = positions_of(self._layout, body, self.notes)
        self.units = units_of(self._layout, self.positions)
        self.index_columns = index_columns_of(self._layout, self.positions)

    def _mark_na(self, text: str) -> str:
        return text.replace('"NA"', f'"{LITERAL_NA}"') if self.quotes_text else text

    def _is_data(self, line: bytes) -> bool:
        return self._layout.is_data(split_line(line.decode(errors="replace"), self.separator))

    def _parse_quickly(
        self, chunk: Chunk, wanted: ColumnReadings
    ) -> tuple[int, dict[str, ColumnCells]] | None:
        from goodfit.data.files.polars_parser import parse_regular

        data, layout = chunk.data, self._layout
        comment = rb"^#" if 0 in layout.value_columns else rb"^#[ #\t]"
        if b"#" in data and re.search(comment, data, re.MULTILINE):
            return None
        if self.quotes_text:
            chunk = chunk._replace(data=data.replace(b'"NA"', f'"{LITERAL_NA}"'.encode()))
        columns = {name: (self.positions[name], reading) for name, reading in wanted.items()}
        return parse_regular(chunk, self.separator, layout, columns)

    def _rows(self, chunk: Chunk, notes: NotesByTopic) -> list[Row]:
        rows = split_rows(self._mark_na(self._file.text(chunk)), self.separator, chunk.first_line)
        return self._layout.body(rows, chunk.is_last, notes)


def _quotes_only_text(text: str) -> bool:
    """As R writes a table: the names and words are in quotes, and the numbers and NA are not."""
    if not text.startswith('"'):
        return False
    bare = _QUOTED.sub("", text).replace("NA", "")
    return bool(re.search(r"\d", bare)) and not re.search(r"[^\W\d]{2}", _LITERALS.sub("", bare))
