"""goodfit plot"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, Literal

import click

import goodfit as gf
from goodfit.api.figure_kinds import FIGURES
from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.figure_file import figure_format
from goodfit.cli.options import ModelRequest, model_options

if TYPE_CHECKING:
    from goodfit.api.keywords import FigureKind


# A comma in backticks or brackets, as in poly(x, 2), is part of the name.
_NAME = re.compile(r"(?:`[^`]*`|\((?:\([^()]*\)|[^()])*\)|[^,])+")
_KINDS = {name: spec.shows for name, spec in FIGURES.items()}
_KINDS["curves"] = "the best few of the curves that goodfit curves ranks"
_WITHOUT_ROWS = ("coefficients", "shares")
_KIND_LINES = "\n".join(f"  {name:<19}{shows}" for name, shows in _KINDS.items())
_HELP = f"""Fit MODEL to the table in FILE, and draw it.

For the kinds {" and ".join(_WITHOUT_ROWS)}, a model that `goodfit fit --save` wrote may stand for
FILE and MODEL.

\b
The kinds:
{_KIND_LINES}

\b
Examples:
  goodfit plot points.csv -o fit.png
  goodfit plot points.csv --curve quadratic --kind squares -o squares.pdf
  goodfit plot model.json --kind coefficients -o coefficients.svg
"""

logx_option = click.option(
    "--logx/--no-logx", default=None, help="A log x axis; the default for doses that span decades."
)
logy_option = click.option("--logy", is_flag=True, default=None, help="A log y axis.")


@click.command(
    "plot", cls=Command, help=_HELP, short_help="Draw the fit, its residuals or its effects."
)
@model_options
@click.option(
    "--kind",
    type=values.WordChoice(*_KINDS),
    metavar="KIND",
    default="fit",
    show_default=True,
    help="Which figure to draw.",
)
@click.option(
    "-o", "--output", "to", metavar="PATH", required=True, help="A .png, .svg or .pdf file."
)
@click.option(
    "--dpi", type=float, metavar="N", default=200, show_default=True, help="Dots per inch."
)
@logx_option
@logy_option
@click.option("--xlabel", metavar="TEXT", help="The x axis's label.")
@click.option("--ylabel", metavar="TEXT", help="The y axis's label.")
@click.option("--title", metavar="TEXT", help='In place of the equation; "" leaves no heading.')
@click.option(
    "--bands/--no-bands", default=None, help="Draw the 95% bands; the default for a few curves."
)
@click.option("--by", metavar="COL", help="Fit each group apart, and draw a curve for each.")
@click.option(
    "--terms",
    metavar="NAMES",
    multiple=True,
    help="Which to show, for effects, added_variable and coefficients.",
)
@click.option(
    "--scale",
    type=values.WordChoice("model", "response"),
    help="response draws effects as the mean of y, undoing a link or a transform.",
)
def command(
    model: ModelRequest, kind: FigureKind | Literal["curves"], to: str, dpi: float, **options: Any
) -> None:
    from goodfit.data.writing import atomic_write
    from goodfit.render.figures.canvas import image_of

    ending = figure_format(to)
    options["terms"] = [n.strip() for text in options["terms"] for n in _NAME.findall(text)] or None
    given = {name: value for name, value in options.items() if value is not None}
    if (saved := model.saved()) and kind not in _WITHOUT_ROWS:
        raise click.UsageError(
            f"A saved model holds no rows, so --kind is {' or '.join(_WITHOUT_ROWS)}. For "
            f"'{kind}', give the table and the model."
        )
    if kind != "curves":
        figure = (saved or model.fit()).plot(kind, **given)
    elif model.keywords == model.rows and not given:
        figure = gf.rank_curves(model.text, model.file.open(), **model.rows).plot()
    else:
        raise click.UsageError("--kind curves tries every curve, so it takes no options for one.")
    with atomic_write(to) as file:
        file.write(image_of(figure, ending, dpi))
