"""The Python that gives the result on the page."""

from __future__ import annotations

import json
import math
from itertools import product

from goodfit.formula.parser import parse_expression, parse_model
from goodfit.formula.syntax import names_in
from goodfit.web.choice import FitCall
from goodfit.web.grid import column_kind

DATA_FILE = "table.parquet"
_MOST_WRITTEN_OUT = 2_000
_LINE_LENGTH = 88


def python_for(call: FitCall) -> dict[str, object]:
    """A small table is written into the code. A large one is read from a file, a download."""
    columns = used_columns(call)
    needs_file = sum(map(len, columns.values())) > _MOST_WRITTEN_OUT
    lines = ["import goodfit as gf", ""]
    if needs_file:
        lines.append(f"data = gf.read({_literal(DATA_FILE)})")
    else:
        if any(column_kind(call.table, name).startswith("date") for name in columns):
            lines[:0] = ["import datetime", ""]
        lines += ["data = {", *(_entry(*column) for column in columns.items()), "}"]
    keywords = "".join(f", {name}={_literal(value)}" for name, value in call.keywords.items())
    lines += [
        f"fit = gf.fit({_literal(call.model)}, data{keywords})",
        "print(fit.screen)" if call.fit.screen else "print(fit.summary())",
        *(["print(fit.derive())"] if call.fit._with_derived.derived else []),
        *(["print(fit.check())"] if call.fit._solution.supports("checks") else []),
    ]
    return {"code": "\n".join(lines) + "\n", "needs_file": needs_file}


def used_columns(call: FitCall) -> dict[str, list[object]]:
    """In the table's order, on which `y ~ .` depends."""
    parsed = parse_model(call.model)
    texts = filter(None, map(call.keywords.get, ("weights", "sigma", "where")))
    mentioned = map(
        call.table.source.find, names_in(parsed.left, parsed.right, *map(parse_expression, texts))
    )
    used = {*call.fit.predictors, *mentioned}
    columns = {name: call.table.values(name) for name in call.table.names if name in used}
    for values, row in product(columns.values(), call.table.source.interpretation.total_rows):
        values[row - 1] = None  # only the reader knows a total from data
    return columns


def _entry(name: str, values: list[object]) -> str:
    items = list(map(_literal, values))
    if len(line := f"    {_literal(name)}: [{', '.join(items)}],") <= _LINE_LENGTH:
        return line
    each = max(1, (_LINE_LENGTH - 8) // (max(map(len, items)) + 2))
    rows = (f"        {', '.join(items[at : at + each])}," for at in range(0, len(items), each))
    return "\n".join([f"    {_literal(name)}: [", *rows, "    ],"])


def _literal(value: object) -> str:
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)  # repr, but in double quotes
    is_infinite = isinstance(value, float) and math.isinf(value)
    return f'float("{value}")' if is_infinite else repr(value)
