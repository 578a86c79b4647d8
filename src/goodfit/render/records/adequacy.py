"""The verdict, its remedies and each check; and the path that `improve` took."""

from __future__ import annotations

from goodfit.errors import counted
from goodfit.numerics.digits import share_text
from goodfit.render.document import (
    Document,
    DocumentTable,
    Element,
    Finding,
    Findings,
    Heading,
    Lines,
    Notes,
    Paragraph,
    TableColumn,
)
from goodfit.results.adequacy import Adequacy, Check, CheckStatus, Remedy
from goodfit.results.improvement import Improvement

_DATA = ("name", "status", "statistic", "p", "message")


def present_adequacy(adequacy: Adequacy) -> Document:
    checks = adequacy.checks
    document: list[Element] = [_verdict(adequacy.verdict), Paragraph(adequacy.summary)]
    for place, remedy in enumerate(adequacy.remedies):
        document += _remedy(remedy, place, is_told=remedy.text in adequacy.summary)
    return [
        *document,
        Heading(f"Checks of {adequacy.model}, on {counted(adequacy.n, 'row')}", 2),
        Findings(_findings(checks)),
        Notes(adequacy.notes),
        DocumentTable(
            [TableColumn(key, [], [getattr(c, key) for c in checks], only="data") for key in _DATA]
        ),
    ]


def _findings(checks: tuple[Check, ...]) -> list[Finding]:
    """Checks that do not apply for one reason share a line."""
    names: dict[tuple[CheckStatus, str], list[str]] = {}
    for check in checks:
        names.setdefault((check.status, check.brief or check.message), []).append(check.name)
    return [Finding(status, ", ".join(each), text) for (status, text), each in names.items()]


def _verdict(verdict: str) -> Heading:
    return Heading(f"Verdict: {_words(verdict)}")


def _words(verdict: str) -> str:
    return verdict.replace("_", " ")


def verdict_after(remedy: Remedy) -> str:
    if remedy.verdict == "too_few_points":
        return "There are then too few points for a verdict"
    return f"The verdict is then {remedy.verdict}"


def _remedy(remedy: Remedy, place: int, is_told: bool) -> Document:
    lead = "" if is_told else f"{'Another remedy' if place else 'A remedy'}: {remedy.text} "
    then = f"{lead}{verdict_after(remedy)}:"
    return [Paragraph(then), Lines([remedy.command])]


def present_improvement(improvement: Improvement) -> Document:
    path = improvement.path

    def column(header: str, key: str) -> TableColumn:
        values = [getattr(stage, key) for stage in path]
        if isinstance(values[0], str):
            return TableColumn(
                header, [_words(v) if key == "verdict" else v for v in values], values, "left", key
            )
        return TableColumn(
            header, [share_text(v, 4) if v == v else "" for v in values], values, key=key
        )

    steps = [str(number) for number in range(len(path))]
    return [
        Heading(f"Improving {path[0].model}"),
        DocumentTable(
            [
                TableColumn("Step", steps, range(len(path)), key="step"),
                column("R²", "r2"),
                column("Predicted R²", "predicted_r2"),
                column("Verdict", "verdict"),
                column("Change", "change"),
                column("", "model")._replace(only="data"),
            ],
            footer=["Predicted R² is on the response's own scale, whatever was fitted."],
        ),
        Notes([step.text for step in improvement.steps], "What each step changed"),
        _verdict(improvement.verdict)._replace(level=2),
        Paragraph(improvement.reason),
        *(Paragraph(note) for note in improvement.notes),
        Lines([improvement.command]),
    ]
