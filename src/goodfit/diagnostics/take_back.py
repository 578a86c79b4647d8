"""Ways to undo an earlier step of `improve`, which a later one may have made needless."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from goodfit.diagnostics.remedies.formulas import rewrite
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Call, Name, deparse, names_in, quoted
from goodfit.model.linear_predictor import design_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution

_Key = frozenset[str]


class Reversal(NamedTuple):
    """`action` is a phrase that follows "and"."""

    action: str
    changes: dict[str, object]


def reversals(before: FittedModel, after: FittedModel, now: FittedModel) -> Iterator[Reversal]:
    """Each undoes, in the model as it is `now`, a part of the step from `before` to `after`."""
    old, new = before.spec, after.spec
    if old.method != new.method == now.spec.method:
        yield Reversal("drop the robust fit", {"method": old.method, "errors": old.errors})
    elif old.errors is None and new.errors is not None and new.errors == now.spec.errors:
        yield Reversal(f"drop the {after.solution.covariance.name} errors", {"errors": None})
    first, second, last = (_terms(each.solution) for each in (before, after, now))
    design = design_of(now.solution)
    if not (design and first and second and last):
        return
    y, power = before.solution.response.expression, after.solution.response
    # A root may lead only for want of a term, and no later trial can change the scale of y again.
    if power.expression not in (y, log_y := Call("log", (y,))) and _is_positive(before.solution):
        model = rewrite(now.solution, design, log_y)
        yield Reversal(f"replace {power.label} with {deparse(log_y)}", {"model": model})
    for log, name in _logs(after.solution).items():
        if log not in _logs(before.solution) and log in _logs(now.solution):
            left, _, right = rewrite(now.solution, design).partition(" ~ ")
            model = f"{left} ~ {right.replace(log, name)}"
            yield Reversal(f"replace {log} with {name}", {"model": model})
    added = [label for key, label in last.items() if key in second and key not in first]
    later = [_columns(label) for key, label in last.items() if key not in second]
    # A term stays under its own higher power or interaction.
    if added and not any(_columns(label) <= columns for label in added for columns in later):
        replaced = [label for key, label in first.items() if key not in second]
        model = rewrite(now.solution, design, add=replaced, drop=added)
        yield Reversal(f"drop {' + '.join(added)}", {"model": model})


def _is_positive(solution: Solution) -> bool:
    return solution.ranges.get(solution.response.label, (0, 0))[0] > 0


def _columns(label: str) -> set[str]:
    return set(names_in(parse_expression(label)))


def _logs(solution: Solution) -> dict[str, str]:
    """The text of each log of a predictor, with that of the predictor."""
    design = design_of(solution)
    bases = {base.expression for base in design.bases} if design else ()
    logs = ((Call("log", (Name(name),)), name) for name in solution.predictors)
    return {deparse(log): quoted(name) for log, name in logs if log in bases}


def _terms(solution: Solution) -> dict[_Key, str]:
    """A formula's terms, each by a key that a log of a predictor leaves as it is."""
    design, logs, terms = design_of(solution), _logs(solution), {}
    for term in design.terms if design and solution.kind == "formula" else ():
        plain = term.label
        for log, name in logs.items():
            plain = plain.replace(log, name)
        terms[frozenset(plain.split(":"))] = term.label
    return terms
