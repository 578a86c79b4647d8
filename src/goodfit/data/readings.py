"""How one column's cells become values."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

CellKind = Literal["number", "clock", "date", "datetime", "boolean", "text", "written"]

# Among 3k and 4k, a bare 900 is on another scale.
MULTIPLIERS = ("k", "K", "m", "M", "mn", "B", "bn")
# Stands for an NA that the file marks as text, by quotes or as a JSON string.
LITERAL_NA = "NA\u200b"


@dataclass(frozen=True)
class Reading:
    """One reading holds for a whole column, in every chunk, file and worker.

    `missing`, `missing_as_level`, `percent` and `first_year` are the reader's options. Where
    `order` or `times` is None, or `is_ambiguous` is set, a cell that could be read in two ways is
    refused, and so is `code`, a number that looks like a mark for a missing value. `spellings`
    pairs each variant of a level with the level. `labels` is set where a fitted model's levels
    were numbers in a file, and holds their `Spellings`.
    """

    form: CellKind
    missing: tuple[str, ...] = ()
    missing_as_level: bool = False
    is_ambiguous: bool = False
    decimal: str = "."
    unit: str = ""
    percent: str | None = None
    code: float | None = None
    order: str | None = None
    first_year: int | None = None
    times: str | None = None
    spellings: tuple[tuple[str, str], ...] = ()
    labels: tuple[str, ...] | None = None
    needs_offset: bool = False  # a time with no offset from UTC is refused
    # These change no value, so two readings that differ only here are equal.
    is_fixed: bool = field(default=False, compare=False)  # the decimal mark or spellings are known
    is_new_data: bool = field(default=False, compare=False)  # for a fitted model to predict
    is_tidy: bool = field(default=True, compare=False)  # parsing as floats is worth a try

    @property
    def takes_bare_numbers(self) -> bool:
        """Whether a number with no unit means just that in this column."""
        return self.unit not in MULTIPLIERS and (self.unit != "%" or self.percent is not None)

    @property
    def parses_floats(self) -> bool:
        """Whether a plain number means what it does to a float parser, and is no evidence."""
        has_point = self.is_fixed and self.decimal == "." and not self.is_ambiguous
        return has_point and self.takes_bare_numbers

    @property
    def detects_missing_codes(self) -> bool:
        """An empty mark says that the list of marks is complete: -999 and NA are then data."""
        return "" not in self.missing


WRITTEN = Reading("written")


def clean_cell(cell: str) -> str:
    """Without stray spaces, the padding of fixed-width exports, or a byte-order mark."""
    return cell.strip().strip("\0\ufeff\u200b").strip()
