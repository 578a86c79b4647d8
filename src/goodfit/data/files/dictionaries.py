"""The declared order of a Parquet or Arrow file's ordered categories, which Polars discards."""

from __future__ import annotations

import io
import os
import struct
from base64 import b64decode
from typing import IO, NamedTuple

import polars as pl

# The numbers of fields in Arrow's Message.fbs, File.fbs and Schema.fbs.
_MESSAGE_HEADER, _FOOTER_SCHEMA, _SCHEMA_FIELDS = 2, 1, 1
_FIELD_DICTIONARY, _DICTIONARY_IS_ORDERED = 4, 2
_TRAILER = struct.Struct("<i6s")  # of an Arrow file: the footer's length, and ARROW1


def ordered_levels(data: str | bytes, file_format: str) -> dict[str, tuple[str, ...]]:
    """The levels of each ordered column, from the file's first dictionary. `data` may be a path."""
    with io.BytesIO(data) if isinstance(data, bytes) else open(data, "rb") as file:
        schema = _arrow_schema(file, file_format)
        fields = schema.tables(_SCHEMA_FIELDS) if schema else []
        ordered = [position for position, field in enumerate(fields) if _is_ordered(field)]
        if not ordered:
            return {}

        from arro3.core import dictionary_dictionary
        from arro3.io import read_ipc, read_ipc_stream, read_parquet

        file.seek(0)
        if file_format == "parquet":
            # A batch that spans row groups would get a new dictionary, in order of appearance.
            reader = read_parquet(file, batch_size=1)
        else:
            reader = read_ipc(file) if file_format == "ipc" else read_ipc_stream(file)
        batch = next(iter(reader), None)
    if batch is None:
        return {}
    names = [batch.column_names[position] for position in ordered]
    return {n: tuple(map(str, dictionary_dictionary(batch[n]).to_pylist())) for n in names}


class _FlatTable(NamedTuple):
    """A table in a FlatBuffer. Neither Polars nor arro3 tells whether a dictionary is ordered."""

    buffer: bytes
    start: int

    def _number(self, code: str, at: int) -> int:
        return int(struct.unpack_from(code, self.buffer, at)[0])

    def _follow(self, at: int) -> _FlatTable:
        return _FlatTable(self.buffer, at + self._number("<I", at))

    def _locate(self, field: int) -> int | None:
        vtable, slot = self.start - self._number("<i", self.start), 4 + 2 * field
        offset = self._number("<H", vtable + slot) if slot < self._number("<H", vtable) else 0
        return self.start + offset if offset else None

    @classmethod
    def root(cls, buffer: bytes) -> _FlatTable:
        return cls(buffer, 0)._follow(0)

    def flag(self, field: int) -> bool:
        return (at := self._locate(field)) is not None and bool(self.buffer[at])

    def table(self, field: int) -> _FlatTable | None:
        return None if (at := self._locate(field)) is None else self._follow(at)

    def tables(self, field: int) -> list[_FlatTable]:
        if (vector := self.table(field)) is None:
            return []
        count = self._number("<I", vector.start)
        return [self._follow(vector.start + 4 * (index + 1)) for index in range(count)]


def _arrow_schema(file: IO[bytes], file_format: str) -> _FlatTable | None:
    if file_format == "ipc":
        end = file.seek(-_TRAILER.size, os.SEEK_END)
        length, _ = _TRAILER.unpack(file.read())
        file.seek(end - length)
        return _FlatTable.root(file.read(length)).table(_FOOTER_SCHEMA)
    if file_format == "parquet":
        if not (encoded := pl.read_parquet_metadata(file).get("ARROW:schema")):
            return None
        file = io.BytesIO(b64decode(encoded))
    _, length = struct.unpack("<ii", file.read(8))
    return _FlatTable.root(file.read(length)).table(_MESSAGE_HEADER)


def _is_ordered(field: _FlatTable) -> bool:
    dictionary = field.table(_FIELD_DICTIONARY)
    return dictionary is not None and dictionary.flag(_DICTIONARY_IS_ORDERED)
