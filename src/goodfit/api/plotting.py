"""A fit's figures: what each kind shows is computed, and then drawn."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from goodfit.diagnostics.plot_data.calibration import calibration_of
from goodfit.diagnostics.plot_data.panels import diagnostics_of
from goodfit.diagnostics.plot_data.scene import Scene, response_axis, scene_of
from goodfit.errors import GoodfitError, suggestion
from goodfit.metrics.shares import r2_shares
from goodfit.model.measures import undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.render.figures.calibration import draw_calibration
from goodfit.render.figures.canvas import FILE_DPI, checked_format, image_of
from goodfit.render.figures.diagnostics import draw_diagnostics
from goodfit.render.figures.distances import draw_distances
from goodfit.render.figures.fit import draw_fit
from goodfit.render.figures.shares import draw_shares
from goodfit.results.summary import Estimates

if TYPE_CHECKING:
    from matplotlib.figure import Figure


KINDS = ("fit", "residuals_vs_mean", "squares", "diagnostics", "shares", "calibration")


class Plotter:
    """Draws one fit's figures. The kinds that show the same rows read them once between them."""

    def __init__(self, fitted: FittedModel, estimates: Estimates) -> None:
        self._fitted, self._estimates = fitted, estimates

    def figure(self, kind: str, ax: Any = None) -> Figure:
        solution, estimates = self._fitted.solution, self._estimates
        match kind:
            case "fit":
                return draw_fit(self._scene, estimates, ax)
            case "residuals_vs_mean" | "squares":
                return draw_distances(self._scene, estimates, ax, squares=kind == "squares")
            case "diagnostics":
                shown = diagnostics_of(self._fitted)
                return draw_diagnostics(shown, estimates, response_axis(solution), ax)
            case "calibration":
                groups = calibration_of(self._fitted)
                return draw_calibration(groups, estimates, response_axis(solution), ax)
            case "shares" if not estimates.ss_tot:
                raise GoodfitError(f"There are no shares to draw. {undefined_notes(solution)[0]}")
            case "shares":
                return draw_shares(r2_shares(solution), estimates.r2, response_axis(solution), ax)
        raise GoodfitError(f"There is no figure '{kind}'. {suggestion(str(kind), KINDS, 'kinds')}")

    def image(self, kind: str, format: str, dpi: float = FILE_DPI) -> bytes:
        return image_of(self.figure(kind), checked_format(format), dpi)

    @cached_property
    def _scene(self) -> Scene:
        return scene_of(self._fitted)
