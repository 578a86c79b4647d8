"""CSV, TSV and space-separated text."""

from __future__ import annotations

import re

from goodfit.errors import GoodfitError
from goodfit.sources.files.chunks import Chunk, ChunkedTable, TextFile
from goodfit.sources.files.header import layout_of, positions_of
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.files.splitting import SPACES, rows_in, separator_of
from goodfit.sources.files.table import Notes, Piece, Row, Wanted
from goodfit.sources.files.totals import last_line_notes

# A textbook's (1, 2), alone on its line.
_POINT = re.compile(r"^ *\(([^(),;\n]+[,;][^()\n]+)\),? *\r?$", re.MULTILINE)
_CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 31)])


class DelimitedTable(ChunkedTable):
    """The head, and any irregular chunk, are split in Python; Polars parses the regular ones."""

    def __init__(self, file: TextFile, options: ReaderOptions) -> None:
        self._has_own_marks = bool(options.missing)
        first = self._begin(file, quoted=True)
        _refuse_binary(first.data, file.content.name)
        text = file.text(first)
        if first.is_last and len(_POINT.findall(text)) >= max(2, text.strip().count("\n")):
            text = _POINT.sub(r"\1", text)
        self.separator = options.separator or separator_of(text)
        rows = rows_in(text, self.separator)
        if text[:5].lstrip('"').lower().startswith("sep="):
            rows = rows[1:]
        self._layout, names, notes = layout_of(rows, options.header, self.separator == SPACES)
        self.notes |= notes
        self.head = self._layout.body(rows, first.is_last, self.notes)
        self.positions = positions_of(names, self._layout.width, self.head, self.notes)

    def _parse(self, chunk: Chunk, wanted: Wanted) -> Piece:
        from goodfit.sources.files.quick import parse_regular

        notes: Notes = {}
        columns = {name: (self.positions[name], reading) for name, reading in wanted.items()}
        found = None
        if not chunk.is_last:  # where footnotes may be
            width = self._layout.width
            found = parse_regular(chunk, self.separator, width, columns, self._has_own_marks)
        if found is None:
            return self.piece_of(self._rows(chunk, notes), wanted, notes)
        return Piece(*found, lambda index: self._rows(chunk, {})[index].line)

    def _rows(self, chunk: Chunk, notes: Notes) -> list[Row]:
        rows = rows_in(self._file.text(chunk), self.separator, chunk.first_line)
        rows = self._layout.body(rows, chunk.is_last, notes)
        if chunk.is_last:
            notes |= last_line_notes(rows)
        return rows


def _refuse_binary(data: bytes, name: str) -> None:
    controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
    if (controls > data.count(b"\0") and controls > max(4, len(data) / 50)) or data[:5] == b"%PDF-":
        raise GoodfitError(
            f"'{name}' is not a kind of file that goodfit reads. Save the table as CSV, xlsx, "
            "Parquet, Arrow or JSON."
        )
