"""From a path, a pattern, `-` or an upload to a source."""

from __future__ import annotations

import glob
import os
import re
import sys
from dataclasses import replace

from goodfit.data.files import content
from goodfit.data.files.content import FileContent
from goodfit.data.files.formats import source_of
from goodfit.data.files.hive import data_files
from goodfit.data.files.options import ReaderOptions
from goodfit.data.identity import FileIdentity
from goodfit.data.streamed import StreamedSource
from goodfit.errors import GoodfitError

_PART = re.compile(r"[^=]+=.*|part[-.].*|.*\.parquet")


def open_files(
    path: str | os.PathLike[str], options: ReaderOptions | None = None
) -> StreamedSource:
    name, options = os.fsdecode(path), options or ReaderOptions()
    if name == "-":
        if sys.stdin is None:
            raise GoodfitError("Standard input is closed. Pipe a table in, or give a file's path.")
        if sys.stdin.isatty():
            print("Paste the table, then press Ctrl-D on a new line.", file=sys.stderr)
        return source_of([FileContent.of_stream("standard input", sys.stdin.buffer)], options)
    paths = matching_paths(name)
    hold = len(paths) == 1 or sum(map(os.path.getsize, paths)) <= content.HELD_BYTES
    return source_of([FileContent.of_path(path, hold) for path in paths], options)


def open_upload(
    data: bytes | str,
    name: str = "pasted text",
    options: ReaderOptions | None = None,
    identity: FileIdentity | None = None,
) -> StreamedSource:
    """A table from its bytes or text. `name` is only for messages: no path is touched."""
    options = options or ReaderOptions()
    if isinstance(data, str):
        data, options = data.encode(errors="replace"), replace(options, encoding="utf-8")
    return source_of([FileContent(name, bytes(data), identity)], options)


def matching_paths(name: str) -> list[str]:
    """The file itself, or those that match it as a pattern, with part2 before part10."""
    if "\0" in name or "\n" in name:
        raise GoodfitError(
            "The data is text, not a file's path. To read text that holds a table, "
            "use gf.read(io.StringIO(text))."
        )
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        if paths := _partitions(path):
            return paths
        example = os.path.join(name, "*.csv")
        raise GoodfitError(f"'{name}' is a folder. Give a file, or a pattern such as '{example}'.")
    if os.path.exists(path):
        return [path]
    if re.match(r"[a-z][a-z0-9]+://", name):
        raise GoodfitError(f"'{name}' is an address. Download the file, and give its path.")
    if re.search(r"[*?]", name):
        if paths := _files(path.replace("[", "[[]")):  # brackets are common in names
            return paths
        raise GoodfitError(f"No file matches '{name}'. Check the folder and the pattern.")
    raise GoodfitError(f"There is no file '{name}'. {_nearest(path)}")


def _files(pattern: str) -> list[str]:
    paths = data_files(filter(os.path.isfile, glob.glob(pattern, recursive=True)))
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path))


def _partitions(folder: str) -> list[str]:
    """The files of a folder that is one table, as Spark, Dask and Arrow write it; else none."""
    entries = data_files(glob.glob(os.path.join(glob.escape(folder), "*")))
    if all(_PART.fullmatch(os.path.basename(entry)) for entry in entries):
        return _files(os.path.join(glob.escape(folder), "**"))
    return []


def _nearest(path: str) -> str:
    from difflib import get_close_matches

    folder, file = os.path.split(path)
    try:
        names = {name.casefold(): name for name in os.listdir(folder or ".")}
    except OSError:
        names = {}
    close = get_close_matches(file.casefold(), names, n=1)
    return f"Did you mean '{names[close[0]]}'?" if close else "Check the path."
