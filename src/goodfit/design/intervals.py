"""Numbers sorted into labelled intervals: a call of `cut` with every argument written out."""

from __future__ import annotations

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from goodfit.formula.arguments import constant_node, items_of, numbers_of
from goodfit.formula.syntax import Binary, Call, Expr, Logical, Number, Text
from goodfit.numerics.arrays import Numbers
from goodfit.reducers.block import Labels


class Intervals(NamedTuple):
    """Each is closed on the `right`, or else on the left. `include_lowest` closes both ends."""

    breaks: tuple[float, ...]
    labels: tuple[str, ...]
    include_lowest: bool
    right: bool

    @classmethod
    def of(cls, node: Expr) -> Intervals | None:
        """The inverse of `call`. None for any other expression."""
        match node:
            case Call("cut", (_, breaks, labels, Logical(include_lowest), Logical(right))):
                texts = tuple(item.value for item in items_of(labels) if isinstance(item, Text))
                return cls(numbers_of(breaks), texts, include_lowest, right)
        return None

    def call(self, x: Expr) -> Call:
        breaks = Call("c", tuple(map(constant_node, self.breaks)))
        labels = Call("c", tuple(map(Text, self.labels)))
        return Call("cut", (x, breaks, labels, Logical(self.include_lowest), Logical(self.right)))

    def classify(self, x: Numbers) -> Labels:
        """A value in no interval is missing. Narrow floats are compared in their own type."""
        x = np.atleast_1d(x)
        breaks = np.array(self.breaks, x.dtype)
        codes = breaks.searchsorted(x, side="left" if self.right else "right") - 1
        codes[codes == len(self.labels)] = -1
        if self.include_lowest and self.right:
            codes[x == breaks[0]] = 0
        elif self.include_lowest:
            codes[x == breaks[-1]] = len(self.labels) - 1
        return Labels(codes, self.labels)

    def condition(self, x: Expr, label: str) -> Expr:
        """The test for one interval, such as `x > 2 & x <= 5`."""
        index = self.labels.index(label)
        has_low = not self.right or (self.include_lowest and index == 0)
        has_high = self.right or (self.include_lowest and label == self.labels[-1])
        signs = ">=" if has_low else ">", "<=" if has_high else "<"
        ends = zip(signs, self.breaks[index : index + 2], strict=True)
        tests: list[Expr] = [Binary(s, x, Number(end)) for s, end in ends if math.isfinite(end)]
        return reduce(lambda a, b: Binary("&", a, b), tests) if tests else Logical(True)
