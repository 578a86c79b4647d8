"""The bytes of a file, of standard input or of an upload, readable any number of times."""

from __future__ import annotations

import codecs
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO

from goodfit.data.identity import FileIdentity, file_identity
from goodfit.data.scratch import ScratchFile
from goodfit.errors import GoodfitError, counted, listed

HELD_BYTES = 16_000_000  # up to here a file is read at once, out of reach of later edits
_READ_BYTES, _TELLING_BYTES = 1 << 20, 4096
_HIDDEN_OR_FOLDER = re.compile(r"(^|/)(\.[^./]|__MACOSX/)|/$")
_UNPACKERS = re.compile("zip|zlib|lzma|zstd")


class UnreadableFile(GoodfitError):
    """A fault of a whole file. Its message names the file."""


class FileContent:
    """`path` is set only while the bytes are still in the user's file."""

    _member: str | None = None

    def __init__(
        self, name: str, store: bytes | ScratchFile | str, identity: FileIdentity | None = None
    ) -> None:
        self.name, self._store, self.identity = name, store, identity
        self.path = store if isinstance(store, str) else None
        self._stamp = _stamp(name, store) if isinstance(store, str) else None
        self.size = self._stamp[0] if self._stamp else len(store)

    @classmethod
    def of_path(cls, name: str, hold: bool = True) -> FileContent:
        with _reading(name):
            status = os.stat(name)
            is_regular = stat.S_ISREG(status.st_mode)
            if is_regular and (status.st_size > HELD_BYTES or not hold):
                return cls(name, os.path.abspath(name), file_identity(name))
            if stat.S_ISCHR(status.st_mode) and not os.path.samestat(status, os.fstat(0)):
                raise UnreadableFile(f"'{name}' is a device, not a file. Give a table's path.")
            with open(name, "rb") as file:
                if is_regular:
                    return cls(name, file.read(), file_identity(file))
                return cls.of_stream(name, file)

    @classmethod
    def of_stream(cls, name: str, stream: IO[bytes]) -> FileContent:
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

    @cached_property
    def is_small(self) -> bool:
        """Whether it is held in memory, and does not unpack to much more."""
        if not isinstance(self._store, bytes):
            return False
        with self.open() as (stream, stored):
            return stream is stored or len(stream.read(HELD_BYTES)) < HELD_BYTES

    def zipped_file(self) -> FileContent:
        """The one file in this zip archive, without those that macOS adds."""
        from zipfile import ZipFile

        with self.open() as (stream, _), ZipFile(stream) as archive:
            names = [name for name in archive.namelist() if not _HIDDEN_OR_FOLDER.search(name)]
        if len(names) != 1:
            raise UnreadableFile(
                f"'{self.name}' is a zip archive of {counted(len(names), 'file')}: "
                f"{listed(names)}. Unpack it, and give the one that holds the table."
            )
        member = FileContent(self.name, self._store, self.identity)
        member._member = names[0]
        return member

    def check_unchanged(self) -> None:
        if self.path and _stamp(self.name, self.path) != self._stamp:
            raise UnreadableFile(
                f"'{self.name}' has changed since it was first read. Fit it again."
            )

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The bytes unpacked, and as stored: the latter's position shows progress."""
        self.check_unchanged()
        with _reading(self.name), self._stored() as stored:
            yield self._unpacked(stored), stored

    def _unpacked(self, stored: IO[bytes]) -> IO[bytes]:
        start = stored.read(_TELLING_BYTES)
        stored.seek(0)
        if is_utf8_text(start):
            return stored
        from xopen import xopen

        return xopen(self._unzipped(stored), "rb", threads=0)

    def _unzipped(self, stored: IO[bytes]) -> IO[bytes]:
        if self._member is None:
            return stored
        from zipfile import ZipFile

        return ZipFile(stored).open(self._member)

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
            # By its descriptor, so that xopen goes by the content and not by the name.
            return open(os.open(self._store, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")
        return self._store.reader()


def is_utf8_text(start: bytes) -> bool:
    """Most tables are, and then need neither xopen nor chardet, which are slow to load.

    UTF-16, ISO-2022 and PDF can be valid UTF-8 too, and are told by NUL, ESC and a signature.
    """
    if b"\0" in start or b"\x1b" in start or start.startswith(b"%PDF"):
        return False
    try:
        return start.isascii() or bool(codecs.getincrementaldecoder("utf-8")().decode(start))
    except UnicodeDecodeError:
        return False


def identities(contents: Iterable[FileContent]) -> frozenset[FileIdentity]:
    return frozenset(content.identity for content in contents if content.identity)


def too_large(name: str, limit: int, advice: str) -> GoodfitError:
    return UnreadableFile(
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
        raise UnreadableFile(f"'{name}' cannot be read: {error.strerror or error}.") from None
    except Exception as error:
        # Each decompressor has its own exception.
        is_unpacking = isinstance(error, EOFError) or _UNPACKERS.search(type(error).__module__)
        if not is_unpacking:
            raise
        raise UnreadableFile(f"'{name}' is damaged or cut short. Get it again.") from None
