"""goodfit compare"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import PAPER, Command
from goodfit.cli.options import (
    DataFile,
    Estimation,
    Keywords,
    OptionGroup,
    curve_options,
    estimation_options,
    file_options,
    output_options,
    row_options,
    typed_only,
)
from goodfit.cli.output import Output

if TYPE_CHECKING:
    from goodfit.api.entrants import ModelLike
    from goodfit.api.fit_result import Fit
    from goodfit.api.reading import Table

_BEFORE_OPTIONS = re.compile(r"""(?:`[^`]*`|"[^"]*"|'[^']*'|(?!\s--[a-z]{2}).)*""", re.DOTALL)
_NAME = r"""(?:"[^"]*"|`[^`]*`|\((?:[^()]|\([^()]*\))*\)|[^=,("`])+"""
_LABEL = re.compile(rf"""({_NAME})=("[^"]*"|.*?)(?:,(?={_NAME}=)|$)""", re.DOTALL)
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


def _open_saved(_ctx: click.Context, _: click.Parameter, words: Sequence[str]) -> list[str | Fit]:
    return [gf.load(word) if _is_json(word) else word for word in words]


def _is_json(word: str) -> bool:
    return word.lower().endswith(".json") and (os.path.exists(word) or not {"~", "="} & set(word))


def _labels(_ctx: click.Context, _: click.Parameter, texts: Sequence[str]) -> dict[str, str] | None:
    """A comma starts another pair only if a name and = follow it, outside any bracket."""
    labels = {}
    for text in texts:
        while text:
            if not (found := _LABEL.match(text)):
                raise click.BadParameter(f"{text!r} is not a name and a label, such as wt=Weight.")
            labels[found[1].strip().strip('"')] = found[2].strip().strip('"')
            text = text[found.end() :]
    return labels or None


def _names(_ctx: click.Context, _: click.Parameter, texts: Sequence[str]) -> list[str] | None:
    return [name.strip('"') for name in values.items(texts)] or None


def _stars(_ctx: click.Context, _: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    return [] if text.lower() == "none" else list(map(values.finite, values.items([text])))


_paper_options = OptionGroup(
    "paper",
    typed_only,
    PAPER,
    [
        click.option(
            "--paper", is_flag=True, help="Print a paper's table. The next six options imply it."
        ),
        click.option("--digits", type=int, metavar="N", help="Decimal places; 3 by default."),
        click.option(
            "--labels",
            metavar="TERM=TEXT",
            multiple=True,
            callback=_labels,
            help="What to call a term, a variable or a response.",
        ),
        click.option(
            "--names", metavar="A,B", multiple=True, callback=_names, help="The columns' headings."
        ),
        click.option("--limits", is_flag=True, help="Show limits in place of standard errors."),
        click.option("--level", type=float, metavar="L", help="Their level; 0.95 by default."),
        click.option(
            "--stars", metavar="P,P|none", callback=_stars, help="By default 0.05,0.01,0.001."
        ),
    ],
)


@click.command(
    "compare", cls=Command, short_help="Set models side by side, and test the nested ones."
)
@file_options
@click.argument("models", metavar="MODEL MODEL...", nargs=-1, callback=_open_saved)
@click.option("--on", metavar='"Y ~ X"', help="The columns that the named curves are fitted to.")
@curve_options
@row_options
@estimation_options
@_paper_options
@output_options
def command(
    file: DataFile,
    models: list[str | Fit],
    on: str | None,
    curve: Keywords,
    rows: Keywords,
    estimation: Estimation,
    paper: Keywords,
    output: Output,
) -> None:
    """Fit each MODEL to the rows of FILE that they all can use, and compare them.

    A MODEL is a formula, an equation or the name of a curve. A curve is fitted to the columns of
    --on, or else of the first formula, or else to a table's only two.

    An option serves every model. One inside a MODEL's quotes serves that model alone. Saved
    models may take the place of FILE and the MODELs.

    \b
    Examples:
      goodfit compare plants.csv "height ~ water" "height ~ water + soil"
      goodfit compare plants.csv "height ~ water" "log(height) ~ water"
      goodfit compare points.csv linear quadratic exponential
      goodfit compare points.csv "y = a*exp(-b*x)" "y = a*exp(-b*x) + c"
      goodfit compare plate.csv --on "signal ~ dose" 4pl "4pl --vary ec50=drug"
      goodfit compare homes.csv "price ~ area" "price ~ ." --paper --format latex
      goodfit compare first.json second.json --paper
    """
    texts = [model for model in models if isinstance(model, str)]
    if len(texts) < len(models) or (not models and file.is_saved_model):
        if texts or on or curve or rows or estimation.given or not _is_json(file.path):
            raise click.UsageError(
                "Saved models are compared alone, with no data or model options."
            )
        output.emit(gf.compare(gf.load(file.path), *models, **paper))
        return
    if len(models) < (1 if paper else 2):
        raise click.UsageError(
            f"Give two models or more, each in its own quotes, or one with --paper. {_OWN_OPTIONS}"
        )
    if len(set(texts)) == 1 < len(texts) and curve:
        raise click.UsageError(f"The models are the same, and so are their options. {_OWN_OPTIONS}")
    data = file.open()
    given = [_with_own_options(word, data) for word in texts]
    keywords = curve | rows | estimation.keywords(data) | paper
    output.emit(gf.compare(*given, data=data, on=on, **keywords))
