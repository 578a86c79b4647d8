"""Squares that are square on the screen, whatever the axes' size, shape and units."""

from __future__ import annotations

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PolyCollection
from numpy.typing import NDArray

from goodfit.numerics.arrays import Floats


class TrueSquares(PolyCollection):
    """One side of each runs from (x, low) to (x, high). The width is found anew at each draw.

    A square lies to the right where `rightwards`, unless there is more room for it on the left.
    """

    def __init__(
        self, x: Floats, ends: tuple[Floats, Floats], rightwards: NDArray[np.bool_]
    ) -> None:
        super().__init__([])
        self._sides = [np.column_stack([x, end]) for end in ends]
        self._rightwards = rightwards

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, renderer: RendererBase) -> None:
        self.square_up()
        super().draw(renderer)

    def square_up(self) -> None:
        assert self.axes is not None
        to_screen, box = self.axes.transData, self.axes.bbox
        first, second = map(to_screen.transform, self._sides)
        side = np.abs(second[:, 1] - first[:, 1])
        right_room, left_room = box.x1 - first[:, 0], first[:, 0] - box.x0
        cramped = np.where(self._rightwards, right_room, left_room) < side
        rightwards = np.where(cramped, right_room > left_room, self._rightwards)
        left = first[:, 0] - np.where(rightwards, 0, side)
        # One that fits on neither side slides along, so that all its area is seen.
        left = np.maximum(np.minimum(left, box.x1 - side), box.x0)
        across = np.column_stack([left, left + side, left + side, left])
        up = np.column_stack([first[:, 1], first[:, 1], second[:, 1], second[:, 1]])
        corners = to_screen.inverted().transform(np.column_stack([across.ravel(), up.ravel()]))
        self.set_verts(list(corners.reshape(-1, 4, 2)))
