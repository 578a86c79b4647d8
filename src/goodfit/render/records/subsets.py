"""The best model of each size: the choice, and a table."""

from __future__ import annotations

from itertools import pairwise

from goodfit.errors import counted
from goodfit.render.document import Document, DocumentTable, Heading, Notes, Paragraph, TableColumn
from goodfit.render.numbers import fixed_point_column, number_column, text_column
from goodfit.results.subsets import CRITERION_NAMES, BestSubsets


def present_subsets(subsets: BestSubsets) -> Document:
    rows = subsets.rows
    chosen = [row.n_terms == subsets.best_n_terms for row in rows]
    best = rows[chosen.index(True)]
    steps = pairwise([(), *(row.terms for row in rows)])
    columns = [
        text_column("model", (row.model for row in rows))._replace(only="data"),
        number_column("Terms", [row.n_terms for row in rows], key="n_terms"),
        fixed_point_column("R²", "r2", [row.r2 for row in rows], 6),
        fixed_point_column("Adj. R²", "adj_r2", [row.adj_r2 for row in rows], 6),
        fixed_point_column("AICc", "aicc", [row.aicc for row in rows], 2),
        fixed_point_column("BIC", "bic", [row.bic for row in rows], 2),
        TableColumn("", ["best" if each else "" for each in chosen], only="display"),
        text_column("Change", (_change(*step) for step in steps))._replace(only="display"),
    ]
    about = f"{counted(subsets.n, 'row')}, {subsets.search} search"
    return [
        Heading(f"Best subsets of {subsets.formula} ({about})"),
        Paragraph(f"Best by {CRITERION_NAMES[subsets.criterion]}: {best.model}"),
        DocumentTable(columns),
        Notes(subsets.notes),
    ]


def _change(before: tuple[str, ...], after: tuple[str, ...]) -> str:
    """From the row above. Whole formulas would not fit on a line."""
    added = [term for term in after if term not in before]
    dropped = [term for term in before if term not in after]
    return f"adds {', '.join(added)}" + (f"; drops {', '.join(dropped)}" if dropped else "")
