"""Whatever the bytes, the reader gives a table or a GoodfitError."""

import contextlib
import gzip
import io
import json

import polars as pl
import pytest
import xlsxwriter
from data.tables import stream_small_files, upload, values
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from goodfit import limits
from goodfit.data.survey import survey
from goodfit.errors import GoodfitError

PIECES = [
    *",,;;\t|  \n\n\n\r\"'#()-+.:/$%e019\0\x1a\x1f\ufeff\u00a0\u2212é{}[]",
    *("1.5", "1,234", "NA", "x", "y", "Total", "2020-01-31", "03/04/20", "12:30", "sep=", "true"),
    *("\n1,2", "\n3 4", "\na;5", "1e999", "Source: ", "---", "kg", "1990", "1991"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
options = st.fixed_dictionaries(
    {},
    optional={
        "header": st.integers(0, 3),
        "decimal": st.sampled_from(".,"),
        "dates": st.sampled_from(["dmy", "ymd"]),
        "separator": st.sampled_from(", ;-"),
        "encoding": st.sampled_from(["utf-8", "utf-16", "cp1252"]),
        "missing_as_level": st.booleans(),
    },
)
documents = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["a", "", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["x", "", "data", "columns"]), inner, max_size=3)
    ),
)
many = settings(max_examples=250)


def read_through(data, **given_options):
    with contextlib.suppress(GoodfitError):
        source = upload(data, **given_options)
        shown = survey(source, "table")
        shown.to_text().encode()
        assert all(len(column) == shown.n for column in values(source).values())


@many
@given(texts, options)
def test_text(text, given_options):
    read_through(text.encode(), **given_options)


@given(st.binary(max_size=60))
def test_bytes(data):
    read_through(data)


@given(st.lists(documents, min_size=1, max_size=2))
def test_json(lines):
    read_through("\n".join(map(json.dumps, lines)))


def saved(writer):
    buffer = io.BytesIO()
    getattr(pl.DataFrame({"g": ["a", "b"], "x": [1.5, 2]}), f"write_{writer}")(buffer)
    return buffer.getvalue()


@given(st.sampled_from([saved("excel"), saved("parquet"), gzip.compress(saved("csv"))]), st.data())
def test_damaged_files(data, choices):
    at = choices.draw(st.integers(0, len(data) - 1))
    read_through(data[:at] + choices.draw(st.binary(max_size=2)) + data[at + 1 :])


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.sampled_from(",; "))
@example(junk="\r", separator=",")
def test_polars_and_the_careful_reader_agree(monkeypatch, junk, separator):
    lines = [f"{i}{separator}a{separator}{i}.5\n" for i in range(150)]
    start = f"x{separator}g{separator}y\n" + "".join(lines[:90])

    def outcome(text, names):
        try:
            return values(upload(text), *names)
        except GoodfitError:
            return "refused"

    for line in (junk, f"1{separator}{junk}{separator}2", f"1{separator}a{separator}{junk}"):
        text = f"{start}{line}\n{''.join(lines[90:])}"
        for names in (["y"], ["x", "g", "y"]):
            with monkeypatch.context() as patch:
                stream_small_files(patch)
                quick = outcome(text, names)
                patch.setattr("goodfit.data.files.polars_parser.parse_regular", lambda *_: None)
                assert quick == outcome(text, names)


def far_flung_sheet():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", 1)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: gzip.compress(b"x\n1\n" + b"7" * 3 * limits.LINE_BYTES, 1), "Line 3 .* longer"),
        (lambda: b"1," * (limits.TABLE_COLUMNS + 1), "the limit is 100,000"),
        (far_flung_sheet, "reaches to the cell XFD1048576"),
        (lambda: b"[" * 100_000, "nested too deeply"),
        (lambda: json.dumps([{f"k{i}": 1} for i in range(20_000)]), "same keys"),
    ],
)
def test_limits(data, message):
    with pytest.raises(GoodfitError, match=message):
        upload(data())
