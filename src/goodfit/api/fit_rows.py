"""What a Fit says of each of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, overload

from goodfit.api.fit_attributes import FitAttributes
from goodfit.api.tables import Path, deliver, frame_of
from goodfit.diagnostics.influence import in_table_order, only_predictor, row_columns
from goodfit.model.spec import ColumnNames, column_names
from goodfit.numerics.arrays import Floats

if TYPE_CHECKING:
    import polars as pl


class FitRows(FitAttributes):
    @property
    def fitted(self) -> Floats:
        """The fitted values, on the scale of the left side: a GLM's are its means.

        The array is read-only, and has an entry for each row of the table, which is NaN if the row
        was not used. The first use reads the rows again.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, None, 3, 4], [1, 3, 9, 2, 5]).fitted.round(1).tolist()
        [1.1, 2.2, nan, 3.3, 4.4]
        """
        return self._row_values("fitted")

    @property
    def residuals(self) -> Floats:
        """Observed less fitted, unweighted, for each row of the table as in `fitted`.

        A GLM's deviance and Pearson residuals are in `rows`.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, None, 3, 4], [1, 3, 9, 2, 5]).residuals.round(1).tolist()
        [-0.1, 0.8, nan, -1.3, 0.6]
        """
        return self._row_values("residual")

    def _row_values(self, attribute: str) -> Floats:
        """Not a cached_property, which Python's own completion would evaluate."""
        known: dict[str, Floats] = vars(self).setdefault("_known_row_values", {})
        if attribute not in known:
            known[attribute] = in_table_order(self._fitted, attribute)
        return known[attribute]

    @overload
    def rows(
        self, *, keep: ColumnNames = None, dfbetas: bool = False, to: None = None
    ) -> pl.DataFrame: ...
    @overload
    def rows(self, *, keep: ColumnNames = None, dfbetas: bool = False, to: Path) -> None: ...
    def rows(
        self, *, keep: ColumnNames = None, dfbetas: bool = False, to: Path | None = None
    ) -> pl.DataFrame | None:
        """Each used row's fitted value, residual and influence.

        Parameters
        ----------
        keep : str or list, optional
            Columns of the table to copy in front, such as an ID.
        dfbetas : bool
            Add `dfbetas_TERM` for each coefficient: how many standard errors the row moves it.
        to : path, optional
            Stream the table to this file instead of returning it.

        Returns
        -------
        polars.DataFrame
            `row observed fitted residual std_residual leverage cooks_d`. A model's only predictor
            comes last, under its own name, or as `x` if another column has that.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).rows()["leverage"].round(2).to_list()
        [0.7, 0.3, 0.3, 0.7]
        """
        return deliver(self.row_batches(keep=keep, dfbetas=dfbetas), to, self._inputs)

    def row_batches(
        self, *, keep: ColumnNames = None, dfbetas: bool = False
    ) -> Iterator[pl.DataFrame]:
        """`rows` in pieces, for tables larger than memory. It takes the same parameters.

        Examples
        --------
        >>> import goodfit as gf
        >>> [len(part) for part in gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).row_batches()]
        [4]
        """
        fitted, kept = self._fitted, column_names(keep)
        if dfbetas:
            self._solution.estimator.require("leverage")
        columns = partial(row_columns, only_predictor(fitted, kept), dfbetas)
        frames = map(frame_of, fitted.map(columns))
        if not kept:
            return frames
        from goodfit.data.passthrough import beside

        return beside(fitted.source, kept, frames, fitted.solution.measured_columns, "row")
