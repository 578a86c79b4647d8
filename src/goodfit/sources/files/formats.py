"""Tells a file's format from its first bytes, since names often lie, and opens it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from goodfit.errors import GoodfitError
from goodfit.sources.files.cell_source import CellSource
from goodfit.sources.files.chunks import START_BYTES, TextFile
from goodfit.sources.files.columnar import columnar_source, is_columnar, unlike_the_first
from goodfit.sources.files.content import Content
from goodfit.sources.files.delimited import DelimitedTable
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.files.table import Table
from goodfit.sources.streamed import StreamedSource

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_ARCHIVES = {b"BZh9": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd"}
_JSON = re.compile(r'(?:\s*(?:```|//).*\n){0,20}\s*(\{\s*["}]|\[\s*[\[{]|\[\s*\]\s*$)')


def source_of(
    contents: Sequence[Content], options: ReaderOptions, names_files: bool = False
) -> StreamedSource:
    """`names_files` if messages should name the file even where there is only one."""
    source: StreamedSource
    if is_columnar(contents[0]):
        source = columnar_source(contents, options)
    else:
        source = CellSource(contents, _table, options, names_files or len(contents) > 1)
    source.input_files = frozenset(each.identity for each in contents if each.identity)
    return source


def _table(content: Content, options: ReaderOptions) -> Table:
    start = content.first(START_BYTES)
    if is_columnar(content):
        raise unlike_the_first(content)
    if start.startswith(_WORKBOOKS):
        from goodfit.sources.files.workbooks import workbook_table

        return workbook_table(content, options)
    if options.sheet is not None:
        raise GoodfitError(f"'{content.name}' is not a workbook, so it has no sheets to choose.")
    for magic, packer in _OTHER_ARCHIVES.items():
        if start.startswith(magic):
            raise GoodfitError(f"'{content.name}' is packed with {packer}. Unpack it, or use gzip.")
    if not start:
        raise GoodfitError(f"'{content.name}' is empty. Give a table with a header and some rows.")
    file = TextFile(content, options.encoding)
    text = file.start()
    if _JSON.match(text):
        from goodfit.sources.files.json_tables import json_table

        return json_table(file, text, options)
    if re.match(r"\s*<(!doctype|html|\?xml|table)", text, re.IGNORECASE):
        raise GoodfitError(
            f"'{content.name}' is a web page or XML, not a table. Download or save it as CSV."
        )
    return DelimitedTable(file, options)
