"""Fits one model to each group of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from goodfit.data.source import Source
from goodfit.data.views import EditedSource, without_infinities
from goodfit.design.evaluation import is_missing
from goodfit.design.factors import Factor
from goodfit.design.group_tables import GroupTable, groups_of
from goodfit.design.grouping import GroupSizes, grouping_of
from goodfit.design.model_frame import ModelFrame, build_model_frame, learns_from_rows, mentions_of
from goodfit.design.row_filter import RowFilter
from goodfit.design.weights import uses_fitted
from goodfit.errors import GoodfitError, RowError, kind_of
from goodfit.estimators.calculator import resolve_calculator
from goodfit.estimators.dispatch import estimator_for, solve
from goodfit.estimators.fitted_weights import first_round
from goodfit.estimators.fixed_effects.frame import absorbed_names
from goodfit.estimators.grouped.batched import fit_at_once
from goodfit.estimators.grouped.polynomials import learns_only_polynomials, linear_curve_frame
from goodfit.estimators.grouped.robust_errors import correction_of
from goodfit.estimators.grouped.table import UNWANTED_NOTES, GroupFits, Report
from goodfit.estimators.least_squares import LeastSquares
from goodfit.formula.parser import ParsedModel, parse_model
from goodfit.formula.syntax import Binary, Dot, Name, names_in, quoted, walk
from goodfit.model.linear_predictor import design_of
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.reducers.block import Block

_BATCHED_OPTIONS = {"weights", "where", "exclude", "id", "errors", "curve"}


def without_keys(text: str, keys: Sequence[str], source: Source) -> str:
    """A dot stands for the other columns, and not for those that name the groups."""
    model = parse_model(text)
    if not _has_dot(model):
        return text
    mentioned = set(map(source.find, names_in(model.left, model.right)))
    end = model.right.span[1] if model.absorbed else len(text)
    left_out = (quoted(key) for key in keys if key not in mentioned)
    return " - ".join([text[:end], *left_out]) + text[end:]


def fit_each(
    spec: ModelSpec, source: Source, keys: Sequence[str], report: Report
) -> tuple[dict[str, list[Any]], GroupFits]:
    """The groups' keys and their fits."""
    spec = resolve_calculator(spec)
    model, options = spec.parsed, first_round(spec, source).row_filter(source)
    is_plain = estimator_for(spec).supports >= {"least_squares"}
    is_plain &= not uses_fitted(options.weights)
    source = options.view_of(source)
    # A bad value is its own group's fault, so it must not stop this look at the whole table.
    finite, frame = EditedSource(source, without_infinities), None
    if is_plain and not model.is_equation and learns_only_polynomials(model):
        try:
            frame = build_model_frame(model, finite, None, spec.where, options.exclude)
        except GoodfitError:
            if not learns_from_rows(model):
                raise
    if frame is None:
        names = mentions_of(model, source)
        found = (name for name in map(source.find, names) if name is not None)
        used = RowFilter.of({name: source.column_type(name) for name in found})
    else:
        used = frame.row_filter
    row_filter = replace(options, numbers=used.numbers, texts=used.texts)
    grouping = grouping_of(source, keys, row_filter)
    fits, done = GroupFits.blank(grouping.size, report), np.zeros(grouping.size, dtype=bool)
    correction = correction_of(spec)
    if frame and correction and (linear := _linear_model(spec, frame, finite)):
        whole = replace(linear[0], row_filter=row_filter, source=source)
        done, none_dropped = fit_at_once(whole, grouping, fits, correction, linear[1])
        if none_dropped and done.all():
            return grouping.labels(), fits

    seen, sizes = source.fold(GroupSizes(grouping), grouping.reads)
    row_filter.confirm(row_filter.nothing()._replace(seen=seen, used=seen))
    shared = () if frame is None else frame.notes
    usual = frame.design.factors if frame else _factors_of(spec, source, options.exclude)
    reads = tuple(dict.fromkeys((*row_filter.reads, *spec.other_columns(source))))
    each = replace(spec, where=None, exclude=None)

    def fit_alone(group: GroupTable) -> Solution | None:
        rows = slice(None) if group.numbers is None else group.numbers - 1
        own_spec = each.with_listed_weights(row_filter, rows)
        try:
            fitted = solve(own_spec, group.source)
        except GoodfitError as error:
            named = _renumber(error, group, source)
            fits.refuse(group.code, named, _complete_rows(group, row_filter))
            if fits.failures == grouping.size:
                raise GoodfitError("No group could be fitted. ", named.note) from None
            return None
        solution = fitted.solution
        notes = (*solution.notes, *solution.covariance.notes)
        own = (n for n in notes if n not in shared and kind_of(n) not in UNWANTED_NOTES)
        fits.record(group.code, fitted, [*own, *_other_references(solution, usual)])
        return solution

    for part in groups_of(source, grouping, ~done, sizes, reads):
        if isinstance(part, GroupTable):
            fit_alone(part)
            continue
        is_left = np.ones(len(part.codes), dtype=bool)
        if (spec.parsed.is_equation or spec.curve) and not report.may_profile:
            from goodfit.estimators.grouped.curves import fit_curves_at_once

            is_left = ~fit_curves_at_once(each, part, row_filter, fits, fit_alone)
        for index in np.flatnonzero(is_left).tolist():
            fit_alone(part.table(index))
    fits.n_dropped[:] = sizes - fits.n
    return grouping.labels(), fits


def _linear_model(
    spec: ModelSpec, frame: ModelFrame, source: Source
) -> tuple[ModelFrame, dict[str, int] | None] | None:
    """The regression to fit to all the groups at once, if there is one, and a curve's letters."""
    if not spec.given().keys() <= _BATCHED_OPTIONS:
        return None
    return (frame, None) if spec.curve is None else linear_curve_frame(spec, source, LeastSquares())


def _has_dot(model: ParsedModel) -> bool:
    return any(isinstance(node, Dot) for node in walk(model.right))


def _factors_of(spec: ModelSpec, source: Source, exclude: object) -> tuple[Factor, ...]:
    """A formula's factors with the whole table's levels, whatever its estimator makes of y."""
    if spec.parsed.is_equation or spec.curve or learns_from_rows(spec.parsed):
        return ()
    try:
        absorbed = absorbed_names(spec, source) if spec.absorb or spec.parsed.absorbed else ()
        model = parse_model(without_keys(spec.model, absorbed, source))
        # A left side that any columns can take, and that keeps them out of a dot.
        tests = [Binary("==", Name(name), Name(name)) for name in names_in(model.left)]
        left = reduce(partial(Binary, "&"), tests) if tests else model.left
        finite = EditedSource(source, without_infinities)
        terms = replace(model, left=left, absorbed=())
        return build_model_frame(terms, finite, None, spec.where, exclude).design.factors
    except GoodfitError:
        return ()  # Each group's own fit names the fault.


def _other_references(solution: Solution, usual: Sequence[Factor]) -> list[str]:
    """A group that lacks the reference level gives the other levels' estimates a new meaning."""
    design = design_of(solution)
    if design is None:
        return []
    references = {factor.label: factor.levels[0] for factor in usual}
    contrasted = {index for group in design.column_groups for index, skip in group.factors if skip}
    return [
        f"The levels of '{own.label}' are measured against '{own.levels[0]}' here, since no row "
        f"has '{references[own.label]}'."
        for index, own in enumerate(design.factors)
        if index in contrasted
        and len(own.levels) > 1
        and own.levels[0] != references.get(own.label, own.levels[0])
    ]


def _renumber(error: GoodfitError, group: GroupTable, source: Source) -> GoodfitError:
    if not isinstance(error, RowError) or group.numbers is None:
        return error
    return source.locate_error(
        RowError(error.problem, int(group.numbers[error.row - 1]), error.remedy)
    )


def _complete_rows(group: GroupTable, row_filter: RowFilter) -> int:
    return sum(group.source.map(_count_complete, (*row_filter.numbers, *row_filter.texts)))


def _count_complete(block: Block) -> int:
    gaps = np.any([is_missing(column) for column in block.columns.values()], axis=0)
    return int(np.count_nonzero(~gaps))
