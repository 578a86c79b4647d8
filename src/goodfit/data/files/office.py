"""Tells an office suite's files from other archives. Most of them are zip files."""

from __future__ import annotations

from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from goodfit.data.files.content import FileContent

WORKBOOK = "a workbook"
ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # xls, or xlsx with a password
_MAIN_PARTS = {
    "xl/workbook.xml": WORKBOOK,
    "xl/workbook.bin": WORKBOOK,
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers, Pages or Keynote document",
}
_OPEN_DOCUMENTS = {
    b"opendocument.spreadsheet": WORKBOOK,
    b"opendocument.text": "an OpenDocument text",
    b"opendocument.presentation": "an OpenDocument presentation",
}


def is_workbook(content: FileContent) -> bool:
    """Also true of a suite's other documents, which `workbook_table` refuses by name."""
    with content.open() as (stream, _):
        return document_kind(stream) is not None


def document_kind(stream: IO[bytes]) -> str | None:
    """What a message calls the document. None for any other file, a plain zip included."""
    start = stream.read(len(ZIP))
    if start != ZIP:
        return WORKBOOK if start == _COMPOUND_FILE else None

    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(stream) as archive:
            names = {name.replace("\\", "/") for name in archive.namelist()}
            if "mimetype" not in names:
                return next((kind for part, kind in _MAIN_PARTS.items() if part in names), None)
            with archive.open("mimetype") as entry:
                media_type = entry.read(100)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return None
    return next((kind for mark, kind in _OPEN_DOCUMENTS.items() if mark in media_type), None)
