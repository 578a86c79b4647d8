"""goodfit anova"""

from __future__ import annotations

from typing import Literal

import click

from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.options import ModelRequest, model_options, output_options
from goodfit.cli.output import Output


@click.command("anova", cls=Command, short_help="Split the variation among a model's terms.")
@model_options
@click.option(
    "--type",
    "kind",
    type=click.Choice([1, 2, 3]),
    default=1,
    help="1 (the default) adds the terms in turn; 2 tests each after those that do not contain "
    "it; 3 tests each after all the others, with sum contrasts.",
)
@click.option(
    "--test",
    type=values.WordChoice("lr", "wald"),
    help="For a GLM: likelihood-ratio tests, the default for types 1 and 2, or Wald tests.",
)
@click.option("--effect-sizes", is_flag=True, help="Add each term's partial R² (η²) and ω².")
@output_options
def command(
    model: ModelRequest,
    kind: Literal[1, 2, 3],
    test: Literal["lr", "wald"] | None,
    effect_sizes: bool,
    output: Output,
) -> None:
    """Print the analysis of variance: how much each term explains, with its F test.

    A model that `goodfit fit --save` wrote may stand for FILE and MODEL.

    \b
    Examples:
      goodfit anova plants.csv "height ~ water + soil"
      goodfit anova plants.csv "height ~ water * soil" --type 2
      goodfit anova plants.csv "height ~ water * soil" --type 3 --effect-sizes
    """
    fit = model.saved() or model.fit()
    output.emit(fit.anova(kind, test=test, effect_sizes=effect_sizes))
