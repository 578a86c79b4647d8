"""`scale(x)`: x less its mean, over its standard deviation."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from goodfit.design.bases.poly import learn_polynomials
from goodfit.design.basis import InlineBasis, register
from goodfit.design.basis_input import BasisInput
from goodfit.formula.arguments import flag_of
from goodfit.formula.syntax import Binary, Expr, Number, deparse


@register
@dataclass(frozen=True)
class Scale(InlineBasis):
    """The mean is the sum of `mean_parts`, since far from zero it needs more than one double."""

    name = "scale"
    arguments = ("center", "scale")

    center: bool
    scale: bool
    mean_parts: tuple[float, ...] = ()
    divisor: float = 1.0

    @classmethod
    def from_arguments(cls, given: dict[str, Expr]) -> Scale:
        return cls(flag_of(given, "center", True), flag_of(given, "scale", True))

    def learn(self, x: BasisInput) -> Scale:
        line = learn_polynomials(x, 1, f"scale({x.label})")
        count, squares = line.squares[0], line.squares[1] * line.spread**2
        mean_parts = line.centre, line.alphas[0] * line.spread
        if not self.center:  # R then divides by the root mean square
            squares += count * sum(mean_parts) ** 2
        return replace(self, mean_parts=mean_parts, divisor=math.sqrt(squares / (count - 1)))

    def write_out(self, x: Expr) -> Expr:
        if self.center:
            for part in self.mean_parts:
                x = Binary("-", x, Number(part))
        return Binary("/", x, Number(self.divisor)) if self.scale else x

    def notes(self, x: Expr) -> list[str]:
        rounded = replace(self, mean_parts=(sum(self.mean_parts),))
        return [f"scale({deparse(x)}) is {deparse(rounded.write_out(x))}."]
