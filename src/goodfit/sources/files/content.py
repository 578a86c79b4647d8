"""The bytes of a file, of standard input or of an upload, readable any number of times."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from goodfit.errors import GoodfitError
from goodfit.sources.identity import FileIdentity, file_identity
from goodfit.sources.scratch import ScratchFile

HELD_BYTES = 16_000_000  # up to here a file is read at once, out of reach of later edits
_READ_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"


class Content:
    """`path` is set only while the bytes are still in the user's file."""

    def __init__(
        self, name: str, store: bytes | ScratchFile | str, identity: FileIdentity | None = None
    ) -> None:
        self.name, self._store, self.identity = name, store, identity
        self.path = store if isinstance(store, str) else None
        self._stamp = _stamp(name, store) if isinstance(store, str) else None
        self.size = self._stamp[0] if self._stamp else len(store)

    @classmethod
    def of_path(cls, name: str, hold: bool = True) -> Content:
        with _reading(name):
            status = os.stat(name)
            is_regular = stat.S_ISREG(status.st_mode)
            if is_regular and (status.st_size > HELD_BYTES or not hold):
                return cls(name, os.path.abspath(name), file_identity(name))
            if stat.S_ISCHR(status.st_mode) and not os.path.samestat(status, os.fstat(0)):
                raise GoodfitError(f"'{name}' is a device, not a file. Give a table's path.")
            with open(name, "rb") as file:
                if is_regular:
                    return cls(name, file.read(), file_identity(file))
                return cls.of_stream(name, file)

    @classmethod
    def of_stream(cls, name: str, stream: IO[bytes]) -> Content:
        """A pipe can be read only once, so a long one goes to a temporary file."""
        with _reading(name):
            data = stream.read(HELD_BYTES)
            if len(data) < HELD_BYTES:
                return cls(name, data, file_identity(stream))
            copy = ScratchFile()
            while data:
                copy.append(data)
                data = stream.read(_READ_BYTES)
            return cls(name, copy, file_identity(stream))

    @property
    def is_small(self) -> bool:
        """Whether it is held in memory, and does not unpack to much more."""
        if not isinstance(self._store, bytes):
            return False
        return not self._store.startswith(_GZIP) or len(self.first(HELD_BYTES)) < HELD_BYTES

    def check_unchanged(self) -> None:
        if self.path and _stamp(self.name, self.path) != self._stamp:
            raise GoodfitError(f"'{self.name}' has changed since it was first read. Fit it again.")

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The bytes after any gunzipping, and as stored: the latter's position shows progress."""
        self.check_unchanged()
        with _reading(self.name), self._stored() as stored:
            is_gzip = stored.read(2) == _GZIP
            stored.seek(0)
            if not is_gzip:
                yield stored, stored
                return
            import gzip
            import zlib

            try:
                unzipped: Any = gzip.GzipFile(fileobj=stored)
                yield unzipped, stored
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise GoodfitError(
                    f"'{self.name}' is a gzip file that is damaged or cut short. Get it again."
                ) from None

    def first(self, size: int) -> bytes:
        with self.open() as (stream, _):
            return stream.read(size)

    def whole(self, limit: int, advice: str) -> bytes:
        data = b"" if self.size > limit else self.first(limit + 1)
        if max(self.size, len(data)) > limit:
            raise too_large(self.name, limit, advice)
        return data

    def _stored(self) -> IO[bytes]:
        if isinstance(self._store, bytes):
            return io.BytesIO(self._store)
        if isinstance(self._store, str):
            return open(self._store, "rb")
        return self._store.reader()


def too_large(name: str, limit: int, advice: str) -> GoodfitError:
    return GoodfitError(
        f"'{name}' holds over {limit // 10**6:,} MB, the limit for a format that must be read "
        f"whole. {advice}"
    )


def _stamp(name: str, path: str) -> tuple[int, int]:
    with _reading(name):
        status = os.stat(path)
    return status.st_size, status.st_mtime_ns


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GoodfitError(f"'{name}' cannot be read: {error.strerror or error}.") from None
