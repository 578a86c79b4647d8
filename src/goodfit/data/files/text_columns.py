"""Columns of words: which cells are missing, and which spellings are one level."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from goodfit.data.files.converting import BadCells, ConvertedColumn, Converter
from goodfit.data.files.options import reader_option
from goodfit.data.files.shapes import VALUE, WORDS, shape_of
from goodfit.data.files.table import ColumnCells, quote_cell
from goodfit.data.readings import LITERAL_NA, Reading, clean_cell
from goodfit.data.texts import Texts, strings_of
from goodfit.errors import Note, joined
from goodfit.reducers.block import Labels

if TYPE_CHECKING:
    import polars as pl

_BLANK_LEVEL = "(blank)"
_MOST_LEVELS = 10_000  # a column with more holds identifiers, which are left as they are
_EXAMINED_LEVELS = 200
# No cleaning changes these: Latin, Greek, Cyrillic and CJK in NFC, with no space at either end.
_STABLE = "!-~¡-ɏΑ-ώЀ-ѿ一-鿿"
_PLAIN_TEXT = f"^[{_STABLE}]([ {_STABLE}]*[{_STABLE}])?$"
_CAPITAL_CODE = re.compile(r"(?!YES$)[A-Z]{2,5}")
_DOUBLED = re.compile(r"(?:(.)\1+)+|[bc]aa")
_LETTERS = re.compile(r"[^\W\d_]")


@dataclass(frozen=True)
class LevelEvidence:
    """`counts` is None once there are too many levels. A bare NA is not among them."""

    counts: Counter[str] | None
    has_bare_na: bool

    def merge(self, other: LevelEvidence) -> LevelEvidence:
        counts = None
        if self.counts is not None and other.counts is not None:
            counts = _unless_too_many(self.counts + other.counts)
        return LevelEvidence(counts, self.has_bare_na or other.has_bare_na)

    def decide(self, given: Reading, fallback: Reading | None) -> Reading:
        counts = self.counts or Counter()
        spellings = given.spellings if given.is_fixed else _spellings(counts)
        is_among_codes = bool(counts) and all(map(_CAPITAL_CODE.fullmatch, counts))
        is_ambiguous = self.has_bare_na and is_among_codes
        return replace(given, spellings=spellings, is_ambiguous=is_ambiguous)


def _unless_too_many(counts: Counter[str]) -> Counter[str] | None:
    return counts if len(counts) <= _MOST_LEVELS else None


def _has_too_many(cells: pl.Series) -> bool:
    return cells.n_unique() > _MOST_LEVELS


def _spellings(counts: Counter[str]) -> tuple[tuple[str, str], ...]:
    """Each variant of a word in case, spacing or a final stop, with its commonest spelling."""
    groups = defaultdict(list)
    for level in counts:
        groups[_normalise(level).casefold()].append(level)
    twins = {key: levels for key, levels in groups.items() if len(levels) > 1}
    if not twins or not any(map(_is_word, groups)) or any(map(_are_codes, twins.values())):
        return ()
    pairs = []
    for key, levels in twins.items():
        if len(_LETTERS.findall(key)) > 1 and not any(map(str.isdigit, key)):
            usual = max(levels, key=lambda level: (counts[level], -len(level), level))
            pairs += [(level, usual) for level in levels if level != usual]
    return tuple(sorted(pairs))


def _normalise(level: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", level).rstrip(".").split())


def _is_word(key: str) -> bool:
    return len(_LETTERS.findall(key)) > 2


def _are_codes(levels: Iterable[str]) -> bool:
    """Whether case carries meaning, as in the genotypes AA and aB, or the ratings AAA and Baa."""
    words = (word for level in levels for word in re.findall(r"[^\W\d_]{2,}", level))
    return any(
        word not in (word.lower(), word.upper(), word.title()) or _DOUBLED.fullmatch(word.lower())
        for word in words
    )


class TextConverter(Converter):
    def convert(self, cells: ColumnCells) -> ConvertedColumn:
        if isinstance(cells.unread, Texts) and not self.reading.spellings:
            return self._convert_many(cells, cells.unread)
        return self._convert_each(cells)

    def _convert_many(self, cells: ColumnCells, texts: Texts) -> ConvertedColumn:
        """Only cells that may change are looked at, and the first few, for the notes."""
        series = texts.series
        is_plain = series.str.contains(_PLAIN_TEXT) & ~series.is_in(["NA", *self.reading.missing])
        is_examined = ~is_plain.to_numpy()
        is_examined[:_EXAMINED_LEVELS] = True
        rows = np.flatnonzero(is_examined)
        values, evidence, bad = self._convert_each(cells._replace(unread=texts[rows]))
        assert isinstance(values, Labels) and isinstance(evidence, LevelEvidence)
        rest, counts = series.filter(~is_examined), None
        if not _has_too_many(rest.head(2 * _MOST_LEVELS)) and not _has_too_many(rest):
            counts = Counter(dict(rest.alias("cell").value_counts().iter_rows()))
        if bad is not None:
            bad = bad._replace(rows=np.isin(np.arange(len(series)), rows[bad.rows]))
        whole = Texts(series.clone().scatter(rows, strings_of(values)))
        return ConvertedColumn(whole, evidence.merge(LevelEvidence(counts, False)), bad)

    def _convert_each(self, cells: ColumnCells) -> ConvertedColumn:
        assert cells.unread is not None
        reading = self.reading
        usual = {_normalise(level).casefold(): level for _, level in reading.spellings}
        tally = np.bincount(cells.unread.codes, minlength=len(cells.unread.levels)).tolist()
        counts: Counter[str] = Counter()
        levels: dict[str, int] = {}
        lookup, bare_na = [], []
        for code, cell in enumerate(cells.unread.levels):
            text = unicodedata.normalize("NFC", clean_cell(cell))
            if text == "NA" and LITERAL_NA not in cell and self._doubts_na(cells):
                bare_na.append(code)
            if self._is_missing(text, cell, cells):
                lookup.append(-1)
                continue
            if text and text != "NA":
                counts[text] += tally[code]
            level = usual.get(_normalise(text).casefold(), text) if usual else text
            if level != text and "spellings" not in self.notes:
                self._note_spellings(dict(reading.spellings) | {text: level})
            level = level or _BLANK_LEVEL
            lookup.append(levels.setdefault(level, len(levels)))
        self._note_doubts(list(levels))
        bad = None
        if bare_na and reading.is_ambiguous and reading.detects_missing_codes:
            bad = BadCells(np.isin(cells.unread.codes, bare_na), self._on_na)
        values = Labels(np.array([*lookup, -1], np.int32)[cells.unread.codes], tuple(levels))
        return ConvertedColumn(values, LevelEvidence(_unless_too_many(counts), bool(bare_na)), bad)

    def _note_spellings(self, spellings: dict[str, str]) -> None:
        pairs = (f"{quote_cell(a)} was read as {quote_cell(b)}" for a, b in spellings.items())
        self.note("spellings", f"{joined(pairs)}.")

    def _doubts_na(self, cells: ColumnCells) -> bool:
        reading = self.reading
        return not (cells.quotes_text or reading.missing_as_level or "NA" in reading.missing)

    def _is_missing(self, text: str, cell: str, cells: ColumnCells) -> bool:
        reading = self.reading
        if text and text in reading.missing:
            return True
        if reading.missing_as_level or text not in ("", "NA") or LITERAL_NA in cell:
            return False
        if (
            text
            and reading.is_ambiguous
            and not reading.detects_missing_codes
            and not cells.quotes_text
        ):
            return False
        if text:
            self.note(
                "NA",
                "NA was read as missing. If it is a level, use ",
                reader_option("missing_as_level", True),
                ".",
            )
        return True

    def _on_na(self, _: int) -> tuple[str, str]:
        return (
            Note(
                f"Column '{self.name}' has 'NA' among codes in capitals, where it is ambiguous,",
                kind="missing_code",
            ),
            Note(
                "If it marks a missing value, use ",
                reader_option("missing", ["NA"]),
                "; if it is a level, ",
                reader_option("missing_as_level", True),
                ".",
            ),
        )

    def _note_doubts(self, levels: list[str]) -> None:
        seen: dict[str, str] = {}
        for level in levels[:_MOST_LEVELS]:
            if (twin := seen.setdefault(_normalise(level).casefold(), level)) != level:
                self.note("twins", f"{quote_cell(twin)} and {quote_cell(level)} are two levels.")
                break
        shape = "" if self.reading.is_fixed else shape_of(levels[:_EXAMINED_LEVELS])
        if shape.count(VALUE) > 1 and WORDS in shape:
            word, value = (quote_cell(levels[shape.index(sort)]) for sort in (WORDS, VALUE))
            self.note("mixed", f"most cells are text, such as {word}, so {value} is a level too.")
