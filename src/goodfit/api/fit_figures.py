"""A Fit's figures and its report."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack, cast, overload

from goodfit.api.fit_attributes import FitAttributes
from goodfit.api.keywords import FigureKind, ScienceField
from goodfit.api.tables import Path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from goodfit.api.fit_result import Fit
    from goodfit.api.keywords import AxesLike
    from goodfit.api.plotting import Plotter


class FigureOptions(TypedDict, total=False):
    logx: bool | None
    logy: bool
    xlabel: str | None
    ylabel: str | None
    title: str | None
    bands: bool | None
    by: str | None
    terms: str | Iterable[str] | None
    scale: Literal["model", "response"]


class FitFigures(FitAttributes):
    def _plotter(self) -> Plotter:
        from goodfit.api.plotting import Plotter

        return Plotter(self._solution, self.estimates, lambda: self._fitted)

    def plot(
        self, kind: FigureKind = "fit", ax: AxesLike = None, **options: Unpack[FigureOptions]
    ) -> Figure:
        """Draw a figure.

        Parameters
        ----------
        kind : str
            Which figure: "fit", "residuals", "residuals_vs_mean", "squares", "diagnostics",
            "effects", "added_variable", "coefficients", "shares" or "calibration".
        ax : matplotlib Axes, optional
            Where to draw; for several panels, one for each.
        **options
            For the kind "fit", though some others take the labels and the title too:

            - `logx`, `logy`: logarithmic axes. By default x has one for doses that span decades.
            - `xlabel`, `ylabel`, `title`: your own words. An empty title leaves no heading.
            - `bands`: whether to draw the confidence and prediction bands. By default a few
              curves have them, and many do not.
            - `by`: a column, to fit and draw each of its groups apart.

            For "effects", "added_variable" and "coefficients":

            - `terms`: the columns, terms or coefficients to show, in this order.
            - `scale`: "response" draws effects as the mean of y, undoing a link or a transform.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import goodfit as gf
        >>> len(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).plot("diagnostics").axes)
        4
        """
        return self._plotter().figure(kind, ax, **options)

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
        kind : str
            As in `plot`.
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
        return self._plotter().image(kind, format, dpi, **options)

    @overload
    def report(
        self,
        path: None = None,
        *,
        title: str | None = None,
        field: ScienceField = "general",
        order: str | None = None,
        cluster: str | None = None,
        logx: bool | None = None,
        logy: bool = False,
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
        logx: bool | None = None,
        logy: bool = False,
    ) -> None: ...
    def report(
        self,
        path: Path | None = None,
        *,
        title: str | None = None,
        field: ScienceField = "general",
        order: str | None = None,
        cluster: str | None = None,
        logx: bool | None = None,
        logy: bool = False,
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
        logx, logy
            As in `plot`, for the figure of the fit.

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

        check = partial(cast("Fit", self).check, field, order, cluster)
        axes = {"logx": logx, "logy": logy}
        return report(self._fitted, self.estimates, path, self._inputs, title, check, axes)
