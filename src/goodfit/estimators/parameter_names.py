"""Which of an equation's names are columns, and which are parameters."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from goodfit.data.source import Source
from goodfit.errors import GoodfitError, listed
from goodfit.estimators.products import refuse_products
from goodfit.formula.parser import ParsedModel
from goodfit.formula.syntax import Binary, Name, names_in, walk

_SHORT = 2
_VARIABLES = ("x", "t", "z", "x1", "x2", "x3")


class Names(NamedTuple):
    """Of the right side, as typed. `euler` says that `e` is the base of natural logarithms."""

    columns: tuple[str, ...]
    parameters: tuple[str, ...]
    euler: bool


def sorted_names(model: ParsedModel, source: Source, declared: Collection[str]) -> Names:
    """`declared` names are those in `start` and `bounds`."""
    names = names_in(model.right)
    if clashes := [name for name in declared if name in names and name in source.names]:
        raise GoodfitError(
            f"'{clashes[0]}' is a column, so it can have no start or bounds. If you mean a "
            "parameter, give it another name."
        )
    observed = {source.find(name) for name in names_in(model.left)}
    alike = [
        name
        for name in names
        if name not in (*source.names, *declared) and source.find(name) not in (None, *observed)
    ]
    columns = [n for n in names if n in source.names or (n in alike and len(n) > _SHORT)]
    # A letter is seldom meant as the column of the other case: `a` beside `A` is a parameter.
    letters = [name for name in alike if name.casefold() in _VARIABLES]
    if not columns:
        columns = letters or (alike if len(alike) == 1 else [])
    else:
        columns += [name for name in letters if name.casefold().startswith("x")]
    rest = [n for n in names if n not in columns and (n in declared or n not in ("pi", "π"))]
    nodes = list(walk(model.right))
    bases = sum(isinstance(n, Binary) and n.operator == "^" and n.left == Name("e") for n in nodes)
    euler = "e" in rest and "e" not in declared and bases == nodes.count(Name("e"))
    refuse_products(model, set(rest) - set(declared), set(source.names) - observed)
    return Names(tuple(columns), tuple(n for n in rest if n != "e" or not euler), euler)


def naming_notes(names: Names, source: Source) -> list[str]:
    columns = list(dict.fromkeys(map(source.require, names.columns)))
    notes = [f"Parameters: {listed(names.parameters, 30)}. Columns: {listed(columns) or 'none'}."]
    if not names.parameters:
        notes = [
            "The equation has no parameters, so nothing was fitted: it is judged as it stands."
        ]
    if names.euler:
        notes.append("'e' was taken to mean 2.71828..., the base of natural logarithms.")
    return notes + [
        f"'{name}' was taken as a parameter, not as the column '{column}'."
        for name in names.parameters
        if (column := source.find(name))
    ]


def misspelling_hint(parameters: Collection[str], source: Source) -> str:
    from difflib import get_close_matches

    columns = {column.casefold(): column for column in source.names}
    for name in sorted(parameters, key=len, reverse=True):
        cutoff = 0.6 if len(name) > 1 else 1
        if close := get_close_matches(name.casefold(), columns, n=1, cutoff=cutoff):
            return f"'{name}' is not a column. Did you mean '{columns[close[0]]}'?"
    return (
        f"A name that is not a column is a parameter; the columns are {listed(source.names, 20)}."
    )
