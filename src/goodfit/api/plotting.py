"""A fit's figures: what each kind shows is computed, and then drawn."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from goodfit.diagnostics.plot_data.calibration import calibration_of
from goodfit.diagnostics.plot_data.groups import fits_by_group, scene_of_groups
from goodfit.diagnostics.plot_data.panels import diagnostics_of
from goodfit.diagnostics.plot_data.scene import Scene, response_axis, scene_of
from goodfit.diagnostics.plot_data.symbolic import symbolic_equation
from goodfit.errors import GoodfitError, Option, suggestion
from goodfit.metrics.shares import r2_shares
from goodfit.model.measures import estimates_of, undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.render.figures.calibration import draw_calibration
from goodfit.render.figures.canvas import FILE_DPI, checked_format, image_of
from goodfit.render.figures.diagnostics import draw_diagnostics
from goodfit.render.figures.distances import draw_distances
from goodfit.render.figures.fit import FitStyle, draw_fit
from goodfit.render.figures.shares import draw_shares
from goodfit.results.summary import Estimates

if TYPE_CHECKING:
    from matplotlib.figure import Figure


KINDS = ("fit", "residuals_vs_mean", "squares", "diagnostics", "shares", "calibration")
_OPTIONS = (*FitStyle._fields, "by")


class Plotter:
    """Draws one fit's figures. The kinds that show the same rows read them once between them."""

    def __init__(self, fitted: FittedModel, estimates: Estimates) -> None:
        self._fitted, self._estimates = fitted, estimates

    def figure(self, kind: str, ax: Any = None, /, **options: Any) -> Figure:
        """`options` are `by` and the fields of FitStyle."""
        for name in sorted(options.keys() - _OPTIONS):
            hint = suggestion(name, _OPTIONS, "keywords")
            raise GoodfitError(f"There is no keyword '{name}'. {hint}")
        for name in options if kind != "fit" and kind in KINDS else ():
            raise GoodfitError(
                Option(name), f" is for the figure 'fit', not '{kind}'. Leave it out."
            )
        solution, estimates = self._fitted.solution, self._estimates
        match kind:
            case "fit":
                return self._fit(options.pop("by", None), FitStyle(**options), ax)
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

    def image(self, kind: str, format: str, dpi: float = FILE_DPI, **options: Any) -> bytes:
        return image_of(self.figure(kind, None, **options), checked_format(format), dpi)

    def _fit(self, by: str | None, style: FitStyle, ax: Any) -> Figure:
        for name in ("xlabel", "ylabel", "title"):
            if not isinstance(getattr(style, name), str | None):
                raise GoodfitError(Option(name), " is text. Put it in quotes.")
        if not isinstance(by, str | None):
            raise GoodfitError(Option("by"), " is the name of one column.")
        scene, estimates, shown = self._scene, [self._estimates], self._fitted
        by = by if by is None else self._fitted.table.require(by)
        if by is not None and (scene.groups is None or scene.groups.name != by):
            fits = fits_by_group(self._fitted, by)
            scene, shown = scene_of_groups(fits, by), next(iter(fits.values()))
            estimates = [estimates_of(each.solution) for each in fits.values()]
        # Groups that count x from different origins share no equation.
        is_shared = len({str(each.x0) for each in estimates}) == 1
        return draw_fit(scene, estimates, symbolic_equation(shown) if is_shared else "", style, ax)

    @cached_property
    def _scene(self) -> Scene:
        return scene_of(self._fitted)
