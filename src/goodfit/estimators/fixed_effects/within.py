"""The within transformation: a model's columns, less the absorbed factors' effects on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from goodfit.design.design_matrix import ColumnGroup, Design
from goodfit.design.rows import Rows
from goodfit.design.schema import Schema
from goodfit.design.serialization import Data
from goodfit.estimators.fixed_effects.levels import AbsorbedFactor
from goodfit.estimators.fixed_effects.projection import Projection
from goodfit.estimators.solvers.normal_equations import GramColumns
from goodfit.formula.syntax import quoted
from goodfit.model.linear_predictor import LinearPredictor
from goodfit.model.saved_values import array_from
from goodfit.model.solution import MEAN_FUNCTIONS, Equation, MeanFunction, Solution
from goodfit.numerics.arrays import Floats, Integers, empty_aligned
from goodfit.reducers.matrix import Coded, Matrix

_NOT_NULL = 1e-5  # of a sum of null effects, each of which is about 1
_ROUNDING = 1e-11


class DenseDesign(Design):
    """Demeaned indicators are no longer sparse, so no group of columns is held as codes."""

    @classmethod
    def of(cls, design: Design) -> DenseDesign:
        return cls(*(getattr(design, field.name) for field in fields(design)))

    @cached_property
    def dense_groups(self) -> tuple[ColumnGroup, ...]:
        return self.column_groups

    @cached_property
    def coded_groups(self) -> tuple[ColumnGroup, ...]:
        return ()


def without_intercept(design: Design) -> Design:
    """The other columns, still coded as they are beside an intercept."""

    def renumber(part: Any) -> Any:
        return part._replace(columns=tuple(column - 1 for column in part.columns))

    return replace(
        design,
        names=design.names[1:],
        terms=tuple(map(renumber, design.terms)),
        column_groups=tuple(map(renumber, design.column_groups[1:])),
        intercept=False,
    )


@dataclass(frozen=True, eq=False)
class Demeaning:
    """For the columns after the intercept, and then the target.

    `shifts` come off first, so that `effects` are small. Those have shape (columns, levels).
    """

    factors: Sequence[AbsorbedFactor]
    shifts: Floats
    effects: Sequence[Floats]

    def __post_init__(self) -> None:
        # For each block, `take` would copy the whole of a row that is not contiguous.
        object.__setattr__(self, "effects", list(map(np.ascontiguousarray, self.effects)))

    def codes(self, rows: Rows) -> list[Integers]:
        return [factor.codes(rows) for factor in self.factors]

    def subtract(self, columns: Any, codes: Sequence[Integers], first: int = 0) -> None:
        """In place, from as many of the columns as there are rows of `columns` after `first`."""
        for at, shift in enumerate(self.shifts[: len(columns) - first].tolist()):
            if shift:
                columns[first + at] -= shift
            for effects, levels in zip(self.effects, codes, strict=True):
                columns[first + at] -= effects[at].take(levels, mode="clip")


@dataclass(frozen=True, eq=False)
class WithinColumns(GramColumns):
    """What the least-squares driver multiplies. The constant is orthogonal to the rest."""

    demeaning: Demeaning

    def of(self, rows: Rows, precise: bool = False) -> tuple[Any, tuple[Coded, ...]]:
        codes = self.demeaning.codes(rows)
        dense, coded = super().of(rows, precise)
        self.demeaning.subtract(dense, codes, first=1)
        return dense, coded

    def varying(self, rows: Rows) -> Floats:
        """The columns after the constant, and the target."""
        return np.asarray(self.of(rows)[0][1 : self.dense_target + 1])

    @cached_property
    def _plain(self) -> None:
        """`rows.table` holds the factors too, so it is never the matrix itself."""
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class WithinPredictor(LinearPredictor):
    """A linear predictor in the demeaned columns, plus the absorbed effects on the target.

    `magnitudes` are the columns' root mean squares before demeaning, which set their rounding.
    `projection` gives the effects' variances, where those can be had.
    """

    name = "within"

    demeaning: Demeaning
    magnitudes: Floats
    null_effects: Sequence[Floats] | None
    projection: Projection | None

    def label_columns(self) -> tuple[str, ...]:
        return (*super().label_columns(), *(factor.name for factor in self.demeaning.factors))

    def matrix(self, rows: Rows) -> Matrix:
        return self._matrix(rows, self.demeaning.codes(rows))

    def _matrix(self, rows: Rows, codes: Sequence[Integers]) -> Matrix:
        dense = empty_aligned(len(self.kept), rows.size)
        self.design.fill(rows, dense)
        self.demeaning.subtract(dense, codes)
        return Matrix.of(dense)

    def at(self, rows: Rows) -> tuple[Floats, Callable[[], Matrix]]:
        """NaN where the data does not determine the sum of a row's effects."""
        codes = self.demeaning.codes(rows)
        matrix = self._matrix(rows, codes)
        values = matrix.times(self.coefficients)
        for effects, levels in zip(self.demeaning.effects, codes, strict=True):
            values += effects[-1].take(levels, mode="clip")
            if not rows.strict:
                values[levels < 0] = np.nan
        if self.design.offset is not None:
            values += rows.values(self.design.offset)
        if self.null_effects is not None:
            null = sum(each[at] for each, at in zip(self.null_effects, codes, strict=True))
            values[np.abs(null) > _NOT_NULL] = np.nan
        return values, lambda: matrix

    def absorbed_variances(self, rows: Rows) -> Floats:
        if self.projection is None:
            return np.full(rows.size, np.nan)
        return self.projection.variances(self.demeaning.codes(rows))

    def _negligible(self) -> Floats:
        return _ROUNDING * self.magnitudes

    @cached_property
    def unshifted(self) -> tuple[Floats, Floats]:
        return self.triangle, self.coefficients

    def equation(self, solution: Solution) -> Equation:
        effects = " + ".join(f"effect({quoted(each.name)})" for each in self.demeaning.factors)
        if not self.coefficients.any() and self.design.offset is None:
            return Equation(f"{solution.response.label} = {effects}")
        equation = super().equation(solution)
        return equation._replace(text=f"{equation.text} + {effects}")

    def to_data(self) -> Data:
        demeaning, projection = self.demeaning, self.projection
        return super().to_data() | {
            "absorbed": [
                factor.to_data() | {"effects": effects}
                for factor, effects in zip(demeaning.factors, demeaning.effects, strict=True)
            ],
            "centres": demeaning.shifts,
            "magnitudes": self.magnitudes,
            "null_effects": self.null_effects,
            # The table of cells is as large as the data, so it is not saved.
            "level_weights": projection.weights[0] if projection and not projection.cells else None,
        }

    @classmethod
    def from_data(cls, data: Data, schema: Schema, rank: int) -> Self:
        linear = LinearPredictor.from_data(data, schema, rank)
        size, absorbed = len(linear.kept), data["absorbed"]
        factors = [AbsorbedFactor.from_data(f, schema.types[f["name"]].kind) for f in absorbed]
        effects = [array_from(f["effects"], size + 1, len(f["levels"])) for f in absorbed]
        null, weights = data["null_effects"], data["level_weights"]
        return cls(
            **vars(replace(linear, design=DenseDesign.of(linear.design))),
            demeaning=Demeaning(factors, array_from(data["centres"], size + 1), effects),
            magnitudes=array_from(data["magnitudes"], size),
            null_effects=null and [array_from(each, -1) for each in null],
            projection=weights and Projection([array_from(weights, factors[0].size)], {}),
        )


MEAN_FUNCTIONS.add(WithinPredictor.name, WithinPredictor)


def absorbed_names(function: MeanFunction) -> list[str]:
    if not isinstance(function, WithinPredictor):
        return []
    return [factor.name for factor in function.demeaning.factors]
