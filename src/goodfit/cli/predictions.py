"""--at: predictions at points typed on the command line."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime
from typing import TYPE_CHECKING

import click

from goodfit.cli import values
from goodfit.errors import GoodfitError, listed
from goodfit.numerics.digits import percent
from goodfit.render.document import DocumentTable, TableColumn
from goodfit.render.meaning import plain_name
from goodfit.render.numbers import text_column

if TYPE_CHECKING:
    from goodfit.api.fit_attributes import Interval, Scale
    from goodfit.api.fit_result import Fit

GivenPoints = list[str] | dict[str, list[str]]

_READERS: dict[str, tuple[Callable[[str], object], str]] = {
    "number": (values.finite, "a finite number"),
    "boolean": (lambda text: bool(["false", "true"].index(text.lower())), "true or false"),
    "date": (date.fromisoformat, "a date such as 2024-03-31"),
    "datetime": (datetime.fromisoformat, "a time such as 2024-03-31T14:30"),
}

at_option = click.option(
    "--at",
    metavar="VALUES",
    multiple=True,
    callback=values.points,
    help="Predict here: 12, or 10,12,14, or x=12,group=b. Repeat it for more points.",
)


def predictions(
    fit: Fit, at: GivenPoints, interval: Interval | None, level: float, scale: Scale
) -> tuple[DocumentTable, list[dict[str, object]]]:
    """A table to read, and its rows for JSON."""
    import polars as pl

    from goodfit.data.number_labels import is_unusual
    from goodfit.render.tables import frame_table

    typed = _by_predictor(at, list(fit.predictors))
    kinds = fit.predictors
    if isinstance(at, dict) and not fit.estimates.weighted and (extra := typed.keys() - kinds):
        raise GoodfitError(f"--at names {listed(sorted(extra))}, which the model does not use.")
    new = {
        name: [_parse_value(name, kinds.get(name), t) for t in texts]
        for name, texts in typed.items()
    }
    for name, reading in fit._solution.readings.items():
        if reading.labels is not None and any(map(is_unusual, typed[name])):
            new[name] = list(typed[name])  # 1.10 is not the level 1.1
    frame = pl.concat(fit._predictions(new, interval, level, scale))
    caption = f"Predicted {_what_is_predicted(fit, scale)}"
    caption += f", with {percent(level, 6)} {interval} intervals:" if interval else ":"
    columns = [text_column(name, texts)._replace(align="right") for name, texts in typed.items()]
    columns += frame_table(frame.drop("extrapolated")).columns
    columns.append(extrapolation_column(frame["extrapolated"].to_list(), [False] * frame.height))
    rows = [
        {"at": {name: _for_json(column[index]) for name, column in new.items()}} | row
        for index, row in enumerate(frame.to_dicts())
    ]
    return DocumentTable(columns, caption), rows


def _what_is_predicted(fit: Fit, scale: Scale) -> str:
    from goodfit.inference.transforms import transform_of

    if scale == "response" and (transform := transform_of(fit._solution)) and transform.steps:
        return f"mean {transform.column}"
    return plain_name(fit.estimates.response)


def extrapolation_column(outside: list[bool], unreached: list[bool]) -> TableColumn:
    remarks = [
        "not reached by the curve" if never else "outside the fitted range" if beyond else ""
        for beyond, never in zip(outside, unreached, strict=True)
    ]
    return TableColumn(
        "", remarks, outside, "left", "extrapolated", None if any(remarks) else "data"
    )


def _by_predictor(at: GivenPoints, predictors: list[str]) -> dict[str, list[str]]:
    """The typed values under the model's own names, which may have been typed in another case."""
    if isinstance(at, list):
        if len(predictors) <= 1:
            return {next(iter(predictors), "at"): at}
        at = {}
    folded = {name.casefold(): name for name in predictors}
    typed = {n if n in predictors else folded.get(n.casefold(), n): v for n, v in at.items()}
    if missing := [name for name in predictors if name not in typed]:
        example = ",".join(f"{name}=..." for name in predictors)
        raise GoodfitError(f"--at needs a value for {listed(missing)}. Write: --at {example}")
    return typed


def _parse_value(name: str, kind: str | None, text: str) -> object:
    """A level stays as typed, so that 007 is not 7. A name that is no predictor may be a weight."""
    if kind == "text":
        return text
    read, expected = _READERS[kind or "number"]
    try:
        return read(text)
    except (ValueError, click.BadParameter):
        if kind is None:
            return text
        raise GoodfitError(f"--at gives '{text}' for '{name}', which takes {expected}.") from None


def _for_json(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value
