"""The verdict, then each check."""

from __future__ import annotations

from goodfit.errors import counted
from goodfit.render.document import (
    Document,
    DocumentTable,
    Finding,
    Findings,
    Heading,
    Notes,
    Paragraph,
    TableColumn,
)
from goodfit.results.adequacy import Adequacy

_DATA = ("name", "status", "statistic", "p", "message")


def present_adequacy(adequacy: Adequacy) -> Document:
    checks = adequacy.checks
    return [
        Heading(f"Verdict: {adequacy.verdict.replace('_', ' ')}"),
        Paragraph(adequacy.summary),
        Heading(f"Checks of {adequacy.model}, on {counted(adequacy.n, 'row')}", 2),
        Findings([Finding(check.status, check.name, check.message) for check in checks]),
        Notes(adequacy.notes),
        DocumentTable(
            [TableColumn(key, [], [getattr(c, key) for c in checks], only="data") for key in _DATA]
        ),
    ]
