"""The library's keywords as the page's controls are labelled, and errors in those terms."""

from __future__ import annotations

import re
from collections.abc import Mapping

from goodfit.errors import GoodfitError, Invocation, Option, RowError, kind_of

# What is typed under "Missing mark" to say that no value marks a missing one.
NO_MARK = "nothing"
READING_LABELS = {
    "header": "Names on line",
    "sheet": "Sheet",
    "decimal": "Decimal mark",
    "dates": "Dates",
    "first_year": "Years from",
    "times": "Times",
    "percent": "Percentages",
    "missing": "Missing mark",
    "table": "Table",
    "keep_totals": "Totals",
}
# Where a menu shows an example in place of the keyword's value.
CHOICE_LABELS = {
    "decimal": {".": "1.5", ",": "1,5"},
    "dates": {"dmy": "31/12/24", "mdy": "12/31/24", "ymd": "24/12/31"},
    "percent": {"number": "numbers", "fraction": "fractions"},
    "keep_totals": {"True": "data"},
}
_MODEL_LABELS = {
    "log_fit": "Fit ln y",
    "rank_curves": "Compare curves",
    "curve": "More",
    "weights": "Weights",
    "sigma": "Error bars",
    "family": "Family",
    "errors": "Standard errors",
    "method": "Method",
    "calculator": "Calculator",
    "exclude": "Leave out",
    "logx": "Log x",
    "logy": "Log y",
}
# The menus under "Options": each keyword's values, with their labels.
MODEL_MENUS = {
    "family": {
        "": "normal",
        "binomial": "binomial (yes/no)",
        "quasibinomial": "quasibinomial",
        "poisson": "Poisson (counts)",
        "quasipoisson": "quasi-Poisson",
        "negative_binomial": "negative binomial",
        "gamma": "gamma",
    },
    "method": {"": "least squares", "robust": "robust"},
    "errors": {"": "classical"} | {name: name for name in ("HC0", "HC1", "HC2", "HC3", "HAC")},
}
_SETTING = r"(“[^”]*”) set to "
# What leads up to an option with a value, and what leads up to the instruction in its place.
_LEAD_INS = (
    (r"\b(?:Use|Give) ", "Set"),
    (r"\b(?:use|give) ", "set"),
    (r", as in ", ": for example, set"),
    (r" with ", ": set"),
    (r"(?<=, )|(?<= or )", "set"),
)


def whole_number(fields: Mapping[str, str], name: str) -> int | None:
    text = fields.get(name, "").strip()
    if text and not (text.isdecimal() and len(text) < 10):
        raise GoodfitError("Give ", Option(name), " as a whole number.")
    return int(text) if text else None


def spell_control(option: Option) -> str | None:
    return spell_reading_control(option) or _spell_model_control(option)


def reword(note: str) -> str:
    """A control is set, where a keyword is given; and a curve has the title that its menu shows."""
    from goodfit.estimators.curves.menu import CURVES

    for lead_in, instruction in _LEAD_INS:
        note = re.sub(f"(?:{lead_in}){_SETTING}", rf"{instruction} \1 to ", note)
    return re.sub(
        r"(?<=\b[Tt]he )(?:\w+_\w+|\dpl)(?= curve| line)",
        lambda name: CURVES[name[0]].title if name[0] in CURVES else name[0],
        note,
    )


def spell_reading_control(option: Option) -> str | None:
    """A field under "Read it another way"."""
    if option.name not in READING_LABELS:
        return None
    label, value = f"“{READING_LABELS[option.name]}”", option.value
    if value is None:
        return label
    if isinstance(value, (list, tuple)):
        value = ", ".join(map(str, value)) or NO_MARK
    return f"{label} set to {CHOICE_LABELS.get(option.name, {}).get(str(value), value)}"


def _spell_model_control(option: Option) -> str | None:
    """A control beside the plot."""
    if isinstance(option.value, Invocation):
        return "Its button is under “What helps”."
    name, value = option.name, option.value
    if name == "curve" and value:
        return f"the {value} curve"
    if name in MODEL_MENUS and value:
        choice = MODEL_MENUS[name].get(str(value))
        return choice and f"“{_MODEL_LABELS[name]}” set to {choice}"
    if name in ("weights", "sigma") and value:  # the menus hold columns, and no expressions
        return None
    return f"“{_MODEL_LABELS[name]}”" if name in _MODEL_LABELS else None


def describe_error(error: GoodfitError) -> dict[str, object]:
    """An error for the page, which marks the row and has no line numbers."""
    if not isinstance(error, RowError):
        return {"message": error.note}
    remedy = error.remedy
    options = error.note.options
    is_typo = kind_of(error.problem) == "unreadable_cell"
    if options and (is_typo or not any(map(spell_control, options))):
        remedy = "Correct that cell, or empty it."
    message = RowError(error.problem, error.row, remedy).note
    names_field = any(map(spell_reading_control, message.options))
    return {"message": message, "row": error.row, "names_field": names_field}
