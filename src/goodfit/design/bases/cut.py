"""`cut(x, breaks)`: a factor of intervals, with R's labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from goodfit import limits
from goodfit.design.basis import InlineBasis, register
from goodfit.design.basis_input import BasisInput
from goodfit.design.intervals import Intervals
from goodfit.formula.arguments import flag_of, items_of, numbers_of, whole_number_of
from goodfit.formula.syntax import Expr, Number, SpotError, Text
from goodfit.formula.writing import ALL_DIGITS

_MARGIN = 1e-3  # the share of the range by which R moves the outer breaks outwards


@register
@dataclass(frozen=True)
class Cut(InlineBasis):
    """`count` intervals, which are of equal width unless the call gives `breaks`."""

    name = "cut"
    arguments = ("breaks", "labels", "include.lowest", "right", "dig.lab")
    kind = "text"

    count: int
    breaks: tuple[float, ...]
    labels: tuple[str, ...]
    include_lowest: bool
    right: bool
    digits: int

    @classmethod
    def from_arguments(cls, given: dict[str, Expr]) -> Cut:
        if "breaks" not in given:
            problem = "cut needs breaks, as in cut(x, c(0, 5, 10)), or a number of intervals."
            raise SpotError(problem, given["x"].span)
        node = given["breaks"]
        breaks = tuple(sorted(numbers_of(node)))
        count = len(breaks) - 1
        if len(breaks) < 2:
            subject = "The number of intervals"
            count, breaks = whole_number_of(node, subject, 2, limits.DESIGN_COLUMNS), ()
        if len(set(breaks)) < len(breaks):
            raise SpotError("A break is given twice. Remove one.", node.span)
        return cls(
            count,
            breaks,
            _given_labels(given["labels"], count) if "labels" in given else (),
            flag_of(given, "include.lowest", False),
            flag_of(given, "right", True),
            whole_number_of(given.get("dig.lab", Number(3)), "dig.lab", 1, ALL_DIGITS),
        )

    @property
    def is_learnt(self) -> bool:
        return bool(self.breaks)

    def learn(self, x: BasisInput) -> Cut:
        size, low, high = x.extent
        if not low < high:
            raise x.too_few_values(f"cut({x.label}, {self.count})", 2, min(size, 1))
        margin = (high - low) * _MARGIN
        inner = np.linspace(low, high, self.count + 1)[1:-1].tolist()
        return replace(self, breaks=(low - margin, *inner, high + margin))

    def write_out(self, x: Expr) -> Expr:
        labels = self.labels or self._interval_labels()
        return Intervals(self.breaks, labels, self.include_lowest, self.right).call(x)

    def _interval_labels(self) -> tuple[str, ...]:
        for digits in range(self.digits, ALL_DIGITS + 1):
            ends = [f"{end + 0.0:.{digits}g}".replace("inf", "Inf") for end in self.breaks]
            if len(set(ends)) == len(ends):
                break
        # R pads an infinity with the space that its sign would take.
        ends = [" Inf" if end == "Inf" else end for end in ends]
        labels = [f"({a},{b}]" if self.right else f"[{a},{b})" for a, b in pairwise(ends)]
        if self.include_lowest and self.right:
            labels[0] = f"[{labels[0][1:]}"
        elif self.include_lowest:
            labels[-1] = f"{labels[-1][:-1]}]"
        return tuple(labels)


def _given_labels(node: Expr, count: int) -> tuple[str, ...]:
    items = items_of(node)
    labels = tuple(dict.fromkeys(item.value for item in items if isinstance(item, Text)))
    if not len(items) == len(labels) == count:
        problem = f"labels needs {count} different names in quotes, one for each interval."
        raise SpotError(problem, node.span)
    return labels
