"""How far a Fit's R² can be trusted: its limits, its shares, and its value on unseen rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from goodfit.api.fit_attributes import FitAttributes, Predictors

if TYPE_CHECKING:
    from goodfit.results.scores import Score


class FitValidation(FitAttributes):
    def r2_interval(
        self, level: float = 0.95, predictors: Predictors = "observed"
    ) -> tuple[float, float]:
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
        """What each term adds to R², averaged over every order of the terms (LMG).

        Returns
        -------
        dict
            The shares by term, which sum to R².

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).r2_shares()["x"], 4)
        0.6914
        """
        from goodfit.metrics.shares import r2_shares

        return r2_shares(self._solution)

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
