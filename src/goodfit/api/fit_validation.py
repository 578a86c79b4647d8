"""How well a Fit predicts rows that it has not seen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from goodfit.api.fit_attributes import FitAttributes

if TYPE_CHECKING:
    from goodfit.results.scores import Score


class FitValidation(FitAttributes):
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
