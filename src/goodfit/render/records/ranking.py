"""The ranking of curves: a table, the equations, and what was left out."""

from __future__ import annotations

import math

from goodfit.errors import Note, counted
from goodfit.render.document import Document, DocumentTable, Heading, Notes, TableColumn
from goodfit.render.numbers import fixed_point_column, number_column, text_column
from goodfit.results.ranking import CurveRanking

_ORDER = "Lowest AICc is best. r², r and R² are blank where a calculator shows none."


def present_curve_ranking(ranking: CurveRanking) -> Document:
    rows = ranking.rows
    equations = text_column("Equation", (row.equation for row in rows), key="equation")
    columns = [
        text_column("Curve", (row.model for row in rows), key="model"),
        *(_as_on_calculator(ranking) if ranking.screens else _measures(ranking)),
        equations._replace(only="data"),
    ]
    # A rule sets off the curves that are not ranked.
    ranked = [at for at, row in enumerate(rows, 1) if not math.isnan(row.aicc)]
    rules = [at for at in ranked[-1:] if at < len(rows)]
    by_reason: dict[str, list[str]] = {}
    for each in ranking.left_out:
        by_reason.setdefault(each.reason, []).append(each.model)
    return [
        Heading(f"Curves for {ranking.formula}, best first ({counted(ranking.n, 'row')})"),
        DocumentTable(columns, _ORDER if ranking.screens else "", rules=rules),
        Notes([f"{row.model}: {row.equation}" for row in rows], "Equations"),
        Notes(
            [Note(", ".join(names), ": ", reason) for reason, names in by_reason.items()],
            "Left out",
        ),
        Notes(ranking.notes),
    ]


def _measures(ranking: CurveRanking) -> list[TableColumn]:
    rows = ranking.rows
    misfit = [number_column("RSE", [row.rse for row in rows], key="rse", digits=4)]
    if not math.isnan(rows[0].chi2):
        misfit = [
            number_column("χ²", [row.chi2 for row in rows], key="chi2", digits=4),
            fixed_point_column("p", "chi2_p", [row.chi2_p for row in rows], 4),
        ]
    return [
        fixed_point_column("R²", "r2", [row.r2 for row in rows], 6),
        fixed_point_column("Adj. R²", "adj_r2", [row.adj_r2 for row in rows], 6),
        *misfit,
        fixed_point_column("AICc", "aicc", [row.aicc for row in rows], 2),
        fixed_point_column("Behind by", "delta_aicc", [row.delta_aicc for row in rows], 2),
    ]


def _as_on_calculator(ranking: CurveRanking) -> list[TableColumn]:
    shown = [screen.statistics for screen in ranking.screens.values()]
    return [
        fixed_point_column("AICc", "aicc", [row.aicc for row in ranking.rows], 2),
        *(
            fixed_point_column(name, name, [each.get(name, math.nan) for each in shown], 6)
            for name in ("r²", "r", "R²")
        ),
    ]
