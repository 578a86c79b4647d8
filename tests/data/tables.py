"""What the tests of sources share: a source's contents as plain lists."""

from goodfit.data.files import content, text_file
from goodfit.data.files.finding import open_upload
from goodfit.data.files.options import ReaderOptions
from goodfit.data.opening import open_source
from goodfit.data.to_polars import frame_of
from goodfit.reducers.block import Labels
from goodfit.reducers.long_integers import exact_number, is_long


def upload(data, **options):
    return open_upload(data, "table.csv", ReaderOptions(**options))


def values(data, *names):
    """Each column as the passes see it, with None for a missing value."""
    source = open_source(data)
    names = names or source.names
    blocks = list(source.map(as_lists, names))
    return {name: [value for block in blocks for value in block[name]] for name in names}


def as_lists(block):
    """Long integers stay numbers, though a frame makes text of them in a block with fractions."""
    return {
        name: [None if pair != pair else exact_number(pair) for pair in column.tolist()]
        if not isinstance(column, Labels) and is_long(column)
        else frame_of(block.select([name])).to_series().to_list()
        for name, column in block.columns.items()
    }


def notes(source):
    values(source)
    return " ".join(source.notes(source.names))


def stream_small_files(monkeypatch, chunk=600):
    """Makes a file of a few kilobytes take every path that one of many gigabytes does."""
    monkeypatch.setattr(content, "HELD_BYTES", 1_000)
    monkeypatch.setattr("goodfit.data.spilling.MEMORY_BYTES", 1_000)
    for name, size in {"START": 300, "HEAD": 200, "FOOTER": 150, "CHUNK": chunk}.items():
        monkeypatch.setattr(text_file, f"{name}_BYTES", size)
