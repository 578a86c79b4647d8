"""Tells whether two paths or streams are one file, whatever links lead to it."""

from __future__ import annotations

import os
import stat
from typing import IO, Any, NamedTuple


class FileIdentity(NamedTuple):
    device: int
    inode: int


def file_identity(file: str | os.PathLike[str] | IO[Any]) -> FileIdentity | None:
    """None unless it is a regular file."""
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return FileIdentity(status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
