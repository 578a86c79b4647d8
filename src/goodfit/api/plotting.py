"""A fit's figures: what each kind shows is computed, and then drawn."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from goodfit.api.figure_kinds import FIGURES
from goodfit.diagnostics.plot_data.added_variable import added_variables_of
from goodfit.diagnostics.plot_data.calibration import calibration_of
from goodfit.diagnostics.plot_data.coefficients import coefficient_plot_of
from goodfit.diagnostics.plot_data.effects import effects_of
from goodfit.diagnostics.plot_data.groups import fits_by_group, scene_of_groups
from goodfit.diagnostics.plot_data.panels import diagnostics_of
from goodfit.diagnostics.plot_data.residuals import residual_plot_of
from goodfit.diagnostics.plot_data.scene import Scene, response_axis, scene_of
from goodfit.diagnostics.plot_data.symbolic import symbolic_equation
from goodfit.diagnostics.plot_data.terms import Terms
from goodfit.errors import GoodfitError, Option, listed, suggestion
from goodfit.metrics.shares import r2_shares
from goodfit.model.measures import estimates_of, undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.render.figures.added_variable import draw_added_variables
from goodfit.render.figures.calibration import draw_calibration
from goodfit.render.figures.canvas import FILE_DPI, checked_format, image_of
from goodfit.render.figures.coefficients import draw_coefficients
from goodfit.render.figures.diagnostics import draw_diagnostics
from goodfit.render.figures.distances import draw_distances
from goodfit.render.figures.effects import draw_effects
from goodfit.render.figures.fit import FitStyle, draw_fit
from goodfit.render.figures.residuals import draw_residual_plot
from goodfit.render.figures.shares import draw_shares
from goodfit.results.summary import Estimates

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plotter:
    """Draws one fit's figures. The kinds that show the same rows read them once between them.

    `rows` gives the model with its rows, and is called only by the kinds that read them.
    """

    def __init__(
        self, solution: Solution, estimates: Estimates, rows: Callable[[], FittedModel]
    ) -> None:
        self._solution, self._estimates, self._rows = solution, estimates, rows
        self._response = response_axis(solution)

    def figure(self, kind: str, ax: Any = None, /, **options: Any) -> Figure:
        _check_options(kind, options)
        figure: Figure = getattr(self, kind)(ax, **options)
        return figure

    def image(self, kind: str, format: str, dpi: float = FILE_DPI, **options: Any) -> bytes:
        return image_of(self.figure(kind, None, **options), checked_format(format), dpi)

    def fit(self, ax: Any, by: str | None = None, **options: Any) -> Figure:
        if not isinstance(by, str | None):
            raise GoodfitError(Option("by"), " is the name of one column.")
        scene, estimates, shown = self._scene, [self._estimates], self._rows()
        by = by if by is None else shown.table.require(by)
        if by is not None and (scene.groups is None or scene.groups.name != by):
            fits = fits_by_group(shown, by)
            scene, shown = scene_of_groups(fits, by), next(iter(fits.values()))
            estimates = [estimates_of(each.solution) for each in fits.values()]
        # Groups that count x from different origins share no equation.
        is_shared = len({str(each.x0) for each in estimates}) == 1
        symbolic = symbolic_equation(shown) if is_shared else ""
        return draw_fit(scene, estimates, symbolic, FitStyle(**options), ax)

    def residuals(self, ax: Any, **words: str | None) -> Figure:
        shown = residual_plot_of(self._rows())
        return draw_residual_plot(shown, self._estimates, self._response, ax, **words)

    def residuals_vs_mean(self, ax: Any) -> Figure:
        return draw_distances(self._scene, self._estimates, ax, squares=False)

    def squares(self, ax: Any) -> Figure:
        return draw_distances(self._scene, self._estimates, ax, squares=True)

    def diagnostics(self, ax: Any) -> Figure:
        return draw_diagnostics(diagnostics_of(self._rows()), self._estimates, self._response, ax)

    def effects(
        self, ax: Any, terms: Terms = None, scale: str = "model", **words: str | None
    ) -> Figure:
        return draw_effects(effects_of(self._rows(), terms, scale), self._estimates, ax, **words)

    def added_variable(self, ax: Any, terms: Terms = None, title: str | None = None) -> Figure:
        shown = added_variables_of(self._rows(), terms)
        return draw_added_variables(shown, self._estimates, self._response, ax, title)

    def coefficients(self, ax: Any, terms: Terms = None, **words: str | None) -> Figure:
        shown = coefficient_plot_of(self._solution, self._estimates, terms)
        return draw_coefficients(shown, self._estimates, self._response, ax, **words)

    def shares(self, ax: Any) -> Figure:
        if not self._estimates.ss_tot:
            why = undefined_notes(self._solution)[0]
            raise GoodfitError(f"There are no shares to draw. {why}")
        return draw_shares(r2_shares(self._solution), self._estimates.r2, self._response, ax)

    def calibration(self, ax: Any) -> Figure:
        return draw_calibration(calibration_of(self._rows()), self._estimates, self._response, ax)

    @cached_property
    def _scene(self) -> Scene:
        return scene_of(self._rows())


def _check_options(kind: str, options: dict[str, Any]) -> None:
    if not isinstance(kind, str) or kind not in FIGURES:
        hint = suggestion(str(kind), FIGURES, "kinds")
        raise GoodfitError(f"There is no figure '{kind}'. {hint}")
    for name, value in options.items():
        takers = [each for each, spec in FIGURES.items() if name in spec.options]
        if not takers:
            known = (option for spec in FIGURES.values() for option in spec.options)
            raise GoodfitError(
                f"There is no keyword '{name}'. {suggestion(name, known, 'keywords')}"
            )
        if kind not in takers:
            figures = f"figure{'s' if len(takers) > 1 else ''} {listed(takers)}"
            raise GoodfitError(Option(name), f" is for the {figures}, not '{kind}'. Leave it out.")
        if name in ("xlabel", "ylabel", "title") and not isinstance(value, str | None):
            raise GoodfitError(Option(name), " is text. Put it in quotes.")
