"""A paper's table, from the solutions alone: no row is read."""

from __future__ import annotations

import math
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from numbers import Integral, Real

from goodfit.design.weights import FITTED, exchange
from goodfit.errors import (
    GoodfitError,
    GoodfitWarning,
    Note,
    Option,
    counted,
    joined,
    kind_of,
    suggestion,
)
from goodfit.estimators.fixed_effects.within import absorbed_names
from goodfit.formula.syntax import Expr, Name, deparse, names_in
from goodfit.inference.coefficients import fixed_parameters
from goodfit.model.linear_predictor import as_linear
from goodfit.model.measures import measures_of, tests_of
from goodfit.model.solution import Solution
from goodfit.model_selection.compare import DISCRETE, Entrant
from goodfit.numerics.distributions import checked_level
from goodfit.results.regression_table import RegressionTable, TabledEstimate, TabledModel

_MOST_DIGITS = 15
_METHODS = {
    "least_squares": "least squares",
    "log": "log fit",
    "robust": "robust (MM)",
    "median_median": "median-median",
    "deming": "Deming",
}
_MEASURES = ("n", "r2", "adj_r2", "r2_within", "r2_robust", "r2_log", "rse", "chi2", "aic")
_GLM_MEASURES = ("n", "r2", "mcfadden", "deviance", "theta", "aic")
_WRAPPER = re.compile(r"I\((.*)\)|(?:as\.)?factor\((`[^`]*`|[\w.]+)(?:,.*)?\)")
_COLUMN = re.compile(r"""`[^`]*`|"[^"]*"|[\w.]+(?![\w.(])""")

# A coefficient's name in pieces: each variable, and the level or the like that follows it.
_Pieces = list[tuple[str, str]]


def regression_table(
    entrants: Sequence[Entrant],
    notes: Sequence[str],
    digits: int = 3,
    labels: Mapping[str, str] | None = None,
    names: Sequence[str] | None = None,
    limits: bool = False,
    level: float = 0.95,
    stars: Iterable[float] | bool = True,
) -> RegressionTable:
    if not isinstance(digits, Integral) or not 0 <= digits <= _MOST_DIGITS:
        raise GoodfitError(Option("digits"), f" is a whole number from 0 to {_MOST_DIGITS}.")
    level, thresholds = checked_level(level), _thresholds(stars)
    headings = _headings(names, len(entrants))
    labels = _checked_labels({} if labels is None else labels, [e.solution for e in entrants])
    why_no_aic = _why_no_aic([each.solution for each in entrants])
    models = tuple(
        _column(name, entrant, labels, level, thresholds, with_aic=not why_no_aic)
        for name, entrant in zip(headings, entrants, strict=True)
    )
    # How the file was read is for the analyst, and not for the paper's reader.
    for note in (note for note in notes if kind_of(note) != "shared_rows"):
        warnings.warn(GoodfitWarning(note), stacklevel=3)
    notes = (*_footnotes(headings, entrants), *(n for n in notes if kind_of(n) == "shared_rows"))
    notes += (why_no_aic,) if why_no_aic else ()
    return RegressionTable(models, int(digits), bool(limits), level, thresholds, notes)


def _why_no_aic(solutions: Sequence[Solution]) -> str:
    """Empty unless two models of one column have AICs that cannot be set against each other."""
    with_aic = (each for each in solutions if math.isfinite(measures_of(each).aic))
    for one, other in combinations(with_aic, 2):
        if set(names_in(one.response.expression)).isdisjoint(names_in(other.response.expression)):
            continue
        if one.response.label != other.response.label:
            return "AIC is left out: the responses are on different scales."
        if one.sums.n != other.sums.n:
            return "AIC is left out: the models use different rows."
        if (one.estimator.distribution in DISCRETE) != (other.estimator.distribution in DISCRETE):
            return "AIC is left out: one likelihood is a probability, and another a density."
    return ""


def _thresholds(stars: Iterable[float] | bool) -> tuple[float, ...]:
    if isinstance(stars, bool):
        return (0.05, 0.01, 0.001) if stars else ()
    given = list(stars) if isinstance(stars, Iterable) else [stars]
    if not all(isinstance(p, Real) and 0 < float(p) < 1 for p in given):
        raise GoodfitError(
            "Stars take p values between 0 and 1, as in ", Option("stars", [0.1, 0.05, 0.01]), "."
        )
    return tuple(sorted(set(map(float, given)), reverse=True))


def _headings(names: Sequence[str] | None, count: int) -> list[str]:
    if names is None:
        return [f"({number})" for number in range(1, count + 1)]
    given = list(
        map(str, names if isinstance(names, Iterable) and not isinstance(names, str) else [names])
    )
    if not len(set(given)) == len(given) == count:
        raise GoodfitError(
            Option("names"), f" needs {counted(count, 'name')}, a different one for each model."
        )
    return given


def _pieces(solution: Solution) -> dict[str, _Pieces]:
    """`soilloam:water` is soil with loam and then water, and `Vm[a]` is Vm with a."""
    form = as_linear(solution) if solution.kind == "formula" else None
    if form is None:
        split = {name: name.partition("[") for name in solution.names}
        return {name: [(own, level[:-1])] for name, (own, _, level) in split.items()}
    pieces = {name: [(name, "")] for name in solution.names}
    for term in form.design.terms:
        variables = re.findall(r"(?:`[^`]*`|\(.*?\)+(?=:|$)|[^:])+", term.label)
        pattern = ":".join(f"{re.escape(each)}(.*)" for each in variables)
        for name in (form.design.names[at] for at in term.columns):
            if variables != [name] and (found := re.fullmatch(pattern, name, re.DOTALL)):
                pieces[name] = list(zip(variables, found.groups(), strict=True))
    return pieces


def _key(name: str) -> str:
    """A name is the same with or without its backticks and spaces after commas."""
    return name.replace("`", "").replace(", ", ",")


def _checked_labels(labels: Mapping[str, str], solutions: Sequence[Solution]) -> dict[str, str]:
    if not isinstance(labels, Mapping):
        raise GoodfitError(
            "Give a label for each name, as in ", Option("labels", {"x": "Dose"}), "."
        )
    known = {}
    for solution in solutions:
        variables = (name for pieces in _pieces(solution).values() for name, _ in pieces)
        response = solution.response
        columns = (
            *solution.predictors,
            *names_in(response.expression),
            *absorbed_names(solution.function),
        )
        for name in (*solution.names, *variables, response.label, *columns):
            known[_key(name)] = name
    for name in map(str, labels):
        if _key(name) not in known:
            hint = suggestion(name, known.values(), "names")
            raise GoodfitError(Option("labels"), f" names '{name}', which no model has. {hint}")
    return {_key(str(name)): str(label) for name, label in labels.items()}


def _plain(name: str) -> str:
    return name.replace("`", "")


def _variable_label(variable: str, labels: Mapping[str, str]) -> str | None:
    """Its own label, or itself with its columns' labels, as in log(Dose). None if there is none."""
    if _key(variable) in labels:
        return labels[_key(variable)]
    wrapped = _WRAPPER.fullmatch(variable)
    text = wrapped[1] or wrapped[2] if wrapped else variable
    made = _COLUMN.sub(lambda name: labels.get(_key(name[0]), _plain(name[0])), text)
    return made if any(_key(name) in labels for name in _COLUMN.findall(text)) else None


def _term_label(name: str, pieces: _Pieces, labels: Mapping[str, str]) -> str:
    """Its own label, or one made from those of its variables."""

    def piece(variable: str, level: str) -> str:
        label = _variable_label(variable, labels)
        made = (
            _plain(variable) + level if label is None else f"{label}: {level}" if level else label
        )
        return labels.get(_key(variable + level), made)

    parts = [piece(*each) for each in pieces]
    is_changed = parts != [_plain(variable) + level for variable, level in pieces]
    return labels.get(_key(name), " × ".join(parts) if is_changed else _plain(name))


def _column(
    name: str,
    entrant: Entrant,
    labels: Mapping[str, str],
    level: float,
    stars: Sequence[float],
    with_aic: bool,
) -> TabledModel:
    solution = entrant.solution
    pieces, fixed = _pieces(solution), fixed_parameters(solution)
    columns = (column.tolist() for column in tests_of(solution, level))
    estimates = tuple(
        TabledEstimate(
            name, term, _term_label(term, pieces[term], labels), estimate, error, p, low, high,
            "*" * sum(p < threshold for threshold in stars), term in fixed,
        )
        for term, estimate, error, _, p, low, high in zip(solution.names, *columns, strict=True)
    )  # fmt: skip
    for label, count in Counter(row.label for row in estimates).items():
        if count > 1:
            raise GoodfitError(
                Option("labels"), f" calls {count} terms of one model '{label}'. Tell them apart."
            )
    measures = measures_of(solution)
    is_glm, values = not math.isnan(measures.deviance), measures.pseudo_r2 | vars(measures)
    shown = {key: values.get(key, math.nan) for key in (_GLM_MEASURES if is_glm else _MEASURES)}
    if not with_aic:
        del shown["aic"]
    estimator, row_filter = solution.estimator, solution.row_filter
    method = _METHODS.get(
        estimator.name, "least squares" if absorbed_names(solution.function) else estimator.name
    )
    errors, response = solution.covariance.title, solution.response.label
    return TabledModel(
        name=name,
        model=entrant.label,
        response=_variable_label(response, labels) or _plain(response),
        method=f"{estimator.distribution}, {estimator.link_name}".replace("_", " ")
        if is_glm
        else method,
        errors={"cluster": "clustered"}.get(errors, errors),
        weights=_weights(row_filter.weights),
        absorbed=tuple(
            _variable_label(each, labels) or _plain(each)
            for each in absorbed_names(solution.function)
        ),
        measures={key: value for key, value in shown.items() if math.isfinite(value)},
        estimates=estimates,
    )


def _weights(weights: object) -> str:
    if isinstance(weights, Expr):
        return deparse(exchange(weights, FITTED, Name(FITTED.function)))
    return "" if weights is None else "given"


def _footnotes(names: Sequence[str], entrants: Sequence[Entrant]) -> Iterator[str]:
    """Each is said once, after the names of the columns that it is about."""
    columns: dict[str, list[str]] = {}
    for name, entrant in zip(names, entrants, strict=True):
        for note in _remarks(entrant):
            columns.setdefault(note, []).append(name)
    for note, about in columns.items():
        yield note if len(about) == len(names) else Note(f"{', '.join(about)}: ", note)


def _remarks(entrant: Entrant) -> Iterator[str]:
    solution, spec = entrant.solution, entrant.fitted and entrant.fitted.spec
    if solution.kind == "equation":
        yield solution.text
    elif solution.kind == "curve":
        named = spec and spec.curve and f"The {spec.curve} curve."
        yield named or solution.equation.text
    if (form := as_linear(solution)) and form.design.offset is not None:
        yield f"The offset is {deparse(form.design.offset)}."
    if entrant.where:
        yield f"Rows where {entrant.where}."
    if (excluded := solution.row_filter.exclude) is not None and len(excluded):
        yield f"{counted(len(excluded), 'row')} excluded."
    yield from solution.covariance.notes
    if nulls := [f"{name} against {value:g}" for name, value in solution.null_values.items()]:
        yield f"The tests are of {joined(nulls)}."
    if not solution.converged:
        yield solution.notes[0]
