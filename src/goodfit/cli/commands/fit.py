"""goodfit fit"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from goodfit.cli import values
from goodfit.cli.by_group import by_option, emit_groups, groups_path_option
from goodfit.cli.command import COEFFICIENTS, OPTIONS, PREDICTIONS, Command
from goodfit.cli.inversions import detection_limits, inversions, invert_option
from goodfit.cli.joint_test import add_joint_test, test_option
from goodfit.cli.more_r2 import MoreR2, more_r2_options
from goodfit.cli.options import (
    ModelRequest,
    interval_option,
    level_option,
    model_options,
    output_options,
    scale_option,
)
from goodfit.cli.output import Output
from goodfit.cli.predictions import GivenPoints, at_option, predictions
from goodfit.numerics.digits import percent
from goodfit.render.document import DocumentTable, Element, Paragraph

if TYPE_CHECKING:
    from goodfit.api.fit_attributes import Interval, Scale
    from goodfit.api.fit_inference import LimitMethod
    from goodfit.api.fit_result import Fit


_SECTIONS = {
    OPTIONS: ("--curve", "--at", "--confint", "--by", "--save"),
    PREDICTIONS: ("--interval", "--level", "--invert", "--scale"),
    COEFFICIENTS: ("--derive", "--test", "--standardised", "--confint-method"),
}


@click.command(
    "fit",
    cls=Command,
    sections=_SECTIONS,
    short_help="Fit a model: its equation, R² and coefficients.",
)
@model_options
@at_option
@invert_option
@interval_option
@scale_option
@click.option("--confint", is_flag=True, help="Add each coefficient's confidence interval.")
@click.option(
    "--confint-method",
    type=values.WordChoice("profile", "wald"),
    help="Which limits --confint gives. For a curve, an equation or a GLM the default is profile.",
)
@click.option(
    "--derive",
    metavar="NAME=EXPRESSION",
    multiple=True,
    help='Add a function of the coefficients, with its error: "t_half=ln(2)/k".',
)
@click.option(
    "--standardised", is_flag=True, help="Add the coefficients of y and the numbers as z-scores."
)
@test_option
@level_option
@click.option("--save", metavar="MODEL.json", help="Keep the model, for `goodfit predict`.")
@by_option
@groups_path_option
@more_r2_options
@output_options
def command(
    model: ModelRequest,
    at: GivenPoints | None,
    invert: list[float],
    interval: Interval | None,
    scale: Scale,
    confint: bool,
    confint_method: LimitMethod | None,
    derive: tuple[str, ...],
    standardised: bool,
    equations: tuple[str, ...],
    level: float,
    save: str | None,
    by: tuple[str, ...],
    to: str | None,
    more: MoreR2,
    output: Output,
) -> None:
    """Fit MODEL to the table in FILE, and say how good the fit is.

    FILE is a table with a name for each column, a glob of such tables, or - for standard input.
    `goodfit columns FILE` lists the names.

    MODEL is a formula with ~, as in R, or an equation with =. Put it in quotes, and a name
    that has spaces or signs in backticks. A table of two columns needs no MODEL: the second is
    fitted on the first. A model that --save wrote may stand for FILE and MODEL.

    \b
    Examples:
      goodfit fit points.csv
      goodfit fit points.csv --curve quadratic --at 12 --invert 25
      goodfit fit points.csv --curve exponential --calculator
      goodfit fit points.csv "y = a*exp(k*x)" --confint --derive "t2=ln(2)/k"
      goodfit fit plants.csv "height ~ water + soil" --at water=30,soil=clay
      goodfit fit plants.csv "height ~ ." --r2-shares --cross-validate 10
      goodfit fit plants.csv "height ~ water" --by soil
      goodfit fit sales.xlsx '`Units sold` ~ Price'

    A high R² does not make a model right. `goodfit check` says whether it is, and `goodfit
    improve` looks for a better one.
    """
    confint = confint or confint_method is not None
    if interval and not (at or invert):
        raise click.UsageError("--interval needs --at or --invert.")
    if scale != "model" and not at:
        raise click.UsageError("--scale needs --at.")
    has_limits = interval or invert or confint or derive or standardised or more.r2_interval
    if level != 0.95 and not has_limits:
        raise click.UsageError(
            "--level needs --confint, --derive, --interval, --invert, --standardised or "
            "--r2-interval."
        )
    if by:
        single = {"--at": at, "--invert": invert, "--standardised": standardised, "--save": save}
        _refuse_beside_by(single | {"--test": equations, "A further kind of R²": more})
        emit_groups(model, by, derive, confint_method or confint, level, to, output)
        return
    if to is not None:
        raise click.UsageError("-o is for the table of --by. To keep one model, use --save.")
    saved = model.saved()
    fit = saved or model.fit()
    # What options add to the output: blocks to read, and the same under keys of the JSON.
    blocks: list[Element] = []
    keys: dict[str, object] = {}
    # Only the residuals' quartiles need a second look at the data, and these omit them.
    is_brief = output.as_json or output.style == "csv" or fit.screen or saved
    summary = None if is_brief else fit.summary()
    if confint:
        table, keys["confint"] = _confidence_limits(fit, level, confint_method)
        beside = "profile" if summary and summary.profile_limits else "wald"
        # A curve's coefficients are printed with their default 95% limits.
        is_shown = fit.estimates.is_nonlinear and level == 0.95 and confint_method in (None, beside)
        blocks += [] if is_shown and output.style != "csv" and not fit.screen else [table]
    if derive or fit._with_derived.derived:
        table, keys["derived"] = _derived_values(fit, derive, level)
        blocks.append(table)
    if standardised:
        table, keys["standardised"] = _standardised_coefficients(fit, level)
        blocks.append(table)
    add_joint_test(fit, equations, blocks, keys)
    more.add(fit, level, blocks, keys)
    if at:
        table, keys["predictions"] = predictions(fit, at, interval, level, scale)
        blocks.append(table)
    if invert:
        table, keys["inversions"] = inversions(fit, invert, interval, level)
        blocks.append(table)
        if limits := detection_limits(fit):
            blocks.append(Paragraph(limits[0]))
            keys["detection_limits"] = limits[1]
    if save:
        fit.save(save)
    if fit.screen:
        keys["screen"] = fit.screen
    output.emit(summary or fit, blocks, keys)


def _refuse_beside_by(options: Mapping[str, object]) -> None:
    for name in (name for name, given in options.items() if given):
        raise click.UsageError(
            f"{name} needs a single fit, and --by gives a table of them. Pick a group with --where."
        )


def _confidence_limits(
    fit: Fit, level: float, method: LimitMethod | None
) -> tuple[DocumentTable, list[dict[str, object]]]:
    from goodfit.render.tables import frame_table

    frame, label = fit.confint(level, method), ""
    if "method" in frame.columns:
        label = " (profile likelihood)" if "profile" in frame["method"].to_list() else " (Wald)"
    caption = f"{percent(level, 6)} confidence intervals{label}:"
    return frame_table(frame[["term", "low", "high"]], caption), frame.to_dicts()


def _derived_values(
    fit: Fit, expressions: tuple[str, ...], level: float
) -> tuple[DocumentTable, list[dict[str, object]]]:
    """A named curve's own, and then the user's."""
    from goodfit.inference.derive import null_values
    from goodfit.render.tables import estimates_table

    frame, nulls = fit.derive(level=level), null_values(fit._with_derived, ())
    if expressions:
        frame = frame.vstack(fit.derive(*expressions, level=level))
        nulls += null_values(fit._with_derived, expressions)
    caption = f"Derived values, with {percent(level, 6)} confidence intervals (Wald):"
    return estimates_table(frame, caption, fit.estimates.df_errors, nulls), frame.to_dicts()


def _standardised_coefficients(
    fit: Fit, level: float
) -> tuple[DocumentTable, list[dict[str, object]]]:
    from goodfit.render.tables import estimates_table

    frame = fit.standardised_coefficients(level)
    caption = f"Standardised coefficients, with {percent(level, 6)} confidence intervals:"
    return estimates_table(frame, caption, fit.estimates.df_errors), frame.to_dicts()
