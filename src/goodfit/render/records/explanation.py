"""R² worked by hand: the table, then each step as formula, numbers put in, result and meaning."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from goodfit.errors import counted
from goodfit.numerics.digits import percent, significant
from goodfit.render.document import (
    Document,
    DocumentTable,
    Heading,
    Lines,
    Maths,
    Notes,
    Paragraph,
    TableColumn,
)
from goodfit.render.numbers import number_column, text_column
from goodfit.render.worked_step import result_text, step, sum_of
from goodfit.results.explanation import Explanation

_MOST_PREDICTORS, _MOST_COEFFICIENTS = 3, 20
_OWN_HEADERS = ("row", "y", "observed", "fitted", "residual")
_OTHER_SYMBOLS = (
    "Other books write SSres as Sr, RSS or SSE; SStot as St, TSS or SST; SSreg as SSR or ESS; and "
    "RSE as s or the standard error of the estimate. Some use SSR for SSres, so check the "
    "definition."
)


def present_explanation(work: Explanation) -> Document:
    return [
        Heading(f"R² of {'the curve' if work.kind == 'curve' else work.model}, step by step"),
        *([Lines([work.equation])] if work.n_coefficients <= _MOST_COEFFICIENTS else []),
        Paragraph(_legend(work)),
        _table(work),
        *_sums(work),
        *_shares(work),
        *_per_degree_of_freedom(work),
        Paragraph(_OTHER_SYMBOLS),
        Notes(work.notes),
    ]


def _legend(work: Explanation) -> str:
    named = "the observed value" if work.response == "y" else work.response
    said = f"Below, y is {named}, ŷ is the model's value for it, and ȳ is the mean of y."
    if work.weighted:
        said += " Each row counts by its weight w, in the totals too."
    if len(work.predictors) > _MOST_PREDICTORS:
        said += f" The {len(work.predictors):,} predictors are not shown."
    if work.n_hidden:
        said += f" The table skips {counted(work.n_hidden, 'row')}, but its totals include them."
    return said


def _weight_symbol(work: Explanation) -> str:
    return "w" if work.weighted else ""


def _table(work: Explanation) -> DocumentTable:
    rows, totals, w = work.rows, work.totals, _weight_symbol(work)
    columns = [
        TableColumn("row", [*(str(r.row) for r in rows), "total"], [*(r.row for r in rows), None])
    ]
    for index, name in enumerate(work.predictors):
        taken = name in _OWN_HEADERS or (work.weighted and name in ("w", "weight"))
        header = f"{name} (predictor)" if taken else name
        values: list[object] = [row.x[index] for row in rows]
        column = text_column(header, [*values, None])
        if not isinstance(values[0], str):
            column = _input_column(header, [*values, None])  # type: ignore[list-item]
        columns.append(
            column._replace(only="data") if len(work.predictors) > _MOST_PREDICTORS else column
        )
    if work.weighted:
        columns.append(number_column("w", [*(r.weight for r in rows), totals.weight], "weight"))
    observed = _input_column("y", [*(row.observed for row in rows), totals.observed])
    columns.append(observed._replace(key="observed"))
    for header, key, total in (
        ("ŷ", "fitted", totals.fitted),
        ("y − ŷ", "residual", totals.residual),
        (f"{w}(y − ŷ)²", "ss_res", work.ss_res),
        (f"{w}(y − ȳ)²", "ss_tot", work.ss_tot),
        (f"{w}(ŷ − ȳ)²", "ss_reg", work.ss_reg),
    ):
        columns.append(number_column(header, [*(getattr(row, key) for row in rows), total], key))
    if work.n_hidden:
        cut = len(rows) - len(rows) // 2
        columns = [c._replace(cells=[*c.cells[:cut], "⋮", *c.cells[cut:]]) for c in columns]
    return DocumentTable(columns, totals=1)


def _input_column(header: str, values: Sequence[float | None]) -> TableColumn:
    """The user's own numbers keep the digits that they were typed with."""
    cells = ["" if value is None else _format_as_typed(value) for value in values]
    return TableColumn(header, cells, values, "decimal")


def _format_as_typed(value: float) -> str:
    whole = significant(value, 13)
    return whole if whole == significant(value, 11) else significant(value)


def _sums(work: Explanation) -> Iterator[Maths]:
    w, name = _weight_symbol(work), work.response
    count = significant(work.totals.weight) if work.weighted else work.n
    yield step(
        "The mean",
        "ȳ = [Σwy / Σw]" if work.weighted else "ȳ = [Σy / n]",
        f"[{_format_as_typed(work.totals.observed)} / {count}]",
        work.mean,
        f"The best guess at {name} without a model.",
    )
    for label, formula, key, meaning in (
        ("residual", f"SSres = Σ{w}(y − ŷ)²", "ss_res", "How far the points are from the model."),
        ("total", f"SStot = Σ{w}(y − ȳ)²", "ss_tot", "How far the points are from their mean."),
        ("regression", f"SSreg = Σ{w}(ŷ − ȳ)²", "ss_reg", "How far the model is from the mean."),
    ):
        terms = sum_of([getattr(row, key) for row in work.rows], complete=not work.n_hidden)
        yield step(f"The {label} sum of squares", formula, terms, getattr(work, key), meaning)


def _shares(work: Explanation) -> Iterator[Maths]:
    res, tot, reg = map(significant, (work.ss_res, work.ss_tot, work.ss_reg))
    name = work.response
    if math.isnan(work.r2):
        why = f"SStot is 0: {name} is constant, so there is no variation to explain."
        yield step("R²", "R² = 1 − [SSres / SStot]", f"1 − [{res} / 0]", math.nan, why)
        return
    left = f"{percent(work.unexplained)} of the variation in {name} is left unexplained."
    meaning = f"The model explains {percent(work.r2)} of the variation in {name}."
    if work.r2 < 0:
        left = "The model misses by more than the mean does."
        meaning = f"Below 0: the mean predicts {name} better than this model does."
    yield step(
        "The unexplained share", "[SSres / SStot]", f"[{res} / {tot}]", work.unexplained, left
    )
    formula = "R² = 1 − [SSres / SStot]"
    yield step(
        "R², the coefficient of determination", formula, f"1 − [{res} / {tot}]", work.r2, meaning
    )
    same = "The same number, because SSreg + SSres = SStot."
    if work.cross:
        same = (
            f"This is not R² here: SSreg + SSres is {significant(work.ss_reg + work.ss_res)}, not "
            "SStot. They are sure to be equal only for linear least squares with an intercept, and "
            f"{work.why_unequal}. Use 1 − SSres/SStot."
        )
    formula = "[SSreg / SStot]" if work.cross else "R² = [SSreg / SStot]"
    yield step("The other route to R²", formula, f"[{reg} / {tot}]", work.explained, same)
    if not math.isnan(work.r2_uncentered):
        raw = significant(work.ss_tot + work.totals.weight * work.mean**2)
        yield step(
            "The uncentred R²",
            f"1 − [SSres / Σ{_weight_symbol(work)}y²]",
            f"1 − [{res} / {raw}]",
            work.r2_uncentered,
            "What R and Excel report through the origin: it compares with 0, not with the mean.",
        )
    if work.is_line and not math.isnan(work.r):
        way, sign = ("falls", "−") if work.r < 0 else ("rises", "+")
        direction = f", and the line {way}" if work.r else ""
        meaning = f"It takes the sign of the slope{direction}."
        numbers = f"{sign}√{{{result_text(work.r2)}}}"
        yield step("The correlation", "r = ±√{R²}", numbers, work.r, meaning)


def _per_degree_of_freedom(work: Explanation) -> Iterator[Maths | Paragraph]:
    n, k, df = work.n, work.n_coefficients, work.df_resid
    spent = f"n is the number of rows, and k of coefficients fitted. SStot has n − 1 = {n - 1}."
    yield step("The residual degrees of freedom", "df = n − k", f"{n} − {k}", df, spent)
    none = "No degrees of freedom are left to measure the error by."
    unit = "for a row of weight 1" if work.weighted else f"in the units of {work.response}"
    yield step(
        "The residual standard error",
        "RSE = √{[SSres / df]}",
        f"√{{[{significant(work.ss_res)} / {df}]}}",
        work.rse,
        f"The typical miss, {unit}." if df else none,
    )
    if not math.isnan(work.r2):
        sign = "+" if work.r2 < 0 else "−"
        yield step(
            "Adjusted R²",
            "adjusted R² = 1 − (1 − R²) × [(n − 1) / df]",
            f"1 − (1 {sign} {result_text(abs(work.r2))}) × [{work.df_total} / {df}]",
            work.adj_r2,
            "R² with a charge for each coefficient: use it to compare models." if df else none,
        )
    if not math.isnan(work.r2_log):
        yield Paragraph(
            "Calculators and Excel do this working on ln y, and so report "
            f"R² = {significant(work.r2_log)}."
        )
