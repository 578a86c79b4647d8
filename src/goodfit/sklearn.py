"""goodfit's models as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from goodfit.api import fitting
from goodfit.api.fit_result import Fit
from goodfit.api.inputs import predictor_columns
from goodfit.api.keywords import CurveName, Errors, FamilyName, LinkName, Method, TableLike
from goodfit.data.opening import open_source
from goodfit.data.source import Source
from goodfit.design.contrasts import INTERCEPT
from goodfit.design.evaluation import is_missing
from goodfit.errors import GoodfitError, GoodfitWarning, RowError, counted
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import names_in, quoted
from goodfit.inference.predict import predictions, predictor_for
from goodfit.inference.smearing import back_transform_of
from goodfit.model.solution import Solution
from goodfit.model.spec import BoundsByName, ColumnNames, ModelSpec
from goodfit.numerics.arrays import Floats

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import Tags
    from sklearn.utils import validation as checks
except ImportError as error:
    raise ImportError(
        "goodfit.sklearn needs scikit-learn 1.6 or later: pip install 'scikit-learn>=1.6'."
    ) from error

__all__ = ["Regressor"]

_FILL_IN = "Impute it earlier in the pipeline, or drop such rows."
_DOWN, _UP = (Context(prec=3, rounding=way) for way in (ROUND_FLOOR, ROUND_CEILING))


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A formula, an equation or a named curve, fitted by goodfit inside scikit-learn.

    Parameters
    ----------
    model : str, optional
        As in `goodfit.fit`. The name on the left stands for `y`. A frame's columns keep their
        names; an array's are `x1`, `x2`, …, and a single one is also `x`. The default is every
        column that no other keyword names.
    curve, log_fit, start, bounds, fixed, vary, ratio, method, family, link, absorb
        As in `goodfit.fit`.
    weights, sigma, where, errors, cluster, order, lags
        The same. The columns that they name are in X.

    Attributes
    ----------
    fit_ : Fit
        The fitted model without its rows, like one from `goodfit.load`.
    coef_ : numpy.ndarray
        The coefficients in the order of `fit_.coef`, less the intercept. One with no estimate is 0.
    intercept_ : float
        0 for a model that has none.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : numpy.ndarray
        Their names, if X had any.

    Examples
    --------
    >>> from goodfit.sklearn import Regressor
    >>> model = Regressor("y = a*x^b").fit([[1], [2], [3]], [3, 12, 27])
    >>> model.predict([[4]]).round(6).tolist()
    [48.0]
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        curve: CurveName | None = None,
        log_fit: bool = False,
        start: Mapping[str, float] | None = None,
        bounds: BoundsByName | None = None,
        fixed: Mapping[str, float] | None = None,
        vary: Mapping[str, str] | None = None,
        ratio: float | None = None,
        method: Method | None = None,
        family: FamilyName | None = None,
        link: LinkName | None = None,
        absorb: ColumnNames = None,
        weights: str | None = None,
        sigma: str | float | None = None,
        where: str | None = None,
        errors: Errors | None = None,
        cluster: ColumnNames = None,
        order: str | None = None,
        lags: int | None = None,
    ) -> None:
        self.model, self.curve, self.log_fit = model, curve, log_fit
        self.start, self.bounds, self.fixed = start, bounds, fixed
        self.vary, self.ratio, self.absorb = vary, ratio, absorb
        self.method, self.family, self.link = method, family, link
        self.weights, self.sigma, self.where = weights, sigma, where
        self.errors, self.cluster, self.order, self.lags = errors, cluster, order, lags

    def fit(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, pandas frame or Polars frame
            The predictors. A frame may hold text and dates.
        y : array
            The response, matched to X by position.
        sample_weight : array, optional
            As `weights` in `goodfit.fit`.

        Returns
        -------
        Regressor

        Examples
        --------
        >>> from goodfit.sklearn import Regressor
        >>> Regressor().fit([[1], [2], [3], [4]], [1, 3, 2, 5]).coef_.round(6).tolist()
        [1.1]
        """
        columns = self._columns(X, reset=True)
        target = checks.column_or_1d(y, dtype=np.float64, warn=True)
        checks.check_consistent_length(X, target)
        options, rows = {name: vars(self)[name] for name in _KEYWORDS}, len(target)
        if sample_weight is not None:
            if self.weights is not None:
                raise GoodfitError("Give weights or sample_weight, not both.")
            weights = np.asarray(sample_weight, np.float64)
            weights = np.full(rows, weights) if weights.ndim == 0 else weights
            if not (rows := int(np.count_nonzero(weights))):
                raise GoodfitError("Every sample_weight is zero, so there is nothing to fit.")
            options["weights"] = weights
        model, unfitted = self.model, 0
        if model is None:
            model, unfitted = self._every_column(columns, rows)
        fit = fitting.fit(model, columns | {_target(model): target}, **options)
        if fit._solution.sums.n_dropped:
            _refuse_gaps(fit._fitted.source, fit._solution.row_filter.reads)
            raise GoodfitError(f"sample_weight contains NaN. {_FILL_IN}")
        self.fit_ = Fit(_without_rows(fit))
        if not fit._solution.converged:
            warnings.warn(" ".join(fit.notes), ConvergenceWarning, stacklevel=2)
        estimates = dict(
            zip(fit._solution.names, np.nan_to_num(fit._solution.estimates), strict=True)
        )
        self.intercept_ = float(estimates.pop(INTERCEPT, 0))
        self.coef_ = np.array([*estimates.values(), *[0.0] * unfitted])
        return self

    def predict(self, X: TableLike) -> Floats:
        """The mean of y for each row, on y's own scale even if the model is of `log(y)`.

        Parameters
        ----------
        X : array, pandas frame or Polars frame
            With the columns that `fit` was given.

        Returns
        -------
        numpy.ndarray

        Examples
        --------
        >>> from goodfit.sklearn import Regressor
        >>> Regressor().fit([[1], [2], [3], [4]], [1, 3, 2, 5]).predict([[10]]).round(6).tolist()
        [11.0]
        """
        checks.check_is_fitted(self, "fit_")
        source, solution = open_source(self._columns(X, reset=False)), self.fit_._solution
        predicted = _predict(solution, source)
        if unknown := np.count_nonzero(np.isnan(predicted)):
            _refuse_gaps(source, list(solution.predictors))
            if np.isnan(solution.estimates).any():
                warnings.warn(
                    f"The training rows do not determine {counted(int(unknown), 'prediction')}. "
                    "Coefficients that have no estimate are taken as 0.",
                    GoodfitWarning,
                    stacklevel=2,
                )
                return _predict(
                    replace(solution, estimates=np.nan_to_num(solution.estimates)), source
                )
        return predicted

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.family not in (None, "gaussian")
        return tags

    def _columns(self, X: Any, reset: bool) -> dict[str, Any]:
        """By the names that they had in `fit`. A frame's keep their types."""
        is_frame = hasattr(X, "columns")
        X = checks.validate_data(
            self, X, reset=reset, skip_check_array=is_frame, ensure_all_finite=False
        )
        columns = predictor_columns(X)
        if reset:
            self._names = list(columns)
            if self._names == ["x1"] and not hasattr(self, "feature_names_in_"):
                # An equation would take the other name for a parameter.
                self._names = ["x1" if "x1" in repr(self.get_params()) else "x"]
        return dict(zip(self._names, columns.values(), strict=True))

    def _every_column(self, columns: dict[str, Any], rows: int) -> tuple[str, int]:
        """The default model, and how many columns it leaves out for want of rows."""
        source = open_source(columns)
        spec = ModelSpec(
            "", absorb=self.absorb, cluster=self.cluster, order=self.order, vary=self.vary
        )
        named: set[str | None] = set(spec.other_columns(source))
        named.update(
            source.find(each) for each in (self.weights, self.sigma) if isinstance(each, str)
        )
        terms = [quoted(name) for name in columns if name not in named]
        if unfitted := len(
            terms[rows - 1 :]
        ):  # as R does, which gives the later columns no estimate
            warnings.warn(
                f"With {counted(rows, 'row')}, only the first {rows - 1:,} columns can be fitted.",
                GoodfitWarning,
                stacklevel=3,
            )
        response = "y"
        while source.find(response):
            response += "_"
        return f"{response} ~ {' + '.join(terms[: rows - 1]) or 1}", unfitted


_KEYWORDS = tuple(name for name in Regressor().get_params() if name != "model")


def _target(model: Any) -> str:
    """The name on the model's left that stands for y."""
    if not isinstance(model, str):
        raise GoodfitError(f"model is {model!r}. Give text, such as 'y ~ x1 + x2'.")
    names = names_in(parse_model(model).left)
    if len(names) != 1:
        raise GoodfitError(
            f"The left side of '{model}' must name the target and no other column, as in y or "
            "log(y). For a share of trials, give the trials as sample_weight."
        )
    return names[0]


def _without_rows(fit: Fit) -> Solution:
    """What prediction needs. A column's range is rounded outward, as its ends are two cells."""
    solution, derived = fit._with_smearing, fit._with_derived.derived
    try:
        back_transform_of(solution)
    except GoodfitError:
        raise GoodfitError(
            f"Predictions of {solution.response.label} cannot be taken back to the target's own "
            "scale. Transform it with TransformedTargetRegressor, or by a logarithm or power."
        ) from None
    ranges = {
        name: (float(_DOWN.create_decimal(repr(low))), float(_UP.create_decimal(repr(high))))
        for name, (low, high) in solution.ranges.items()
    }
    row_filter = solution.row_filter
    if isinstance(row_filter.weights, np.ndarray):
        row_filter = replace(row_filter, weights=np.empty(0))  # as in a saved model
    return replace(solution, ranges=ranges, row_filter=row_filter, derived=derived)


def _predict(solution: Solution, source: Source) -> Floats:
    predictor = predictor_for(solution, source, None, 0.95, "response")
    return np.concatenate([part.predicted for part in predictions(predictor, source)])


def _refuse_gaps(source: Source, names: Sequence[str]) -> None:
    for block in source.map(lambda block: block, names):
        for name, values in block.columns.items():
            for row in block.row_numbers()[is_missing(values)][:1]:
                raise RowError(f"The input contains NaN: '{name}' is missing", int(row), _FILL_IN)
