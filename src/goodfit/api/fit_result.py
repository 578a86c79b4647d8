"""Fit: a thin front, whose methods hand over to the layers below."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from goodfit.api.inputs import new_rows, numbers_in
from goodfit.api.tables import Path, deliver, frame_of, term_frame
from goodfit.data.identity import FileIdentity
from goodfit.data.source import Source
from goodfit.errors import GoodfitError
from goodfit.model.measures import Measures, estimates_of, measures_of, r2_of, tests_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.numerics.distributions import checked_level
from goodfit.results.record import Record
from goodfit.results.summary import Estimates, Summary

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from goodfit.model_selection.cross_validation import Solver
    from goodfit.results.adequacy import Adequacy
    from goodfit.results.anova import Anova
    from goodfit.results.explanation import Explanation
    from goodfit.results.scores import Score

Value = TypeVar("Value")
# Saving to one of these is a slip, which could replace the data.
_TABLE_ENDINGS = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet", ".arrow", ".feather")


class _Measure(Generic[Value]):
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, fit: Fit, owner: type | None = None) -> Value:
        return self if fit is None else getattr(fit._measures, self._name)  # type: ignore[no-any-return]


class Fit(Record):
    """A fitted model. Its attributes never read the data again; docs/statistics.md defines them."""

    n = _Measure[int]()
    n_dropped = _Measure[int]()
    df_model = _Measure[int]()
    df_resid = _Measure[int]()
    adj_r2 = _Measure[float]()
    r = _Measure[float]()
    rse = _Measure[float]()
    rmse = _Measure[float]()
    ss_res = _Measure[float]()
    ss_reg = _Measure[float]()
    ss_tot = _Measure[float]()
    f = _Measure[float]()
    f_p = _Measure[float]()
    aic = _Measure[float]()
    aicc = _Measure[float]()
    bic = _Measure[float]()
    r2_uncentered = _Measure[float]()
    r2_log = _Measure[float]()

    _solution: Solution
    _source: Source | None
    _solver: Solver | None
    _inputs: frozenset[FileIdentity]  # the files that it came from, which no output may replace

    def __init__(
        self,
        solution: Solution,
        source: Source | None,
        solver: Solver | None = None,
        inputs: frozenset[FileIdentity] = frozenset(),
    ) -> None:
        if source is not None:
            inputs |= source.input_files
            if readings := source.readings(solution.row_filter.reads):
                solution = replace(solution, readings=readings)
        vars(self).update(_solution=solution, _source=source, _solver=solver, _inputs=inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model's own columns at most, and no path."""
        from goodfit.data.snapshot import take_snapshot

        solution, rows = self._solution, None
        if self._source is not None:
            rows = take_snapshot(self._source, solution.row_filter.reads, solution.sums.n)
        inputs = frozenset(identity._replace(path=None) for identity in self._inputs)
        return Fit, (solution, rows, self._solver, inputs)

    def __copy__(self) -> Fit:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Fit:
        """A fit cannot be changed, so it is its own copy and keeps the whole table."""
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A Fit cannot be changed, so '{name}' cannot be set.")

    @cached_property
    def _measures(self) -> Measures:
        return measures_of(self._solution)

    @property
    def _fitted(self) -> FittedModel:
        if self._source is None:
            raise GoodfitError(
                "This needs the rows that the model was fitted to, and a saved model holds none. "
                "Nor does a pickled fit whose table was too large to copy or out of reach. "
                "Fit it to the data again."
            )
        return FittedModel(self._solution, self._source)

    @cached_property
    def estimates(self) -> Estimates:
        """Every attribute, as one record."""
        return estimates_of(self._solution)

    @property
    def r2(self) -> float:
        """1 − SSres/SStot, about the mean. Loops ask for it alone, so it waits for no other."""
        return r2_of(self._solution.sums)

    @property
    def coef(self) -> dict[str, float]:
        """The estimates by term. A redundant term's is NaN."""
        return dict(zip(self._solution.names, self._solution.estimates.tolist(), strict=True))

    @property
    def coefficients(self) -> pl.DataFrame:
        """`term estimate std_error t p ci_low ci_high`, with 95% intervals."""
        return term_frame(self._solution.names, tests_of(self._solution)._asdict())

    @property
    def predictors(self) -> dict[str, str]:
        """The columns that `predict` needs, and what each holds: "number", "text" and so on."""
        return {name: column.kind for name, column in self._solution.predictors.items()}

    @property
    def equation(self) -> str:
        return self.estimates.equation

    @property
    def x0(self) -> float:
        """The origin that the equation is written about, or NaN if it needs none."""
        return self.estimates.x0

    @property
    def converged(self) -> bool:
        """False if a search ended without settling every parameter. The first note says which."""
        return self._solution.converged

    @property
    def notes(self) -> tuple[str, ...]:
        return self.estimates.notes

    def to_dict(self) -> dict[str, Any]:
        return self.estimates.to_dict()

    def confint(self, level: float = 0.95) -> pl.DataFrame:
        """`term low high`: the coefficients' confidence intervals at any level."""
        tests = tests_of(self._solution, checked_level(level))
        return term_frame(self._solution.names, {"low": tests.ci_low, "high": tests.ci_high})

    def summary(self) -> Summary:
        """R's `summary(lm())`. The residuals' exact quartiles take another look at the rows."""
        from goodfit.diagnostics.residual_summary import summary_of

        return summary_of(self._fitted, self.estimates)

    def anova(self, type: int = 1) -> Anova:
        """Type 1 adds the terms in turn, as R does; type 2 adds each last, as `car::Anova` does."""
        from goodfit.inference.anova import anova_of

        return anova_of(self._solution, type)

    def check(self, field: str = "general", order: str | None = None) -> Adequacy:
        """Is the model adequate? One verdict, then each check. See docs/checks.md.

        `field` sets the words for R²: "general", "science" or "social". `order` names a column
        of times, along which the residuals should be independent.
        """
        from goodfit.diagnostics.checks.verdict import adequacy_of

        return adequacy_of(self._fitted, field, order)

    def explain(self, rows: int = 30) -> Explanation:
        """R² worked by hand. The table shows up to `rows` rows; its totals are over them all."""
        from goodfit.diagnostics.explanation import explanation_of

        return explanation_of(self._fitted, self.estimates, rows)

    def predicted_r2(self) -> float:
        """1 − PRESS/SStot: R² when each row is predicted by the model fitted without it.

        It is exact for a formula, and linearised for a curve. It is NaN if a row has leverage 1.
        """
        from goodfit.metrics.press import predicted_r2_of

        return predicted_r2_of(self._fitted)

    def r2_interval(self, level: float = 0.95, predictors: str = "observed") -> tuple[float, float]:
        """Confidence interval for the true R², ρ² = V/(V + σ²), with equal tails.

        V is the variance of the true mean response, and σ² that of the errors, which are taken
        to be independent and normal.

        Parameters
        ----------
        level : float
            The confidence level, between 0 and 1.
        predictors : {"observed", "normal"}
            With "observed", V is over the rows that were fitted, with divisor n. The interval
            inverts the noncentral F distribution, and is exact for any predictors, factors
            included. With "normal", V is over a multivariate normal population from which the
            rows were drawn, and the interval is exact only for such a sample.

        Returns
        -------
        low, high : float
            Both are 0 if R² is less than chance would usually give, and NaN if R² is undefined
            or there are no residual degrees of freedom.

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4, 5, 6], [1, 3, 2, 5, 4, 7])
        >>> [round(limit, 3) for limit in fit.r2_interval()]
        [0.043, 0.894]
        """
        from goodfit.metrics.r2_interval import r2_interval

        return r2_interval(self._solution, level, predictors)

    def r2_shares(self) -> dict[str, float]:
        """What each term adds to R², averaged over every order of the terms. They sum to R²."""
        from goodfit.metrics.shares import r2_shares

        return r2_shares(self._solution)

    def cross_validate(self, k: int | None = None, seed: int = 0) -> Score:
        """The score when each of `k` folds is predicted by the model fitted to the others.

        The errors are pooled. `k` is 10 by default, or the number of rows if that is less.
        """
        from goodfit.model_selection.cross_validation import cross_validate

        return cross_validate(self._fitted, self._solver, k, seed)

    def with_errors(self, kind: str) -> Fit:
        """The same fit with "HC0" to "HC3" standard errors, or with "classical" ones again."""
        from goodfit.inference.covariance.heteroskedastic import with_errors

        return Fit(with_errors(self._fitted, kind), self._source, self._solver, self._inputs)

    @overload
    def rows(self, *, to: None = None) -> pl.DataFrame: ...
    @overload
    def rows(self, *, to: Path) -> None: ...
    def rows(self, *, to: Path | None = None) -> Any:
        """`row observed fitted residual std_residual leverage cooks_d` for each row used."""
        return deliver(self.row_batches(), to, self._inputs)

    def row_batches(self) -> Iterator[pl.DataFrame]:
        """`rows()` in pieces, for tables larger than memory."""
        from goodfit.diagnostics.influence import row_columns

        return map(frame_of, self._fitted.map(row_columns))

    @overload
    def predict(
        self, new: Any, interval: str | None = None, level: float = 0.95, *, to: None = None
    ) -> pl.DataFrame: ...
    @overload
    def predict(
        self, new: Any, interval: str | None = None, level: float = 0.95, *, to: Path
    ) -> None: ...
    def predict(
        self, new: Any, interval: str | None = None, level: float = 0.95, *, to: Path | None = None
    ) -> Any:
        """`predicted`, `low high` for a "confidence" or "prediction" interval, and `extrapolated`.

        `new` is a table, or for one predictor a number or a list. There is one row for each of
        its rows, null where a value is missing or the data did not determine the answer.
        """
        source = new_rows(new, list(self._solution.predictors))
        batches = self.prediction_batches(source, interval, level)
        return deliver(batches, to, self._inputs | source.input_files)

    def prediction_batches(
        self, new: Any, interval: str | None = None, level: float = 0.95
    ) -> Iterator[pl.DataFrame]:
        """`predict()` in pieces, for tables larger than memory."""
        from goodfit.inference.predict import predictions, predictor_for, read_like_fitted

        source = read_like_fitted(self._solution, new_rows(new, list(self._solution.predictors)))
        predictor = predictor_for(self._solution, source, interval, level)
        return (frame_of(part._asdict()) for part in predictions(predictor, source))

    def plot(self, kind: str = "fit", ax: Any = None) -> Figure:
        """A figure: "fit", "residuals_vs_mean", "squares", "diagnostics" or "shares".

        `ax` is a Matplotlib axes to draw in, or for several panels one for each.
        """
        from goodfit.api.plotting import Plotter

        return Plotter(self).figure(kind, ax)

    def image(self, kind: str = "fit", format: str = "png", *, dpi: float = 200) -> bytes:
        """`plot(kind)` as the contents of a "png", "svg" or "pdf" file."""
        from goodfit.api.plotting import Plotter

        return Plotter(self).image(kind, format, dpi)

    def report(
        self,
        path: Path | None = None,
        *,
        title: str | None = None,
        field: str = "general",
        order: str | None = None,
    ) -> Any:
        """Write one self-contained HTML file; with no `path`, return its text.

        `field` and `order` are those of `check`.
        """
        from goodfit.api.reporting import report

        return report(self, path, title, field, order)

    def invert(self, y: Any, interval: str = "prediction", level: float = 0.95) -> pl.DataFrame:
        """`y x low high extrapolated`: each x in or near the data at which the curve reaches `y`.

        `y` is a number or several; one that is not reached has a row of nulls. The interval holds
        the x that are consistent with one new reading `y`, or with "confidence", with a mean `y`.
        """
        from goodfit.inference.invert import invert

        return frame_of(invert(self._solution, numbers_in(y), interval, level))

    def save(self, path: Path) -> None:
        """Write the model, with none of its rows, as JSON that `goodfit.load` opens."""
        from goodfit.data.writing import protect_inputs
        from goodfit.model.model_file import write_model

        protect_inputs(path, self._inputs)
        if (ending := os.path.splitext(path)[1].lower()) in _TABLE_ENDINGS:
            raise GoodfitError(
                f"A saved model is JSON, not a '{ending}' table. Give a name that ends in .json."
            )
        write_model(self._solution, path)
