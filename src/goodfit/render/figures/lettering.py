"""Words on a figure. All pass through `_set_literal`, so that a user's text is shown as typed."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.transforms import Transform, offset_copy

from goodfit.errors import counted
from goodfit.render.figures.canvas import Canvas
from goodfit.render.formats.characters import visible
from goodfit.render.typesetting import terms_of, with_caret

TITLE, BODY, SMALL = 13.0, 10.5, 9.5
MUTED = 0.72  # an opacity, which suits a dark background too
_BUNDLED_FONT = "DejaVu Sans"
_LETTER_WIDTH = 0.55  # in ems
_EQUATION_LINES, _STATEMENT_LINES = 3, 4
SEPARATOR = "  ·  "
_SUPERSCRIPT_OPEN, _SUPERSCRIPT_CLOSE = r"$^{\mathregular{", "}}$"


def set_text(artist: Text, words: str, most: int = 90) -> Text:
    """`words` on one line, cut short past `most` characters."""
    return _set_literal(artist, shorten(words, most))


def shorten(words: str, most: int) -> str:
    words = visible(words)
    # Names often differ only at their ends, and keep their units there.
    end = most // 3
    return words if len(words) <= most else f"{words[: most - end - 1]}…{words[len(words) - end :]}"


def named_ticks(
    axis: Axis, places: Sequence[float], names: Sequence[str], most: int, wrap: int = 0
) -> None:
    lines = [textwrap.wrap(shorten(name, most), wrap or most + 1) for name in names]
    axis.set_ticks(places, ["\n".join(each) for each in lines])
    for tick, each in zip(axis.get_major_ticks(), lines, strict=True):
        for label in (tick.label1, tick.label2):
            _set_literal(label, *each)


def heading(ax: Axes, title: str, subtitle: str | Sequence[str] = "", size: float = TITLE) -> Text:
    """A title at the left, and under it quieter lines, each wrapped to the axes' width."""
    parts = [subtitle] if isinstance(subtitle, str) else subtitle
    lines = [line for part in parts for line in _wrap(part, _line_capacity(ax, SMALL))]
    if lines:
        above = offset_copy(ax.transAxes, ax.figure.figure, y=7, units="points")
        _set_literal(
            ax.text(0, 1, "", transform=above, va="bottom", size=SMALL, alpha=MUTED), *lines
        )
    artist = ax.set_title("", loc="left", y=1, size=size, pad=11 + 1.25 * SMALL * len(lines))
    return _set_literal(artist, *_wrap(title, _line_capacity(ax, size)))


def statement_lines(ax: Axes, statements: Sequence[str]) -> list[str]:
    """Short statements side by side, on a few lines that break only between them."""
    lines: list[str] = []
    for statement in statements:
        if lines and len(lines[-1] + statement) + len(SEPARATOR) <= _line_capacity(ax, SMALL):
            lines[-1] += SEPARATOR + statement
        elif len(lines) == _STATEMENT_LINES:
            return [*lines, "…"]
        else:
            lines.append(statement)
    return lines


def equation_heading(ax: Axes, equation: str, subtitle: str | Sequence[str]) -> None:
    # Matplotlib's maths has no font fallback, and takes $ and \ for its own.
    safe = equation.isascii() and equation.isprintable() and not set(equation) & set("$\\")
    terms = terms_of(equation, _in_maths if safe else with_caret)
    broken = max(map(_length, terms)) > _line_capacity(ax, BODY)
    if broken:
        safe, width = False, _line_capacity(ax, BODY) - 4
        terms = [part for term in terms_of(equation) for part in textwrap.wrap(term, width)]
    size = TITLE if _length(" ".join(terms)) <= 0.95 * _line_capacity(ax, TITLE) else BODY
    lines = _pack_terms(terms, _line_capacity(ax, size), counting=not broken)
    title = _set_literal(heading(ax, "", subtitle, size), *lines)
    title.set_parse_math(safe)


def headline(canvas: Canvas, title: str, caption: str = "") -> None:
    """Above and below all the panels of a figure of our own."""
    if not canvas.own:
        return
    figure = canvas.figure
    points = 72 * figure.get_figwidth() - 30
    _set_literal(
        figure.suptitle("", size=TITLE + 1.5), *_wrap(title, _characters_in(points, TITLE + 1.5))
    )
    if caption:
        lines = _wrap(caption, _characters_in(points, SMALL))
        _set_literal(figure.supxlabel("", size=SMALL, alpha=MUTED), *lines)


def legend_below(
    ax: Axes, entries: Sequence[tuple[Artist, str]], longest: int = 40, handle: float = 1.6
) -> None:
    """Under the axes, where it can hide no point, and read along its rows.

    In a figure with no layout engine to make room there, it goes in the emptiest place inside.
    """
    labels = [shorten(label, longest) for _, label in entries]

    def width(columns: int) -> float:
        return sum(
            0.94 * max(map(len, labels[start::columns])) + 2.5 + 1.9 * handle
            for start in range(columns)
        )

    counts = (-(-len(labels) // rows) for rows in range(1, len(labels)))
    columns = next((count for count in counts if width(count) <= _line_capacity(ax, SMALL) + 3), 1)
    place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "frameon": False}
    place["bbox_transform"] = _legend_transform(ax)
    if ax.figure.figure.get_layout_engine() is None:
        place, columns = {"loc": "best", "edgecolor": "none"}, 1
    order = sorted(range(len(labels)), key=lambda index: index % columns)
    labels = [labels[index] for index in order]
    legend = ax.legend(
        [entries[index][0] for index in order],
        ["-"] * len(labels),
        ncols=columns,
        fontsize=SMALL,
        handlelength=handle,
        handletextpad=0.6,
        columnspacing=1.3,
        **place,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        _set_literal(text, label)


def _legend_transform(ax: Axes) -> Transform:
    def extra(label: Text) -> float:
        """The tick label's height past that of one level line, in ems."""
        words, slant = label.get_text(), math.sin(math.radians(label.get_rotation()))
        return _LETTER_WIDTH * len(words) * slant + 1.2 * words.count("\n")

    drop = 32 + SMALL * max(map(extra, ax.get_xticklabels()), default=0)
    return offset_copy(ax.transAxes, ax.figure.figure, y=-drop, units="points")


def _set_literal(artist: Text, *lines: str) -> Text:
    words = "\n".join(lines)
    artist.set(text=words, parse_math=False, usetex=False)
    if not words.isascii():
        unusual = "".join(sorted(set(words) - {"\n"}))
        families = [*rcParams["font.family"], *_families_for(unusual)]
        artist.set_fontfamily(list(dict.fromkeys(families)))
    return artist


@lru_cache(maxsize=256)
def _families_for(characters: str) -> tuple[str, ...]:
    """Installed fonts that between them have these characters."""
    lacking = set(characters)
    families: list[str] = []
    fonts = font_manager.fontManager.ttflist
    upright = [f for f in fonts if f.style == "normal" and f.weight in (400, "normal")]
    for font in sorted(
        upright, key=lambda f: (f.name != _BUNDLED_FONT, "Sans" not in f.name, f.name)
    ):
        if not lacking:
            break
        if font.name.startswith("Last Resort"):
            continue  # It has a box for every character.
        try:
            face = font_manager.get_font(font.fname)
        except (OSError, RuntimeError):
            continue  # Matplotlib's list outlives a font that is removed.
        if has := {character for character in lacking if face.get_char_index(ord(character))}:
            families.append(font.name)
            lacking -= has
    return tuple(families)


def _in_maths(exponent: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.−+·/()×⁻⁰¹²³⁴-⁹]+", exponent):
        return with_caret(exponent)
    # Braces keep Matplotlib from spacing the signs out.
    return (
        _SUPERSCRIPT_OPEN
        + re.sub("([−+·×])", r"{\1}", exponent).replace("_", r"\_")
        + _SUPERSCRIPT_CLOSE
    )


def _length(line: str) -> int:
    return len(line.replace(_SUPERSCRIPT_OPEN, "").replace(_SUPERSCRIPT_CLOSE, ""))


def points_across(ax: Axes) -> float:
    return float(72 * ax.bbox.width / ax.figure.figure.dpi)


def _line_capacity(ax: Axes, size: float) -> int:
    """How many characters fit across the axes."""
    return _characters_in(points_across(ax), size)


def _characters_in(points: float, size: float) -> int:
    return max(int(points / (_LETTER_WIDTH * size)), 12)


def _wrap(words: str, room: int) -> list[str]:
    return textwrap.wrap(visible(words), room, max_lines=4, placeholder=" …")


def _pack_terms(terms: list[str], room: int, counting: bool) -> list[str]:
    lines: list[str] = []
    for index, term in enumerate(terms):
        last = len(lines) == _EQUATION_LINES
        reserve = 20 if last and index < len(terms) - 1 else 0
        if lines and _length(lines[-1] + term) + reserve < 0.97 * room:
            lines[-1] += f" {term}"
        elif last:
            lines[-1] += f" + … ({counted(len(terms) - index, 'more term')})" if counting else " …"
            break
        else:
            lines.append(f"    {term}" if lines else term)
    return lines
