"""Logarithmic axes. Values of 0, such as a blank among doses, get a place of their own."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullFormatter

from goodfit.errors import GoodfitError, Option
from goodfit.numerics.arrays import Floats
from goodfit.render.typesetting import typeset_number

_MARGIN = 0.05
_FEW_DECADES = 2.5


def set_log_scale(ax: Axes, name: Literal["x", "y"], data: Floats, also: Floats) -> None:
    """With limits that hold the `data`, and `also` where it is within a factor of 3 of that."""
    positive = data[data > 0]
    if (data < 0).any() or not len(positive):
        raise GoodfitError(
            Option(f"log{name}"),
            f" needs values above 0, or 0, and this {name} goes down to "
            f"{data.min():g}. Leave it out.",
        )
    least, greatest = float(positive.min()), float(positive.max())
    shown = np.append(positive, also[also > 0].clip(least / 3, greatest * 3))
    low, high = float(shown.min()), float(shown.max())
    room, axis = max((high / low) ** _MARGIN, 1.02), ax.xaxis if name == "x" else ax.yaxis
    low, high = low / room, high * room
    steps = (1.0, 2.0, 5.0) if math.log10(high / low) < _FEW_DECADES else (1.0,)
    major, minor = (
        [tick for tick in LogLocator(subs=subs).tick_values(low, high) if low <= tick <= high]
        for subs in (steps, tuple(range(1, 10)))
    )
    is_plain = least >= 1e-4 and greatest < 1e6
    scale = ax.set_xscale if name == "x" else ax.set_yscale
    if len(positive) == len(data):
        scale("log")
    else:
        scale("symlog", linthresh=low, linscale=0.4)
        low, major = -low / 3, [0.0, *major]
    axis.set_major_locator(FixedLocator(major if len(major) > 1 else minor))
    axis.set_minor_locator(FixedLocator(minor))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick_label(value, is_plain)))
    axis.set_minor_formatter(NullFormatter())
    ax.set(**{f"{name}lim": (low, high)})


def _tick_label(value: float, is_plain: bool) -> str:
    if is_plain or not value:
        return typeset_number(f"{value:g}")
    return typeset_number(f"{value:.0e}").removeprefix("1×")
