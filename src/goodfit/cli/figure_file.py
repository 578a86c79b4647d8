"""A figure, written to the path that a command was given."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from goodfit.data.identity import FileIdentity


def figure_format(to: str) -> str:
    """The one that the path's ending names."""
    from goodfit.render.figures.canvas import checked_format

    return checked_format(Path(to).suffix.removeprefix(".").lower() or to)


def write_figure(figure: Figure, to: str, inputs: Iterable[FileIdentity] = ()) -> None:
    from goodfit.data.writing import atomic_write
    from goodfit.render.figures.canvas import image_of

    image = image_of(figure, figure_format(to))
    with atomic_write(to, inputs) as target:
        target.write(image)
