"""Folders of Hive partitions, such as `sales/year=2024/region=EU/part-0.parquet`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath
from urllib.parse import unquote

from goodfit.errors import GoodfitError

_NULL = "__HIVE_DEFAULT_PARTITION__"
_PARTITION = re.compile(r"([^=]+)=(.*)")
_MARKER = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|.*\.crc|.*_\$folder\$|\.DS_Store"
)


def data_files(paths: Iterable[str]) -> list[str]:
    """The paths without the markers, checksums and unfinished parts that writers leave."""
    kept = []
    for path in paths:
        *folders, name = PurePath(path).parts
        if "_delta_log" in folders:
            raise GoodfitError(
                f"'{path}' belongs to a Delta table, whose files may hold deleted rows. "
                "Give polars.scan_delta(folder) as the data, or export the table to Parquet."
            )
        if not _MARKER.fullmatch(name) and "_temporary" not in folders:
            kept.append(path)
    return kept


def partition_values(path: str) -> dict[str, str | None]:
    """The keys and values of the unbroken run of `key=value` folders that ends at the file."""
    upward = takewhile(bool, map(_PARTITION.fullmatch, reversed(PurePath(path).parent.parts)))
    pairs = [match.groups() for match in upward if match][::-1]
    return {unquote(key): None if text in (_NULL, "") else unquote(text) for key, text in pairs}
