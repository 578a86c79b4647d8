"""The analysis of variance or deviance, as R's `anova` (type 1) or car's `Anova` (type 2)."""

from __future__ import annotations

import math
from collections.abc import Sequence

from goodfit.render import r_numbers as r
from goodfit.render.document import Document, DocumentTable, Heading, Notes, TableColumn
from goodfit.render.meaning import plain_name
from goodfit.render.numbers import text_column
from goodfit.results.anova import Anova, AnovaRow, DevianceRow

DIGITS = 5


def present_anova(anova: Anova) -> Document:
    sequential = anova.type == 1
    if variance := [row for row in anova.rows if isinstance(row, AnovaRow)]:
        title = "Analysis of Variance Table" if sequential else "Anova Table"
        columns, p_columns = _variance_columns(variance, sequential)
    else:
        deviance = [row for row in anova.rows if isinstance(row, DevianceRow)]
        title = "Analysis of Deviance Table"
        columns, p_columns = _deviance_columns(deviance, sequential)
    terms = text_column("", (row.term for row in anova.rows), key="term")
    legend = [r.STARS_LEGEND] if len(p_columns) > 1 else []
    caption = f"Response: {plain_name(anova.response)}"
    return [
        Heading(title if sequential else f"{title} (Type II tests)"),
        DocumentTable([terms, *columns, *p_columns], caption, legend, gap=1),
        Notes(anova.notes),
    ]


def _variance_columns(
    rows: Sequence[AnovaRow], sequential: bool
) -> tuple[list[TableColumn], list[TableColumn]]:
    df = TableColumn("Df", [str(row.df) for row in rows], key="df")
    ss = _squares("Sum Sq", "ss", [row.ss for row in rows])
    ms = _squares("Mean Sq", "ms", [row.ms for row in rows])
    shown = (df,) if math.isnan(rows[-1].ss) else (df, ss, ms) if sequential else (ss, df)
    # The residuals have no test.
    f = [*(row.f for row in rows[:-1]), None]
    columns = [
        *(column._replace(only="data") for column in (df, ss, ms)),
        *(column._replace(only="display") for column in shown),
        TableColumn("F value", r.format_statistics(f, DIGITS, na=""), f, key="f"),
    ]
    return columns, r.p_columns("Pr(>F)", [*(row.p for row in rows[:-1]), None], DIGITS, na="")


def _deviance_columns(
    rows: Sequence[DevianceRow], sequential: bool
) -> tuple[list[TableColumn], list[TableColumn]]:
    def tested(name: str) -> list[float | None]:
        """The null model has no test."""
        return [getattr(row, name) if row.df else None for row in rows]

    f, has_f = tested("f"), any(not math.isnan(row.f) for row in rows)
    residual = [
        TableColumn("Resid. Df", [str(row.df_resid) for row in rows], key="df_resid"),
        _squares("Resid. Dev", "residual_deviance", [row.residual_deviance for row in rows]),
    ]
    f_column = TableColumn("F", r.format_statistics(f, DIGITS, na=""), f, key="f")
    columns = [
        TableColumn("Df", [str(row.df or "") for row in rows], tested("df"), key="df"),
        _squares("Deviance", "deviance", tested("deviance")),
        *(column if sequential else column._replace(only="data") for column in residual),
        f_column if has_f else f_column._replace(only="data"),
    ]
    return columns, r.p_columns("Pr(>F)" if has_f else "Pr(>Chi)", tested("p"), DIGITS, na="")


def _squares(header: str, key: str, values: r.NumberList) -> TableColumn:
    return TableColumn(
        header, r.format_together(r.zap_small(values, DIGITS), DIGITS, na=""), values, key=key
    )
