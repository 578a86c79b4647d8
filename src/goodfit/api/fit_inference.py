"""What a Fit infers: limits, derived values, predictions and unknown samples."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, overload

from numpy.typing import ArrayLike

from goodfit.api.fit_attributes import FitAttributes, Interval, Scale
from goodfit.api.inputs import NewData, new_rows, numbers_in
from goodfit.api.tables import Path, deliver, frame_of, term_frame
from goodfit.errors import GoodfitError
from goodfit.model.spec import ColumnNames, column_names
from goodfit.numerics.distributions import checked_level

if TYPE_CHECKING:
    import polars as pl

    from goodfit.inference.calibration import DetectionLimits
    from goodfit.inference.predict import Gaps

LimitMethod = Literal["profile", "wald"]
Unseen = Literal["error", "missing"]


class FitInference(FitAttributes):
    def confint(self, level: float = 0.95, method: LimitMethod | None = None) -> pl.DataFrame:
        """The coefficients' confidence intervals.

        Parameters
        ----------
        level : float
            The confidence level, between 0 and 1.
        method : {"profile", "wald"}, optional
            Profile limits follow the likelihood, so they need not be symmetric, and a side that
            never closes is infinite. They read the rows again. They are the default for a
            nonlinear curve or equation and for a GLM, unless it was loaded, did not converge or
            has other than classical errors. Wald's are the estimate ± t standard errors.

        Returns
        -------
        polars.DataFrame
            `term low high`; and `method`, for the kinds of model in which the two differ.

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).confint(0.9)["high"][1], 4)
        2.6173
        """
        import polars as pl

        from goodfit.inference.profile import coefficient_limits, has_profile

        limits = coefficient_limits(self._solution, self._model, level, method)
        frame = term_frame(self._solution.names, {"low": limits.low, "high": limits.high})
        if has_profile(self._solution):
            return frame.hstack([pl.Series("method", [limits.method] * len(frame), pl.String)])
        return frame

    def derive(self, *expressions: str, level: float = 0.95) -> pl.DataFrame:
        """Functions of the coefficients, with standard errors by the delta method.

        Parameters
        ----------
        *expressions : str
            Such as `"t_half = ln(2)/k"`; the name is optional. Coefficients are written as they
            are printed, and a name that was derived before may be used. With none, the values
            that a named curve declares.
        level : float
            The confidence level, between 0 and 1.

        Returns
        -------
        polars.DataFrame
            `term estimate std_error t p ci_low ci_high`, under the fit's errors. The limits are
            Wald's. A power such as `exp(b)` is a ratio, so it is tested against 1 and its limits
            come from the log scale. `a[B]/a[A]` is tested against 1 too, and anything else
            against 0. What is undefined is null.

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
        >>> round(fit.derive("at_ten = (Intercept) + 10*x")["std_error"][0], 4)
        3.9402
        """
        from goodfit.inference.derive import derive

        terms, tests = derive(self._with_derived, expressions, checked_level(level))
        return term_frame(terms, tests._asdict())

    @overload
    def predict(
        self,
        new: NewData,
        interval: Interval | None = None,
        level: float = 0.95,
        *,
        scale: Scale = "model",
        unseen: Unseen = "error",
        keep: ColumnNames = None,
        to: None = None,
    ) -> pl.DataFrame: ...
    @overload
    def predict(
        self,
        new: NewData,
        interval: Interval | None = None,
        level: float = 0.95,
        *,
        scale: Scale = "model",
        unseen: Unseen = "error",
        keep: ColumnNames = None,
        to: Path,
    ) -> None: ...
    def predict(
        self,
        new: NewData,
        interval: Interval | None = None,
        level: float = 0.95,
        *,
        scale: Scale = "model",
        unseen: Unseen = "error",
        keep: ColumnNames = None,
        to: Path | None = None,
    ) -> pl.DataFrame | None:
        """Predict the response for new rows.

        Parameters
        ----------
        new : table, dict, number or list
            The predictors. A number or a list serves for a model of one.
        interval : {"confidence", "prediction"}, optional
            Limits for the mean, or for one new observation.
        level : float
            The confidence level, between 0 and 1.
        scale : {"model", "response"}
            Where the left side is transformed, as in `log(y) ~ x`, "response" gives the mean of y
            itself by Duan's smearing, and limits on y's scale.
        unseen : {"error", "missing"}
            Whether a level that the fit never saw is refused, or leaves its row with no prediction.
        keep : str or list, optional
            Columns of `new` to copy in front, such as an ID.
        to : path, optional
            Stream the table to this file instead of returning it.

        Returns
        -------
        polars.DataFrame
            `predicted`, any `low high`, and `extrapolated`, with one row for each new row. It is
            null where a value is missing or the data did not determine the answer.

        Examples
        --------
        >>> import goodfit as gf
        >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).predict([2, 10])["extrapolated"].to_list()
        [False, True]
        """
        source = new_rows(new, list(self._solution.predictors))
        batches = self.prediction_batches(source, interval, level, scale=scale, unseen=unseen)
        if keep is not None:
            from goodfit.data.passthrough import beside

            batches = beside(source, column_names(keep), batches, self._solution.measured_columns)
        return deliver(batches, to, self._inputs | source.input_files)

    def prediction_batches(
        self,
        new: NewData,
        interval: Interval | None = None,
        level: float = 0.95,
        *,
        scale: Scale = "model",
        unseen: Unseen = "error",
    ) -> Iterator[pl.DataFrame]:
        """`predict` in pieces, for tables larger than memory. It takes the same parameters.

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
        >>> [len(part) for part in fit.prediction_batches([2, 10])]
        [2]
        """
        return self._predictions(new, interval, level, scale, unseen)

    def _predictions(
        self,
        new: NewData,
        interval: Interval | None,
        level: float,
        scale: Scale,
        unseen: Unseen | None = None,
        gaps: Gaps | None = None,
    ) -> Iterator[pl.DataFrame]:
        from goodfit.inference.predict import predictions, predictor_for, read_like_fitted

        source = read_like_fitted(self._solution, new_rows(new, list(self._solution.predictors)))
        solution = self._with_smearing if scale == "response" else self._solution
        predictor = predictor_for(solution, source, interval, level, scale, unseen)
        return (frame_of(part._asdict()) for part in predictions(predictor, source, gaps))

    def invert(
        self, y: ArrayLike, interval: Interval = "prediction", level: float = 0.95
    ) -> pl.DataFrame:
        """Each x, in or near the data, at which a curve of one predictor reaches `y`.

        Parameters
        ----------
        y : number or list
            One that is not reached gets a row of nulls.
        interval : {"prediction", "confidence"}
            The limits hold the x that are consistent with one new reading `y`, or with a mean `y`.
        level : float
            The confidence level, between 0 and 1.

        Returns
        -------
        polars.DataFrame
            `y x low high extrapolated`.

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).invert(3.3)["x"][0], 6)
        3.0
        """
        from goodfit.inference.invert import invert

        return frame_of(invert(self._solution, numbers_in(y), interval, level))

    def unknowns(
        self,
        samples: NewData,
        reading: str,
        interval: Interval = "prediction",
        level: float = 0.95,
        *,
        keep: ColumnNames = None,
        replicates: ColumnNames = None,
    ) -> pl.DataFrame:
        """Read unknown samples off a standard curve: `invert` for a table of readings.

        Parameters
        ----------
        samples : table
            A file, a frame or a dict of columns.
        reading : str
            Its column of readings. If the left side is transformed, so are they.
        interval, level
            As in `invert`.
        keep : str or list, optional
            Columns to copy in front, such as the well.
        replicates : str or list, optional
            Columns that name each sample. Its readings are averaged, which narrows its limits.

        Returns
        -------
        polars.DataFrame
            The kept columns and `y x low high extrapolated`; with `replicates`, their count `n`
            too. `extrapolated` marks a reading outside the standards, and `x` is null if the curve
            never reaches it. A reading that is reached twice has two rows.

        Examples
        --------
        >>> import goodfit as gf
        >>> fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
        >>> plate = {"sample": ["a", "a", "b"], "OD": [3.2, 3.4, 11]}
        >>> found = fit.unknowns(plate, "OD", replicates="sample")
        >>> found["x"].round(6).to_list(), found["extrapolated"].to_list()
        ([3.0, 10.0], [False, True])
        """
        from goodfit.data.opening import open_source
        from goodfit.inference.calibration import unknowns
        from goodfit.inference.predict import read_like_fitted

        if not isinstance(reading, str):
            raise GoodfitError(f"{reading!r} is not a column's name. Name the column of readings.")
        source = read_like_fitted(self._solution, open_source(samples))
        names = column_names(keep), column_names(replicates)
        return unknowns(self._solution, source, reading, *names, interval, level)

    def detection_limits(self) -> DetectionLimits:
        """A straight calibration line's limits of detection and of quantification.

        Returns
        -------
        lod, loq : float
            3.3σ/|slope| and 10σ/|slope|, in the units of x, for the residual standard error σ.

        Examples
        --------
        >>> import goodfit as gf
        >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).detection_limits().lod, 4)
        3.4857
        """
        from goodfit.inference.calibration import detection_limits

        return detection_limits(self._solution)
