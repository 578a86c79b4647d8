"""One picture of a model fitted to each group apart."""

from __future__ import annotations

import numpy as np

from goodfit.data.number_labels import to_show
from goodfit.design.factors import Factor, LevelCounts, TooManyLevels, spell
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.diagnostics.plot_data.scene import PlotAxis, Scene, scene_of
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.dispatch import refit
from goodfit.estimators.fitted_weights import first_round
from goodfit.formula.syntax import Name, deparse
from goodfit.model.residuals import FittedModel
from goodfit.reducers.scatter import Cloud, PointColumns

MOST_GROUPS = 21


def fits_by_group(fitted: FittedModel, by: str) -> dict[str, FittedModel]:
    """Rows with no value of `by` are left out."""
    column = fitted.table.require(by)
    held = fitted.table.column_type(column)
    if held.kind not in ("text", "number", "boolean"):
        raise GoodfitError(f"Groups are named by text or numbers, and '{column}' holds neither.")
    factor = Factor(column, Name(column), held.kind, held.declared_levels or ())
    rows = first_round(fitted.spec, fitted.table).row_filter(
        fitted.table, RowFilter.of({**fitted.solution.predictors, column: held})
    )
    try:
        present = fold_rows(rows.view_of(fitted.table), rows, LevelCounts(factor))[1]
    except TooManyLevels as error:
        present = error.args[1]
    if len(present) > MOST_GROUPS:
        raise GoodfitError(
            f"A figure has room for {MOST_GROUPS} groups, and '{column}' has more.",
            " Choose some with ",
            Option("where"),
            ".",
        )
    spellings = to_show(fitted.table.check_labels(column))
    fits, where = {}, fitted.spec.where
    for level in filter(present.__contains__, factor.learn(present).levels):
        test = deparse(factor.condition(level))
        try:
            fits[spell(level, spellings)] = refit(
                fitted, {"where": f"({where}) & ({test})" if where else test}
            )
        except GoodfitError as error:
            raise GoodfitError(f"Where {test}: ", error.note) from None
    return fits


def scene_of_groups(fits: dict[str, FittedModel], by: str) -> Scene:
    scenes = [scene_of(each) for each in fits.values()]
    first = scenes[0]
    if any(s.groups or s.x.levels or s.against_fitted or s.x != first.x for s in scenes):
        raise GoodfitError(
            Option("by"),
            " needs a model of one numeric predictor, besides any that are constant in "
            "each group. Leave it out.",
        )
    rows = _stack([scene.sampled.rows for scene in scenes])
    cloud = Cloud(rows["x"], rows["y"], rows)
    return first._replace(
        groups=PlotAxis(by, "text", tuple(fits)),
        cloud=cloud,
        sampled=cloud,
        traces=tuple(s.traces[0]._replace(group=group) for group, s in enumerate(scenes)),
        measured=_stack([scene.measured for scene in scenes]),
    )


def _stack(parts: list[PointColumns]) -> PointColumns:
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return rows | {"group": np.repeat(np.arange(len(parts)), [len(part["x"]) for part in parts])}
