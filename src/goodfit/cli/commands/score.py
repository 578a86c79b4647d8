"""goodfit score"""

from __future__ import annotations

import math
from contextlib import suppress

import click

import goodfit as gf
from goodfit.cli import GATE_FAILED, console
from goodfit.cli.command import Command
from goodfit.cli.options import (
    DataFile,
    Keywords,
    file_options,
    level_option,
    output_options,
    row_options,
)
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
@click.option(
    "--observed", metavar="COL", multiple=True, required=True, help="The column of what happened."
)
@click.option(
    "--predicted",
    metavar="COL...",
    multiple=True,
    required=True,
    help="What was predicted: a column, or rivals.",
)
@click.option("--baseline", metavar="B", help="A number or column to beat, in place of the mean.")
@click.option(
    "--n-predictors",
    type=int,
    metavar="P",
    help="The model's number of predictors, for adjusted R².",
)
@click.option("--by", metavar="COL", multiple=True, help="Score each group apart.")
@click.option(
    "--min-r2", type=float, metavar="R2", help="Exit with 1 on a lower R², or a missing prediction."
)
@click.option("--max-rmse", type=float, metavar="E", help="Exit with 1 on a higher RMSE, likewise.")
@click.option("--min-n", type=click.IntRange(min=1), metavar="N", help="Exit with 1 on fewer rows.")
@level_option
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
    max_rmse: float | None,
    min_n: int | None,
    level: float,
    rows: Keywords,
    output: Output,
) -> None:
    """Score the predictions in FILE against what was observed.

    Several predicted columns are rivals: they are scored on the rows that they share, and each is
    called the best, a tie with it, or worse. For several outputs,
    give as many observed columns as predicted ones, parted by commas.

    \b
    Examples:
      goodfit score test.csv --observed sales --predicted new
      goodfit score test.csv --observed sales --predicted old new --by region
      goodfit score test.csv --observed sales --predicted new --min-r2 0.8
      goodfit score test.csv --observed sales --predicted new --max-rmse 50
    """
    if min_r2 is not None and not -math.inf < min_r2 <= 1:
        raise click.UsageError("--min-r2 is a number up to 1, such as 0.8.")
    if max_rmse is not None and not 0 <= max_rmse < math.inf:
        raise click.UsageError("--max-rmse is a number from 0 up, in the observed column's units.")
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
        level=level,
        **rows,
    )
    output.emit(result)
    if failures := _gate_failures(result, min_r2, max_rmse, min_n):
        for failure in failures[:_MOST_NAMED]:
            console.say(failure)
        if len(failures) > _MOST_NAMED:
            console.say(f"And {len(failures) - _MOST_NAMED:,} more.")
        click.get_current_context().exit(GATE_FAILED)


def _gate_failures(
    result: Score | Scores, min_r2: float | None, max_rmse: float | None, min_n: int | None
) -> list[str]:
    from goodfit.metrics.score_columns import missing_predictions

    scores = result.rows if isinstance(result, Scores) else (result,)
    failures = []
    # Declining to predict the hard rows would flatter either measure of accuracy.
    gate = "--min-r2" if min_r2 is not None else "--max-rmse" if max_rmse is not None else None
    gaps = missing_predictions(scores) if gate else [0] * len(scores)
    for score, missing in zip(scores, gaps, strict=True):
        keys = (f"{k} is {'missing' if v is None else v}" for k, v in score.group.items())
        subject = f"'{score.predicted}'" + (f" where {' and '.join(keys)}" if score.group else "")
        if missing:
            failures.append(
                f"{gate} fails: {counted(missing, 'prediction')} missing from {subject}. "
                "Predict every row, or leave some out with --where."
            )
        elif gate and not score.n:
            failures.append(
                f"The score is undefined, so {gate} fails: {subject} has no usable row."
            )
        elif min_r2 is not None and math.isnan(score.r2):
            failures.append(f"R² is undefined, so --min-r2 fails: {subject}.")
        elif min_r2 is not None and not score.reaches(min_r2):
            failures.append(f"R² does not reach the {min_r2:g} that --min-r2 asks for: {subject}.")
        is_judged = max_rmse is not None and score.n and not missing
        if is_judged and math.isnan(score.rmse):
            failures.append(f"RMSE is undefined, so --max-rmse fails: {subject}.")
        elif is_judged and not score.reaches(max_rmse=max_rmse):
            failures.append(
                f"RMSE is not within the {max_rmse:g} that --max-rmse allows: {subject}."
            )
        if min_n is not None and not score.reaches(min_n=min_n):
            scored = counted(score.n, "row")
            failures.append(f"--min-n asks for {min_n:,}, and {subject} is scored on {scored}.")
    return failures
