"""The forms that a binomial model's left side may take."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.factors import Factor, LevelCounts
from goodfit.design.model_frame import ModelFrame, Response, build_model_frame, locating_errors
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows
from goodfit.design.schema import FACTOR_CALLS, Schema
from goodfit.design.variables import label_of, variable_of
from goodfit.errors import GoodfitError, Option, counted, listed
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import (
    Binary,
    Call,
    Expr,
    Name,
    SpotError,
    Text,
    bare,
    deparse,
    names_in,
)
from goodfit.model.spec import ModelSpec
from goodfit.reducers.fold import Sum


class BinomialFrame(NamedTuple):
    """`trials` is yes + no, for `cbind(yes, no)`."""

    frame: ModelFrame
    trials: Expr | None = None


def binomial_frame(spec: ModelSpec, source: Source) -> BinomialFrame:
    left = bare(spec.parsed.left)
    with locating_errors(spec.model, source):
        if isinstance(left, Call) and left.function == "cbind":
            return _from_counts(spec, source, left)
        column = source.find(left.name) if isinstance(left, Name) else None
        is_text = column is not None and source.column_type(column).kind == "text"
        if is_text or (isinstance(left, Call) and left.function in FACTOR_CALLS):
            return BinomialFrame(_from_levels(spec, source, left))
    return BinomialFrame(spec.model_frame(source))


def _from_counts(spec: ModelSpec, source: Source, left: Call) -> BinomialFrame:
    """The response is the share, and its weight the number of trials."""
    if len(left.arguments) != 2:
        raise SpotError("Write cbind(yes, no), with the two counts.", left.span)
    if not isinstance(spec.weights, str | None):
        raise GoodfitError("With cbind(), give ", Option("weights"), " as the name of a column.")
    schema = Schema.of(source, names_in(left))
    yes, no = (schema.number(schema.resolve(count)) for count in left.arguments)
    row_filter = spec.row_filter(source, RowFilter.of(schema.types))
    fold_rows(row_filter.view_of(source), row_filter, Sum(partial(_check_counts, (yes, no)), 0.0))
    weights = trials = Binary("+", yes, no)
    if isinstance(given := row_filter.weights, Expr):
        weights = Binary("*", trials, given)
    model = replace(spec.parsed, left=Binary("/", yes, trials))
    frame = build_model_frame(model, source, deparse(weights), spec.where, spec.exclude)
    return BinomialFrame(frame, trials)


def _check_counts(counts: tuple[Expr, Expr], rows: Rows) -> float:
    yes, no = map(rows.values, counts)
    for at in np.flatnonzero((yes < 0) | (no < 0))[:1]:
        count, value = (counts[0], yes[at]) if yes[at] < 0 else (counts[1], no[at])
        remedy = "cbind(yes, no) takes two counts, and neither can be negative."
        raise rows.error(int(at), f"'{label_of(count)}' is {value:g}", remedy)
    return 0.0


def _from_levels(spec: ModelSpec, source: Source, left: Expr) -> ModelFrame:
    """As in R, the second level is the yes."""
    schema = Schema.of(source, names_in(left))
    factor = variable_of(schema.resolve(left), schema)
    assert isinstance(factor, Factor)
    row_filter = spec.row_filter(source, RowFilter.of(schema.types))
    _, counts = fold_rows(row_filter.view_of(source), row_filter, LevelCounts(factor))
    levels = factor.learn(counts).levels
    subject = bare(factor.expression)
    values = [Text(each) if factor.kind == "text" else parse_expression(each) for each in levels]
    is_yes = Binary("==", subject, values[-1])
    if len(levels) != 2:
        raise GoodfitError(
            f"A binomial response has two levels, and '{factor.label}' has "
            f"{counted(len(levels), 'level')}: {listed(levels)}."
            + (f" Say which is the yes, as in '{deparse(is_yes)} ~ x'." if len(levels) > 2 else "")
        )
    model = replace(spec.parsed, left=is_yes)
    frame = build_model_frame(model, source, spec.weights, spec.where, spec.exclude)
    note = f"The model is of the probability that {label_of(subject)} is '{levels[1]}'."
    response = Response(label_of(subject), frame.response.expression)
    return replace(frame, response=response, notes=(*frame.notes, note))
