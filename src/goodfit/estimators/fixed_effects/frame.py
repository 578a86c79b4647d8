"""The model frame of a formula whose factors are absorbed."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from goodfit.data.source import Source
from goodfit.data.views import only_rows
from goodfit.design.evaluation import is_missing
from goodfit.design.model_frame import ModelFrame, build_model_frame, locating_errors
from goodfit.design.row_filter import RowFilter
from goodfit.design.schema import FACTOR_CALLS
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.fixed_effects.within import DenseDesign
from goodfit.formula.parser import ParsedModel
from goodfit.formula.syntax import (
    Binary,
    Call,
    Dot,
    Expr,
    Name,
    Number,
    SpotError,
    names_in,
    quoted,
    ungroup,
    walk,
)
from goodfit.model.spec import ModelSpec, column_names
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block


def absorbed_names(spec: ModelSpec, source: Source) -> tuple[str, ...]:
    """The columns after the formula's bar, and then those of `absorb`."""
    with locating_errors(spec.model, source):
        given = (*map(_column_name, spec.parsed.absorbed), *column_names(spec.absorb))
    names = tuple(dict.fromkeys(map(source.require, given)))
    if not names:
        raise GoodfitError("Name the columns to absorb, as in ", Option("absorb", "firm"), ".")
    for name in names:
        if source.column_type(name).kind == "other":
            raise GoodfitError(f"'{name}' cannot be absorbed. Use numbers, text or dates.")
        if name in map(source.find, names_in(spec.parsed.left)):
            raise GoodfitError(f"'{name}' is the response, so it cannot be absorbed. Leave it out.")
    return names


def _column_name(term: Expr) -> str:
    node = ungroup(term)
    if isinstance(node, Call) and node.function in FACTOR_CALLS and len(node.arguments) == 1:
        node = ungroup(node.arguments[0])
    if not isinstance(node, Name):
        raise SpotError(
            "Only columns can be absorbed. For each combination of two, add a column that names "
            "the combinations, and absorb that.",
            term.span,
        )
    return node.name


def within_frame(spec: ModelSpec, source: Source, absorbed: tuple[str, ...]) -> ModelFrame:
    """The absorbed columns are among its predictors, and its design has an intercept."""
    model = spec.parsed
    if model.is_equation:
        raise GoodfitError(
            Option("absorb"), " is for a formula, such as 'y ~ x', and this is an equation."
        )
    terms = _other_terms(model, source, absorbed)
    frame = build_model_frame(terms, source, spec.weights, spec.where, spec.exclude)
    design, row_filter = frame.design, frame.row_filter
    if design.factors:
        # A level that occurs only where an absorbed value is missing must not get a column.
        complete = only_rows(frame.source, partial(_is_complete, absorbed), absorbed)
        again = build_model_frame(terms, complete, spec.weights, spec.where, row_filter.exclude)
        design = replace(again.design, bases=design.bases, offset=design.offset)
    types = {name: source.column_type(name) for name in (*row_filter.numbers, *row_filter.texts)}
    own = {name: source.column_type(name) for name in absorbed}
    needed = RowFilter.of(types | own)
    row_filter = replace(row_filter, numbers=needed.numbers, texts=needed.texts)
    if len(design.names) > 2 * len(row_filter.reads):
        row_filter = replace(row_filter, width=len(design.names))
    added = " + ".join(map(quoted, absorbed[len(set(map(_column_name, model.absorbed))) :]))
    return replace(
        frame,
        text=model.text + (f" {'+' if model.absorbed else '|'} {added}" if added else ""),
        design=DenseDesign.of(design),
        predictors=frame.predictors | own,
        row_filter=row_filter,
        source=row_filter.view_of(source).keep(row_filter.reads),
    )


def _other_terms(model: ParsedModel, source: Source, absorbed: tuple[str, ...]) -> ParsedModel:
    """With an intercept, which the factors span. A dot does not stand for them."""
    right, span = model.right, model.right.span
    if any(isinstance(node, Dot) for node in walk(right)):
        written = set(map(source.find, names_in(right)))
        for name in (name for name in absorbed if name not in written):
            right = Binary("-", right, Name(name, span=span), span=span)
    return replace(model, right=Binary("+", right, Number(1.0, span=span), span=span), absorbed=())


def _is_complete(names: tuple[str, ...], block: Block) -> Flags:
    return np.asarray(~np.any([is_missing(block.columns[name]) for name in names], axis=0))
