"""--plot: a figure written beside a command's table."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from goodfit.data.identity import FileIdentity


def write_figure(figure: Figure, to: str, inputs: Iterable[FileIdentity] = ()) -> None:
    """In the format that the path's ending names."""
    from goodfit.data.writing import atomic_write
    from goodfit.render.figures.canvas import image_of

    image = image_of(figure, Path(to).suffix.removeprefix(".").lower() or to)
    with atomic_write(to, inputs) as target:
        target.write(image)
