"""What a Fit knows and does without its rows, as a loaded model does too."""

from __future__ import annotations

import os
from dataclasses import fields, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from goodfit.api.tables import Path, term_frame
from goodfit.data.identity import FileIdentity
from goodfit.errors import GoodfitError
from goodfit.model.measures import estimates_of, measures_of, r2_of, tests_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import checked_level
from goodfit.results.measures import Measures
from goodfit.results.record import Record
from goodfit.results.summary import Estimates

if TYPE_CHECKING:
    import polars as pl

    from goodfit.results.anova import Anova

    _WithMeasures = Measures
else:
    _WithMeasures = object  # the measures become properties, at the end of this module

Interval = Literal["confidence", "prediction"]
Scale = Literal["model", "response"]
Predictors = Literal["observed", "normal"]

# Saving to one of these is a slip, which could replace the data.
_TABLE_ENDINGS = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet", ".arrow", ".feather")


class _NoRowsError(GoodfitError, AttributeError):
    """So that `hasattr` and `inspect.getmembers` pass over an attribute that needs the rows."""


class FitAttributes(Record, _WithMeasures):
    _solution: Solution
    _model: FittedModel | None  # with its rows, which a loaded model lacks
    _inputs: frozenset[FileIdentity]  # the files that it came from, which no output may replace

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A Fit cannot be changed, so '{name}' cannot be set.")

    @property
    def _fitted(self) -> FittedModel:
        if self._model is None:
            raise _NoRowsError(
                "This needs the rows that the model was fitted to, and a saved model holds none. "
                "Nor does a pickled fit whose table was too large to copy or out of reach. "
                "Fit it to the data again."
            )
        return self._model

    @cached_property
    def _measures(self) -> Measures:
        return measures_of(self._solution)

    @cached_property
    def _with_derived(self) -> Solution:
        from goodfit.inference.derive import with_derived

        return with_derived(self._solution, self._model.spec.curve if self._model else None)

    @cached_property
    def _with_smearing(self) -> Solution:
        from goodfit.inference.smearing import with_smearing

        return with_smearing(self._model) if self._model else self._solution

    @cached_property
    def estimates(self) -> Estimates:
        """Every attribute, as one frozen record.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).estimates.coefficients[1].term
        'x'
        """
        return estimates_of(self._solution)

    @property
    def coef(self) -> dict[str, float]:
        """The estimates by term. A redundant term's is NaN.

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).coef["x"], 6)
        1.1
        """
        return dict(zip(self._solution.names, self._solution.estimates.tolist(), strict=True))

    @property
    def coefficients(self) -> pl.DataFrame:
        """The coefficient table, with 95% confidence intervals.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).coefficients.columns
        ['term', 'estimate', 'std_error', 't', 'p', 'ci_low', 'ci_high']
        """
        return term_frame(self._solution.names, tests_of(self._solution)._asdict())

    @property
    def vcov(self) -> Floats:
        """The coefficients' covariance matrix under the fit's errors, in the order of `coef`.

        The row and column of a term with no estimate are NaN.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).vcov.round(3).tolist()
        [[2.025, -0.675], [-0.675, 0.27]]
        """
        return self._solution.covariance.matrix(self._solution.root)

    @property
    def predictors(self) -> dict[str, str]:
        """The columns that `predict` needs, and what each holds: "number", "text" and so on.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).predictors
        {'x': 'number'}
        """
        return {name: column.kind for name, column in self._solution.predictors.items()}

    @property
    def equation(self) -> str:
        """The fitted function, with enough digits to reproduce the fit.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3], [3, 5, 7]).equation
        'y = 1 + 2*x'
        """
        return self._solution.equation.text

    @property
    def x0(self) -> float:
        """The origin that the equation is written about, or NaN if it needs none.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([2021, 2022, 2023], [80, 40, 20], curve="exponential").x0
        2021.0
        """
        return self._solution.equation.x0

    @property
    def converged(self) -> bool:
        """False if a search ended without settling every parameter. The first note says which.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).converged
        True
        """
        return self._solution.converged

    @property
    def notes(self) -> tuple[str, ...]:
        """What was dropped, assumed or left undefined, one sentence each.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4, None], [1, 3, 2, 5, 6]).notes
        ("1 row dropped for missing values: 1 in 'x'.",)
        """
        return self.estimates.notes

    def to_dict(self) -> dict[str, object]:
        """Every attribute as strict JSON data, in which what is undefined is None.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).to_dict()["n"]
        4
        """
        return self.estimates.to_dict()

    def anova(
        self,
        type: Literal[1, 2, 3] = 1,
        *,
        test: Literal["lr", "wald"] | None = None,
        effect_sizes: bool = False,
    ) -> Anova:
        """The analysis of variance table.

        Parameters
        ----------
        type : {1, 2, 3}
            Type 1 adds the terms in turn, as R does. Type 2 adds each after all those that do not
            contain it, as `car::Anova` does. Type 3 adds each after all the others, with sum
            contrasts whatever the reference levels; with an empty cell, it tests only what the
            data can estimate.
        test : {"lr", "wald"}, optional
            For a GLM. Likelihood-ratio tests fit the model again without each term, and are the
            default for types 1 and 2 with classical errors. Wald tests need no rows.
        effect_sizes : bool
            Add each term's `partial_r2` (partial η²) and `partial_omega2`.

        Returns
        -------
        Anova

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).anova().rows[0].f, 4)
        4.4815
        """
        from goodfit.inference.anova import anova_of

        return anova_of(self._solution, type, self._model, test, effect_sizes)

    def standardised_coefficients(self, level: float = 0.95) -> pl.DataFrame:
        """The coefficients of the same model with y and each numeric variable as z-scores.

        Powers and interactions are made of the z-scores. Factors are left as they are, and so is
        a GLM's y. Means and standard deviations use the fit's weights. A GLM, a robust fit and one
        with absorbed factors or no constant read the rows again to find them.

        Parameters
        ----------
        level : float
            The confidence level, between 0 and 1.

        Returns
        -------
        polars.DataFrame
            As `coefficients`, without the intercept. The errors are of the fit's kind, and take
            the means and standard deviations as given.

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
        >>> round(fit.standardised_coefficients()["estimate"][0], 4)
        0.8315
        """
        from goodfit.inference.standardisation import standardise

        solution = standardise(self._solution, lambda: self._fitted)
        return term_frame(solution.names, tests_of(solution, checked_level(level))._asdict())

    def save(self, path: Path) -> None:
        """Write the model, with none of its rows, as JSON that `goodfit.load` opens.

        Parameters
        ----------
        path : path
            It is written atomically, and never over a file that was read.

        Examples
        --------
        >>> import goodfit as gf
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).save(f"{folder}/line.json")
        ...     gf.load(f"{folder}/line.json").n
        4
        """
        from goodfit.data.writing import protect_inputs
        from goodfit.model.model_file import write_model

        protect_inputs(path, self._inputs)
        if (ending := os.path.splitext(path)[1].lower()) in _TABLE_ENDINGS:
            raise GoodfitError(
                f"A saved model is JSON, not a '{ending}' table. Give a name that ends in .json."
            )
        try:
            solution = self._with_smearing
        except (GoodfitError, OSError):  # the rows are gone, and only scale="response" needs them
            solution = self._solution
        write_model(replace(solution, derived=self._with_derived.derived), path)


def _add_measures() -> None:
    # Loops ask for R² alone, so it does not wait for the other measures.
    getters = {"r2": lambda fit: r2_of(fit._solution.sums)}
    for measure in fields(Measures):
        getter = getters.get(measure.name) or attrgetter(f"_measures.{measure.name}")
        doc = measure.metadata["doc"].replace("{name}", measure.name)
        setattr(FitAttributes, measure.name, property(getter, doc=doc))


_add_measures()
