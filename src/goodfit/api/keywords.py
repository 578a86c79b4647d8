"""The types of the keywords that several public functions share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from goodfit.model.spec import BoundsByName, ColumnNames, Weights

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A path, a dict of columns, or a frame of any library, which has no type in common with the others.
TableLike: TypeAlias = object
AxesLike: TypeAlias = "Axes | Sequence[Axes] | None"
Errors = Literal["classical", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"]
Method = Literal["least_squares", "robust"]
FamilyName = Literal[
    "gaussian", "binomial", "poisson", "quasipoisson", "negative_binomial", "gamma", "quasibinomial"
]
LinkName = Literal["identity", "log", "logit", "probit", "cloglog", "cauchit", "inverse", "sqrt"]
CurveName = Literal[
    "linear", "quadratic", "cubic", "quartic", "exponential", "power", "logarithmic",
    "logistic", "logistic_d", "sinusoidal", "median_median",
    "michaelis_menten", "4pl", "5pl", "decay", "biexponential", "gaussian", "lorentzian",
    "gompertz", "hinge", "deming",
]  # fmt: skip
ScienceField = Literal["general", "science", "social"]
FigureKind = Literal[
    "fit", "residuals", "residuals_vs_mean", "squares", "diagnostics",
    "effects", "added_variable", "coefficients", "shares", "calibration",
]  # fmt: skip


class ErrorOptions(TypedDict, total=False):
    cluster: ColumnNames
    order: str | None
    lags: int | None


class ModelOptions(ErrorOptions, total=False):
    """The keywords of `goodfit.fit`."""

    weights: Weights
    where: str | None
    exclude: Iterable[int] | None
    curve: CurveName | None
    log_fit: bool
    calculator: bool
    start: Mapping[str, float] | None
    bounds: BoundsByName | None
    method: Method | None
    family: FamilyName | None
    link: LinkName | None
    absorb: ColumnNames
    errors: Errors | None
    id: str | None
    sigma: Weights
    vary: Mapping[str, str] | None
    fixed: Mapping[str, float] | None
    ratio: float | None
