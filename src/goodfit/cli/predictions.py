"""--at: predictions at points typed on the command line."""

from __future__ import annotations

from contextlib import suppress
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

import click

from goodfit.cli import values
from goodfit.presenting.document import Table
from goodfit.presenting.numbers import percent, significant, text_column

if TYPE_CHECKING:
    from goodfit.api.model import Fit

Points = list[float] | dict[str, list[str]]

at_option = click.option(
    "--at",
    metavar="VALUES",
    multiple=True,
    callback=values.points,
    help="Predict here: 12, or 10,12,14, or x=12,group=b. Repeat it for more points.",
)


def predictions(
    fit: Fit, at: Points, interval: str | None, level: float
) -> tuple[Table, list[dict[str, Any]]]:
    """A table to read, and its rows for JSON."""
    from goodfit.presenting.tables import frame_table

    new: Any = at
    if isinstance(at, dict):
        typed = at
        new = {name: _column(texts) for name, texts in at.items()}
    else:
        typed = {"at": [significant(value, 15) for value in at]}
    frame = fit.predict(new, interval=interval, level=level)
    caption = f"Predicted {fit.estimates.response}"
    caption += f", with {percent(level, 6)} {interval} intervals:" if interval else ":"
    inputs = [text_column(name, texts)._replace(align="right") for name, texts in typed.items()]
    rows = frame.to_dicts()
    for index, row in enumerate(rows):
        row["at"] = {name: new[name][index] for name in at} if isinstance(at, dict) else at[index]
    return Table([*inputs, *frame_table(frame).columns], caption), rows


def _column(texts: list[str]) -> list[Any]:
    for read in (float, _boolean, date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            return [read(text) for text in texts]
    return texts


def _boolean(text: str) -> bool:
    return bool(["false", "true"].index(text.lower()))
