"""goodfit compare"""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING

import click

import goodfit as gf
from goodfit.cli.command import Command
from goodfit.cli.options import (
    DataFile,
    Estimation,
    Keywords,
    curve_options,
    estimation_options,
    file_options,
    output_options,
    row_options,
)
from goodfit.cli.output import Output

if TYPE_CHECKING:
    from goodfit.api.entrants import ModelLike
    from goodfit.api.reading import Table

_BEFORE_OPTIONS = re.compile(r"""(?:`[^`]*`|"[^"]*"|'[^']*'|(?!\s--[a-z]{2}).)*""", re.DOTALL)
_OWN_OPTIONS = 'A model takes its own options inside its quotes: 4pl "4pl --vary ec50=drug".'


@click.command(add_help_option=False)
@curve_options
@row_options
@estimation_options
@click.pass_obj
def _own_keywords(data: Table, curve: Keywords, rows: Keywords, estimation: Estimation) -> Keywords:
    return curve | rows | estimation.keywords(data)


def _with_own_options(word: str, data: Table) -> ModelLike:
    """A MODEL, which may end in options as `goodfit fit` takes them."""
    text = _BEFORE_OPTIONS.findall(word)[0]
    if text == word:
        return word
    try:
        context = _own_keywords.make_context("MODEL", shlex.split(word[len(text) :]), obj=data)
    except (click.UsageError, ValueError) as error:
        said = error.format_message() if isinstance(error, click.UsageError) else f"{error}."
        raise click.UsageError(f"In the model {word!r}: {said}") from None
    return {"model": text.strip(), **_own_keywords.invoke(context)}


@click.command(
    "compare", cls=Command, short_help="Set models side by side, and test the nested ones."
)
@file_options
@click.argument("models", metavar="MODEL MODEL...", nargs=-1)
@click.option("--on", metavar='"Y ~ X"', help="The columns that the named curves are fitted to.")
@curve_options
@row_options
@estimation_options
@output_options
def command(
    file: DataFile,
    models: tuple[str, ...],
    on: str | None,
    curve: Keywords,
    rows: Keywords,
    estimation: Estimation,
    output: Output,
) -> None:
    """Fit each MODEL to the rows of FILE that they all can use, and compare them.

    A MODEL is a formula, an equation or the name of a curve. A curve is fitted to the columns of
    --on, or else of the first formula, or else to a table's only two.

    An option serves every model. One inside a MODEL's quotes serves that model alone.

    \b
    Examples:
      goodfit compare plants.csv "height ~ water" "height ~ water + soil"
      goodfit compare plants.csv "height ~ water" "log(height) ~ water"
      goodfit compare points.csv linear quadratic exponential
      goodfit compare points.csv "y = a*exp(-b*x)" "y = a*exp(-b*x) + c"
      goodfit compare plate.csv --on "od ~ dose" 4pl "4pl --vary ec50=drug"
      goodfit compare plate.csv --on "od ~ dose" "4pl --fixed hill=1" 4pl
    """
    if len(models) < 2:
        raise click.UsageError(f"Give two models or more, each in its own quotes. {_OWN_OPTIONS}")
    if len(set(models)) == 1 and curve:
        raise click.UsageError(f"The models are the same, and so are their options. {_OWN_OPTIONS}")
    data = file.open()
    given = [_with_own_options(word, data) for word in models]
    keywords = curve | rows | estimation.keywords(data)
    output.emit(gf.compare(*given, data=data, on=on, **keywords))
