"""R² worked by hand: the table, then each step as formula, numbers put in, result and meaning."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from goodfit.errors import counted
from goodfit.numerics.digits import percent, share_text, significant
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
from goodfit.render.meaning import plain_name
from goodfit.render.numbers import number_column, text_column
from goodfit.render.worked_step import as_typed, step, sum_of
from goodfit.results.explanation import Explanation, LineWorking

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
        *(_line(work, work.line) if work.line else ()),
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
    digits = _digits_beside(work.mean, math.sqrt(work.ss_res / totals.weight))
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
    observed = _input_column("y", [*(row.observed for row in rows), totals.observed], digits)
    columns.append(observed._replace(key="observed"))
    for header, key, total in (
        ("ŷ", "fitted", totals.fitted),
        ("y − ŷ", "residual", totals.residual),
        (f"{w}(y − ŷ)²", "ss_res", work.ss_res),
        (f"{w}(y − ȳ)²", "ss_tot", work.ss_tot),
        (f"{w}(ŷ − ȳ)²", "ss_reg", work.ss_reg),
    ):
        numbers = [*(getattr(row, key) for row in rows), total]
        columns.append(number_column(header, numbers, key, digits if key == "fitted" else 6))
    if work.n_hidden:
        cut = len(rows) - len(rows) // 2
        columns = [c._replace(cells=[*c.cells[:cut], "⋮", *c.cells[cut:]]) for c in columns]
    return DocumentTable(columns, totals=1)


def _input_column(header: str, values: Sequence[float | None], digits: int = 6) -> TableColumn:
    """The user's own numbers keep the digits that they were typed with."""
    cells = ["" if value is None else as_typed(value, digits) for value in values]
    return TableColumn(header, cells, values, "decimal")


def _digits_beside(value: float, spread: float) -> int:
    """Enough of `value` for differences from it, of about `spread`, to keep five figures."""
    if not (value and spread):
        return 6
    return min(max(6, 5 + math.floor(math.log10(abs(value) / spread))), 14)


def _sums(work: Explanation) -> Iterator[Maths]:
    w, name = _weight_symbol(work), work.response
    yield step(
        "The mean",
        "ȳ = [Σwy / Σw]" if work.weighted else "ȳ = [Σy / n]",
        ("[# / #]", work.totals.observed, work.totals.weight),
        work.mean,
        f"The best guess at {name} without a model.",
        _digits_beside(work.mean, math.sqrt(work.ss_tot / work.totals.weight)),
    )
    for label, formula, key, meaning in (
        ("residual", f"SSres = Σ{w}(y − ŷ)²", "ss_res", "How far the points are from the model."),
        ("total", f"SStot = Σ{w}(y − ȳ)²", "ss_tot", "How far the points are from their mean."),
        ("regression", f"SSreg = Σ{w}(ŷ − ȳ)²", "ss_reg", "How far the model is from the mean."),
    ):
        terms = sum_of([getattr(row, key) for row in work.rows], complete=not work.n_hidden)
        yield step(f"The {label} sum of squares", formula, terms, getattr(work, key), meaning)


def _shares(work: Explanation) -> Iterator[Maths]:
    res, tot, reg = work.ss_res, work.ss_tot, work.ss_reg
    name = work.response
    if math.isnan(work.r2):
        why = f"SStot is 0: {name} is constant, so there is no variation to explain."
        yield step("R²", "R² = 1 − [SSres / SStot]", ("1 − [# / 0]", res), math.nan, why)
        return
    left = f"{percent(work.unexplained)} of the variation in {name} is left unexplained."
    meaning = f"The model explains {percent(work.r2)} of the variation in {name}."
    if work.r2 < 0:
        left = "The model misses by more than the mean does."
        meaning = f"Below 0: the mean predicts {name} better than this model does."
    yield step(
        "The unexplained share", "[SSres / SStot]", ("[# / #]", res, tot), work.unexplained, left
    )
    formula = "R² = 1 − [SSres / SStot]"
    yield step(
        "R², the coefficient of determination", formula, ("1 − [# / #]", res, tot), work.r2, meaning
    )
    removed = f"Using the model in place of the mean removes {percent(work.r2)} of SStot."
    yield step(
        "R² as the share of the variation that the model removes",
        "R² = [(SStot − SSres) / SStot]",
        ("[(# − #) / #]", tot, res, tot),
        work.r2,
        "Using the model in place of the mean adds to the misses." if work.r2 < 0 else removed,
    )
    same = "The same number, because SSreg + SSres = SStot."
    if work.cross:
        same = (
            f"This is not R² here: SSreg + SSres is {significant(work.ss_reg + work.ss_res)}, not "
            "SStot. They are sure to be equal only for linear least squares with an intercept, and "
            f"{work.why_unequal}. Use 1 − SSres/SStot."
        )
    formula = "[SSreg / SStot]" if work.cross else "R² = [SSreg / SStot]"
    yield step("The other route to R²", formula, ("[# / #]", reg, tot), work.explained, same)
    if not math.isnan(work.r2_uncentered):
        raw = work.ss_tot + work.totals.weight * work.mean**2
        yield step(
            "The uncentred R²",
            f"1 − [SSres / Σ{_weight_symbol(work)}y²]",
            ("1 − [# / #]", res, raw),
            work.r2_uncentered,
            "What R and Excel report through the origin: it compares with 0, not with the mean.",
        )
    if work.is_line and not math.isnan(work.r):
        way, sign = ("falls", "−") if work.r < 0 else ("rises", "+")
        direction = f", and the line {way}" if work.r else ""
        meaning = f"It takes the sign of the slope{direction}."
        numbers = (sign + "√{#}", work.r2)
        yield step("The correlation", "r = ±√{R²}", numbers, work.r, meaning)


def _per_degree_of_freedom(work: Explanation) -> Iterator[Maths | Paragraph]:
    n, k, df = work.n, work.n_coefficients, work.df_resid
    spent = f"n is the number of rows, and k of coefficients fitted. SStot has n − 1 = {n - 1}."
    yield step("The residual degrees of freedom", "df = n − k", ("# − #", n, k), df, spent)
    none = "No degrees of freedom are left to measure the error by."
    unit = f"in the units of {work.response}"
    unit += ", where w is 1. For any other row, divide it by √w" if work.weighted else ""
    yield step(
        "The residual standard error",
        "RSE = √{[SSres / df]}",
        ("√{[# / #]}", work.ss_res, df),
        work.rse,
        f"The typical miss, {unit}." if df else none,
    )
    if not math.isnan(work.r2):
        sign = "+" if work.r2 < 0 else "−"
        yield step(
            "Adjusted R²",
            "adjusted R² = 1 − (1 − R²) × [(n − 1) / df]",
            (f"1 − (1 {sign} #) × [# / #]", abs(work.r2), work.df_total, df),
            work.adj_r2,
            "R² with a charge for each coefficient: use it to compare models." if df else none,
        )
    if not math.isnan(work.r2_log):
        yield Paragraph(
            "Calculators and Excel do this working on ln y, and so report "
            f"r² = {share_text(work.r2_log)} and r = {share_text(work.r)}."
        )


def _line(work: Explanation, line: LineWorking) -> Iterator[Heading | Maths]:
    w, n, x, y = _weight_symbol(work), work.n, plain_name(line.term), plain_name(work.response)
    complete, r = not work.n_hidden, work.r
    yield Heading("The line's slope and intercept, step by step", 2)
    yield step(
        "The mean of x",
        "x̄ = [Σwx / Σw]" if work.weighted else "x̄ = [Σx / n]",
        ("[# / #]", line.sum_x, work.totals.weight),
        line.mean_x,
        f"{'' if x == 'x' else f'Here x is {x}. '}The line passes through the two means.",
        _digits_beside(line.mean_x, math.sqrt(line.sxx / work.totals.weight)),
    )
    yield step(
        "The sum of squares of x",
        f"Sxx = Σ{w}(x − x̄)²",
        sum_of(line.squares, complete),
        line.sxx,
        f"How far the values of {x} are from their mean.",
    )
    yield step(
        "The sum of products",
        f"Sxy = Σ{w}(x − x̄)(y − ȳ)",
        sum_of(line.products, complete),
        line.sxy,
        f"Above 0 if {x} and {y} rise together, and below 0 if one falls as the other rises.",
    )
    for letter, name, symbol, squares, deviation in (
        ("x", x, "Sxx", line.sxx, line.sd_x),
        ("y", y, "SStot", work.ss_tot, line.sd_y),
    ):
        yield step(
            f"The standard deviation of {letter}",
            f"s{letter} = √{{[{symbol} / (n − 1)]}}",
            ("√{[# / #]}", squares, n - 1),
            deviation,
            f"The spread of {name}{', where w is 1' if work.weighted else ''}.",
        )
    yield step(
        "The correlation, from the data alone",
        "r = [Sxy / ((n − 1) × sx × sy)]",
        ("[# / (# × # × #)]", line.sxy, n - 1, line.sd_x, line.sd_y),
        r,
        "Its square is R².",
    )
    yield step(
        "The slope",
        "slope = r × [sy / sx]",
        ("# × [# / #]", r, line.sd_y, line.sd_x),
        line.slope,
        f"The change in the predicted {y} for each increase of 1 in {x}.",
    )
    yield step(
        "The intercept",
        "intercept = ȳ − slope × x̄",
        ("# − # × #", work.mean, line.slope, line.mean_x),
        line.intercept,
        f"The predicted {y} where {x} is 0.",
    )
