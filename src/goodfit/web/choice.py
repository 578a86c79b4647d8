"""From what is chosen on the page to a call of the library."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import goodfit as gf
from goodfit.api.fit_result import Fit
from goodfit.api.reading import Table
from goodfit.errors import GoodfitError
from goodfit.formula.syntax import quoted
from goodfit.results.ranking import CurveRanking
from goodfit.web.grid import kind_of, table_of
from goodfit.web.question import Question

_HAVE_LOG_FITS = ("exponential", "power")


@dataclass(frozen=True)
class FitCall:
    """The arguments of `gf.fit`."""

    table: Table
    model: str
    curve: str | None = None
    log_fit: bool = False

    @property
    def keywords(self) -> dict[str, Any]:
        given = {"curve": self.curve, "log_fit": self.log_fit}
        return {name: value for name, value in given.items() if value}

    @cached_property
    def fit(self) -> Fit:
        return gf.fit(self.model, self.table, **self.keywords)


def call_for(question: Question) -> FitCall:
    table = table_of(question.names, question.rows)
    if question.curve == "formula":
        return _call(table, question.formula)
    model = picked_model(question)
    if not takes_curves(question):
        return _call(table, model)
    curve = ranking(table, model).rows[0].model if question.curve == "best" else question.curve
    log_fit = question.log_fit and question.curve in _HAVE_LOG_FITS
    return _call(table, model, curve, log_fit)


def picked_model(question: Question) -> str:
    """The formula of the columns that are picked."""
    if question.response in question.predictors:
        name = question.names[question.response]
        raise GoodfitError(f"'{name}' is on both sides. Choose another column to fit it against.")
    right = " + ".join(quoted(question.names[at]) for at in dict.fromkeys(question.predictors))
    return f"{quoted(question.names[question.response])} ~ {right}"


def takes_curves(question: Question) -> bool:
    """The menu of curves is for one predictor that can lie along an axis."""
    table = table_of(question.names, question.rows)
    kinds = [kind_of(table, question.names[at]) for at in question.predictors]
    return len(kinds) == 1 and kinds[0] not in ("text", "boolean")


@lru_cache(maxsize=2)
def ranking(table: Table, model: str) -> CurveRanking:
    return gf.rank_curves(model, table)


# Moving the user's own line or opening a panel asks again about the same fit.
_call = lru_cache(maxsize=2)(FitCall)
