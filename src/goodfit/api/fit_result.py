"""Fit: a thin front, whose methods hand over to the layers below."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal, Self, TypedDict, Unpack, overload

from goodfit.api.fit_inference import FitInference
from goodfit.api.keywords import ErrorOptions, Errors, FigureKind, ModelOptions, ScienceField
from goodfit.api.respelling import offering_respelling
from goodfit.api.tables import Path, deliver, frame_of
from goodfit.data.identity import FileIdentity
from goodfit.errors import GoodfitError
from goodfit.estimators.dispatch import refit
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from goodfit.api.keywords import AxesLike
    from goodfit.results.adequacy import Adequacy
    from goodfit.results.explanation import Explanation
    from goodfit.results.improvement import Improvement
    from goodfit.results.scores import Score
    from goodfit.results.summary import Summary


class FigureOptions(TypedDict, total=False):
    logx: bool | None
    logy: bool
    xlabel: str | None
    ylabel: str | None
    title: str | None
    bands: bool
    by: str | None


class Fit(FitInference):
    """A fitted model, from `goodfit.fit` or `goodfit.load`. It cannot be changed.

    Its attributes never read the data again. The methods that do are refused by a loaded model.

    Examples
    --------
    >>> import goodfit as gf
    >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
    >>> round(fit.r2, 6), fit.n
    (0.691429, 4)
    """

    def __init__(
        self, model: FittedModel | Solution, inputs: frozenset[FileIdentity] = frozenset()
    ) -> None:
        if isinstance(model, Solution):
            vars(self).update(_solution=model, _model=None, _inputs=inputs)
        else:
            inputs |= model.source.input_files
            vars(self).update(_solution=model.solution, _model=model, _inputs=inputs)

    def __reduce__(self) -> tuple[type[Fit], tuple[object, ...]]:
        """A pickle holds the model's own columns at most, and no path."""
        from goodfit.data.snapshot import take_snapshot

        inputs = frozenset(identity._replace(path=None) for identity in self._inputs)
        if model := self._model:
            columns = (*model.solution.row_filter.reads, *model.spec.other_columns(model.source))
            rows = take_snapshot(model.source, tuple(dict.fromkeys(columns)), self.n)
            if rows is not None:
                return Fit, (replace(model, source=rows, table=rows), inputs)
        return Fit, (self._with_derived, inputs)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """A fit cannot be changed, so it is its own copy and keeps the whole table."""
        return self

    @property
    def _fitted(self) -> FittedModel:
        if self._model is None:
            raise GoodfitError(
                "This needs the rows that the model was fitted to, and a saved model holds none. "
                "Nor does a pickled fit whose table was too large to copy or out of reach. "
                "Fit it to the data again."
            )
        return self._model

    def refit(self, model: str | None = None, **changes: Unpack[ModelOptions]) -> Fit:
        """The same fit, on the same data, with some things changed.

        Parameters
        ----------
        model : str, optional
            Another formula or equation.
        **changes
            Keywords of `goodfit.fit`. None takes one back to its default.

        Returns
        -------
        Fit

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
        >>> fit.refit(exclude=[3]).n
        3
        >>> list(fit.refit("y ~ x + x^2").coef)
        ['(Intercept)', 'x', 'I(x^2)']
        """
        changed = dict(changes) if model is None else {"model": model, **changes}
        with offering_respelling(model, self._fitted.table.names):
            return Fit(refit(self._fitted, changed), self._inputs)

    def with_errors(self, kind: Errors, **options: Unpack[ErrorOptions]) -> Fit:
        """The same estimates with other standard errors.

        Parameters
        ----------
        kind : {"classical", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"}
            As `errors` in `goodfit.fit`.
        **options
            The keywords of `goodfit.fit` that go with that kind.

        Returns
        -------
        Fit

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).with_errors("HC0")
        >>> round(fit.coefficients["std_error"][1], 4)
        0.2379
        """
        return Fit(refit(self._fitted, {"errors": str(kind), **options}), self._inputs)

    def summary(self) -> Summary:
        """R's `summary(lm())`. The residuals' exact quartiles take another look at the rows.

        Returns
        -------
        Summary

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).summary().residual_quantiles[0], 6)
        -1.3
        """
        from goodfit.diagnostics.residual_summary import summary_of

        return summary_of(self._fitted, self.estimates)

    def check(
        self,
        field: ScienceField = "general",
        order: str | None = None,
        cluster: str | None = None,
        remedies: bool = True,
    ) -> Adequacy:
        """Whether the model is adequate: one verdict, the remedies that work, then each check.

        Parameters
        ----------
        field : {"general", "science", "social"}
            Whose words to use for R².
        order : str, optional
            A column of times, along which the residuals should be independent.
        cluster : str, optional
            A column of units, such as subjects, within which they should be.
        remedies : bool
            False runs the checks alone. That is quicker, and misses what only a trial shows.

        Returns
        -------
        Adequacy

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).check().verdict
        'too_few_points'
        """
        from goodfit.diagnostics.checks.context import CheckRequest
        from goodfit.diagnostics.verdict import adequacy_of

        as_fit = partial(Fit, inputs=self._inputs) if remedies else None
        return adequacy_of(self._fitted, CheckRequest(field, order, cluster), as_fit)

    def improve(self, order: str | None = None, cluster: str | None = None) -> Improvement:
        """Take the best remedy and check again, until the model is adequate or nothing helps.

        No row is ever left out: outliers lead to a robust fit. The p values of a model found by
        such a search are optimistic.

        Parameters
        ----------
        order, cluster : str, optional
            As in `check`.

        Returns
        -------
        Improvement

        Examples
        --------
        >>> import goodfit as gf
        >>> y = [2.1, 4.9, 10.2, 16.8, 26.1, 37.2, 49.9, 64.8, 82.1, 101.0]
        >>> gf.fit_xy(range(1, 11), y).improve().path[-1].model
        'y ~ x + I(x^2)'
        """
        from goodfit.diagnostics.checks.context import CheckRequest
        from goodfit.diagnostics.improve import improve

        as_fit = partial(Fit, inputs=self._inputs)
        return improve(self._fitted, CheckRequest(order=order, cluster=cluster), as_fit)

    def explain(self, rows: int = 30) -> Explanation:
        """R² worked by hand.

        Parameters
        ----------
        rows : int
            The most rows that the table shows. Its totals are over them all.

        Returns
        -------
        Explanation

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).explain().r2, 6)
        0.691429
        """
        from goodfit.diagnostics.explanation import explanation_of

        return explanation_of(self._fitted, self.estimates, rows)

    def predicted_r2(self) -> float:
        """1 − PRESS/SStot: R² when each row is predicted by the model fitted without it.

        Returns
        -------
        float
            Exact for a least-squares formula, and otherwise linearised. NaN if a row has leverage
            1.

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3], [2, 4, 6]).predicted_r2(), 6)
        1.0
        """
        from goodfit.metrics.press import predicted_r2_of

        return predicted_r2_of(self._fitted)

    def cross_validate(self, k: int | None = None, seed: int = 0) -> Score:
        """The pooled score when each fold is predicted by the model fitted to the others.

        Parameters
        ----------
        k : int, optional
            The number of folds: 10, or the number of rows if that is less.
        seed : int
            Decides which rows fall in which fold.

        Returns
        -------
        Score

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).cross_validate().folds
        4
        """
        from goodfit.model_selection.cross_validation import cross_validate

        return cross_validate(self._fitted, k, seed)

    @overload
    def rows(self, *, to: None = None) -> pl.DataFrame: ...
    @overload
    def rows(self, *, to: Path) -> None: ...
    def rows(self, *, to: Path | None = None) -> pl.DataFrame | None:
        """Each used row's fitted value, residual and influence.

        Parameters
        ----------
        to : path, optional
            Stream the table to this file instead of returning it.

        Returns
        -------
        polars.DataFrame
            `row observed fitted residual std_residual leverage cooks_d`.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).rows()["leverage"].round(2).to_list()
        [0.7, 0.3, 0.3, 0.7]
        """
        return deliver(self.row_batches(), to, self._inputs)

    def row_batches(self) -> Iterator[pl.DataFrame]:
        """`rows` in pieces, for tables larger than memory.

        Examples
        --------
        >>> import goodfit as gf
        >>> [len(part) for part in gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).row_batches()]
        [4]
        """
        from goodfit.diagnostics.influence import row_columns

        return map(frame_of, self._fitted.map(row_columns))

    def plot(
        self, kind: FigureKind = "fit", ax: AxesLike = None, **options: Unpack[FigureOptions]
    ) -> Figure:
        """Draw a figure.

        Parameters
        ----------
        kind : {"fit", "residuals_vs_mean", "squares", "diagnostics", "shares", "calibration"}
            Which figure.
        ax : matplotlib Axes, optional
            Where to draw; for several panels, one for each.
        **options
            For the kind "fit":

            - `logx`, `logy`: logarithmic axes. By default x has one for doses that span decades.
            - `xlabel`, `ylabel`, `title`: your own words. An empty title leaves no heading.
            - `bands`: False leaves out the confidence and prediction bands.
            - `by`: a column, to fit and draw each of its groups apart.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import goodfit as gf
        >>> len(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).plot("diagnostics").axes)
        4
        """
        from goodfit.api.plotting import Plotter

        return Plotter(self._fitted, self.estimates).figure(kind, ax, **options)

    def image(
        self,
        kind: FigureKind = "fit",
        format: Literal["png", "svg", "pdf"] = "png",
        *,
        dpi: float = 200,
        **options: Unpack[FigureOptions],
    ) -> bytes:
        """`plot` as the contents of a file.

        Parameters
        ----------
        kind : {"fit", "residuals_vs_mean", "squares", "diagnostics", "shares", "calibration"}
            Which figure.
        format : {"png", "svg", "pdf"}
            The file's format.
        dpi : float
            Dots to the inch, for what is not drawn as vectors.
        **options
            As in `plot`.

        Returns
        -------
        bytes

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).image()[1:4]
        b'PNG'
        """
        from goodfit.api.plotting import Plotter

        return Plotter(self._fitted, self.estimates).image(kind, format, dpi, **options)

    @overload
    def report(
        self,
        path: None = None,
        *,
        title: str | None = None,
        field: ScienceField = "general",
        order: str | None = None,
        cluster: str | None = None,
    ) -> str: ...
    @overload
    def report(
        self,
        path: Path,
        *,
        title: str | None = None,
        field: ScienceField = "general",
        order: str | None = None,
        cluster: str | None = None,
    ) -> None: ...
    def report(
        self,
        path: Path | None = None,
        *,
        title: str | None = None,
        field: ScienceField = "general",
        order: str | None = None,
        cluster: str | None = None,
    ) -> str | None:
        """One self-contained HTML file with the verdict, the figures and the tables.

        Parameters
        ----------
        path : path, optional
            Where to write it.
        title : str, optional
            Its heading.
        field, order, cluster
            As in `check`.

        Returns
        -------
        str or None
            Its text, if there is no `path`.

        Examples
        --------
        >>> import goodfit as gf
        >>> "<title>" in gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).report(title="A line")
        True
        """
        from goodfit.api.reporting import report

        check = partial(self.check, field, order, cluster)
        return report(self._fitted, self.estimates, path, self._inputs, title, check)
