"""Fit: a thin front, whose methods hand over to the layers below."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self, Unpack

from goodfit.api.fit_effects import FitEffects
from goodfit.api.fit_figures import FitFigures
from goodfit.api.fit_inference import FitInference
from goodfit.api.fit_rows import FitRows
from goodfit.api.fit_validation import FitValidation
from goodfit.api.keywords import ErrorOptions, Errors, ModelOptions, ScienceField
from goodfit.api.respelling import offering_respelling
from goodfit.data.identity import FileIdentity
from goodfit.estimators.calculator import CALCULATOR_OPTIONS
from goodfit.estimators.dispatch import refit
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution

if TYPE_CHECKING:
    from goodfit.results.adequacy import Adequacy
    from goodfit.results.calculator import CalculatorScreen
    from goodfit.results.explanation import Explanation
    from goodfit.results.improvement import Improvement
    from goodfit.results.summary import Summary


class Fit(FitInference, FitEffects, FitRows, FitValidation, FitFigures):
    """A fitted model, from `goodfit.fit` or `goodfit.load`. It cannot be changed.

    Its attributes never read the data again. The methods that do are refused by a loaded model.

    Examples
    --------
    >>> import goodfit as gf
    >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
    >>> round(fit.r2, 6), fit.n
    (0.691429, 4)
    """

    _screen: CalculatorScreen | None = None

    def __init__(
        self,
        model: FittedModel | Solution,
        inputs: frozenset[FileIdentity] = frozenset(),
        calculator: bool = False,
    ) -> None:
        if isinstance(model, Solution):
            vars(self).update(_solution=model, _model=None, _inputs=inputs)
        else:
            inputs |= model.source.input_files
            vars(self).update(_solution=model.solution, _model=model, _inputs=inputs)
            if calculator:
                from goodfit.diagnostics.calculator import screen_of

                vars(self).update(_screen=screen_of(model, self.estimates))

    @property
    def screen(self) -> CalculatorScreen | None:
        """What a calculator shows, if the fit was made with `calculator=True`.

        Examples
        --------
        >>> import goodfit as gf
        >>> list(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5], calculator=True).screen.statistics)
        ['r²', 'r']
        """
        return self._screen

    def __reduce__(self) -> tuple[type[Fit], tuple[object, ...]]:
        """A pickle holds the model's own columns at most, and no path."""
        from goodfit.data.snapshot import take_snapshot

        inputs = frozenset(identity._replace(path=None) for identity in self._inputs)
        if model := self._model:
            columns = (*model.solution.row_filter.reads, *model.spec.other_columns(model.source))
            rows = take_snapshot(model.source, tuple(dict.fromkeys(columns)), self.n)
            if rows is not None:
                return Fit, (replace(model, source=rows, table=rows), inputs, bool(self._screen))
        return Fit, (self._with_derived, inputs)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """A fit cannot be changed, so it is its own copy and keeps the whole table."""
        return self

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
        if self._screen and changes.keys() <= CALCULATOR_OPTIONS and model is None:
            changed = {"calculator": True, "log_fit": False} | changed
        with offering_respelling(model, self._fitted.table.names):
            return Fit(refit(self._fitted, changed), self._inputs, bool(changed.get("calculator")))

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
