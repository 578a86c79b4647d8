"""The numbers, dates or levels along an axis."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.ticker import Formatter, MaxNLocator, ScalarFormatter

from goodfit.render.figures.lettering import SMALL, named_ticks, points_across
from goodfit.render.typesetting import typeset_number

_NARROWEST_WRAP, _NARROWEST_SLANT = 11, 18  # in characters, and in points


class _SharedFactorFormatter(ScalarFormatter):
    """On the x axis long numbers would collide, so they share a factor: ×10⁹ and not 1e9."""

    def __init__(self) -> None:
        super().__init__(useMathText=False, usetex=False)
        self.set_powerlimits((-5, 7))

    def get_offset(self) -> str:
        text = re.sub("^1(?=e)", "", super().get_offset().replace("−", "-"))
        return re.sub(r"-?[\d.]*e-?\d+", lambda found: typeset_number(found[0]), text)


class _FullNumberFormatter(Formatter):
    """Each number in full, because a shared factor would sit where the subtitle is."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return typeset_number(f"{x:.12g}")

    def format_ticks(self, values: list[float]) -> list[str]:
        values = list(map(float, values))
        if len(set(values)) < 2:
            return [self(value) for value in values]
        step, largest = float(np.diff(np.unique(values)).min()), max(map(abs, values))
        # The place of the last digit: the first at which every tick is shown as it is.
        last = math.floor(math.log10(step)) + 1
        while any(abs(round(value, -last) - value) > step / 1000 for value in values):
            last -= 1
        values = [round(value, -last) + 0.0 for value in values]
        if last >= 7 or largest < 1e-4:
            texts = (np.format_float_scientific(value, 12, trim="-") for value in values)
            return [
                typeset_number(text.replace(".e", "e")) if float(text) else "0" for text in texts
            ]
        grouping = "," if largest >= 10_000 else ""
        return [typeset_number(f"{value:{grouping}.{max(-last, 0)}f}") for value in values]


def number_ticks(ax: Axes) -> None:
    for axis, formatter in (
        (ax.xaxis, _SharedFactorFormatter()),
        (ax.yaxis, _FullNumberFormatter()),
    ):
        if axis.get_scale() == "linear":
            axis.set_major_formatter(formatter)
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))


def date_ticks(ax: Axes) -> None:
    locator = dates.AutoDateLocator(minticks=3, maxticks=8, tz="UTC")  # type: ignore[no-untyped-call]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, tz="UTC", usetex=False))  # type: ignore[no-untyped-call]


def level_ticks(ax: Axes, levels: Sequence[str]) -> None:
    """Names that do not fit side by side are wrapped, or failing that turned."""
    points = points_across(ax) / len(levels)
    room = int(points / (0.6 * SMALL))
    ax.xaxis.grid(False)
    if room >= min(max(map(len, levels)), _NARROWEST_WRAP):
        named_ticks(ax.xaxis, range(len(levels)), levels, 3 * room, wrap=max(room, 1))
        return
    named_ticks(ax.xaxis, range(len(levels)), levels, 24)
    angle, anchor = (40, "top") if points > _NARROWEST_SLANT else (90, "center")
    for label in ax.get_xticklabels():
        label.set(rotation=angle, ha="right", va=anchor, rotation_mode="anchor")
        label.set_fontsize(min(SMALL, max(0.75 * points, 4)))
