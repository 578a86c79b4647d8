"""A column of labels that the model leaves out, whose groups pass for outliers or uneven spread."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from goodfit.diagnostics.remedies.candidate import Candidate, search_charge
from goodfit.diagnostics.remedies.formulas import rewrite
from goodfit.diagnostics.remedies.sample import Sample
from goodfit.errors import GoodfitError
from goodfit.estimators.dispatch import refit
from goodfit.estimators.expression_text import substitute
from goodfit.formula.syntax import INDEX, Call, Name, deparse, quoted
from goodfit.model.measures import measures_of
from goodfit.numerics.arrays import Integers
from goodfit.reducers.replicates import keys_of

_MOST_COLUMNS, _MOST_LEVELS, _ROWS_FOR_EACH_LEVEL = 40, 8, 4
# Of the table, counting the rows that the fit leaves out.
_TABLE_ROWS = 50_000
_MIMICKED = ("influence", "constant_variance", "linearity", "lack_of_fit", "independence")


def omitted_group(sample: Sample, rival: Candidate | None) -> Candidate | None:
    """The best way to let a left-out group in, if it does better than the `rival` remedy.

    Most formulas leave out some useful column on purpose, so for them it is tried only if the
    rival blames rows that all lie in one group. A curve is meant to have just one predictor.
    """
    fitted, least = sample.fitted, max(sample.least_gain, rival.gain if rival else 0)
    blamed = rival.rows if rival and rival.kind == "rows" else ()
    if not sample.is_whole or (sample.form is not None and len(blamed) < 2):
        return None
    trials = [
        (column, *change)
        for column in _columns(sample, () if sample.form is None else blamed)
        for change in _changes(sample, column)
    ]
    best, before = None, measures_of(fitted.solution)
    for column, action, changes in trials:
        with suppress(GoodfitError):
            after = refit(fitted, changes).solution
            gain = before.bic - measures_of(after).bic - search_charge(len(trials))
            if after.converged and after.sums.n == before.n and gain > least:
                fault = f"the residuals differ by {column}, which the model leaves out"
                best = Candidate("interaction", changes, fault, action, gain, checks=_MIMICKED)
                least = gain
    return best


def _columns(sample: Sample, blamed: tuple[int, ...]) -> Iterator[str]:
    """The unused text columns of a few levels, in each of which the `blamed` rows share one."""
    fitted, used = sample.fitted, sample.solution.predictors
    for name in [each for each in fitted.source.data_columns() if each not in used][:_MOST_COLUMNS]:
        # A column that the model does not use may be unreadable, and that must not stop a check.
        with suppress(GoodfitError):
            if fitted.source.column_type(name).kind not in ("text", "boolean"):
                continue
            rows = fitted.sample(_TABLE_ROWS, [name]).rows
            if rows.size != sample.n:
                return
            keys = keys_of([rows.of(rows.block.columns[name])], rows.size)
            most = min(_MOST_LEVELS, math.floor(rows.size / _ROWS_FOR_EACH_LEVEL))
            among = keys[np.isin(rows.numbers(), blamed)]
            is_few = 1 < len(np.unique(keys)) <= most and len(np.unique(among)) <= 1
            if is_few and (sample.form is not None or _has_promise(sample, keys)):
                yield name


def _has_promise(sample: Sample, keys: Integers) -> bool:
    """Whether BIC falls in the linearised curve, which spares most columns the iterative fits."""
    block, levels = sample.block, np.unique(keys)[1:, None] == keys
    slopes = block.weighted(block.jacobian.times(np.eye(len(sample.solution.whitener))))
    added = slopes[:, None] * levels
    spaces = map(sample.space.plus, [*added, added.reshape(-1, sample.n)])
    return any(sample.gain(space, sample.residuals, 0) > 0 for space in spaces)


def _changes(sample: Sample, column: str) -> Iterator[tuple[str, dict[str, object]]]:
    solution, spec = sample.solution, sample.fitted.spec
    if sample.form is not None:
        design, own = sample.form.design, quoted(column)
        crossed = [f"{term.label}:{own}" for term in design.terms if term.variables]
        for terms in ([own], [own, *crossed]):
            model = rewrite(solution, design, add=terms)
            yield f"Add {' and '.join(terms)}", sample.to_formula(model)
        return
    free = [name for name in solution.names if "[" not in name and name not in (spec.fixed or ())]
    for names in [*([name] for name in free), *[free] * (len(free) > 1)]:
        action = f"Let {names[0] if len(names) == 1 else 'every parameter'} differ by {column}"
        if spec.curve:
            yield action, {"vary": {**(spec.vary or {}), **dict.fromkeys(names, column)}}
        else:
            indexed = {name: Call(INDEX, (Name(name), Name(column))) for name in names}
            right = deparse(substitute(spec.parsed.right, indexed))
            yield action, {"model": f"{deparse(spec.parsed.left)} = {right}"}
