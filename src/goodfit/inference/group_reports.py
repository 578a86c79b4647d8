"""What `fit_groups` adds to each group's coefficients: derived values and limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from goodfit.errors import GoodfitError, Option
from goodfit.estimators.grouped.robust_errors import Correction, correction_of
from goodfit.estimators.grouped.table import NamedTests
from goodfit.formula.syntax import Expr, Name, bare
from goodfit.inference.derive import declared_by, declared_values, linearised, read_expressions
from goodfit.model.delta_method import Linearised
from goodfit.model.residuals import FittedModel
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import checked_level


class GroupReport:
    """`confint` is False, True for each fit's default limits, or their method."""

    def __init__(
        self, spec: ModelSpec, expressions: Sequence[str], confint: bool | str, level: float
    ) -> None:
        if confint not in (False, True, "profile", "wald"):
            raise GoodfitError(Option("confint"), " is True, 'profile' or 'wald'.")
        self.level = checked_level(level) if confint else None
        is_classical = correction_of(spec) == Correction()
        self.may_profile = confint == "profile" or (confint is True and is_classical)
        self._method = confint if isinstance(confint, str) else None
        self._declared, self._expressions = declared_by(spec.curve), expressions
        self.derives = bool(self._declared or expressions)
        self._functions = cache(self._read)
        self._read_once: set[str] = set()
        self.has_profiled = False
        self._faults: dict[str, GoodfitError] = {}

    def limits(self, fitted: FittedModel) -> tuple[Floats, Floats]:
        from goodfit.inference.profile import coefficient_limits

        limits = coefficient_limits(fitted.solution, fitted, self.level or 0.95, self._method)
        self.has_profiled |= limits.method == "profile"
        return limits[:2]

    def of_one(self, fitted: FittedModel) -> Iterator[NamedTests]:
        return self.of_many(linearised(fitted.solution)) if self.derives else iter(())

    def of_many(self, fits: Linearised) -> Iterator[NamedTests]:
        for name, node in self._functions(tuple(fits.names)):
            yield name, fits.tests(node, self.level or 0.95)

    def confirm(self) -> None:
        """A group may lack a level's coefficient. If every group does, the name is wrong."""
        for text, fault in self._faults.items():
            if text not in self._read_once:
                raise fault

    def _read(self, names: tuple[str, ...]) -> list[tuple[str, Expr]]:
        readable: list[str] = []
        for text in self._expressions:
            try:
                _check_labels(read_expressions([*readable, text], names, self._declared), names)
                readable.append(text)
            except GoodfitError as error:
                self._faults[text] = error
        self._read_once.update(readable)
        functions = declared_values(names, self._declared)
        functions += read_expressions(readable, names, self._declared)
        return [(name, node) for name, node in functions if name not in names]


def _check_labels(functions: Sequence[tuple[str, Expr]], coefficients: Sequence[str]) -> None:
    for name, node in functions:
        if name in coefficients and bare(node) != Name(name):
            raise GoodfitError(
                f"'{name}' is a coefficient, and has its own column. Choose another name in ",
                Option("derive"),
                ".",
            )
