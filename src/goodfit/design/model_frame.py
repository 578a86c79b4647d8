"""From a formula and a source to a Design, looking at the data only when it must."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial, reduce
from typing import Any

import numpy as np

from goodfit.data.number_labels import to_show
from goodfit.data.source import TIME_UNITS, ColumnType, Source
from goodfit.design.basis import is_basis_call, write_out_bases
from goodfit.design.basis_input import BasisInput
from goodfit.design.contrasts import Variable, build_design, check_width
from goodfit.design.design_matrix import BaseVariable, Design
from goodfit.design.factors import (
    Factor,
    LevelCounts,
    TooManyLevels,
    is_number,
    looks_numeric,
    non_number_error,
    spell,
)
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows
from goodfit.design.schema import Schema, TextAsNumberError
from goodfit.design.variables import Power, is_single_number, label_of, variable_of
from goodfit.errors import GoodfitError, Note, Option
from goodfit.formula.parser import ParsedModel, parse_model
from goodfit.formula.syntax import (
    Binary,
    Call,
    Dot,
    Expr,
    Name,
    SpotError,
    map_summands,
    names_in,
    ungroup,
    walk,
)
from goodfit.formula.terms import expand
from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Labels
from goodfit.reducers.fold import Fold, Sum, Together

_FEWEST_IDS = 20  # with this many levels of one row each, a factor is taken for a row ID


@dataclass(frozen=True, eq=False)
class Response:
    label: str
    expression: Expr


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """A linear model, ready to fit. Later passes should read `source`, which may be a cache."""

    text: str
    response: Response
    design: Design
    predictors: dict[str, ColumnType]
    row_filter: RowFilter
    source: Source
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _FormulaPlan:
    """What the formula and the columns' types determine, before any row is read."""

    response: Response
    terms: tuple[tuple[int, ...], ...]
    variables: dict[int, Variable]
    intercept: bool
    offset: Expr | None
    predictors: dict[str, ColumnType]
    row_filter: RowFilter
    notes: tuple[str, ...]
    needs_data: bool

    @cached_property
    def design(self) -> Design:
        """Only for a plan that needs no data."""
        return build_design(
            self.terms,
            self.variables,
            self.intercept,
            self.offset,
            lambda power: BaseVariable(power.label, power.expression),
        )


def build_model_frame(
    model: ParsedModel,
    source: Source,
    weights: object = None,
    where: object = None,
    exclude: object = None,
) -> ModelFrame:
    if model.absorbed:
        raise _cannot_absorb(model)
    try:
        plan = _plan(model, Schema.of(source, mentions_of(model, source)))
        row_filter = plan.row_filter.restrict(source, weights, where, exclude)
    except SpotError as error:
        raise _locate_error(error, model.text, source) from None
    source = row_filter.view_of(source).keep(row_filter.reads)
    notes = list(plan.notes)
    response, design = (
        _learn_design(plan, source, row_filter, notes)
        if plan.needs_data
        else (plan.response, plan.design)
    )
    # A model that makes many columns of few is given shorter blocks.
    if (width := len(design.dense_columns)) > 2 * len(row_filter.reads):
        row_filter = replace(row_filter, width=width)
    return ModelFrame(
        model.text, response, design, plan.predictors, row_filter, source, (*dict.fromkeys(notes),)
    )


def _cannot_absorb(model: ParsedModel) -> GoodfitError:
    terms = " + ".join(f"factor({label_of(node)})" for node in model.absorbed)
    problem = f"This fit cannot absorb the factors after the bar. Add them as terms: + {terms}."
    span = model.absorbed[0].span[0], model.absorbed[-1].span[1]
    return SpotError(Note(problem, kind="absorbed"), span).pointing(model.text)


def learns_from_rows(model: ParsedModel) -> bool:
    """Whether other rows could give a coefficient of the same name another meaning."""
    return any(
        is_basis_call(node) or (isinstance(node, Call) and node.function == "relevel")
        for node in (*walk(model.left), *walk(model.right))
    )


@contextmanager
def locating_errors(text: str, source: Source) -> Iterator[None]:
    try:
        yield
    except SpotError as error:
        raise _locate_error(error, text, source) from None


def _locate_error(error: SpotError, text: str, source: Source) -> GoodfitError:
    """Point into `text` at a fault, or name the value where text stands for numbers."""
    if isinstance(error, TextAsNumberError):
        remedy = "Correct it, or choose a column of numbers."
        if _is_yes_no_response(error.column, text, source):
            remedy = Note("For an outcome of two kinds, give ", Option("family", "binomial"), ".")
        if named := non_number_error(source, error.column, remedy):
            return named
    return error.pointing(text)


def _is_yes_no_response(column: str, text: str, source: Source) -> bool:
    model, labels = parse_model(text), source.sample([column], 1000).columns[column]
    if model.is_equation or not isinstance(model.left, Name) or not isinstance(labels, Labels):
        return False
    two_words = len(labels.levels) == 2 and not any(map(is_number, labels.levels))
    return two_words and source.find(model.left.name) == column


def response_of(left: Expr, schema: Schema) -> Response:
    left = schema.resolve(left)
    if not names_in(left):
        raise SpotError("The left side must use a column: the response.", left.span)
    return Response(label_of(left), schema.number(left))


def time_notes(types: dict[str, ColumnType]) -> list[str]:
    timed = ((name, TIME_UNITS.get(each.kind)) for name, each in types.items())
    return [f"'{name}' is counted in {unit}." for name, unit in timed if unit]


def mentions_of(model: ParsedModel, source: Source) -> tuple[str, ...]:
    """The names in a model, and the columns that its dot stands for."""
    names, has_dot = _mentions(model)
    return (*source.data_columns(), *names) if has_dot else names


@lru_cache(maxsize=256)
def _mentions(model: ParsedModel) -> tuple[tuple[str, ...], bool]:
    has_dot = any(isinstance(node, Dot) for node in walk(model.right))
    return names_in(model.left, model.right, *model.absorbed), has_dot


@lru_cache(maxsize=64)
def _plan(model: ParsedModel, schema: Schema) -> _FormulaPlan:
    response = response_of(model.left, schema)
    observed = names_in(response.expression)
    notes = schema.respellings(model.left, model.right)
    right = map_summands(model.right, schema.resolve)
    others = [name for name in schema.dot if name not in observed]
    expanded = expand(right, others, lambda node: is_single_number(node, schema))

    left = ungroup(schema.resolve(model.left))
    terms = tuple(t for t in expanded.terms if len(t) > 1 or expanded.variables[t[0]] != left)
    if len(terms) < len(expanded.terms):
        notes.append(f"The response, {response.label}, was dropped from the right side.")
    if not terms and not expanded.intercept:
        raise SpotError("This leaves nothing to fit. Add a term, or 1.", model.right.span)
    nodes = {index: expanded.variables[index] for index in sorted({i for t in terms for i in t})}
    variables = {index: variable_of(node, schema) for index, node in nodes.items()}
    offsets = [schema.number(node) for node in expanded.offsets]
    offset = reduce(lambda a, b: Binary("+", a, b), offsets) if offsets else None

    predictors = {name: schema.types[name] for name in names_in(*nodes.values(), *offsets)}
    types = predictors | {name: schema.types[name] for name in observed}
    has_factor = any(isinstance(each, Factor) for each in variables.values())
    return _FormulaPlan(
        response,
        terms,
        variables,
        expanded.intercept,
        offset,
        predictors,
        RowFilter.of(types),
        (*notes, *time_notes(types)),
        needs_data=has_factor or learns_from_rows(model),
    )


def _learn_design(
    plan: _FormulaPlan, source: Source, row_filter: RowFilter, notes: list[str]
) -> tuple[Response, Design]:
    def write_out(node: Expr) -> Expr:
        return write_out_bases(node, source, notes)

    def base_of(power: Power) -> BaseVariable:
        expression = write_out(power.expression)
        basis = power.basis and power.basis.learn(BasisInput(source, expression))
        return BaseVariable(power.label, expression, basis=basis)

    variables = dict(plan.variables)
    factors = {
        index: replace(each, expression=write_out(each.expression))
        for index, each in variables.items()
        if isinstance(each, Factor)
    }
    offset = plan.offset and write_out(plan.offset)
    means: dict[Expr | None, float] = {}
    names = [name for name in row_filter.numbers if factors and name in plan.predictors]
    if factors:
        numbers: list[Expr] = [*map(Name, names), *filter(None, [offset])]
        sums = Sum(partial(_column_sums, numbers), np.zeros(len(numbers)))
        folds: list[Fold[Rows, Any]] = [sums, *map(LevelCounts, factors.values())]
        try:
            tally, (totals, *counts) = fold_rows(source, row_filter, Together(tuple(folds)))
        except TooManyLevels as stopped:
            factor, levels = stopped.args
            _check_factor(factor, levels, source, notes)
            check_width(len(levels), factor.label)
            raise
        for (index, factor), levels in zip(factors.items(), counts, strict=True):
            _check_factor(factor, levels, source, notes)
            column = factor.expression
            spellings = (
                to_show(source.check_labels(column.name)) if isinstance(column, Name) else None
            )
            variables[index] = factor.spelt(spellings).learn(spell(v, spellings) for v in levels)
        means = dict(zip(numbers, (totals / tally.used).tolist(), strict=True))
    response = Response(plan.response.label, write_out(plan.response.expression))
    design = build_design(plan.terms, variables, plan.intercept, offset, base_of)
    by_name = {name: means[Name(name)] for name in names}
    return response, replace(design, means=by_name, offset_mean=means.get(offset))


@np.errstate(over="ignore", invalid="ignore")  # the fit itself refuses such values
def _column_sums(numbers: list[Expr], rows: Rows) -> Floats:
    return np.array([rows.values(each).sum() for each in numbers])


def _check_factor(factor: Factor, levels: Counter[str], source: Source, notes: list[str]) -> None:
    """Catch text that was never meant as a factor."""
    column = factor.expression
    if isinstance(column, Name) and factor.label == label_of(column) and factor.kind == "text":
        remedy = f"Correct it, or write factor({factor.label}) if these are categories."
        if not factor.levels and looks_numeric(levels):
            raise non_number_error(source, column.name, remedy) or GoodfitError(remedy)
        if not factor.levels and all(map(is_number, levels)):
            notes.append(f"'{column.name}' holds numbers stored as text, so it is a factor.")
    if len(levels) >= _FEWEST_IDS and max(levels.values()) == 1:
        raise GoodfitError(
            f"Every row has its own value of '{factor.label}', so it names rows rather than "
            f"groups. Leave it out, as in 'y ~ . - {factor.label}'."
        )
