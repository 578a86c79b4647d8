"""Recognises a file that was read, whatever links lead to it and whatever has happened since."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import IO, Any, NamedTuple


class FileIdentity(NamedTuple):
    """A file as it was when read. `path` is its real path, where that is known."""

    device: int
    inode: int
    size: int
    modified_ns: int
    path: str | None = None

    def is_at(self, path: str | os.PathLike[str]) -> bool:
        """Whether `path` leads to this file unchanged, or to what now has this file's name.

        The inode alone would not do: a deleted file's goes to the next new file, and an editor
        saves under a new one.
        """
        status = _status(path)
        if status is None:
            return False
        named = _status(self.path) if self.path else None
        is_namesake = named is not None and os.path.samestat(status, named)
        return is_namesake or _identity(status, self.path) == self


_listener: ContextVar[Callable[[FileIdentity], None] | None] = ContextVar("inputs", default=None)


@contextmanager
def watching_inputs(listener: Callable[[FileIdentity], None]) -> Iterator[None]:
    """Tell `listener` of each file as it is opened for reading."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def file_identity(file: str | os.PathLike[str] | IO[Any]) -> FileIdentity | None:
    """Identify an input, and tell any listener. None unless it is a regular file."""
    status = _status(file)
    if status is None:
        return None
    identity = _identity(status, _real_path(file, status))
    if listener := _listener.get():
        listener(identity)
    return identity


def _identity(status: os.stat_result, path: str | None) -> FileIdentity:
    return FileIdentity(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, path)


def _status(file: str | os.PathLike[str] | IO[Any]) -> os.stat_result | None:
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _real_path(file: str | os.PathLike[str] | IO[Any], status: os.stat_result) -> str | None:
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    if not isinstance(name, str | os.PathLike):
        return None
    # A stream's name may be a label such as <stdin>, or relative to an earlier working folder.
    named = _status(name)
    return os.path.realpath(name) if named and os.path.samestat(status, named) else None
