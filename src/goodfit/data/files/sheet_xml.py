"""What calamine misreads or leaves out, taken from the XML of an xlsx or ods sheet.

It cannot tell a formula that was never computed, takes a time outside 0 to 24 hours for a date or
wraps it, rounds times to milliseconds, and does not list the merged cells of ods.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import product
from typing import TypeAlias
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

Position: TypeAlias = tuple[int, int]  # row and column, from 0
Range: TypeAlias = tuple[Position, Position]  # first and last cell

_BUILT_IN_TIMES = {"18", "19", "20", "21", "45", "46", "47"}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|am/pm|general')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_ODS_DETAILS = re.compile(rb":time-value=|:formula=|-spanned=")
_ISO_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class SheetDetails:
    times: dict[Position, timedelta] = field(default_factory=dict)
    uncomputed: list[Position] = field(default_factory=list)
    merged: list[Range] = field(default_factory=list)


def position_of(reference: str) -> Position:
    """B3 is (2, 1)."""
    letters = reference.rstrip("0123456789")
    column = sum((ord(c) - ord("A") + 1) * 26**i for i, c in enumerate(reversed(letters)))
    return int(reference[len(letters) :]) - 1, column - 1


def xlsx_details(archive: ZipFile, sheet: str) -> SheetDetails:
    book = fromstring(_part(archive, "xl/workbook.xml"))
    path, time_styles = _sheet_path(archive, book, sheet), _time_styles(archive)
    details = SheetDetails()
    if not time_styles and not _FORMULA.search(_part(archive, path)):
        return details
    zeros: list[Position] = []
    computed_columns: set[int] = set()
    for position, cell in _xlsx_cells(archive, path):
        parts = {child.tag.rpartition("}")[2]: child.text for child in cell}
        value, kind = parts.get("v"), cell.get("t", "n")
        is_time = kind == "n" and cell.get("s", "0") in time_styles
        if is_time and value and abs(float(value)) < timedelta.max.days:
            details.times[position] = timedelta(days=float(value))
        if "f" not in parts:
            continue
        if value == "0":
            zeros.append(position)
        elif value or "is" in parts or (kind == "str" and "v" in parts):  # the result may be ""
            computed_columns.add(position[1])
        else:
            details.uncomputed.append(position)
    # XlsxWriter stores 0 as each result, and asks for a calculation when the file is opened.
    if any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in book.iterfind("{*}calcPr")):
        details.uncomputed += [zero for zero in zeros if zero[1] not in computed_columns]
    return details


def _entry(archive: ZipFile, path: str) -> str | None:
    """Some writers vary the case or the slashes of a part's name."""
    names = archive.namelist()
    return next((n for n in names if n.replace("\\", "/").lower() == path.lower()), None)


def _part(archive: ZipFile, path: str) -> bytes:
    entry = _entry(archive, path)
    return archive.read(entry) if entry else b"<absent/>"


def _sheet_path(archive: ZipFile, book: Element, sheet: str) -> str:
    entry = next(e for e in book.iterfind("{*}sheets/{*}sheet") if e.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = fromstring(_part(archive, "xl/_rels/workbook.xml.rels"))
    target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _time_styles(archive: ZipFile) -> set[str]:
    """The numbers of the styles that show a time and no date."""
    styles = fromstring(_part(archive, "xl/styles.xml"))
    is_time: dict[str | None, bool] = dict.fromkeys(_BUILT_IN_TIMES, True)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = _LITERALS.sub("", custom.get("formatCode", "").lower())
        has_time = bool(re.search(r"[hs]|\[m", code))
        is_time[custom.get("numFmtId")] = has_time and not re.search("[dy]", code)
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number) for number, format_id in enumerate(formats) if is_time.get(format_id)}


def _xlsx_cells(archive: ZipFile, path: str) -> Iterator[tuple[Position, Element]]:
    row = -1
    with archive.open(_entry(archive, path) or path) as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    reference = cell.get("r")
                    row, column = position_of(reference) if reference else (row, column + 1)
                    yield (row, column), cell
                element.clear()


def ods_details(archive: ZipFile, sheet: str) -> SheetDetails:
    details = SheetDetails()
    if not _ODS_DETAILS.search(archive.read("content.xml")):
        return details
    for rows, columns, cell in _ods_cells(archive, sheet):
        if time := _ISO_DURATION.fullmatch(cell.get(_OFFICE + "time-value", "")):
            days, hours, minutes, seconds = map(float, time.groups("0")[1:])
            length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
            details.times |= dict.fromkeys(product(rows, columns), -length if time[1] else length)
        elif cell.get(_TABLE + "formula") and not (cell.get(_OFFICE + "value-type") or len(cell)):
            details.uncomputed += product(rows, columns)
        down, across = (
            int(cell.get(f"{_TABLE}number-{axis}-spanned", 1)) - 1 for axis in ("rows", "columns")
        )
        if down or across:
            details.merged.append(((rows[0], columns[0]), (rows[-1] + down, columns[-1] + across)))
    return details


def _ods_cells(archive: ZipFile, sheet: str) -> Iterator[tuple[range, range, Element]]:
    """Each cell element of the sheet, with the rows and columns over which it repeats."""
    rows, current = range(0), None
    with archive.open("content.xml") as xml:
        for event, element in iterparse(xml, ("start", "end")):
            if event == "start" and element.tag == _TABLE + "table":
                current = element.get(_TABLE + "name")
            elif event == "end" and element.tag == _TABLE + "table-row":
                if current == sheet:
                    rows, columns = _next_run(rows, element, "rows"), range(0)
                    for cell in element:
                        columns = _next_run(columns, cell, "columns")
                        yield rows, columns, cell
                element.clear()


def _next_run(last: range, element: Element, axis: str) -> range:
    return range(last.stop, last.stop + int(element.get(f"{_TABLE}number-{axis}-repeated", 1)))
