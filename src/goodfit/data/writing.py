"""Writes a file whole or not at all, and never over one that was read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from goodfit.data.identity import FileIdentity, watching_inputs
from goodfit.errors import GoodfitError


def protect_inputs(path: str | os.PathLike[str], inputs: Iterable[FileIdentity]) -> None:
    """Refuse `path` as an output if it is one of the files that were read."""
    target = os.path.expanduser(path)
    if any(identity.is_at(target) for identity in inputs):
        raise GoodfitError(f"'{path}' is an input, and would be lost. Write to another name.")


def reserve_output(path: str | os.PathLike[str]) -> AbstractContextManager[None]:
    """Apply `protect_inputs` to each file as it is opened, which is before any long work."""
    return watching_inputs(lambda identity: protect_inputs(path, [identity]))


@contextmanager
def atomic_write(
    path: str | os.PathLike[str], inputs: Iterable[FileIdentity] = ()
) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block ends without an error.

    After an error or Ctrl-C, what was at `path` is untouched and nothing else is left behind.
    `inputs` are the files that the content comes from.
    """
    protect_inputs(path, inputs)
    try:
        named = Path(path).expanduser()
        if named.exists() and not named.is_file():
            # A pipe or a device must be written to, never replaced.
            with named.open("wb") as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(named))) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GoodfitError(
            f"Cannot write '{path}': {error.strerror or error}. "
            "Name a file in a folder that exists, has room, and that you may write to."
        ) from None


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    # In the same folder, because a rename is atomic only within one file system.
    draft = target.parent / f".goodfit-{os.urandom(8).hex()}.tmp"
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
