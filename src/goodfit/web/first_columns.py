"""The columns that a new table is first fitted on."""

from __future__ import annotations

import re
from collections.abc import Sequence

from goodfit.data.files.numbers import is_missing_mark

_LABEL = re.compile(r"(.* )?(id|zip|zipcode|postcode|code|phone)|no|nr|#|id .*")
_ERROR_WORD = r"(sd|se|sem|std|stdev|stddev|sigma|σ|err|error|uncertainty|±)"
_ERROR = re.compile(rf"(.* |[xy])?{_ERROR_WORD}|{_ERROR_WORD} .*|[dδ][xy]")
_GROUP = re.compile(r"(.* )?(group|sex|gender|treatment|condition|type|kind|species|variety|site)")
_YES_NO = {"yes", "no", "y", "n", "true", "false", "pass", "fail"}
_FEW = 3  # among many columns, one with so few values is more likely a code than a measurement


def first_columns(
    names: Sequence[str],
    kinds: Sequence[str],
    rows: Sequence[Sequence[str]],
    indexes: Sequence[int],
) -> dict[str, object]:
    """y against x, or else the last measurement or outcome against the first that can be an axis.

    Labels and error bars, known by their names, are passed over while two other columns remain.
    """
    words = [_words(name) for name in names]
    values = [_first_values(rows, at) for at in range(len(names))]
    columns = list(range(len(names)))
    for unwanted in (indexes, *(_matches(pattern, words) for pattern in (_ERROR, _LABEL))):
        if len(kept := [at for at in columns if at not in unwanted]) > 1:
            columns = kept
    numbers = [at for at in columns if kinds[at] == "number"]
    measured = [at for at in numbers if len(columns) > 2 and len(values[at]) > _FEW]
    last = columns[-1]
    is_outcome = len(values[last]) > 1 and (
        values[last] <= _YES_NO or (len(values[last]) == 2 and not _GROUP.fullmatch(words[last]))
    )
    response = last if is_outcome and len(numbers) == 1 else (measured or numbers or columns)[-1]
    if "x" in words:
        response = next((at for at in columns if words[at] == "y"), response)
    others = [at for at in columns if at != response]
    along = [at for at in others if kinds[at] != "text" and len(values[at]) > 1]
    predictor = next((at for at in others if words[at] == "x"), (along or others)[0])
    return {"response": response, "predictors": [predictor]}


def _words(name: str) -> str:
    """`patientID` and `patient_id (new)` are both `patient id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)|\[.*\]|[_.-]", " ", name)
    return " ".join(spaced.lower().split())


def _matches(pattern: re.Pattern[str], words: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(words) if pattern.fullmatch(name)]


def _first_values(rows: Sequence[Sequence[str]], column: int) -> set[str]:
    """A column's distinct values, up to one more than a few."""
    found: set[str] = set()
    for row in rows:
        if (cell := row[column].strip().lower()) not in found and not is_missing_mark(cell):
            found |= {cell} - {""}
            if len(found) > _FEW:
                break
    return found
