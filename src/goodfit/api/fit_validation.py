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

    def cross_validate(
        self,
        k: int | None = None,
        seed: int = 0,
        *,
        cluster: str | None = None,
        order: str | None = None,
    ) -> Score:
        """The pooled score when each fold is predicted by the model fitted to the others.

        With neither `cluster` nor `order`, a fit with clustered errors holds out its clusters, one
        with HAC errors predicts forward, and any other holds out rows at random.

        Parameters
        ----------
        k : int, optional
            The number of folds: 10, or 5 with `order`, or as many as the data allows.
        seed : int
            Decides which rows or clusters fall in which fold.
        cluster : str, optional
            A column of units, such as subjects, each of which is held out whole.
        order : str, optional
            A column of times. They are cut into k + 1 periods, and each but the first is predicted
            from those before it. Rows that share a time stay together.

        Returns
        -------
        Score

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).cross_validate().folds
        4
        >>> data = {"year": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
        >>> round(gf.fit("y ~ 1", data).cross_validate(1, order="year").mae, 6)
        1.5
        """
        from goodfit.model_selection.cross_validation import cross_validate

        return cross_validate(self._fitted, k, seed, cluster, order)
