"""What a Fit says of each of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, overload

from goodfit.api.fit_attributes import FitAttributes
from goodfit.api.tables import Path, deliver, frame_of

if TYPE_CHECKING:
    import polars as pl


class FitRows(FitAttributes):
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
