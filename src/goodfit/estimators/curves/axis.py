"""x as a solver sees it, from 0 to 1, and x as the printed equation has it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from goodfit.design.evaluation import evaluate
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.expression_text import digits_for, substitute, text_of, without_rounding
from goodfit.estimators.nls_solution import Parameters, sums_of
from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.derivatives import program_of
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Binary, Call, Expr, Name, Number
from goodfit.formula.writing import ALL_DIGITS
from goodfit.model.equation_text import TEXTBOOK_DIGITS, origin_note
from goodfit.model.solution import Equation
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats

# From working values, and u = shift + scale·x, to the letters and their derivatives by the values.
Lettering: TypeAlias = Callable[[Floats, float, float], tuple[list[float], list[list[float]]]]

_USABLE = 1e100  # a letter's standard error must not overflow when it is squared
_ROWS = 256


class Origin(NamedTuple):
    """The equation is in (x − origin)/unit; a power's is in x/unit."""

    origin: float = 0.0
    unit: float = 1.0

    def of(self, x: Expr) -> Expr:
        if self.origin:
            x = Binary("-" if self.origin > 0 else "+", x, Number(abs(self.origin)))
        return x if self.unit == 1 else Binary("/", x, Number(self.unit))


class UnitAxis(NamedTuple):
    """u is (x − low)/span, or with `logged` ln(x/low)/span."""

    low: float
    high: float
    logged: bool = False

    @classmethod
    def of(cls, data: CurveData, logged: bool = False) -> UnitAxis:
        totals = data.gathered.totals
        return cls(float(totals.low[0]), float(totals.high[0]), logged)

    @property
    def span(self) -> float:
        return math.log(self.high / self.low) if self.logged else self.high - self.low

    def expression(self, x: Expr) -> Expr:
        if self.logged:
            return Binary("/", Call("log", (Origin(0, self.low).of(x),)), Number(self.span))
        return Origin(self.low, self.span).of(x)

    def standardised(self, points: Points) -> Points:
        x = points.inputs
        return points._replace(
            inputs=(np.log(x / self.low) if self.logged else x - self.low) / self.span
        )

    def placed(self, frame: Origin) -> tuple[float, float]:
        """The shift and the scale that give u from the frame's x, or from its logarithm."""
        if self.logged:
            return math.log(frame.unit / self.low) / self.span, 1 / self.span
        return (frame.origin - self.low) / self.span, frame.unit / self.span

    def first_origin(self) -> Origin:
        return Origin(_round(self.low, self.span))

    def frames(self, anchor: float) -> Iterator[Origin]:
        """The textbook's first. `anchor` is a u about which the letters are surely moderate."""
        yield Origin()
        if self.logged:
            ends = (self.low, self.high)
            yield from (Origin(0, _round(end, min(self.span, 1) * end)) for end in ends)
            return
        unit = float(f"1e{math.floor(math.log10(self.span))}")
        first = self.first_origin().origin
        yield from (Origin(first), Origin(0, unit), Origin(first, unit))
        for width in (self.span, self.span * 1e-6):
            last = _round(self.low + anchor * self.span, width)
            yield from (Origin(last), Origin(last, unit), Origin(last, unit * 1e-3))


class PrintedCurve(NamedTuple):
    letters: Parameters
    equation: Equation
    frame: Origin


def express_curve(
    family: Curve,
    data: CurveData,
    axis: UnitAxis,
    lettering: Callable[[float, float], tuple[list[float], list[list[float]]]],
    fitted: Callable[[Points], Floats],
    sums: Sums,
    anchor: float = 1.0,
) -> PrintedCurve:
    """The letters in the first frame where they reproduce `fitted`, a function of u."""
    points = data.gathered.points.thin(_ROWS)
    target = fitted(axis.standardised(points))
    program = program_of(parse_expression(family.form), family.letters)
    tried = []
    for frame in axis.frames(anchor):
        values, slopes = map(np.array, lettering(*axis.placed(frame)))
        x = {"x": (points.inputs[0] - frame.origin) / frame.unit}
        framed = points._replace(inputs=np.array([evaluate(node, x) for node in program.inputs]))
        values = without_rounding(program, values, framed) if data.gathered.whole else values
        digits = digits_for(program, values, framed, target, sums)
        sizes = np.abs(values[values != 0])
        moderate = ((sizes > 1 / _USABLE) & (sizes < _USABLE)).all()
        flaws = (not np.isfinite(values).all()) + (not moderate)
        tried.append((flaws, digits, frame, values, slopes))
        if moderate and digits <= TEXTBOOK_DIGITS:
            break
    else:
        tried.append(min(tried, key=lambda each: each[:2]))
    _, digits, frame, values, slopes = tried[-1]
    form, names = in_x(family.form, family.letters, frame.of(data.shown), data)
    right = text_of(form, names, values, digits)
    text = f"{data.setting.response.label} = {right}"
    return PrintedCurve(
        Parameters(family.letters, values, slopes), framed_as(text, data, axis, frame), frame
    )


def in_x(
    form: str, names: tuple[str, ...], x: Expr, data: CurveData
) -> tuple[Expr, tuple[str, ...]]:
    """`form` with `x` in place of its variable, and parameters renamed so that none is a column."""
    own = names
    while data.setting.predictors.keys() & own:
        own = tuple(f"{name}_" for name in own)
    return _rewrite(form, names, own, x), own


@lru_cache(maxsize=128)
def _rewrite(form: str, names: tuple[str, ...], own: tuple[str, ...], x: Expr) -> Expr:
    meanings: dict[str, Expr] = dict(zip(names, map(Name, own), strict=True))
    return substitute(parse_expression(form), meanings | {"x": x, "u": x})


def line_letters(
    values: Floats, shift: float, scale: float
) -> tuple[list[float], list[list[float]]]:
    """The m and b of m·x + b, from p + k·u."""
    p, k = values
    return [k * scale, p + k * shift], [[0, scale], [1, shift]]


def sums_at(
    form: str, values: Floats, data: CurveData, axis: UnitAxis
) -> tuple[Expr, tuple[str, ...], Sums]:
    """A form in p, k and u that needs no search: its expression in x, its names, and its sums."""
    program, gathered = program_of(parse_expression(form), ("p", "k")), data.gathered
    expression, names = in_x(form, program.parameters, axis.expression(data.x), data)
    points = axis.standardised(gathered.points)
    objective = data.setting.objective(gathered, expression, names, program, points, values)
    return expression, names, sums_of(gathered, objective.at(values), len(names))


def framed_as(text: str, data: CurveData, axis: UnitAxis, frame: Origin) -> Equation:
    origin = frame.unit if axis.logged and frame.unit != 1 else frame.origin
    notes = [origin_note(data.label, origin)] if origin else []
    if frame.unit != 1 and not axis.logged:
        notes.append(
            f"The equation counts {data.label} in units of {frame.unit:g}, because its usual form "
            "cannot reproduce the fit on this scale."
        )
    return Equation(text, origin or math.nan, tuple(notes))


def _round(value: float, width: float) -> float:
    """The shortest number within a hundredth of `width` of `value`."""
    shorter = (float(f"{value:.{digits}g}") for digits in range(1, ALL_DIGITS))
    return next((each for each in shorter if abs(each - value) <= width / 100), value)
