"""Fits a curve or an equation to many groups at once, from the minima of a few of them.

A group's own fit, with its full search, is the standard. A result of the joint solver is kept
only if it is a clear minimum, fits about as well as the others, and has the signs and the order of
parameters of some own fit. The worst of those are searched too, until the two keep agreeing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations
from typing import TypeAlias

import numpy as np

from goodfit.design.group_tables import GroupTable, HeldGroups
from goodfit.design.row_filter import RowFilter
from goodfit.design.weights import uses_fitted
from goodfit.errors import kind_of
from goodfit.estimators.curves.declared import FAR_FROM_ZERO
from goodfit.estimators.grouped.curve_model import CurveModel, curve_model
from goodfit.estimators.grouped.robust_errors import Correction, correction_of, stack_meat
from goodfit.estimators.grouped.stacks import Stack, minimise_each, project_each, stacks_of
from goodfit.estimators.grouped.table import UNWANTED_NOTES, GroupFits
from goodfit.model.delta_method import Linearised
from goodfit.model.measures import adjust_r2, r_squared
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.numerics.batched import amplification_of_each, factorise_each
from goodfit.numerics.distributions import f_upper

FitAlone: TypeAlias = Callable[[GroupTable], Solution | None]

_FEWEST_GROUPS = 10
_SEEDS, _ROUNDS, _TRIES, _AUDITS = 3, 5, 3, 3
_AGREEMENT = 1e-4  # in standard errors
_AMPLIFICATION = 1e8  # of rounding, by the normal equations
_CANCELLATION = 1e6  # the most that the terms may exceed the residuals
_MODERATE = 1e90
_UNSEEN_ORDER = 10  # the handicap of a start that may lead to the other twin
_LEAST_F = 10  # under which the noise has minima of its own
_OUTLYING_P, _OUTLYING_SHARE = 1e-4, 3


def fit_curves_at_once(
    spec: ModelSpec, held: HeldGroups, row_filter: RowFilter, fits: GroupFits, fit_alone: FitAlone
) -> Flags:
    """Fills in the groups that it can, some of them by `fit_alone`, and marks them."""
    count, correction = len(held.codes), correction_of(spec)
    done = np.zeros(count, dtype=bool)
    if count < _FEWEST_GROUPS or correction is None or uses_fitted(row_filter.weights):
        return done
    solutions: dict[int, Solution | None] = {}

    def search(place: int) -> Solution | None:
        if not done[place]:
            done[place], solutions[place] = True, fit_alone(held.table(place))
        return solutions[place]

    first = next((place for place in range(count) if search(place) is not None), None)
    if first is None:
        return done
    table, solution = held.table(first), solutions[first]
    if isinstance(row_filter.weights, np.ndarray):
        spec = spec.with_changes({"weights": None})
    model = curve_model(spec, table.source)
    if model is None or solution is None:
        return done
    notes = [note for note in fits.notes.get(table.code, ()) if model.is_common(note)]
    inputs = (*model.program.inputs, *filter(None, [model.x]))
    fewest = len(model.names) + 1
    for places, n, stack in stacks_of(held, row_filter, model.response, inputs, fewest):
        if len(places) >= _FEWEST_GROUPS:
            joint = _JointFit(model, correction, stack, n, places, search)
            joint.solve(np.flatnonzero(done[places]))
            kept = joint.accepted() & ~done[places]
            joint.record(fits, held.codes[places], kept, solution.sums.through_origin)
            if notes:
                fits.notes.update(dict.fromkeys(held.codes[places[kept]].tolist(), notes))
            done[places[kept]] = True
    return done


class _JointFit:
    """The best clear minimum so far of each group in a stack, and what own fits say of them."""

    def __init__(
        self,
        model: CurveModel,
        correction: Correction,
        stack: Stack,
        n: Integers,
        places: Integers,
        search: Callable[[int], Solution | None],
    ) -> None:
        self.model, self.correction, self.n = model, correction, n
        self.places, self._search = places, search
        self.stack = stack._replace(inputs=stack.inputs[: len(model.program.inputs)])
        size, count = len(model.names), len(n)
        self.df = n - size
        self.values, self.errors = np.full((2, size, count), np.nan)
        self.ss_res, self.root = np.full(count, np.inf), np.zeros((size, size, count))
        self.ss_tot, self.raw_squares = _totals(stack)
        low, high = stack.inputs.min(axis=1), stack.inputs.max(axis=1)
        self.is_open: Flags = (low < high).any(axis=0)
        self.domain = np.empty((0, count))
        if model.x is not None:
            # A curve from the menu may refuse an x of 0 or less, or be written about an origin.
            self.domain = np.sign(low[-1:])
            self.is_open &= np.abs(low[-1]) <= FAR_FROM_ZERO * (high[-1] - low[-1])
        # An equation's twins are told apart by the order of like parameters, and a curve's by name.
        kinds = (model.program.linear, model.program.nonlinear) if model.x is None else ()
        pairs = [pair for kind in kinds for pair in combinations(kind, 2)]
        self.pairs = np.array(pairs, np.intp).reshape(-1, 2).T
        self.seen_orders = np.zeros((len(pairs), 2), dtype=bool)
        self.patterns = np.full(count, -1)
        self.numbering: dict[bytes, int] = {}
        self.confirmed: set[int] = set()
        self.refuted: set[int] = set()
        self.starts: list[Floats] = []
        self.is_guided = not np.isnan(model.start[model.program.nonlinear]).any()
        if self.is_guided:
            self.starts.append(np.nan_to_num(model.start))

    def solve(self, searched: Integers) -> None:
        self._search_all([*searched, *_spread(self.is_open, _SEEDS - len(searched))])
        for number in range(_ROUNDS):
            self._descend()
            for pattern in np.unique(self.patterns[self.is_open & self._fits_well()]).tolist():
                if pattern not in self.confirmed | self.refuted:
                    among = self.is_open & self._fits_well() & (self.patterns == pattern)
                    self._search_all(_spread(among, 1))
            self._search_all(_spread(self.is_open & ~self.accepted(), 2**number))
            if not (self.is_open & ~self.accepted()).any():
                break
        self._audit()

    def accepted(self) -> Flags:
        is_confirmed: Flags = np.isin(self.patterns, list(self.confirmed - self.refuted))
        return is_confirmed & self._fits_well() & self.is_open

    def record(self, fits: GroupFits, codes: Integers, kept: Flags, through_origin: bool) -> None:
        if not kept.any():
            return
        at, n, df, ss_res = codes[kept], self.n[kept], self.df[kept], self.ss_res[kept]
        r2 = r_squared(ss_res, self.ss_tot[kept])
        measures = {"r2": r2, "adj_r2": adjust_r2(r2, n - 1, df), "rse": np.sqrt(ss_res / df)}
        if through_origin:
            measures["r2_uncentered"] = r_squared(ss_res, self.raw_squares[kept])
        fits.n[at] = n
        for name, value in self.model.fixed.items():
            fits.term(name)[0, at] = value
        for name, values in measures.items():
            fits.measure(name)[at] = values
        names = self.model.names
        null = np.array([self.model.null_values.get(name, 0.0) for name in names])[:, None]
        fits.record_terms(names, at, self.values[:, kept], self.errors[:, kept], df, null)
        if fits.report.derives:
            fits.record_derived(at, self._linearised(np.flatnonzero(kept)))

    def _linearised(self, at: Integers) -> Linearised:
        """With the fixed parameters last, and without error."""
        model, values, root, df = self.model, self.values[:, at], self.root[..., at], self.df[at]
        meat = stack_meat(self.correction, model.program, self.stack.take(at), values, root)
        return Linearised(
            (*model.names, *model.fixed),
            np.vstack([values, *(np.full(len(at), value) for value in model.fixed.values())]),
            np.pad(root, [(0, len(model.fixed)), (0, 0), (0, 0)]),
            partial(self.correction.errors, meat=meat, ss_res=self.ss_res[at], n=self.n[at], df=df),
            df,
        )

    def _search_all(self, groups: Iterable[int]) -> None:
        for group in groups:
            self._compare(group)

    def _compare(self, group: int) -> bool:
        """Gives a group its own fit, learns from it, and says if the joint result is no worse."""
        solution = self._search(int(self.places[group]))
        self.is_open[group] = False
        pattern = int(self.patterns[group])
        if solution is None or not self._is_plain(solution):
            if solution is None or not self._is_lower(solution, group):
                self.refuted |= {pattern} - self.confirmed
            return False
        own = solution.estimates[[solution.names.index(name) for name in self.model.names]]
        self.seen_orders[np.arange(len(self.seen_orders)), self._orders(own) * 1] = True
        gaps = np.abs(own - self.values[:, group]) / self.errors[:, group]
        agrees = bool((gaps < _AGREEMENT).all())
        if not agrees and not self.is_guided:
            self.starts.append(own)
        if not agrees and not self._is_lower(solution, group):
            self.refuted.add(pattern)  # it is the other twin
        self.confirmed.update(self._patterns_of(own[:, None], np.array([group])).tolist())
        return agrees

    def _is_lower(self, solution: Solution, group: int) -> bool:
        return bool(solution.sums.ss_res < self.ss_res[group] * (1 - 1e-9))

    def _is_plain(self, solution: Solution) -> bool:
        """Whether its numbers are all that there is to say."""
        notes = (n for n in solution.notes if kind_of(n) not in UNWANTED_NOTES)
        has_origin = not np.isnan(solution.equation.x0)
        return solution.converged and not has_origin and all(map(self.model.is_common, notes))

    def _audit(self) -> None:
        """Each result that a search overturns calls for more that it does not."""
        owed = _AUDITS
        while owed and (accepted := np.flatnonzero(self.accepted())).size:
            ranked = accepted[np.argsort(-(self.ss_res / self.ss_tot)[accepted])]
            for group in ranked[:owed].tolist():
                owed += -1 if self._compare(group) else 2 * _AUDITS

    @np.errstate(all="ignore")
    def _fits_well(self) -> Flags:
        variance, share = self.ss_res / self.df, self.ss_res / self.ss_tot
        f = (self.ss_tot - self.ss_res) / max(len(self.values) - 1, 1) / variance
        is_linear = not self.model.program.nonlinear
        is_clear: Flags = np.isfinite(self.ss_res) if is_linear else f > _LEAST_F
        if is_linear or not is_clear.any():
            return is_clear
        # The noise may be the same in every group, or in proportion to its curve.
        worse = np.flatnonzero(is_clear & (share > _OUTLYING_SHARE * np.median(share[is_clear])))
        ratio = variance[worse] / np.median(variance[is_clear])
        is_clear[worse] = f_upper(ratio, self.df[worse], 1e6) > _OUTLYING_P
        return is_clear

    @np.errstate(all="ignore")
    def _descend(self) -> None:
        """Each group that is not settled tries the new starts that suit it best."""
        groups = np.flatnonzero(self.is_open & ~self.accepted())
        starts, self.starts = self.starts, []
        if not (starts and len(groups)):
            return
        program, stack = self.model.program, self.stack.take(groups)
        values, squares = map(
            np.array, zip(*(project_each(program, stack, each) for each in starts), strict=True)
        )
        for start_values, start_squares in zip(values, squares, strict=True):
            is_seen = np.take_along_axis(self.seen_orders, self._orders(start_values) * 1, axis=1)
            start_squares[~is_seen.all(axis=0)] *= _UNSEEN_ORDER
        left = np.arange(len(groups))
        for choice in squares.argsort(axis=0)[:_TRIES]:
            self._minimise(groups[left], values[choice[left], :, left].T)
            is_refuted = np.isin(self.patterns, list(self.refuted))
            left = np.flatnonzero((is_refuted | ~self._fits_well())[groups])
            if not len(left):
                break

    def _minimise(self, groups: Integers, start: Floats) -> None:
        model, stack = self.model, self.stack.take(groups)
        found = minimise_each(model.program, stack, start, model.relabel)
        values = found.values
        ss_res, squares = found.products[-1, -1], found.products.diagonal().T[:-1]
        inverse = factorise_each(found.products[:-1, :-1])[1]
        is_clear = found.converged & (amplification_of_each(squares, inverse) < _AMPLIFICATION)
        terms = (values**2 * squares).sum(axis=0) + self.raw_squares[groups]
        is_clear &= terms < _CANCELLATION**2 * ss_res
        is_clear &= (np.abs(np.log(np.abs(values))) < np.log(_MODERATE)).all(axis=0)
        if model.limits is not None:
            is_clear &= ((model.limits.low < values.T) & (model.limits.high > values.T)).all(axis=1)
        meat = stack_meat(self.correction, model.program, stack, values, inverse)
        errors = self.correction.errors(inverse, meat, ss_res, self.n[groups], self.df[groups])
        is_clear &= np.isfinite(errors).all(axis=0)

        was_refuted = np.isin(self.patterns[groups], list(self.refuted))
        is_clear &= ss_res < self.ss_res[groups] * np.where(was_refuted, 1 + 1e-9, 1 - 1e-9)
        at = groups[is_clear]
        self.values[:, at], self.errors[:, at] = values[:, is_clear], errors[:, is_clear]
        self.ss_res[at], self.root[..., at] = ss_res[is_clear], inverse[..., is_clear]
        self.patterns[at] = self._patterns_of(values[:, is_clear], at)

    def _orders(self, values: Floats) -> Flags:
        return np.greater(*values[self.pairs])  # type: ignore[no-any-return]

    def _patterns_of(self, values: Floats, groups: Integers) -> Integers:
        """A number for each combination of signs and orders: twins differ in them."""
        parts = [values, self._orders(values), self.domain[:, groups]]
        signs = np.sign(np.concatenate(parts)).T.astype(np.int8)
        numbering = self.numbering
        return np.array([numbering.setdefault(s.tobytes(), len(numbering)) for s in signs], np.intp)


@np.errstate(all="ignore")
def _totals(stack: Stack) -> tuple[Floats, Floats]:
    """Each table's weighted sum of squares of y, about its mean and about 0."""
    y = stack.y
    weights = np.ones(y.shape) if stack.root_weights is None else stack.root_weights**2
    deviations = y - (weights * y).sum(axis=0) / weights.sum(axis=0)
    return (weights * deviations**2).sum(axis=0), (weights * y**2).sum(axis=0)


def _spread(among: Flags, count: int) -> list[int]:
    """At most `count` of the marked groups, evenly spaced."""
    marked = np.flatnonzero(among)
    count = min(max(count, 0), len(marked))
    return [int(marked[(2 * at + 1) * len(marked) // (2 * count)]) for at in range(count)]
