"""A temporary file that threads share. It has no name, so it vanishes however the process ends."""

from __future__ import annotations

import io
import os
import threading
import weakref
from typing import IO, Any


class ScratchFile:
    def __init__(self) -> None:
        import tempfile

        self._file = tempfile.TemporaryFile(prefix="goodfit-")  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._lock = threading.Lock()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, data: Any) -> int:
        """Write any contiguous buffer, and return where it starts."""
        with self._lock:
            start = self._file.seek(self._size)
            self._size += self._file.write(data)
            self._file.flush()
            return start

    def read_into(self, buffer: Any, start: int) -> int:
        if hasattr(os, "preadv"):  # a forked process shares the file's position, but not the lock
            return os.preadv(self._file.fileno(), [buffer], start)
        with self._lock:
            self._file.seek(start)
            return self._file.readinto(buffer)

    def reader(self) -> IO[bytes]:
        """A stream with a position of its own."""
        return io.BufferedReader(_Reader(self))


def _discard(file: io.BufferedRandom) -> None:
    file.raw.close()  # not the buffer's close, which would try again to write to a full disk


class _Reader(io.RawIOBase):
    def __init__(self, file: ScratchFile) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, len(self._file))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = self._file.read_into(buffer, self._position)
        self._position += count
        return count
