"""MkDocs hooks, which let the pages in docs/ stay plain Markdown."""

import re
from dataclasses import fields

from mkdocs.structure.pages import Page

import goodfit
from goodfit.results.measures import Measures


def measures_table() -> str:
    """These become properties of `Fit` on import, so mkdocstrings cannot see them."""
    rows = [
        f"| `{field.name}` | {field.metadata['doc'].splitlines()[0]} |"
        for field in fields(Measures)
    ]
    heading = ["## Measures of a Fit", "", str(Measures.__doc__), ""]
    return "\n".join([*heading, "| Attribute | Is |", "|---|---|", *rows])


def api_reference() -> str:
    """A mkdocstrings directive for each public name: functions, then `Fit`, then the rest."""
    names = sorted(goodfit.__all__, key=lambda name: (not name.islower(), name != "Fit", name))
    directives = []
    for name in names:
        directives.append(f"::: goodfit.{name}")
        if name == "Fit":
            directives[-1] += "\n    options:\n      inherited_members: true"
            directives.append(measures_table())
    return "\n\n".join([*directives, "::: goodfit.sklearn.Regressor"])


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri == "api.md":
        return f"{markdown}\n{api_reference()}\n"
    # GitHub needs a bar escaped in a table's code, where Python-Markdown would show the backslash.
    return re.sub(r"`[^`\n]*`", lambda code: code[0].replace(r"\|", "|"), markdown)
