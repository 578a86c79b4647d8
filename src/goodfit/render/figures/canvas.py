"""A figure of our own or the caller's axes to draw in, and a figure as a file's bytes."""

from __future__ import annotations

import io
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec, GridSpecBase, SubplotParams
from numpy.typing import NDArray

from goodfit.errors import GoodfitError, Option, suggestion

FORMATS = ("png", "svg", "pdf")
_SCREEN_DPI, FILE_DPI = 100, 200
FEWEST_DPI, MOST_DPI = 30, 1200
# A file that is made again should not differ by its date.
_METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}

# Where to draw: a new figure for None, one axes, or one for each panel, as `plt.subplots` gives.
TargetAxes = Axes | Sequence[Axes] | NDArray[np.object_] | None


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook, where a plain one needs pyplot to."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return image_of(self, "png"), {"width": round(self.get_figwidth() * _SCREEN_DPI)}


class Canvas(NamedTuple):
    """`own` is true for a figure that we made. Only that is given a headline and a caption."""

    figure: Figure
    axes: list[Axes]
    own: bool


def canvas_for(
    ax: TargetAxes,
    size: tuple[float, float],
    count: int = 1,
    columns: int = 1,
    heights: Sequence[float] | None = None,
) -> Canvas:
    """`ax` is None, an axes for each panel, or one axes whose room the panels then share."""
    rows = -(-count // columns)
    if ax is None:
        # The margins start near those that the layout will find: titles are wrapped to them.
        margins = SubplotParams(left=0.8 / size[0], right=1 - 0.15 / size[0], wspace=0.17)
        figure = NotebookFigure(figsize=size, dpi=_SCREEN_DPI, subplotpars=margins)
        FigureCanvasAgg(figure)
        figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.09)
        grid = figure.add_gridspec(rows, columns, height_ratios=heights)
        panels = [figure.add_subplot(grid[index]) for index in range(count)]
        for each in panels:
            each.set_title("", y=1)  # To place a title itself, Matplotlib measures every tick.
        return Canvas(figure, panels, True)
    axes = list(np.array(ax, dtype=object).flat)
    if len(axes) not in (1, count) or not all(isinstance(each, Axes) for each in axes):
        several = f", or {count} of them: one for each panel" if count > 1 else ""
        raise GoodfitError(
            Option("ax"), f" is one Matplotlib axes{several}. Leave it out for a new figure."
        )
    if len(axes) < count:
        axes = _split_axes(axes[0], count, rows, columns, heights)
    return Canvas(cast(Figure, axes[0].figure.figure), axes, False)


def grid_for(ax: TargetAxes, panel: tuple[float, float], count: int, more: float = 0) -> Canvas:
    """For `count` panels of this size, up to three across, and `more` inches of height."""
    columns = 2 if count == 4 else min(count, 3)
    size = panel[0] * columns, panel[1] * -(-count // columns) + more
    return canvas_for(ax, size, count, columns)


def image_of(figure: Figure, format: str, dpi: float = FILE_DPI) -> bytes:
    if not isinstance(dpi, Real) or not FEWEST_DPI <= float(dpi) <= MOST_DPI:
        raise GoodfitError(
            Option("dpi"), f" is {dpi!r}. Give a number from {FEWEST_DPI} to {MOST_DPI}."
        )
    file = io.BytesIO()
    figure.savefig(file, format=checked_format(format), dpi=dpi, metadata=_METADATA.get(format))
    return file.getvalue()


def svg_of(figure: Figure, dpi: float) -> bytes:
    """For a figure with no further use. It is drawn once, where savefig would draw it twice."""
    from matplotlib.backends.backend_svg import FigureCanvasSVG

    file = io.BytesIO()
    figure.set_dpi(dpi)
    FigureCanvasSVG(figure).print_svg(file, metadata=_METADATA["svg"])  # type: ignore[no-untyped-call]
    return file.getvalue()


def checked_format(format: str) -> str:
    if format not in FORMATS:
        hint = suggestion(str(format), FORMATS, "formats")
        raise GoodfitError(f"A figure cannot be written as '{format}'. {hint}")
    return format


def _split_axes(
    ax: Axes, count: int, rows: int, columns: int, heights: Sequence[float] | None
) -> list[Axes]:
    # A layout engine makes room for the labels itself.
    gaps = {} if ax.figure.figure.get_constrained_layout() else {"wspace": 0.3, "hspace": 0.6}
    if (place := ax.get_subplotspec()) is not None:
        grid: GridSpecBase = place.subgridspec(rows, columns, height_ratios=heights, **gaps)
    else:
        left, bottom, right, top = ax.get_position().extents
        grid = GridSpec(rows, columns, None, left, bottom, right, top, 0.3, 0.6, None, heights)
    ax.set_subplotspec(grid[0])
    return [ax, *(ax.figure.add_subplot(grid[index]) for index in range(1, count))]
