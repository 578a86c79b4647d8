"""--invert: the x at which the curve reaches a value."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goodfit.cli import values
from goodfit.cli.predictions import extrapolation_column
from goodfit.errors import GoodfitError
from goodfit.numerics.digits import percent
from goodfit.render.document import DocumentTable
from goodfit.render.meaning import plain_name

if TYPE_CHECKING:
    import polars as pl

    from goodfit.api.fit_attributes import Interval
    from goodfit.api.fit_result import Fit

invert_option = click.option(
    "--invert",
    metavar="VALUES",
    multiple=True,
    callback=values.numbers,
    help="Find each x at which the curve reaches this y, or these: 25 or 25,30.",
)


def inversions(
    fit: Fit, targets: list[float], interval: Interval | None, level: float
) -> tuple[DocumentTable, list[dict[str, object]]]:
    """A table to read, and its rows for JSON."""
    from goodfit.render.tables import frame_table
    from goodfit.render.worked_step import as_typed

    interval = interval or "prediction"
    frame = fit.invert(targets, interval, level)
    *groups, y, x, low, high = frame_table(frame.drop("extrapolated")).columns
    response = plain_name(fit.estimates.response)
    (predictor,) = fit.predictors.keys() - {group.header for group in groups}
    remarks = extrapolation_column(frame["extrapolated"].to_list(), frame["x"].is_null().to_list())
    y = y._replace(header=response, key="y", cells=list(map(as_typed, frame["y"])))
    x = x._replace(header=predictor, key="x")
    caption = f"Where {response} is reached, with {percent(level, 6)} {interval} intervals:"
    return DocumentTable([*groups, y, x, low, high, remarks], caption), frame.to_dicts()


def unknowns_to_read(fit: Fit, found: pl.DataFrame, reading: str) -> pl.DataFrame:
    """Under the user's own names, with a remark in place of `extrapolated`."""
    import polars as pl

    from goodfit.formula.syntax import Name
    from goodfit.inference.calibration import is_above_curve
    from goodfit.inference.invert import curves_of

    solution = fit._solution
    is_plain = isinstance(solution.response.expression, Name)
    y, x = (
        reading if is_plain else plain_name(fit.estimates.response),
        curves_of(solution)[0].column,
    )
    taken = set(found.columns) - {"x", "y"}  # a control's known x may be kept beside the one found
    names = {
        "y": f"{y} (read)" if y in taken else y,
        "x": f"{x} (found)" if x in {*taken, y} else x,
    }
    side = pl.Series(is_above_curve(solution, found))
    remarks = (
        pl.when(~pl.col("extrapolated")).then(pl.lit(""))
        .when(pl.col("x").is_not_null()).then(pl.lit("outside the standards"))
        .when(side).then(pl.lit("above the curve"))
        .otherwise(pl.lit("below the curve"))
    )  # fmt: skip
    return found.with_columns(extrapolated=remarks).rename(names | {"extrapolated": " "})


def detection_limits(fit: Fit) -> tuple[str, dict[str, float]] | None:
    """A sentence and the same for JSON, if the fit is a calibration line that has them."""
    try:
        limits = fit.detection_limits()
    except GoodfitError:
        return None
    if not limits.lod > 0:
        return None
    sentence = (
        f"Limit of detection {limits.lod:.4g}, and of quantification {limits.loq:.4g}: 3.3 and 10 "
        "residual standard errors over the slope."
    )
    return sentence, limits._asdict()
