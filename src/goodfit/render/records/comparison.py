"""Models side by side: their measures, the F tests, the coefficients and what follows."""

from __future__ import annotations

import math
from collections.abc import Sequence

from goodfit.errors import Note
from goodfit.numerics.digits import significant
from goodfit.render.document import Document, DocumentTable, Lines, Notes, Paragraph, TableColumn
from goodfit.render.level_equations import level_equations
from goodfit.render.numbers import number_column, text_column
from goodfit.results.comparison import ComparedModel, Comparison

_MEASURES = {
    "n": "n",
    "r2": "R²",
    "adj_r2": "Adjusted",
    "predicted_r2": "Predicted",
    "rse": "RSE",
    "fit_chi2": "χ²",
    "fit_chi2_p": "p",
    "aicc": "AICc",
}
_TEST = {"against": "Against", "delta_r2": "ΔR²", "df": "Df", "f": "F", "chi2": "χ²", "p": "p"}
_MOST_TERMS = 30


def present_comparison(comparison: Comparison) -> Document:
    rows = comparison.rows
    numbers = range(1, len(rows) + 1)
    has_chi2 = any(not math.isnan(row.chi2) for row in rows)
    has_f = not has_chi2 or any(math.isnan(row.chi2) and not math.isnan(row.f) for row in rows)
    test = {
        key: name for key, name in _TEST.items() if {"f": has_f, "chi2": has_chi2}.get(key, True)
    }
    measures = [
        number_column("Model", numbers)._replace(only="display"),
        text_column("model", (row.model for row in rows))._replace(only="data"),
        *_measures(rows),
        *(column._replace(only="data") for column in _columns(rows, test, "")),
    ]
    tested = {number: row for number, row in enumerate(rows, 1) if row.against}
    tests = [number_column("Model", list(tested)), *_columns(list(tested.values()), test, "")]
    return [
        Lines([Note(f"Model {number}: ", row.model) for number, row in enumerate(rows, 1)]),
        DocumentTable(measures),
        *([DocumentTable(_display_only(tests), "Nested models:")] if tested else []),
        *_estimates(rows),
        *map(Paragraph, comparison.conclusions),
        Notes(comparison.notes),
    ]


def _measures(rows: Sequence[ComparedModel]) -> list[TableColumn]:
    """With known errors, each model's χ² and its p take the place of RSE."""
    has_sigma = [not math.isnan(row.fit_chi2) for row in rows]
    return [
        column._replace(only="data") if column.key == "rse" and all(has_sigma) else column
        for column in _columns(rows, _MEASURES, "NA")
        if any(has_sigma) or not column.key.startswith("fit_chi2")
    ]


def _columns(
    rows: Sequence[ComparedModel], headers: dict[str, str], blank: str
) -> list[TableColumn]:
    return [
        number_column(
            header, [getattr(row, key) for row in rows], key, 4 if header == "p" else 6, blank
        )
        for key, header in headers.items()
    ]


def _estimates(rows: Sequence[ComparedModel]) -> Document:
    """A term means the same in every formula, but a letter differs from one curve to the next."""
    numbered = dict(enumerate(rows, 1))
    formulas = {number: row for number, row in numbered.items() if row.kind == "formula"}
    tabled = formulas if len(formulas) > 1 else {}
    equations, parameters = [], []
    for number, row in numbered.items():
        if number not in tabled and row.equation != row.model:
            levels = level_equations(row.kind, row.equation, row.coef)
            own = [f"Model {number}, where {test}: {text}" for test, text in levels.items()]
            equations += own or [f"Model {number}: {row.equation}"]
        if row.kind != "formula" and row.coef:
            values = (f"{name} = {significant(value)}" for name, value in row.coef.items())
            parameters.append(f"Model {number}: {', '.join(values)}")
    return [
        *([_coefficients(tabled)] if tabled else []),
        Notes(equations, "Equations"),
        Notes(parameters, "Parameters"),
    ]


def _coefficients(rows: dict[int, ComparedModel]) -> DocumentTable:
    every = list(dict.fromkeys(term for row in rows.values() for term in row.coef))
    terms = every[:_MOST_TERMS]
    columns = [text_column("", terms)]
    for number, row in rows.items():
        values = (row.coef.get(term) for term in terms)
        cells = ["" if v is None else "NA" if math.isnan(v) else significant(v) for v in values]
        columns.append(TableColumn(f"Model {number}", cells, align="decimal"))
    footer = [f"and {len(every) - len(terms):,} more"] if len(every) > len(terms) else []
    return DocumentTable(_display_only(columns), "Coefficients:", footer)


def _display_only(columns: list[TableColumn]) -> list[TableColumn]:
    return [column._replace(only="display") for column in columns]
