"""What a family of curves is, and the data that it is fitted to."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.basis_input import SomeDistinct
from goodfit.design.model_frame import ModelFrame, build_model_frame
from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, Note, Option, RowError
from goodfit.estimators.curves.binning import bin_means, even_bin_means, merge_bins
from goodfit.estimators.nls_solution import NonlinearProblem
from goodfit.estimators.ols import solve_formula
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.estimators.solvers.subsample import Points, Subsample
from goodfit.formula.parser import parse_expression, parse_model
from goodfit.formula.syntax import Expr, bare, names_in
from goodfit.model.estimator import Estimator
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.reducers.fold import Adapted

NOT_POSITIVE = "not_positive"  # the kind of error for an x of 0 or less
STANDARD, LAB = "standard", "lab"  # the menus that can be ranked
POSITIVE = (0.0, math.inf)
_LARGE_ROWS = 400_000  # from which a pass costs more than a descent on `summary`


@dataclass(frozen=True, eq=False)
class _CurveProblem(NonlinearProblem):
    """It keeps its first pass, which a curve fitted as an equation asks for again."""

    _gathered: dict[tuple[Expr, ...], Subsample] = field(default_factory=dict, init=False)

    def gather(self, inputs: tuple[Expr, ...]) -> Subsample:
        if inputs not in self._gathered:
            self._gathered[inputs] = super().gather(inputs)
        return self._gathered[inputs]


class CurveData:
    """One response and one predictor. The families of a ranking share it, and its first pass."""

    def __init__(self, model: ModelSpec, source: Source, estimator: Estimator) -> None:
        if model.parsed.is_equation:
            raise GoodfitError(
                "A curve from the menu goes with a formula, such as 'y ~ x'. An equation, with =, "
                "is a curve already."
            )
        self.line: ModelFrame = model.model_frame(source)
        spec, design = self.line, self.line.design
        powers = [group.powers for group in design.column_groups]
        plain = powers == [(), ((0, 1),)] and not design.factors and design.bases[0].is_plain
        if not plain or design.offset is not None:
            raise GoodfitError(
                "A curve has one numeric predictor and no other terms, as in 'y ~ x'. For more, "
                "type the equation, as in 'y = a*exp(b*x) + c*z'.",
                kind="one_predictor",
            )
        self.x: Expr = design.bases[0].expression
        self.is_shared = False  # by several searches, which makes `summary` worth its pass
        self.label = design.bases[0].label
        self.shown = bare(parse_expression(self.label))
        self.setting: NonlinearProblem = _CurveProblem(
            spec.text,
            "curve",
            spec.response,
            spec.predictors,
            spec.row_filter,
            spec.source,
            spec.notes,
            estimator,
        )

    @cached_property
    def gathered(self) -> Subsample:
        return self.setting.gather((self.x,))

    @cached_property
    def condensed(self) -> Points:
        merged = merge_bins(self.summary) if self.is_shared and self.is_large else None
        return merged or bin_means(self.setting, self.x, self.gathered.points)

    @property
    def is_large(self) -> bool:
        """Whether it has a `summary`."""
        totals = self.gathered.totals
        span = totals.high[0] - totals.low[0]
        return bool(self.gathered.tally.used > _LARGE_ROWS and 0 < span < np.inf)

    @cached_property
    def summary(self) -> Points:
        """The means of fine bins, on which a curve's minimum is all but the table's."""
        totals = self.gathered.totals
        return even_bin_means(self.setting, self.x, totals.low[0], totals.high[0])

    @cached_property
    def distinct(self) -> int:
        """How many values x takes: in a large table, an estimate from the sample's repeats."""
        counts = np.unique(self.gathered.points.inputs[0], return_counts=True)[1]
        if self.gathered.whole:
            return len(counts)
        once, twice = (int(np.count_nonzero(counts == times)) for times in (1, 2))
        # Chao's estimate of the values that the sample missed.
        return min(len(counts) + once * (once - 1) // (2 * twice + 2), self.gathered.tally.used)

    def regression(self, terms: str, left: str = "{y}") -> Solution:
        return solve_formula(self.frame(terms, left), self.setting.estimator)

    def frame(self, terms: str, left: str = "{y}") -> ModelFrame:
        """A formula in {x} and {y}, on these rows."""
        spec = self.line
        if (terms, left) != ("{x}", "{y}"):
            x = f"I{self.label}" if self.label.startswith("(") else self.label
            text = f"{left} ~ {terms}".format(x=x, y=spec.response.label)
            made = build_model_frame(parse_model(text), spec.source)
            spec = replace(spec, response=made.response, design=made.design)
        return spec

    @property
    def lacks_logarithm(self) -> bool:
        return bool(self.gathered.totals.low[0] <= 0)

    def confirm_enough_values(self, family: Curve, fixed: int = 0) -> None:
        needed = len(family.letters) - fixed
        first_few = set(self.gathered.points.inputs[0, :100].tolist())
        if len(first_few) >= needed:
            return
        # Every row is asked, because a sample can miss the rare values.
        setting = self.setting
        fold = Adapted(partial(Rows.values, node=self.x), SomeDistinct(needed))
        if (found := len(fold_rows(setting.source, setting.row_filter, fold)[1])) < needed:
            raise self.too_few_values(family, found, fixed)

    def too_few_values(self, curve: Curve, distinct: int, fixed: int = 0) -> GoodfitError:
        return GoodfitError(
            f"{curve.subject} needs at least {len(curve.letters) - fixed} different values of "
            f"{self.label}, and the data has {distinct:,}.",
            " Add data, or choose a simpler curve.",
        )

    def not_positive(self, curve: Curve, error: RowError) -> RowError:
        remedy = Note(
            f"{curve.subject} needs {self.label} above 0.",
            " Leave out the rows where it is not, with ",
            Option("where"),
            " or ",
            Option("exclude"),
            ".",
        )
        problem = Note(error.problem, kind=NOT_POSITIVE)
        return RowError(problem, error.row, remedy, error.place)


class LogLine(NamedTuple):
    """A curve fitted as a line in ln y, with what a LogFit holds."""

    solution: Solution
    variance: float
    exponentiated: tuple[bool, ...]


@dataclass(frozen=True, kw_only=True)
class Curve(ABC):
    """`form` is an expression in x and the parameters, and `place` orders the menu.

    `derived` has expressions in the coefficients, by name. A curve with no `menu` is ranked only
    by name. `label` is its title, where the name will not do.
    """

    has_log_fit: ClassVar[bool] = False

    name: str
    form: str
    place: float = math.inf
    label: str = ""
    menu: str | None = STANDARD
    derived: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def subject(self) -> str:
        """How a refusal starts."""
        return f"The {self.name} curve"

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """In alphabetical order, but for the m of m*x + b."""
        names = set(names_in(parse_expression(self.form))) - {"x"}
        return tuple(sorted(names, key=lambda name: (name != "m", name)))

    @abstractmethod
    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution: ...

    def fit_log_line(self, data: CurveData) -> LogLine:
        raise GoodfitError(
            Option("log_fit"),
            f" is for the exponential and power curves, not for {self.name}. Leave it out.",
        )
