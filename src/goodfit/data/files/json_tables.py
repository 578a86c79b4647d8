"""JSON, which is read whole, and JSON Lines, which is streamed."""

from __future__ import annotations

import json
import re
from contextlib import closing
from itertools import islice
from typing import Any

from goodfit import limits
from goodfit.data.files.chunks import ChunkedTable
from goodfit.data.files.numbers import disambiguate_point
from goodfit.data.files.table import (
    CellTable,
    ColumnCells,
    ColumnReadings,
    NotesByTopic,
    Row,
    WholeTable,
)
from goodfit.data.files.text_file import Chunk, TextFile
from goodfit.data.readings import LITERAL_NA
from goodfit.errors import GoodfitError

_ADVICE = "Save it as JSON Lines, CSV or Parquet, which are streamed."
_DEEPEST = 8
_NOT_JSON = re.compile(r"^[ \t]*(```|//).*", re.MULTILINE)  # a code fence, or a comment
# Numbers stay text, like any other file's cells.
_DECODER = json.JSONDecoder(parse_float=disambiguate_point, parse_int=str, parse_constant=str)

Records = list[tuple[int, dict[str, str]]]


def json_table(file: TextFile, start: str) -> CellTable:
    """`start` is the file's first text, which tells one document from one on each line."""
    first, _, rest = start.strip().replace("\r", "\n").partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        return _LinesTable(file)
    text = _NOT_JSON.sub("", file.whole(limits.UNSTREAMED_BYTES, _ADVICE))
    document, notes = _decode(text, 1), file.notes
    records = [(n, _flatten(record)) for n, record in enumerate(_records(document, notes), 1)]
    positions = _positions(records)
    table = WholeTable(positions, _rows(records, positions), notes)
    table.line_word, table.quotes_text, table.omits_missing = "record", True, True
    return table


class _LinesTable(ChunkedTable):
    """Its columns are the keys of all its records, which takes a scan to learn."""

    quotes_text = omits_missing = True

    def __init__(self, file: TextFile) -> None:
        super().__init__(file, quoted=False)
        self.positions = _positions(self._records(self._head))
        with closing(self._chunks()) as chunks:
            for chunk in islice(chunks, 1, None):
                self._add_keys(chunk)

    def _add_keys(self, chunk: Chunk) -> None:
        from goodfit.data.files.polars_parser import json_keys

        if (keys := json_keys(chunk.data)) is None or not keys <= self.positions.keys():
            known = [(0, dict.fromkeys(self.positions, ""))]
            self.positions = _positions([*known, *self._records(chunk)], is_streamed=True)

    def _parse_quickly(
        self, chunk: Chunk, wanted: ColumnReadings
    ) -> tuple[int, dict[str, ColumnCells]] | None:
        from goodfit.data.files.polars_parser import parse_flat_json

        return parse_flat_json(chunk.data, wanted) if wanted else None

    def _rows(self, chunk: Chunk, notes: NotesByTopic) -> list[Row]:
        return _rows(self._records(chunk), self.positions)

    def _records(self, chunk: Chunk) -> Records:
        records = []
        for line, text in enumerate(self._file.text(chunk).split("\n"), chunk.first_line):
            if text.strip():
                record = _decode(text, line)
                if not isinstance(record, dict):
                    raise GoodfitError(f"Line {line} is not a JSON object. Give one on each line.")
                records.append((line, _flatten(record)))
        return records


def _decode(text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise GoodfitError(
            f"Line {first_line + error.lineno - 1} is not valid JSON at character {error.colno}: "
            f"{error.msg}. Correct it."
        ) from None
    except RecursionError:
        raise GoodfitError("The JSON is nested too deeply. Give a list of flat records.") from None


def _records(document: Any, notes: NotesByTopic) -> list[dict[str, Any]]:
    """From a list of records or of rows, or an object of columns, as pandas and R write them."""
    if isinstance(document, dict):
        values = list(document.values())
        if isinstance(document.get("columns"), list) and _is_list_of(document.get("data"), list):
            return _of_rows([document["columns"], *document["data"]])
        if tables := [key for key, value in document.items() if value and _is_list_of(value, dict)]:
            key = max(tables, key=lambda key: len(document[key]))
            notes[None, "records"] = "Read the longest list of records in the document."
            return list(document[key])
        if _is_list_of(values, dict):
            labels = dict.fromkeys(label for column in values for label in column)
            _check_size(len(labels), len(values))
            return [{key: column.get(at) for key, column in document.items()} for at in labels]
        if _is_list_of(values, list):
            if len(set(map(len, values))) > 1:
                raise GoodfitError("The JSON's lists differ in length. Give each column every row.")
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        return [document]
    if _is_list_of(document, dict):
        return list(document)
    if _is_list_of(document, list):
        count = len(document[0])
        is_named = not any(str(cell).lstrip("-")[:1].isdigit() for cell in document[0])
        return _of_rows(document if is_named else [[f"V{i + 1}" for i in range(count)], *document])
    raise GoodfitError(
        'The JSON is not a table. Give a list of records, as in [{"x": 1, "y": 2}], '
        "or an object of columns."
    )


def _is_list_of(values: Any, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _of_rows(rows: list[list[Any]]) -> list[dict[str, Any]]:
    names = list(map(str, rows[0]))
    if any(len(row) != len(set(names)) for row in rows):
        raise GoodfitError("The JSON's rows differ in length, or a name is repeated. Correct it.")
    return [dict(zip(names, row, strict=True)) for row in rows[1:]]


def _flatten(record: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    """{"a": {"b": 1}} has the column a.b."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            cells |= _flatten(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, (dict, list)):
            cells[_replace_surrogates(prefix + key)] = "[…]"
        elif isinstance(value, bool):
            cells[_replace_surrogates(prefix + key)] = str(value).lower()
        else:
            cells[_replace_surrogates(prefix + key)] = (
                "" if value is None else _replace_surrogates(value)
            )
            if value == "NA":
                cells[_replace_surrogates(prefix + key)] = LITERAL_NA
    return cells


def _replace_surrogates(text: str) -> str:
    """JSON can spell half a surrogate pair, which nothing can print."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _positions(records: Records, is_streamed: bool = False) -> dict[str, int]:
    names = dict.fromkeys(name for _, record in records for name in record)
    if not names:
        raise GoodfitError("The JSON holds no values. Give a list of records.")
    _check_size(1 if is_streamed else len(records), len(names))
    return {name: position for position, name in enumerate(names)}


def _check_size(rows: int, columns: int) -> None:
    """Records that each have keys of their own would make a huge, nearly empty table."""
    if columns > limits.TABLE_COLUMNS or rows * columns > limits.UNSTREAMED_CELLS:
        raise GoodfitError(
            f"The JSON makes a table of {rows:,} rows and {columns:,} columns, which is too large "
            f"to read whole. Give every record the same keys. {_ADVICE}"
        )


def _rows(records: Records, positions: dict[str, int]) -> list[Row]:
    return [Row(line, [record.get(name, "") for name in positions]) for line, record in records]
