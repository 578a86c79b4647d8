"""What the figures for several predictors share."""

from __future__ import annotations

from goodfit.errors import counted
from goodfit.render.figures.canvas import Canvas, TargetAxes, grid_for

_HEADLINE_AND_CAPTION = 0.8  # inches
_LINK_LABELS = {"identity": "{}", "logit": "log odds of {}", "log": "log of mean {}"}


def panels_for(ax: TargetAxes, count: int, taller: float = 0) -> Canvas:
    """A figure about as wide as a page, however many panels it has. `taller` is in inches."""
    width, height = (6.4, 4.2) if count == 1 else (4.4, 3.4) if count in (2, 4) else (3.4, 2.9)
    return grid_for(ax, (width, height + taller), count, _HEADLINE_AND_CAPTION)


def on_link(response: str, link: str) -> str:
    return _LINK_LABELS.get(link, f"{{}} ({link} scale)").format(response)


def selection(shown: int, out_of: int, noun: str) -> str:
    """A sentence, after a space, if the figure leaves some out."""
    if shown == out_of:
        return ""
    return f" Shown: {shown} of {counted(out_of, noun)}, picked by the size of t."
