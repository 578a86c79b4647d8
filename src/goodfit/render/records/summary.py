"""A fit as R's `summary(lm())` prints it, between its opening and what R² means."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Protocol, TypeAlias

from goodfit.errors import counted
from goodfit.numerics.digits import share_text
from goodfit.render import r_numbers as r
from goodfit.render.document import (
    Document,
    DocumentTable,
    Element,
    Lines,
    Notes,
    Paragraph,
    TableColumn,
)
from goodfit.render.level_equations import equation_blocks
from goodfit.render.meaning import meaning
from goodfit.render.numbers import number_column, text_column
from goodfit.render.records.calculator import present_screen
from goodfit.render.records.glm_summary import deviance_lines, fit_lines, ratio_table
from goodfit.render.trend import describe_trend
from goodfit.results.calculator import CalculatorScreen
from goodfit.results.summary import Estimates, Summary

DIGITS = 4
_QUANTILES = ("Min", "1Q", "Median", "3Q", "Max")

Limits: TypeAlias = tuple[tuple[float, float], ...]


class HasEstimates(Protocol):
    """A `Fit`, which lives in a higher layer."""

    @property
    def estimates(self) -> Estimates: ...

    @property
    def screen(self) -> CalculatorScreen | None: ...


def present_fit(fit: HasEstimates) -> Document:
    return present_screen(fit.screen) if fit.screen else present_estimates(fit.estimates)


def present_estimates(fit: Estimates, profile: Limits = (), residuals: Document = ()) -> Document:
    table = coefficient_table(fit, profile) if fit.coefficients else Paragraph("No Coefficients")
    trend = [Paragraph(text)] if (text := describe_trend(fit)) else []
    if fit.is_nonlinear:  # a curve is fitted for its parameters
        body = [table, *trend, *residuals]
    else:
        body = [*_correlation(fit), *trend, *residuals, table]
    return [
        *equation_blocks(fit),
        *body,
        *([ratio_table(fit)] if fit.ratios else []),
        Lines(list(_statistics(fit))),
        Paragraph(meaning(fit)),
        Notes(fit.notes),
    ]


def present_summary(summary: Summary) -> Document:
    return present_estimates(summary.estimates, summary.profile_limits, [_residuals(summary)])


def _correlation(fit: Estimates) -> Document:
    """r and R², for one predictor. Only a line has an r with a sign."""
    if fit.n_predictors != 1 or math.isnan(fit.r2):
        return []
    has_r = (fit.is_line or fit.trend is not None) and not math.isnan(fit.r)
    measures = {"r": fit.r, "R²": fit.r2} if has_r else {"R²": fit.r2}
    return [Lines([",  ".join(f"{name} = {share_text(v)}" for name, v in measures.items())])]


def coefficient_table(fit: Estimates, profile: Limits = ()) -> DocumentTable:
    rows = fit.coefficients
    redundant = [math.isnan(row.estimate) for row in rows]

    def values(field: str) -> list[float | None]:
        """R shows NA for a redundant column, and NaN for what is undefined."""
        return [
            None if na else getattr(row, field) for row, na in zip(rows, redundant, strict=True)
        ]

    estimates, errors, t = values("estimate"), values("std_error"), values("t")
    both = r.format_estimates(estimates + errors, DIGITS)
    statistic = "z" if math.isinf(fit.df_errors) else "t"
    p_columns = r.p_columns(f"Pr(>|{statistic}|)", values("p"), DIGITS)
    estimate = TableColumn("Estimate", both[: len(rows)], estimates, key="estimate")
    inference = [
        TableColumn("Std. Error", both[len(rows) :], errors, key="std_error"),
        TableColumn(f"{statistic} value", r.format_statistics(t, DIGITS), t, key="t"),
        *p_columns,
    ]
    caption = "Coefficients:"
    if fit.kind != "formula" and all(math.isnan(row.std_error) for row in rows):
        estimate = number_column("Estimate", estimates, key="estimate", blank="NA")
        inference = [column._replace(only="data") for column in inference]
    elif fit.is_nonlinear:
        inference[1:1] = _limit_columns(profile or tuple((row.ci_low, row.ci_high) for row in rows))
        caption = f"Coefficients, with 95% {'profile' if profile else 'Wald'} limits:"
    limits = [TableColumn(end, (), values(end), only="data") for end in ("ci_low", "ci_high")]
    if any(redundant):
        caption += f" ({sum(redundant)} not defined because of singularities)"
    if fit.errors != "classical":
        own = fit.df_errors != fit.df_resid and math.isfinite(fit.df_errors)
        df = f", t on {fit.df_errors:g} DF" if own else ""
        caption += f" ({fit.errors} robust standard errors{df})"
    elif not math.isnan(fit.chi2):
        caption += " (standard errors from the known sigma)"
    terms = text_column("", (row.term for row in rows), key="term")
    legend = [r.STARS_LEGEND] if len(p_columns) > 1 else []
    return DocumentTable([terms, estimate, *inference, *limits], caption, legend, gap=1)


def _limit_columns(limits: Limits) -> list[TableColumn]:
    sides = zip(("Lower", "Upper"), ("low", "high"), zip(*limits, strict=True), strict=True)
    return [
        TableColumn(header, list(map(_limit_text, ends)), ends, key=key, only="display")
        for header, key, ends in sides
    ]


def _limit_text(end: float) -> str:
    return f"{end:#.{DIGITS}g}".rstrip(".").replace("inf", "Inf").replace("nan", "NaN")


def _residuals(summary: Summary) -> Element:
    fit = summary.estimates
    caption = "Weighted Residuals:" if fit.weighted else "Residuals:"
    if not math.isnan(fit.deviance):
        caption = "Deviance Residuals:"
    if fit.df_resid == 0 and fit.ss_res == 0:
        return Lines([caption, f"ALL {fit.n} residuals are 0: no residual degrees of freedom!"])
    if summary.residuals:
        names = list(map(str, summary.residuals))
        cells = r.format_together(list(summary.residuals.values()), DIGITS)
    else:
        names = list(_QUANTILES)
        cells = r.format_together(r.zap_small(summary.residual_quantiles, DIGITS + 1), DIGITS)
    full = max(map(len, names + cells))
    columns = [
        TableColumn(name, [cell.rjust(full)], only="display")
        for name, cell in zip(names, cells, strict=True)
    ]
    return DocumentTable(columns, caption, gap=1, fold=True)


def _statistics(fit: Estimates) -> Iterator[str]:
    is_glm, is_robust = not math.isnan(fit.deviance), fit.distribution == "heavy_tailed"
    if is_glm:
        yield from deviance_lines(fit)
    elif not math.isnan(fit.chi2):
        yield from _chi_squared(fit)
    else:
        name = "Robust residual standard error" if is_robust else "Residual standard error"
        yield f"{name}: {r.format_rounded(fit.rse, DIGITS)} on {fit.df_resid} degrees of freedom"
    if fit.n_dropped:
        yield f"  ({counted(fit.n_dropped, 'observation')} deleted due to missingness)"
    if fit.kind == "formula" and fit.df_model == 0 and not abs(fit.r2) > 1e-12:
        return  # The mean alone explains nothing, and R prints no more.
    yield from fit_lines(fit) if is_glm else _r_squared(fit)
    is_least_squares = fit.kind == "formula" and not (is_glm or is_robust)
    if fit.df_model > 0 and (is_least_squares or not math.isnan(fit.f)):
        name = "F-statistic (Wald)" if is_glm or is_robust else "F-statistic"
        name = name if fit.errors == "classical" else f"F-statistic ({fit.errors} Wald)"
        p = r.format_p([None if math.isnan(fit.f_p) else fit.f_p], DIGITS)[0]
        df = f"{fit.df_model} and {fit.df_f:.0f} DF".replace("inf", "Inf")
        yield f"{name}: {r.format_alone(fit.f)} on {df},  p-value: {p}"


def _chi_squared(fit: Estimates) -> Iterator[str]:
    p = r.format_p([None if math.isnan(fit.chi2_p) else fit.chi2_p], DIGITS)[0]
    chi2, reduced = (r.format_rounded(value, DIGITS) for value in (fit.chi2, fit.rse**2))
    yield f"Chi-squared: {chi2} on {fit.df_resid} degrees of freedom,  p-value: {p}"
    yield f"Reduced chi-squared: {reduced}"


def _r_squared(fit: Estimates) -> Iterator[str]:
    if math.isnan(fit.r2_uncentered):
        yield _pair("Multiple", fit.r2, fit.adj_r2)
    else:
        uncentred = _pair("Uncentred", fit.r2_uncentered, fit.adj_r2_uncentered)
        yield _pair("Centred", fit.r2, fit.adj_r2) + "  (about the mean)"
        yield uncentred + "  (about 0, as in R)"
    if not math.isnan(fit.r2_within):
        yield f"Within R-squared:  {r.format_alone(fit.r2_within)}  (after the absorbed factors)"
    if not math.isnan(fit.r2_robust):
        yield f"Robust R-squared:  {r.format_alone(fit.r2_robust)}  (with outliers weighted down)"
    if not math.isnan(fit.r2_log):
        yield f"R-squared of the log fit:  {r.format_alone(fit.r2_log)}  (as calculators report it)"
        yield f"Correlation r of the log fit:  {r.format_alone(fit.r)}"
    if fit.kind == "curve" and fit.is_line and not math.isnan(fit.r):
        yield f"Correlation r:  {r.format_alone(fit.r)}"


def _pair(name: str, r2: float, adjusted: float) -> str:
    first, second = r.format_alone(r2), r.format_alone(adjusted)
    return f"{name} R-squared:  {first},\tAdjusted R-squared:  {second}"
