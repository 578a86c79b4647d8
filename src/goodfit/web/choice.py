"""From what is chosen on the page to a call of the library."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import goodfit as gf
from goodfit.api.fit_result import Fit
from goodfit.data.files.numbers import parse_number
from goodfit.data.source import find_column
from goodfit.errors import GoodfitError, Invocation, Option, RowError, listed
from goodfit.estimators.curves.curve import STANDARD
from goodfit.estimators.curves.menu import CURVES
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import Name, names_in, quoted
from goodfit.results.ranking import CurveRanking
from goodfit.web.grid import PageTable, column_kind, table_of
from goodfit.web.own_model import OWN, with_own_model
from goodfit.web.question import Question

# With more, the named curves would take most of the time that the page allows for an answer.
MOST_ROWS_FOR_NAMED = 50_000

Options = tuple[tuple[str, object], ...]


@dataclass(frozen=True)
class FitCall:
    """The arguments of `gf.fit`. `options` are its keywords, as hashable pairs."""

    table: PageTable
    model: str
    options: Options

    @property
    def keywords(self) -> dict[str, Any]:
        return _keywords(self.options)

    @cached_property
    def fit(self) -> Fit:
        return gf.fit(self.model, self.table, **self.keywords)


def call_for(question: Question) -> FitCall:
    if question.curve == "best" and takes_curves(question) and not question.family:
        best = ranking(question).rows[0].model
        question = replace(question, curve="formula" if best == OWN else best, log_fit=False)
    model = question.formula if question.curve == "formula" else picked_model(question)
    if question.sigma == question.response:
        name = question.names[question.response]
        raise GoodfitError(
            f"'{name}' is being fitted, so ", Option("sigma"), " needs another column."
        )
    family = question.family or ("binomial" if _needs_binomial(question, model) else "")
    keywords: dict[str, object] = {}
    if question.curve == "formula":
        keywords["curve"] = question.formula_curve
    elif takes_curves(question) and not family:
        keywords["curve"] = question.curve
        keywords["log_fit"] = question.log_fit and CURVES.require(question.curve).has_log_fit
    keywords |= {"family": family, "method": question.method, "errors": question.errors}
    return _cached_call(table_of(question), model, (*keywords.items(), *_shared_options(question)))


def choices_for(call: Invocation, question: Question) -> dict[str, object]:
    """The page's choices that give this fit: the inverse of `call_for`."""
    keywords: dict[str, Any] = call.keywords
    choices = {name: keywords.get(name, "") for name in ("family", "method", "errors", "where")}
    choices["exclude"] = [row - 1 for row in keywords.get("exclude", ())]
    choices["log_fit"] = keywords.get("log_fit", False)
    if question.weights == "":
        choices["weights"] = keywords.get("weights", "")
    curve = keywords.get("curve", "")
    is_picked = question.response not in question.predictors and (
        call.model == picked_model(question)
    )
    if is_picked and (curve or question.curve != "formula"):
        choices |= {"response": question.response, "predictors": question.predictors}
        return choices | {"curve": curve or "linear", "formula_curve": ""}
    return choices | {"curve": "formula", "formula": call.model, "formula_curve": curve}


def _shared_options(question: Question) -> Options:
    """Those that a ranking takes too."""

    def expression(given: int | str) -> str:
        return given if isinstance(given, str) else quoted(question.names[given])

    return (
        ("weights", expression(question.weights)),
        ("sigma", expression(question.sigma)),
        ("where", question.where),
        ("exclude", question.exclude),
        ("calculator", question.calculator),
    )


def _keywords(options: Options) -> dict[str, Any]:
    return {name: list(v) if isinstance(v, tuple) else v for name, v in options if v}


def has_words(question: Question) -> bool:
    """Whether the response is text, or true and false."""
    return column_kind(table_of(question), question.names[question.response]) in ("text", "boolean")


def is_yes_no(question: Question) -> bool:
    """Whether the response has two values, which are words or else 0 and 1."""
    values = table_of(question).few_values(question.names[question.response], 2)
    return len(values) == 2 and (has_words(question) or values == {0, 1})


def _needs_binomial(question: Question, model: str) -> bool:
    """Two words can be fitted in no other way. A third is refused, at the rarest."""
    if not (has_words(question) and isinstance(parse_model(model).left, Name)):
        return False
    if is_yes_no(question):
        return True
    name, excluded = question.names[question.response], set(question.exclude)
    cells = enumerate(table_of(question).values(name), 1)
    words = {row: str(cell) for row, cell in cells if cell is not None and row not in excluded}
    common = [word for word, _ in Counter(words.values()).most_common()]
    if len(common) > 2 and not any(map(parse_number, common[:2])):
        raise RowError(
            f"Column '{name}' has {listed(sorted(common[:2]))}, but also '{common[-1]}'",
            next(row for row, word in words.items() if word == common[-1]),
            "An outcome in words has just two. Correct that cell, or fit another column.",
        )
    return len(common) == 2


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
    return len(kinds) == 1 and kinds[0] not in ("text", "boolean") and not has_words(question)


def ranking(question: Question) -> CurveRanking:
    """The one ranking, for Best and for Compare curves. A typed formula takes part as `OWN`."""
    table, model, options = table_of(question), picked_model(question), _shared_options(question)
    is_short = question.calculator or len(question.rows) > MOST_ROWS_FOR_NAMED
    curves = _ranking(table, model, STANDARD if is_short else "all", options)
    if question.formula in ("", model) and not question.formula_curve:
        return curves
    typed = with_formula_columns(replace(question, curve="formula"))
    if typed.response != question.response or question.family:
        return curves
    own = _cached_call(table, question.formula, (("curve", question.formula_curve), *options))
    return with_own_model(curves, lambda: own.fit)


@lru_cache(maxsize=2)
def _ranking(table: PageTable, model: str, menu: str, options: Options) -> CurveRanking:
    return gf.rank_curves(model, table, curves=menu, **_keywords(options))


# Moving the user's own line or opening a panel asks again about the same fit.
_cached_call = lru_cache(maxsize=3)(FitCall)
