"""goodfit report"""

from __future__ import annotations

from typing import Any

import click

from goodfit.cli import console
from goodfit.cli.command import Command
from goodfit.cli.commands.check import cluster_option, field_option, order_option
from goodfit.cli.commands.plot import logx_option, logy_option
from goodfit.cli.options import ModelRequest, model_options


@click.command(
    "report", cls=Command, short_help="Write one HTML file with the verdict, figures and tables."
)
@model_options
@click.option(
    "-o", "--output", "to", metavar="PATH", required=True, help="An .html file, or - to print it."
)
@click.option("--title", metavar="TEXT", help="The report's title. The default is the model.")
@field_option
@order_option
@cluster_option
@logx_option
@logy_option
def command(model: ModelRequest, to: str, **options: Any) -> None:
    """Fit MODEL to the table in FILE, and write a report that works offline and prints well.

    It has the verdict, the equation, figures, the summary, the ANOVA, the checks and the working.

    \b
    Examples:
      goodfit report points.csv -o report.html
      goodfit report plants.csv "height ~ water + soil" --title "Seedlings" -o report.html
    """
    fit = model.fit()
    if to == "-":
        console.write([fit.report(**options)], "html")
    else:
        fit.report(to, **options)
