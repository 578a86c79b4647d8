"""Tells a file's format from its first bytes, since names often lie, and opens it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from goodfit.data.files.cell_source import CellSource
from goodfit.data.files.columnar import columnar_source, is_columnar, unlike_the_first
from goodfit.data.files.content import FileContent, UnreadableFile, identities
from goodfit.data.files.delimited import DelimitedTable
from goodfit.data.files.file_set import FileSet
from goodfit.data.files.office import ZIP, is_workbook
from goodfit.data.files.options import ReaderOptions
from goodfit.data.files.several_tables import pick_table
from goodfit.data.files.table import CellTable
from goodfit.data.files.text_file import TextFile
from goodfit.data.streamed import StreamedSource

_JSON = re.compile(r'(?:\s*(?:```|//).*\n){0,20}\s*(\{\s*["}]|\[\s*[\[{]|\[\s*\]\s*$)')


def source_of(contents: Sequence[FileContent], options: ReaderOptions) -> StreamedSource:
    contents = [unzip(content) for content in contents]
    if not is_columnar(contents[0]):
        return CellSource(FileSet(contents, open_table, options, len(contents) > 1))
    source = columnar_source(contents, options)
    source.input_files = identities(contents)
    return source


def unzip(content: FileContent) -> FileContent:
    is_archive = content.first(len(ZIP)) == ZIP and not is_workbook(content)
    return content.zipped_file() if is_archive else content


def open_table(content: FileContent, options: ReaderOptions) -> CellTable:
    if is_columnar(content):
        raise unlike_the_first(content)
    if is_workbook(content):
        from goodfit.data.files.workbooks import workbook_table

        return workbook_table(content, options)
    if options.sheet is not None:
        raise UnreadableFile(f"'{content.name}' is not a workbook, so it has no sheets to choose.")
    if not content.first(1):
        raise UnreadableFile(
            f"'{content.name}' is empty. Give a table with a header and some rows."
        )
    file = TextFile(content, options.encoding)
    text = file.start()
    if _JSON.match(text):
        from goodfit.data.files.json_tables import json_table

        return pick_table(lambda _: json_table(file, text), options.table)
    if re.match(r"\s*<(!doctype|html|\?xml|table)", text, re.IGNORECASE):
        raise UnreadableFile(
            f"'{content.name}' is a web page or XML, not a table. Download or save it as CSV."
        )
    return pick_table(partial(DelimitedTable, file, options), options.table)
