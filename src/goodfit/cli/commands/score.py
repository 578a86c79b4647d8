"""goodfit score"""

from __future__ import annotations

import math
from contextlib import suppress

import click

import goodfit as gf
from goodfit.cli import GATE_FAILED, console
from goodfit.cli.command import Command
from goodfit.cli.options import DataFile, Keywords, file_options, output_options, row_options
from goodfit.cli.output import Output
from goodfit.cli.values import column_names
from goodfit.errors import counted
from goodfit.results.scores import Score, Scores

_MOST_NAMED = 10


@click.command(
    "score", cls=Command, short_help="Score anyone's predictions: R², RMSE, MAE and bias."
)
@file_options
@click.argument("more", metavar="", nargs=-1)
@click.option("--observed", metavar="COL", multiple=True, required=True, help="What happened.")
@click.option(
    "--predicted", metavar="COL...", multiple=True, required=True, help="One column, or rivals."
)
@click.option("--baseline", metavar="B", help="A number or column to beat, in place of the mean.")
@click.option("--n-predictors", type=int, metavar="P", help="How many, for adjusted R².")
@click.option("--by", metavar="COL", multiple=True, help="Score each group apart.")
@click.option(
    "--min-r2", type=float, metavar="R2", help="Exit with 1 on a lower R², or a missing prediction."
)
@row_options
@output_options
def command(
    file: DataFile,
    more: tuple[str, ...],
    observed: tuple[str, ...],
    predicted: tuple[str, ...],
    baseline: str | None,
    n_predictors: int | None,
    by: tuple[str, ...],
    min_r2: float | None,
    rows: Keywords,
    output: Output,
) -> None:
    """Score the predictions in FILE against what was observed.

    Several predicted columns are rivals, and are scored on the rows that they share. For several
    outputs, give as many observed columns as predicted ones, parted by commas.

    \b
    Examples:
      goodfit score test.csv --observed price --predicted forecast
      goodfit score test.csv --observed price --predicted old new --by region
      goodfit score test.csv --observed price --predicted new --min-r2 0.8
    """
    if min_r2 is not None and not -math.inf < min_r2 <= 1:
        raise click.UsageError("--min-r2 is a number up to 1, such as 0.8.")
    data = file.open()
    reference: str | float | None = baseline
    if baseline is not None and baseline not in data.source.names:
        with suppress(ValueError):
            reference = float(baseline)
    result = gf.score(
        column_names(observed, data.source),
        column_names((*predicted, *more), data.source),
        data,
        n_predictors=n_predictors,
        baseline=reference,
        by=column_names(by, data.source) or None,
        **rows,
    )
    output.emit(result)
    if min_r2 is not None and (failures := _gate_failures(result, min_r2)):
        for failure in failures[:_MOST_NAMED]:
            console.say(failure)
        if len(failures) > _MOST_NAMED:
            console.say(f"And {len(failures) - _MOST_NAMED:,} more.")
        click.get_current_context().exit(GATE_FAILED)


def _gate_failures(result: Score | Scores, min_r2: float) -> list[str]:
    from goodfit.metrics.score_columns import missing_predictions

    scores = result.rows if isinstance(result, Scores) else (result,)
    failures = []
    for score, missing in zip(scores, missing_predictions(scores), strict=True):
        keys = (f"{k} is {'missing' if v is None else v}" for k, v in score.group.items())
        subject = f"'{score.predicted}'" + (f" where {' and '.join(keys)}" if score.group else "")
        if missing:
            failures.append(
                f"--min-r2 fails: {counted(missing, 'prediction')} missing from {subject}. "
                "Predict every row, or leave some out with --where."
            )
        elif not score.reaches(min_r2):
            failures.append(f"R² does not reach the {min_r2:g} that --min-r2 asks for: {subject}.")
    return failures
