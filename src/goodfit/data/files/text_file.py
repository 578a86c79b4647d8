"""A text file: its encoding, and its lines in runs that hold whole rows."""

from __future__ import annotations

import io
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np

from goodfit import limits
from goodfit.data.files import content as contents
from goodfit.data.files.content import FileContent, UnreadableFile
from goodfit.data.files.options import reader_option
from goodfit.data.files.table import NotesByTopic
from goodfit.errors import Note

START_BYTES = 1 << 17  # tells the format; a file no longer than this is one chunk
HEAD_BYTES = 1 << 15
CHUNK_BYTES = 4_000_000
FOOTER_BYTES = 1 << 14
_HEAD_LINES = 50
_MOST_EXTRA_LINES = 1_000  # read past a chunk's size, in search of a good place to end it
_UNKNOWN = "application/octet-stream"  # also chardet's answer to text with a control character

IsData = Callable[[bytes], bool]


class Chunk(NamedTuple):
    """Lines in UTF-8, whatever the file's encoding."""

    data: bytes
    first_line: int
    line_ends: int
    is_first: bool
    is_last: bool
    share: float


class TextFile:
    def __init__(self, content: FileContent, encoding: str | None) -> None:
        self.content = content
        self.notes: NotesByTopic = {}
        self._start = start = content.first(START_BYTES)
        self._encoding = encoding or self._detect_encoding()
        has_bare_returns = start.count(b"\r", 0, -1) > start.count(b"\r\n")
        self._is_recoded = has_bare_returns or self._encoding != "utf-8"

    def _detect_encoding(self) -> str:
        data = self.content.first(contents.HELD_BYTES)
        if contents.is_utf8_text(data):
            return "utf-8"
        import chardet

        found = chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=len(data),
            compat_names=False,
        )
        encoding, kind = found["encoding"], found["mime_type"]
        if encoding is None and kind != _UNKNOWN:
            name = str(kind).rpartition("/")[2].rpartition(".")[2].removeprefix("x-").upper()
            raise UnreadableFile(
                f"'{self.content.name}' is a {name} file ({kind}), not a table. "
                "Save the table as CSV, xlsx, Parquet or JSON."
            )
        if encoding in (None, "ascii"):
            return "utf-8"
        if not str(encoding).startswith("utf"):
            self.notes[None, "encoding"] = Note(
                f"The text was read as {encoding}. If letters look wrong, name the encoding, "
                "as in ",
                reader_option("encoding", "cp1252"),
                ".",
            )
        return str(encoding)

    def chunks(
        self, lines: range, quoted: bool, is_data: IsData, are_small: bool = False
    ) -> Generator[Chunk, None, None]:
        """The first is short, to learn the layout from, and so is the last, with any footnotes.

        Chunks meet between two lines that pass `is_data`, so a title, a header or a footnote is
        in the same chunk as the lines that explain it.
        """
        with self.content.open() as (stream, stored), self._decoding():
            if self._is_recoded:
                stream = io.BufferedReader(_Utf8(io.TextIOWrapper(stream, self._encoding)))
            deque((stream.readline() for _ in range(lines.start - 1)), maxlen=0)
            head_bytes = START_BYTES if len(self._start) < START_BYTES else HEAD_BYTES
            cutter = _Cutter(stream, lines, quoted, is_data, self.content.name)
            line = lines.start
            for data, is_last in cutter.runs(head_bytes, HEAD_BYTES if are_small else CHUNK_BYTES):
                line_ends = _count_of(data, "\n")
                share = 1.0 if is_last else stored.tell() / self.content.size
                yield Chunk(data, line, line_ends, line == lines.start, is_last, share)
                line += line_ends

    def start(self) -> str:
        """The first text, good enough to tell the format by."""
        return self._decode(self._start, self._encoding, errors="replace")

    def text(self, chunk: Chunk) -> str:
        return self._decode(chunk.data, "utf-8")

    def whole(self, limit: int, advice: str) -> str:
        return self._decode(self.content.whole(limit, advice), self._encoding)

    def _decode(self, data: bytes, encoding: str, errors: str = "strict") -> str:
        with self._decoding():
            # Ctrl-Z ends the files of old DOS programs.
            return data.decode(encoding, errors).removeprefix("\ufeff").removesuffix("\x1a")

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise UnreadableFile(
                f"'{self.content.name}' is not {self._encoding} text throughout, nor another kind "
                "of file that goodfit reads. If it is text, name its encoding, as in ",
                reader_option("encoding", "cp1252"),
                ".",
            ) from None


class _Utf8(io.RawIOBase):
    """The same text in UTF-8, with Unix line ends."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._ready = text, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._ready.readinto(buffer):
            return count
        self._ready = io.BytesIO(self._text.read(1 << 16).encode())
        return self._ready.readinto(buffer)


class _Cutter:
    """Cuts the `lines` of a stream, which stands at the first of them, into runs of whole rows."""

    def __init__(
        self, stream: IO[bytes], lines: range, quoted: bool, is_data: IsData, name: str
    ) -> None:
        self._stream, self._lines, self._name = stream, lines, name
        self._quoted, self._is_data = quoted, is_data
        self._line = lines.start  # the number of the first line not yet given out
        self._ahead = b""

    def runs(self, head_bytes: int, size: int) -> Iterator[tuple[bytes, bool]]:
        """Each run, with whether it is the last."""
        data, is_head = self._take(head_bytes, _HEAD_LINES), True
        while True:
            following = self._take(min(size, START_BYTES) if is_head else size, 1)
            if not self._ahead and len(following) < FOOTER_BYTES:
                break
            yield data, False
            data, is_head = following, False
        data += following
        if cut := 0 if is_head else self._start_of_footer(data):
            yield data[:cut], False
        yield data[cut:], True

    def _take(self, size: int, fewest_lines: int) -> bytes:
        """About `size` bytes, not ending inside a quoted cell."""
        block = self._stream.read(min(size, limits.LINE_BYTES))
        begun = len(block) - block.rfind(b"\n") - 1
        parts = [self._ahead, block]
        lines = self._ahead.count(b"\n") + _count_of(block, "\n")
        parts.append(self._read_line(lines, begun))
        is_open = self._quoted and sum(_count_of(p, '"') for p in parts if b'"' in p) % 2 == 1
        last, lines, extra = block[len(block) - begun :] + parts[-1], lines + 1, 0
        while more := self._read_line(lines, 0):
            # Past these bounds, a quote is a lone one, as in 5" pipe.
            gives_up = len(parts) > _MOST_EXTRA_LINES or extra > limits.LINE_BYTES
            is_good = not is_open and lines >= fewest_lines
            if gives_up or (is_good and self._is_data(last) and self._is_data(more)):
                break
            parts.append(last := more)
            lines, extra = lines + 1, extra + len(more)
            is_open ^= self._quoted and more.count(b'"') % 2 == 1
        data, self._ahead = b"".join(parts), more
        room = self._lines.stop - self._line
        self._line += lines
        if lines < room:
            return data
        self._stream, self._ahead = io.BytesIO(), b""
        return b"".join(io.BytesIO(data).readlines()[: max(room, 0)])

    def _read_line(self, index: int, begun: int) -> bytes:
        line = self._stream.readline(limits.LINE_BYTES + 1)
        if begun + len(line) > limits.LINE_BYTES:
            raise UnreadableFile(
                f"Line {self._line + index} of '{self._name}' is longer than the limit of "
                f"{limits.LINE_BYTES:,} bytes. Check that the file is a table with one row on "
                "each line."
            )
        return line

    def _start_of_footer(self, data: bytes) -> int:
        """Where to cut off a short last run; 0 if there is no good place."""
        cut = data.rfind(b"\n", 0, max(0, len(data) - FOOTER_BYTES)) + 1
        before = data[data.rfind(b"\n", 0, max(0, cut - 1)) + 1 : cut]
        after = data[cut : data.find(b"\n", cut) + 1]
        is_open = self._quoted and data.count(b'"', 0, cut) % 2
        return cut if cut and not is_open and self._is_data(before) and self._is_data(after) else 0


def _count_of(data: bytes, sign: str) -> int:
    """Several times as fast as bytes.count, and other threads run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(sign)))
