"""What a Fit says of its terms' effects: joint tests and marginal means."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from goodfit.api.fit_attributes import FitAttributes
from goodfit.model.spec import ColumnNames
from goodfit.numerics.distributions import checked_level

if TYPE_CHECKING:
    from goodfit.results.joint_test import JointTest
    from goodfit.results.means import Means

MeansScale = Literal["model", "response", "link"]


class FitEffects(FitAttributes):
    def test(self, *equations: str | Sequence[str]) -> JointTest:
        """One Wald test that all these equations hold, under the fit's errors.

        Parameters
        ----------
        *equations : str or list of str
            Such as `"income = education"`, `"gb = gc = 0"` or `"a/b = 2"`. Each side is written
            as in `derive`, and a side alone is tested against 0. A nonlinear one is tested by the
            delta method. One that the others imply is not counted. A term, such as `"rank"`,
            stands for each of its coefficients.

        Returns
        -------
        JointTest
            With `f`, `df` and `p`.

        Examples
        --------
        >>> import goodfit as gf
        >>> test = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).test("x = 1")
        >>> round(test.f, 4), test.df, round(test.p, 4)
        (0.037, 1, 0.8652)
        """
        from goodfit.inference.joint_test import joint_test

        return joint_test(self._with_derived, equations)

    def means(
        self,
        factor: ColumnNames = None,
        by: ColumnNames = None,
        *,
        at: Mapping[str, object] | None = None,
        level: float = 0.95,
        scale: MeansScale = "model",
    ) -> Means:
        """Marginal means: other factors are weighted equally, and numbers are at their means.

        Parameters
        ----------
        factor : str or list of str, optional
            There is a mean for each combination of their levels. The default is every factor.
        by : str or list of str, optional
            The means are given, and compared, within each of these factors' levels.
        at : dict, optional
            One value or several for a number, in place of its mean; it may then be a `factor` or
            `by`. For a factor, the levels to keep.
        level : float
            The confidence level, between 0 and 1.
        scale : {"model", "response", "link"}
            The average is always taken on the scale of the link. "model" takes it back to the left
            side, and "response" on to y, where the left side is such as `log(y)`.

        Returns
        -------
        Means
            With `table`, `pairs()` and `plot()`. What the data cannot estimate is null.

        Examples
        --------
        >>> import goodfit as gf
        >>> data = {"g": list("aaabbb"), "x": [1, 2, 3, 3, 4, 5], "y": [1, 2, 3, 5, 6, 7.0]}
        >>> gf.fit("y ~ g + x", data).means("g").table["mean"].round(6).to_list()
        [3.0, 5.0]
        """
        from goodfit.inference.means import marginal_means

        return marginal_means(self._solution, factor, by, at, checked_level(level), scale)
