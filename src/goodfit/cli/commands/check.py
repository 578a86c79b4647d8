"""goodfit check"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goodfit.cli import GATE_FAILED, values
from goodfit.cli.command import Command
from goodfit.cli.options import ModelRequest, model_options, output_options
from goodfit.cli.output import Output

if TYPE_CHECKING:
    from goodfit.api.keywords import ScienceField

field_option = click.option(
    "--field",
    type=values.WordChoice("general", "science", "social"),
    default="general",
    help="The field by whose standards R² is rated. The default is general.",
)
order_option = click.option(
    "--order", metavar="COL", help="A column of times: test the residuals for autocorrelation."
)
cluster_option = click.option(
    "--cluster",
    metavar="COL",
    help="A column of groups: test whether residuals are alike within them.",
)
strict_option = click.option(
    "--strict", is_flag=True, help="Exit with status 1 unless the verdict is adequate."
)


@click.command(
    "check", cls=Command, short_help="Say whether a model is adequate, and what to try next."
)
@model_options
@field_option
@order_option
@cluster_option
@strict_option
@output_options
def command(
    model: ModelRequest,
    field: ScienceField,
    order: str | None,
    cluster: str | None,
    strict: bool,
    output: Output,
) -> None:
    """Say whether MODEL suits the table in FILE, and if not, what to fit instead.

    It looks for curvature, uneven spread, outliers and more, and tries each remedy before it
    suggests it. FILE and MODEL are as in `goodfit fit`.

    \b
    Examples:
      goodfit check thermal_expansion.csv
      goodfit check plants.csv "height ~ water + soil" --field science --strict
      goodfit check sales.csv "sales ~ price" --order week
    """
    adequacy = model.fit().check(field=field, order=order, cluster=cluster)
    output.emit(adequacy)
    if strict and adequacy.verdict != "adequate":
        raise click.exceptions.Exit(GATE_FAILED)
