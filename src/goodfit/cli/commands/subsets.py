"""goodfit subsets"""

from __future__ import annotations

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.figure_file import write_figure
from goodfit.cli.options import DataFile, Keywords, file_options, output_options, row_options
from goodfit.cli.output import Output
from goodfit.results.subsets import CRITERION_NAMES, SelectionCriterion


@click.command("subsets", cls=Command, short_help="Find the best model with each number of terms.")
@file_options
@click.argument("text", metavar="[MODEL]", required=False)
@click.option(
    "--criterion",
    type=values.WordChoice(*CRITERION_NAMES),
    default="bic",
    show_default=True,
    help="What chooses among the sizes.",
)
@click.option("--plot", "to", metavar="PATH", help="Also draw R² by size: .png, .svg or .pdf.")
@row_options
@output_options
def command(
    file: DataFile,
    text: str | None,
    criterion: SelectionCriterion,
    to: str | None,
    rows: Keywords,
    output: Output,
) -> None:
    """Among the terms of MODEL, find those with the highest R² for each number of terms.

    A term enters whole, and an interaction only after its parts. The search is exact up to 30
    terms, and stepwise beyond.

    \b
    Examples:
      goodfit subsets plants.csv "height ~ ."
      goodfit subsets plants.csv "height ~ water * soil" --criterion aicc --plot sizes.png
    """
    subsets = gf.best_subsets(text, file.open(), criterion=criterion, **rows)
    if to is not None:
        write_figure(subsets.plot(), to)
    output.emit(subsets)
