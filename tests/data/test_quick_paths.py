"""What spares the reader a slow library or a look at each cell gives the same table."""

import bz2
import gzip
import lzma
import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from data.tables import notes, stream_small_files, upload, values

from goodfit.data.files import polars_cells
from goodfit.errors import GoodfitError

ROWS = 400
DATES = [
    *("%Y-%m-%d", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d %b %Y, %I:%M%p", "%d.%m.%y %H:%M"),
    *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S+01:00", "%a, %d %b %Y %H:%M:%S GMT"),
]
ODD_DATES = [
    *("2021-02-30", "30/02/2021 10:00", "13/01/2021 24:00", "13/01/2021 25:00", "0000-01-01"),
    *("01/13/2021 13:05:00 PM", "13/01/2021 10:00:00.5", "2021-01-13", "13/01/2021 10:00 x", "NA"),
]
NUMBERS = [
    "${:.2f}",
    "${:,.0f}",
    "{:,.1f}",
    "{:,.0f}",
    "{:.1f}%",
    "{:.2f} kg",
    "{:.0f}k",
    "€ {:.1f}",
]
ODD_NUMBERS = [
    *("7", "-$5", "$-5", "€5", "5$", "kg5", "5 kg", "5%", "1,23", "0,123", "$1.234", "1,234.5"),
    *("$1.2.3", "($4)", "$5 kg", "1 234", "1.234,5", "NA"),
]


def outcome(cells, **options):
    text = "i;v\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells))
    try:
        source = upload(text, **options)
        return values(source, "v"), sorted(notes(source).split(". "))
    except GoodfitError as error:
        return str(error)


def check_agreement(monkeypatch, cells, odd_cells, **options):
    stream_small_files(monkeypatch, chunk=2_000)
    monkeypatch.setattr("goodfit.data.files.file_set.MOST_LEADING", 50)
    for odd in (cells[200], *odd_cells):
        changed = [*cells[:200], odd, *cells[201:]]
        quick = outcome(changed, **options)
        with monkeypatch.context() as patch:
            patch.setattr("goodfit.data.files.polars_parser.parse_regular", lambda *_: None)
            assert quick == outcome(changed, **options), odd


def times(spelling):
    start = datetime(2021, 1, 13)
    return [(start + row * timedelta(seconds=2_777)).strftime(spelling) for row in range(ROWS)]


def amounts(spelling):
    rng = random.Random(0)
    return [spelling.format(10 ** rng.uniform(1, 6)) for _ in range(ROWS)]


@pytest.mark.slow
@pytest.mark.parametrize("spelling", DATES)
def test_dates_read_at_once_are_those_read_one_by_one(monkeypatch, spelling):
    check_agreement(monkeypatch, times(spelling), ODD_DATES)


@pytest.mark.slow
@pytest.mark.parametrize("spelling", NUMBERS)
@pytest.mark.parametrize("marks", [",.", ".,"])
def test_numbers_read_at_once_are_those_read_one_by_one(monkeypatch, spelling, marks):
    swap = str.maketrans(",.", marks)
    check_agreement(monkeypatch, [cell.translate(swap) for cell in amounts(spelling)], ODD_NUMBERS)


@pytest.mark.parametrize("cells", [times(DATES[2]), amounts("${:,.2f}"), amounts("{:.1f}%")])
def test_few_cells_need_a_look_of_their_own(cells):
    reading = upload("v\n" + "\n".join(f'"{cell}"' for cell in cells)).readings(["v"])["v"]
    read = polars_cells.cells_of(pl.Series(cells), reading)
    assert len(read.examples) + len(read.unread.levels if read.unread else ()) < ROWS / 10


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16"])
def test_only_utf8_is_taken_for_it(pack, encoding):
    text = "größe,y\n" + "".join(f"{row},2\n" for row in range(30))
    assert values(upload(pack(text.encode(encoding))), "größe") == {"größe": list(range(30))}


def test_a_pdf_in_plain_ascii_is_refused():
    with pytest.raises(GoodfitError, match="PDF file"):
        upload(b"%PDF-1.4\n1 0 obj\n<< >>\nendobj\n")
