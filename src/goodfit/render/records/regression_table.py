"""A paper's table: estimates over their errors or limits, and beneath them what each model is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import fields

from goodfit.numerics.digits import percent
from goodfit.render.document import Document, DocumentTable, TableColumn
from goodfit.render.numbers import text_column
from goodfit.results.regression_table import RegressionTable, TabledEstimate, TabledModel

_MEASURES = {
    "n": "n",
    "r2": "R²",
    "adj_r2": "Adjusted R²",
    "r2_within": "Within R²",
    "r2_robust": "Robust R²",
    "r2_log": "R² of ln y",
    "mcfadden": "McFadden R²",
    "rse": "Residual SE",
    "chi2": "χ²",
    "deviance": "Deviance",
    "theta": "θ",
    "aic": "AIC",
}
_TOTALS = ("chi2", "deviance", "aic")  # of which only whole units matter
_MOST_PLACES, _LARGEST = 7, 1e9

Row = Sequence[str]


def present_regression_table(table: RegressionTable) -> Document:
    models = table.models
    estimates, kinds = list(_estimate_rows(table)), list(_kind_rows(models))
    stub, *cells = zip(*estimates, *kinds, *_measure_rows(table), strict=True)
    columns = [
        TableColumn("", stub, align="left", only="display"),
        *(
            TableColumn(model.name, own, align="center", only="display", subheader=model.response)
            for model, own in zip(models, cells, strict=True)
        ),
    ]
    rules = (len(estimates), len(estimates) + len(kinds))
    footer = [*_legend(table), *table.notes]
    return [DocumentTable(columns, footer=footer, rules=rules), *_for_csv(models)]


def _estimate_rows(table: RegressionTable) -> Iterator[Row]:
    columns = [{row.label: row for row in model.estimates} for model in table.models]
    together: dict[str, list[str]] = {}  # Vm[a] follows another model's Vm
    for row in (row for model in table.models for row in model.estimates):
        together.setdefault(row.term.partition("[")[0], []).append(row.label)
    for label in dict.fromkeys(label for labels in together.values() for label in labels):
        pairs = (_cells(own[label], table) if label in own else ("", "") for own in columns)
        yield from zip((label, ""), *pairs, strict=True)


def _cells(row: TabledEstimate, table: RegressionTable) -> tuple[str, str]:
    if math.isnan(row.estimate):
        return "NA", ""
    has_error = not row.fixed and math.isfinite(row.std_error)
    scale = row.std_error if has_error and row.std_error else row.estimate
    estimate, error, low, high = _together(
        (row.estimate, row.std_error, row.ci_low, row.ci_high), scale, table.digits
    )
    if not has_error:
        return estimate, "(fixed)" if row.fixed else "(NA)"
    return estimate + row.stars, f"[{low}, {high}]" if table.limits else f"({error})"


def _together(values: Sequence[float], scale: float, digits: int) -> list[str]:
    """To `digits` places, or as many as give `scale` two figures if it or the first would be 0."""
    size = math.floor(math.log10(abs(scale))) if scale and math.isfinite(scale) else 0
    is_lost = any(value and not round(value, digits) for value in (scale, values[0]))
    places = max(digits, 1 - size) if is_lost else digits
    is_plain = places <= max(_MOST_PLACES, digits) and not abs(values[0]) >= _LARGEST

    def text(value: float) -> str:
        if not math.isfinite(value):
            return "NA" if math.isnan(value) else f"{value}".replace("inf", "Inf")
        if is_plain or not value:
            return f"{value:z.{places if is_plain else digits}f}"
        needed = math.floor(math.log10(abs(value))) - size + 1
        return f"{value:.{min(max(digits, needed), 16)}e}"

    return list(map(text, values))


def _kind_rows(models: Sequence[TabledModel]) -> Iterator[Row]:
    for factor in dict.fromkeys(name for model in models for name in model.absorbed):
        yield [f"{factor} (absorbed)", *("yes" if factor in m.absorbed else "no" for m in models)]
    for title, values in _kinds(models).items():
        if len(set(values)) > 1:
            yield [title, *values]


def _kinds(models: Sequence[TabledModel]) -> dict[str, list[str]]:
    """Each is a row if the models differ in it, and is otherwise said in the legend."""
    return {
        "Method": [model.method for model in models],
        "Weights": [model.weights or "none" for model in models],
        "Standard errors": [model.errors for model in models],
    }


def _measure_rows(table: RegressionTable) -> Iterator[Row]:
    for key, title in _MEASURES.items():
        values = [model.measures.get(key) for model in table.models]
        if any(value is not None for value in values):
            yield [title, *("" if v is None else _measure(key, v, table.digits) for v in values)]


def _measure(key: str, value: float, digits: int) -> str:
    if key == "n":
        return f"{value:,.0f}"
    if key in _TOTALS:
        return f"{value:z.{min(digits, 1)}f}"
    if key in ("rse", "theta"):
        return _together([value], value, digits)[0]
    digits = max(digits, 2)
    while value < 1 and round(value, digits) == 1 and digits < _MOST_PLACES:
        digits += 1
    return f"{value:z.{digits}f}"


def _legend(table: RegressionTable) -> list[str]:
    shared = [
        f"{title}: {values[0]}."
        for title, values in _kinds(table.models).items()
        if len(set(values)) == 1 and values[0] != "none"
    ]
    beneath = "Standard errors in parentheses."
    if table.limits:
        beneath = f"{percent(table.level)} Wald limits in brackets."
    stars = ", ".join(f"{'*' * at} p < {p:g}" for at, p in enumerate(table.stars, 1))
    return list(
        filter(None, [" ".join([beneath, stars and f"{stars}."]).strip(), " ".join(shared)])
    )


def _for_csv(models: Sequence[TabledModel]) -> Iterator[DocumentTable]:
    rows = [vars(row) for model in models for row in model.estimates]
    about = [
        vars(model) | model.measures | {"absorbed": ", ".join(model.absorbed)} for model in models
    ]
    described = ["name", "model", "response", "method", "errors", "weights", "absorbed"]
    measured = [key for key in _MEASURES if any(key in model.measures for model in models)]
    estimated = [field.name for field in fields(TabledEstimate)]
    for keys, records in ((estimated, rows), (described + measured, about)):
        columns = (text_column(key, (record.get(key) for record in records)) for key in keys)
        yield DocumentTable([column._replace(only="data") for column in columns])
