"""Files that store their own names and types: Parquet, Arrow, and statistics packages' files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from goodfit.data.files.content import FileContent, UnreadableFile
from goodfit.data.files.options import ReaderOptions
from goodfit.errors import GoodfitError

if TYPE_CHECKING:
    from goodfit.data.files.schemas import FileSchema
    from goodfit.data.files.stored_source import StoredSource

_SIGNATURES = {
    "parquet": (b"PAR1\x15",),
    "ipc": (b"ARROW1",),
    "ipc_stream": (b"\xff\xff\xff\xff",),
    # Before Stata 13: the format's version, the byte order and the file type.
    "dta": (b"<stata_dta>", *(bytes([v, order, 1]) for v in range(104, 116) for order in (1, 2))),
    "sav": (b"$FL2", b"$FL3"),
    "sas7bdat": (bytes(12) + b"\xc2\xea\x81\x60",),
    "xport": (b"HEADER RECORD*******LIB",),
}


def columnar_source(
    contents: Sequence[FileContent], options: ReaderOptions, schema: FileSchema | None = None
) -> StoredSource:
    """`schema` is that of a source of more files, of which these are some."""
    from goodfit.data.files.stored_source import StoredSource

    formats = [_format_of(content) for content in contents]
    if None in formats:
        raise unlike_the_first(contents[formats.index(None)])
    return StoredSource(contents, list(filter(None, formats)), options, schema)


def is_columnar(content: FileContent) -> bool:
    return _format_of(content) is not None


def _format_of(content: FileContent) -> str | None:
    start = content.first(32)
    return next((name for name, magic in _SIGNATURES.items() if start.startswith(magic)), None)


def unlike_the_first(content: FileContent) -> GoodfitError:
    return UnreadableFile(
        f"'{content.name}' is of another format than the first file. "
        "Give a pattern that matches files of one format."
    )
