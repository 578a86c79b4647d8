"""The analysis of deviance, laid out as R's `anova` (type 1) or car's `Anova` (types 2 and 3)."""

from __future__ import annotations

from goodfit.render import r_numbers as r
from goodfit.render.document import Document, DocumentTable, Heading, Notes, TableColumn
from goodfit.render.meaning import plain_name
from goodfit.render.numbers import text_column
from goodfit.results.deviance import DevianceAnalysis

DIGITS = 5


def present_deviance(table: DevianceAnalysis) -> Document:
    rows, sequential = table.rows, table.type == 1

    def tested(key: str) -> list[float | None]:
        return [*(getattr(row, key) for row in rows[:-1]), None]

    def amounts(header: str, key: str, values: list[float | None]) -> TableColumn:
        cells = r.format_together(r.zap_small(values, DIGITS), DIGITS, na="")
        return TableColumn(header, cells, values, key=key)

    left = [
        amounts("Resid. Df", "df_resid", tested("df_resid")),
        amounts("Resid. Dev", "resid_deviance", tested("resid_deviance")),
    ]
    f = TableColumn(
        "F value", r.format_statistics(tested("f"), DIGITS, na=""), tested("f"), key="f"
    )
    p = r.p_columns("Pr(>F)" if table.test == "F" else "Pr(>Chi)", tested("p"), DIGITS, na="")
    columns = [
        text_column("", (row.term for row in rows), key="term"),
        TableColumn("Df", [str(row.df) for row in rows], [row.df for row in rows], key="df"),
        amounts("Deviance", "deviance", [row.deviance for row in rows]),
        *(column if sequential else column._replace(only="data") for column in left),
        f if table.test == "F" else f._replace(only="data"),
        *p,
    ]
    caption = f"Response: {plain_name(table.response)} ({table.family}, {table.link} link)"
    return [
        Heading(
            "Analysis of Deviance Table"
            + ("" if sequential else f" (Type {'I' * table.type} tests)")
        ),
        DocumentTable(columns, caption, [r.STARS_LEGEND] if len(p) > 1 else [], gap=1),
        Notes(table.notes),
    ]
