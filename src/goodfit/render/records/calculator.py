"""A calculator's screen: the form, then a line for each number."""

from __future__ import annotations

from goodfit.numerics.digits import significant
from goodfit.render.document import Document, DocumentTable, Lines, Maths, Notes, TableColumn
from goodfit.results.calculator import CalculatorScreen

_DIGITS = 10  # as a TI-84 shows


def present_screen(screen: CalculatorScreen) -> Document:
    numbers = screen.letters | screen.statistics
    exported = [
        TableColumn("name", (), list(numbers), only="data"),
        TableColumn("value", (), list(numbers.values()), only="data"),
    ]
    return [
        Maths(screen.form),
        Lines(screen_lines(screen)),
        DocumentTable(exported),
        Notes(screen.notes),
    ]


def screen_lines(screen: CalculatorScreen) -> list[str]:
    numbers = screen.letters | screen.statistics
    return [f"{name} = {significant(value, _DIGITS)}" for name, value in numbers.items()]
