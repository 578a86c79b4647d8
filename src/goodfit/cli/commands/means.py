"""goodfit means"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.figure_file import write_figure
from goodfit.cli.options import ModelRequest, level_option, model_options, output_options
from goodfit.cli.output import Output
from goodfit.results.means import ADJUSTMENTS

if TYPE_CHECKING:
    from goodfit.api.fit_effects import MeansScale


def _grid_values(
    context: click.Context, option: click.Parameter, texts: Sequence[str]
) -> dict[str, list[str]]:
    at: dict[str, list[str]] = {}
    for text in texts:
        if not isinstance(named := values.points(context, option, [text]), dict):
            raise click.BadParameter(f"{text!r} has no name. Write it as x={text}.")
        at |= {name: at.get(name, []) + each for name, each in named.items()}
    return at


@click.command("means", cls=Command, short_help="Give each level's mean, and compare the pairs.")
@model_options
@click.argument("factors", metavar="[FACTOR]...", nargs=-1)
@click.option("--by", metavar="FACTOR", multiple=True, help="Compare within each of its levels.")
@click.option(
    "--at",
    metavar="x=1,2",
    multiple=True,
    callback=_grid_values,
    help="Hold a number at these values, not at its mean; or keep only these levels.",
)
@click.option("--pairs", is_flag=True, help="Add the comparison of every pair.")
@click.option("--control", metavar="LEVEL", help="Compare each of the others with this level.")
@click.option(
    "--adjust",
    type=values.WordChoice(*ADJUSTMENTS),
    help="For the pairs. The default is tukey, or with --control dunnett.",
)
@click.option(
    "--scale",
    type=values.WordChoice("model", "response", "link"),
    default="model",
    help="response undoes a left side such as log(y); link keeps a GLM's means on its link.",
)
@level_option
@click.option("--plot", "to", metavar="PATH", help="Also draw the means: .png, .svg or .pdf.")
@output_options
def command(
    model: ModelRequest,
    factors: tuple[str, ...],
    by: tuple[str, ...],
    at: dict[str, list[str]],
    pairs: bool,
    control: str | None,
    adjust: str | None,
    scale: MeansScale,
    level: float,
    to: str | None,
    output: Output,
) -> None:
    """Print the marginal mean of each level of FACTOR, which by default is every factor.

    Other factors are weighted equally, and numbers are held at their means. A model that
    `goodfit fit --save` wrote may stand for FILE and MODEL.

    \b
    Examples:
      goodfit means plants.csv "height ~ water + soil" soil --pairs
      goodfit means plants.csv "height ~ water * soil" soil --by water --at water=20,40
      goodfit means plants.csv "height ~ water + soil" soil --control clay --plot means.png
    """
    if model.text and not {"~", "="} & set(model.text):
        factors, model.text = (model.text, *factors), None
    fit = model.saved() or model.fit()
    named, groups = (
        [name for text in texts for name in _names(text, fit.predictors)] for texts in (factors, by)
    )
    means = fit.means(named, groups, at=at, level=level, scale=scale)
    blocks, keys = [], {}
    if pairs or adjust or control is not None:
        from goodfit.render.records.means import present_pairs

        found = means._compare(means, adjust, control)
        blocks, columns = list(present_pairs(means, found)), found.columns
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        keys = {"adjust": found.adjust, "pairs": rows}
    if to is not None:
        write_figure(means.plot(), to, fit._inputs)
    output.emit(means, blocks, keys)


def _names(text: str, columns: dict[str, str]) -> list[str]:
    """Commas separate the names, except in a column's own name or a function's arguments."""
    return [text] if text in columns or "(" in text else values.items([text])
