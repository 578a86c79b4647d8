"""The parts of R's `summary(glm())` that `summary(lm())` lacks, and the ratios."""

from __future__ import annotations

import math
from collections.abc import Iterator

from goodfit.render import r_numbers as r
from goodfit.render.document import DocumentTable, TableColumn
from goodfit.render.numbers import number_column, text_column
from goodfit.results.summary import Estimates

_PSEUDO_R2 = {"mcfadden": "McFadden", "nagelkerke": "Nagelkerke", "tjur": "Tjur"}


def deviance_lines(fit: Estimates) -> Iterator[str]:
    yield f"Family: {fit.distribution},  link: {fit.link}"
    dispersion = r.format_rounded(fit.dispersion, 7)
    yield f"(Dispersion parameter for {fit.distribution} family taken to be {dispersion})"
    null, residual = r.format_together([fit.null_deviance, fit.deviance], 5)
    width, df_null = max(len(null), len(residual)), f"{fit.df_null:.0f}"
    yield f"    Null deviance: {null:>{width}}  on {df_null}  degrees of freedom"
    df = str(fit.df_resid).rjust(len(df_null))
    yield f"Residual deviance: {residual:>{width}}  on {df}  degrees of freedom"
    yield f"AIC: {'NA' if math.isnan(fit.aic) else r.format_rounded(fit.aic, 5)}"
    if math.isfinite(fit.theta):
        theta, error = map(r.format_alone, (fit.theta, fit.theta_std_error))
        yield f"Theta:  {theta},  Std. Err.:  {error}"


def fit_lines(fit: Estimates) -> Iterator[str]:
    auc = "" if math.isnan(fit.auc) else f",  AUC:  {r.format_alone(fit.auc)}"
    yield f"R-squared:  {r.format_alone(fit.r2)}{auc}"
    pseudo = (f"{_PSEUDO_R2.get(k, k)} {v:.4g}" for k, v in fit.pseudo_r2.items())
    yield f"Pseudo R-squared:  {', '.join(pseudo)}"


def ratio_table(fit: Estimates) -> DocumentTable:
    headers = {"ratio": fit.ratio_name.capitalize(), "ci_low": "2.5 %", "ci_high": "97.5 %"}
    columns: list[TableColumn] = [text_column("", (row.term for row in fit.ratios))]
    for key, header in headers.items():
        values = [getattr(row, key) for row in fit.ratios]
        columns.append(number_column(header, values, key, digits=4, blank="NA"))
    shown = [column._replace(only="display") for column in columns]
    return DocumentTable(shown, "What one unit more of each term multiplies by:", gap=2)
