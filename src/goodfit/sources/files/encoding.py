"""A text file's encoding. chardet alone decides it, once for each file."""

from __future__ import annotations

import io
from typing import IO, Any

from goodfit.sources.files.content import Content

SAMPLE_BYTES = 4_000_000
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# With a second code page to choose from, chardet takes a short table's "café" for Cyrillic.
_CODE_PAGE = "cp1252"
# Chunks are UTF-8, so these are left as they are. None is chardet's answer to a control character.
_AS_IT_STANDS = ("ascii", None)


def encoding_of(content: Content) -> str:
    import chardet

    found = chardet.detect(
        content.first(SAMPLE_BYTES + 1),
        max_bytes=SAMPLE_BYTES,
        include_encodings=(*_UNICODE, _CODE_PAGE),
        compat_names=False,
    )["encoding"]
    return "utf-8" if found in _AS_IT_STANDS else str(found)


def as_utf8(stream: IO[bytes], encoding: str) -> IO[bytes]:
    """The same text in UTF-8, with Unix line ends."""
    return io.BufferedReader(_Recoded(io.TextIOWrapper(stream, encoding, newline=None)))


class _Recoded(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self._text, self._ready = text, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._ready.readinto(buffer):
            return count
        self._ready = io.BytesIO(self._text.read(1 << 16).encode())
        return self._ready.readinto(buffer)
