"""Cuts a text file into runs of whole lines."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

import numpy as np

from goodfit import limits
from goodfit.errors import GoodfitError
from goodfit.sources.files.content import Content
from goodfit.sources.files.encoding import as_utf8, encoding_of
from goodfit.sources.files.options import option
from goodfit.sources.files.table import Notes, Piece, Table, Wanted

START_BYTES = 1 << 17  # tells the format; a file no longer than this is one chunk
HEAD_BYTES = 1 << 15
CHUNK_BYTES = 4_000_000
FOOTER_BYTES = 1 << 14
_HEAD_LINES = 50
_LINES_IN_A_CELL = 1_000


class Chunk(NamedTuple):
    """Lines in UTF-8, whatever the file's encoding."""

    data: bytes
    first_line: int
    line_ends: int
    is_last: bool
    share: float


class TextFile:
    def __init__(self, content: Content, encoding: str | None) -> None:
        self.content = content
        self._start = start = content.first(START_BYTES)
        self._head_bytes = START_BYTES if len(start) < START_BYTES else HEAD_BYTES
        self._encoding = encoding or encoding_of(content)
        self.notes: Notes = {}
        if not encoding and not self._encoding.startswith("utf"):
            self.notes[None, "encoding"] = (
                f"The text was read as {self._encoding}. If letters look wrong, name the "
                f"encoding, as in {option('encoding', 'cp1250')}."
            )
        has_bare_returns = start.count(b"\r", 0, -1) > start.count(b"\r\n")
        self._is_recoded = has_bare_returns or self._encoding != "utf-8"

    def chunks(self, quoted: bool) -> Generator[Chunk, None, None]:
        """The first is short, to learn the layout from, and so is the last, with any footnotes."""
        with self.content.open() as (stream, stored), self._decoding():
            if self._is_recoded:
                stream = as_utf8(stream, self._encoding)
            try:
                line = 1
                for data, is_last in _runs(stream, self._head_bytes, quoted):
                    line_ends = _count_of(data, "\n")
                    share = 1.0 if is_last else stored.tell() / self.content.size
                    yield Chunk(data, line, line_ends, is_last, share)
                    line += line_ends
            except _LongLine as long_line:
                raise GoodfitError(
                    f"Line {line + long_line.args[0]} of '{self.content.name}' is longer than the "
                    f"limit of {limits.LINE_BYTES:,} bytes. Check that the file is a table with "
                    "one row on each line."
                ) from None

    def start(self) -> str:
        """The first text, good enough to tell the format by."""
        return self._decoded(self._start, self._encoding, errors="replace")

    def text(self, chunk: Chunk) -> str:
        return self._decoded(chunk.data, "utf-8")

    def whole(self, limit: int, advice: str) -> str:
        return self._decoded(self.content.whole(limit, advice), self._encoding)

    def _decoded(self, data: bytes, encoding: str, errors: str = "strict") -> str:
        with self._decoding():
            # Ctrl-Z ends the files of old DOS programs.
            return data.decode(encoding, errors).removeprefix("\ufeff").removesuffix("\x1a")

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise GoodfitError(
                f"'{self.content.name}' is not {self._encoding} text throughout. If it is a text "
                f"file, name its encoding, as in {option('encoding', 'cp1252')}."
            ) from None


class ChunkedTable(Table):
    """A table in a text file. Its head is the first chunk."""

    def _begin(self, file: TextFile, quoted: bool) -> Chunk:
        self._file, self._quoted, self.notes = file, quoted, file.notes
        with closing(file.chunks(quoted)) as chunks:
            first = next(chunks)
        self.is_whole = first.is_last
        return first

    @abstractmethod
    def _parse(self, chunk: Chunk, wanted: Wanted) -> Piece: ...

    def pieces(self, wanted: Wanted) -> Iterator[tuple[Callable[[], Piece], float]]:
        yield partial(self.piece_of, self.head, wanted, {}), float(self.is_whole)
        if not self.is_whole:
            with closing(self._file.chunks(self._quoted)) as chunks:
                for chunk in islice(chunks, 1, None):
                    yield partial(self._parse, chunk, wanted), chunk.share


class _LongLine(Exception):
    """Its argument is the number of lines before it that are read but not yet given out."""


def _runs(stream: IO[bytes], head_bytes: int, quoted: bool) -> Iterator[tuple[bytes, bool]]:
    """Runs of whole rows, each with whether it is the last."""
    data = _whole_rows(stream, head_bytes, quoted, _HEAD_LINES, b"")
    is_head = True
    while True:
        following = _whole_rows(stream, START_BYTES if is_head else CHUNK_BYTES, quoted, 1, data)
        if len(following) < FOOTER_BYTES:
            break
        yield data, False
        data, is_head = following, False
    data += following
    cut = 0 if is_head else data.rfind(b"\n", 0, max(0, len(data) - FOOTER_BYTES)) + 1
    if cut and not (quoted and data.count(b'"', 0, cut) % 2):
        yield data[:cut], False
        data = data[cut:]
    yield data, True


def _whole_rows(stream: IO[bytes], size: int, quoted: bool, lines: int, before: bytes) -> bytes:
    """About `size` bytes and at least `lines` lines, not ending inside a quoted cell."""
    parts = [stream.read(min(size, limits.LINE_BYTES))]
    begun = len(parts[0]) - parts[0].rfind(b"\n") - 1
    is_open = quoted and b'"' in parts[0] and _count_of(parts[0], '"') % 2 == 1
    lacking = max(1, lines - parts[0].count(b"\n")) if lines > 1 else 1
    extra = 0
    while (lacking > 0 or is_open) and (more := stream.readline(limits.LINE_BYTES + 1)):
        if begun + len(more) > limits.LINE_BYTES:
            raise _LongLine(sum(part.count(b"\n") for part in [before, *parts]))
        parts.append(more)
        begun, lacking, extra = 0, lacking - 1, extra + len(more)
        is_open ^= quoted and more.count(b'"') % 2 == 1
        if len(parts) > _LINES_IN_A_CELL or extra > limits.LINE_BYTES:
            break  # the quote is a lone one, as in 5" pipe
    return b"".join(parts)


def _count_of(data: bytes, sign: str) -> int:
    """Several times as fast as bytes.count, and other threads run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(sign)))
