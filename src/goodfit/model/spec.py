"""ModelSpec: a model's text and every option, as one value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from goodfit.data.source import Source
from goodfit.design.model_frame import ModelFrame, build_model_frame
from goodfit.design.row_filter import RowFilter
from goodfit.design.weights import FittedWeights, Sigma
from goodfit.errors import GoodfitError, Option, suggestion
from goodfit.formula.parser import ParsedModel, parse_model
from goodfit.numerics.arrays import Integers

Weights: TypeAlias = str | ArrayLike | None
ColumnNames: TypeAlias = "str | Iterable[str] | None"
BoundsByName: TypeAlias = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """Fits, refits, groups, folds and remedies all pass this. `goodfit.fit` describes each field.

    An Estimator or a CovarianceKind declares which of the options it takes.
    """

    model: str
    weights: Weights | FittedWeights = None
    where: str | None = None
    exclude: Iterable[int] | None = None
    curve: str | None = None
    log_fit: bool = False
    start: Mapping[str, float] | None = None
    bounds: BoundsByName | None = None
    method: str | None = None
    family: str | None = None
    link: str | None = None
    absorb: ColumnNames = None
    errors: str | None = None
    cluster: ColumnNames = None
    order: str | None = None
    lags: int | None = None
    id: str | None = None
    sigma: Weights = None
    fixed: Mapping[str, float] | None = None
    ratio: float | None = None
    vary: Mapping[str, str] | None = None
    calculator: bool = False

    @property
    def parsed(self) -> ParsedModel:
        return parse_model(self.model)

    def given(self) -> dict[str, object]:
        """The options that are not at their defaults."""
        options = vars(self).items()
        return {k: v for k, v in options if v is not None and v is not False and k != "model"}

    def with_changes(self, changes: Mapping[str, object]) -> ModelSpec:
        for name in changes.keys() - vars(self).keys():
            hint = suggestion(name, KEYWORDS, "keywords")
            raise GoodfitError(f"There is no keyword '{name}'. {hint}")
        return ModelSpec(**{**vars(self), **changes}) if changes else self

    def other_columns(self, source: Source) -> tuple[str, ...]:
        """The columns that the options name, apart from those in `weights` and `where`."""
        names = (n for key in _COLUMN_OPTIONS for n in column_names(getattr(self, key)))
        factors = map(str, self.vary.values()) if isinstance(self.vary, Mapping) else ()
        return tuple(dict.fromkeys(filter(None, map(source.find, (*names, *factors)))))

    @property
    def weighting(self) -> object:
        """`weights` or `sigma`, as a RowFilter takes it."""
        if self.sigma is None:
            return self.weights
        if self.weights is not None:
            raise GoodfitError(
                Option("sigma"),
                " sets the weights, to 1/sigma². Leave out ",
                Option("weights"),
                ".",
            )
        return Sigma(self.sigma)

    def with_listed_weights(self, row_filter: RowFilter, part: slice | Integers) -> ModelSpec:
        """With this part of the filter's own array, if `weights` or `sigma` was given as one."""
        if isinstance(row_filter.sigma, np.ndarray):
            return replace(self, sigma=row_filter.sigma[part])
        if isinstance(row_filter.weights, np.ndarray):
            return replace(self, weights=row_filter.weights[part])
        return self

    def row_filter(self, source: Source, columns: RowFilter | None = None) -> RowFilter:
        """The filter for a model's `columns`, with this choice of rows and weights."""
        return (columns or RowFilter(())).restrict(source, self.weighting, self.where, self.exclude)

    def model_frame(self, source: Source) -> ModelFrame:
        return build_model_frame(self.parsed, source, self.weighting, self.where, self.exclude)


KEYWORDS = tuple(field.name for field in fields(ModelSpec))
_COLUMN_OPTIONS = ("absorb", "cluster", "order", "id")


def column_names(given: ColumnNames) -> tuple[str, ...]:
    """From one name or several."""
    if given is None:
        return ()
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise GoodfitError(f"{given!r} is not a column's name, or a list of names.")
    return names
