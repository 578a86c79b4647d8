"""The model of one response on every column that could predict it."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from goodfit.data.source import Source, UnusableColumn
from goodfit.design.factors import looks_numeric
from goodfit.errors import GoodfitError, joined
from goodfit.formula.syntax import quoted
from goodfit.reducers.block import Labels

_ROWS, _MOST_LEVELS = 5000, 50
_MOST_MISSING = 0.3


def starting_model(source: Source, response: str, reserved: Collection[str]) -> tuple[str, str]:
    """The formula, and a note of the columns left out of it, which may be empty."""
    response = source.require(response)
    skipped = {response, *map(source.find, reserved)}
    reasons = {
        name: _obstacle(source, name) for name in source.data_columns() if name not in skipped
    }
    usable = [quoted(name) for name, reason in reasons.items() if not reason]
    left_out = joined((f"'{name}' ({why})" for name, why in reasons.items() if why), 20)
    note = f"Not used as predictors: {left_out}." * bool(left_out)
    if not usable:
        raise GoodfitError(f"No other column can predict '{response}'. {note}".strip())
    return f"{quoted(response)} ~ {' + '.join(usable)}", note


def _obstacle(source: Source, name: str) -> str:
    try:
        if source.column_type(name).kind == "other":
            return "neither numbers nor text"
        values = source.sample([name], _ROWS).columns[name]
    except UnusableColumn:
        return "unreadable"
    is_text = isinstance(values, Labels)
    known = (
        values.codes[values.codes >= 0] if isinstance(values, Labels) else values[values == values]
    )
    distinct = len(np.unique(known))
    if len(known) < (1 - _MOST_MISSING) * len(values):
        return "often missing"
    if isinstance(values, Labels) and looks_numeric(values.counts()):
        return "numbers mixed with words"
    if distinct < 2:
        return "constant"
    return "too many categories" * (is_text and distinct > min(_MOST_LEVELS, len(known) / 2))
