"""From what is chosen on the page to a call of the library."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import goodfit as gf
from goodfit.api.fit_result import Fit
from goodfit.api.reading import Table
from goodfit.data.source import find_column
from goodfit.errors import GoodfitError
from goodfit.estimators.curves.menu import CURVES
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import names_in, quoted
from goodfit.results.ranking import CurveRanking
from goodfit.web.grid import PageTable, column_kind, table_of
from goodfit.web.question import Question


@dataclass(frozen=True)
class FitCall:
    """The arguments of `gf.fit`. `options` are its keywords, as hashable pairs."""

    table: PageTable
    model: str
    options: tuple[tuple[str, str | bool], ...]

    @property
    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in self.options if value}

    @cached_property
    def fit(self) -> Fit:
        return gf.fit(self.model, self.table, **self.keywords)


def call_for(question: Question) -> FitCall:
    table = table_of(question)
    model = question.formula if question.curve == "formula" else picked_model(question)
    keywords: dict[str, str | bool] = {"method": question.method, "errors": question.errors}
    if question.curve == "best" and takes_curves(question):
        keywords["curve"] = ranking(table, model).rows[0].model
    elif question.curve != "formula" and takes_curves(question):
        keywords["curve"] = question.curve
        keywords["log_fit"] = question.log_fit and CURVES.require(question.curve).has_log_fit
    return _cached_call(table, model, tuple(keywords.items()))


def with_formula_columns(question: Question) -> Question:
    """The columns that a typed formula names, in place of those in the hidden pickers."""
    if question.curve != "formula" and not question.follows_formula:
        return question
    try:
        parsed = parse_model(question.formula)
    except GoodfitError:
        return question

    def positions(mentioned: tuple[str, ...]) -> list[int]:
        # An equation's unknown `k` is not the column K.
        exact = [name for name in mentioned if name in question.names]
        found = exact or (find_column(name, question.names) for name in mentioned)
        return [question.names.index(name) for name in found if name is not None]

    response = next(iter(positions(names_in(parsed.left))), question.response)
    others = (at for at in range(len(question.names)) if at != response)
    for columns in (positions(names_in(parsed.right)), question.predictors, list(others)[:1]):
        if predictors := tuple(at for at in columns if at != response):
            return replace(question, response=response, predictors=predictors)
    return question


def picked_model(question: Question) -> str:
    """The formula of the columns that are picked."""
    if question.response in question.predictors:
        name = question.names[question.response]
        raise GoodfitError(f"'{name}' is on both sides. Choose another column to fit it against.")
    right = " + ".join(quoted(question.names[at]) for at in dict.fromkeys(question.predictors))
    return f"{quoted(question.names[question.response])} ~ {right}"


def takes_curves(question: Question) -> bool:
    """The menu of curves is for one predictor that can lie along an axis."""
    table = table_of(question)
    kinds = [column_kind(table, question.names[at]) for at in question.predictors]
    return len(kinds) == 1 and kinds[0] not in ("text", "boolean")


@lru_cache(maxsize=2)
def ranking(table: Table, model: str) -> CurveRanking:
    return gf.rank_curves(model, table)


# Moving the user's own line or opening a panel asks again about the same fit.
_cached_call = lru_cache(maxsize=2)(FitCall)
