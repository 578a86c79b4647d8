"""goodfit fit"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goodfit.cli.by_group import by_option, emit_groups
from goodfit.cli.command import Command
from goodfit.cli.inversions import inversions, invert_option
from goodfit.cli.more_r2 import MoreR2, more_r2_options
from goodfit.cli.options import (
    ModelRequest,
    interval_option,
    level_option,
    model_options,
    output_options,
    scale_option,
)
from goodfit.cli.output import Output
from goodfit.cli.predictions import GivenPoints, at_option, predictions
from goodfit.numerics.digits import percent
from goodfit.render.document import DocumentTable, Element

if TYPE_CHECKING:
    from goodfit.api.fit_attributes import Interval, Scale
    from goodfit.api.fit_result import Fit


@click.command("fit", cls=Command, short_help="Fit a model: its equation, R² and coefficients.")
@model_options
@at_option
@invert_option
@interval_option
@scale_option
@click.option("--confint", is_flag=True, help="Add each coefficient's confidence interval.")
@level_option
@click.option("--save", metavar="MODEL.json", help="Keep the model, for `goodfit predict`.")
@by_option
@more_r2_options
@output_options
def command(
    model: ModelRequest,
    at: GivenPoints | None,
    invert: list[float],
    interval: Interval | None,
    scale: Scale,
    confint: bool,
    level: float,
    save: str | None,
    by: tuple[str, ...],
    more: MoreR2,
    output: Output,
) -> None:
    """Fit MODEL to the table in FILE, and say how good the fit is.

    FILE is a table with a name for each column, a glob of such tables, or - for standard input.
    MODEL is a formula with ~, as in R, or an equation with =. Put it in quotes, and a name
    that has spaces or signs in backticks. A table of two columns needs no MODEL: the second is
    fitted on the first. `goodfit columns FILE` lists the names.

    \b
    Examples:
      goodfit fit points.csv
      goodfit fit points.csv --curve quadratic --at 12 --invert 25
      goodfit fit points.csv "y = a*exp(-b*x) + c"
      goodfit fit plants.csv "height ~ water + soil"
      goodfit fit plants.csv "height ~ water + soil" --at water=30,soil=clay
      goodfit fit plants.csv "height ~ ." --r2-shares --cross-validate 10
      goodfit fit plants.csv "height ~ water" --by soil
      goodfit fit sales.xlsx '`Units sold` ~ Price'
    """
    if interval and not (at or invert):
        raise click.UsageError("--interval needs --at or --invert.")
    if scale != "model" and not at:
        raise click.UsageError("--scale needs --at.")
    if level != 0.95 and not (interval or invert or confint or more.r2_interval):
        raise click.UsageError("--level needs --confint, --interval, --invert or --r2-interval.")
    if by and (at or invert or confint or save or more):
        raise click.UsageError("--by gives a table of fits. The other options need a single one.")
    if by:
        emit_groups(model, by, output)
        return
    fit = model.fit()
    # What options add to the output: blocks to read, and the same under keys of the JSON.
    blocks: list[Element] = []
    keys: dict[str, object] = {}
    if confint:
        table, keys["confint"] = _confidence_limits(fit, level)
        blocks.append(table)
    more.add(fit, level, blocks, keys)
    if at:
        table, keys["predictions"] = predictions(fit, at, interval, level, scale)
        blocks.append(table)
    if invert:
        table, keys["inversions"] = inversions(fit, invert, interval, level)
        blocks.append(table)
    if save:
        fit.save(save)
    # Only the residuals' quartiles need a second look at the data, and these two omit them.
    output.emit(fit if output.as_json or output.style == "csv" else fit.summary(), blocks, keys)


def _confidence_limits(fit: Fit, level: float) -> tuple[DocumentTable, list[dict[str, object]]]:
    from goodfit.render.tables import frame_table

    frame = fit.confint(level)
    caption = f"{percent(level, 6)} confidence intervals:"
    return frame_table(frame)._replace(caption=caption), frame.to_dicts()
