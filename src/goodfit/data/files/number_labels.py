"""Labels that a file spells apart, and that are one number: sections or versions 1.1 and 1.10."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from goodfit.data.files.options import reader_option
from goodfit.errors import GoodfitError

if TYPE_CHECKING:
    import polars as pl

_FRACTION = r"^\d+\.\d*[1-9]0*$"


def refuse_merged_labels(name: str, batches: Iterable[pl.DataFrame]) -> None:
    """`batches` hold the column as it was written."""
    spellings: dict[str, str] = {}
    for batch in batches:
        cells = batch.to_series().unique().str.strip_chars()
        for cell in cells.filter(cells.str.contains(_FRACTION)).sort().to_list():
            if (other := spellings.setdefault(cell.rstrip("0"), cell)) != cell:
                raise GoodfitError(
                    f"Column '{name}' has {other} and {cell}, which are two labels but one number. "
                    "Use ",
                    reader_option("decimal", "."),
                    " if they are the same, or to keep them apart, ",
                    reader_option("as_text", [name]),
                    ".",
                    kind="merged_labels",
                )
