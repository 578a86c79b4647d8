"""The analysis of variance, laid out as R's `anova` (type 1) or car's `Anova` (types 2 and 3)."""

from __future__ import annotations

import math

from goodfit.render import r_numbers as r
from goodfit.render.document import Document, DocumentTable, Heading, Notes, TableColumn
from goodfit.render.meaning import plain_name
from goodfit.render.numbers import text_column
from goodfit.results.anova import Anova, EffectSizeRow

DIGITS = 5
_EFFECT_SIZES = {"partial_r2": "Partial R²", "partial_omega2": "Partial ω²"}


def present_anova(anova: Anova) -> Document:
    rows, sequential = anova.rows, anova.type == 1
    is_chi2, has_squares = anova.test == "chi2", not math.isnan(rows[-1].ss)
    # The residuals have no test, and χ² does not use their degrees of freedom.
    terms, blank = rows[:-1], [None] * (has_squares or not is_chi2 or len(rows) == 1)
    rows = rows if blank else terms
    df = TableColumn("Df", [str(row.df) for row in rows], key="df")
    ss = _squares("Sum Sq", "ss", [row.ss for row in rows])
    ms = _squares("Mean Sq", "ms", [row.ms for row in rows])
    shown = (df,) if not has_squares else (df, ss, ms) if sequential else (ss, df)
    f = [*(row.f for row in terms), *blank]
    statistics = [TableColumn("F value", r.format_statistics(f, DIGITS, na=""), f, key="f")]
    if is_chi2:
        chi2 = r.format_statistics([*(row.f * row.df for row in terms), *blank], DIGITS, na="")
        statistics = [
            statistics[0]._replace(only="data"),
            TableColumn("Chisq", chi2, only="display"),
        ]
    p = [*(row.p for row in terms), *blank]
    p_columns = r.p_columns("Pr(>Chisq)" if is_chi2 else "Pr(>F)", p, DIGITS, na="")
    data_only = [column._replace(only="data") for column in (df, ss, ms)]
    columns = [
        text_column("", (row.term for row in rows), key="term"),
        *data_only,
        *(column._replace(only="display") for column in shown),
        *statistics,
        *p_columns,
    ]
    if isinstance(rows[0], EffectSizeRow):
        for key, header in _EFFECT_SIZES.items():
            sizes = [getattr(row, key) for row in rows[:-1]]
            cells = ["NaN" if math.isnan(size) else f"{size:z.4f}" for size in sizes]
            columns.append(TableColumn(header, [*cells, ""], [*sizes, None], key=key))
    legend = [r.STARS_LEGEND] if len(p_columns) > 1 else []
    return [
        Heading(
            "Analysis of Variance Table"
            if sequential
            else f"Anova Table (Type {'I' * anova.type} tests)"
        ),
        DocumentTable(columns, f"Response: {plain_name(anova.response)}", legend, gap=1),
        Notes(anova.notes),
    ]


def _squares(header: str, key: str, values: list[float]) -> TableColumn:
    return TableColumn(
        header, r.format_together(r.zap_small(values, DIGITS), DIGITS), values, key=key
    )
