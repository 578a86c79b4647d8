"""More terms: a power, a spline, an interaction, a constant, or a curve from the menu."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, count
from typing import NamedTuple

import numpy as np

from goodfit.design.design_matrix import Design, Term
from goodfit.diagnostics.remedies.candidate import Candidate, search_charge
from goodfit.diagnostics.remedies.formulas import rewrite
from goodfit.diagnostics.remedies.sample import Sample, Space
from goodfit.errors import GoodfitError
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Binary, Call, Number, bare, deparse, names_in, quoted
from goodfit.model.measures import estimates_of
from goodfit.model.residuals import Residuals
from goodfit.model_selection.ranking import why_unranked
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import chi2_upper
from goodfit.results.adequacy import RemedyKind

_POLYNOMIALS = {1: "a line", 2: "a quadratic", 3: "a cubic"}
_SPLINE_DF = (12, 8, 6, 4, 3)
_NO_PROMISE = 0.05
_ROWS_FOR_EACH_KNOT = 6
_MOST_LEVELS = 8
_OF_ONE_CURVE = {"start", "bounds", "fixed"}
# Tried beside a nonlinear curve. Each rises or falls to a level, so it extrapolates safely.
_LAB_CURVES = ("decay", "biexponential", "michaelis_menten", "4pl")
_MOST_PAIRED, _MOST_CURVED, _WIDEST_INTERACTION = 12, 20, 40


class _Addition(NamedTuple):
    """`columns` are added to `space`, which is the model's own less the terms to `drop`."""

    kind: RemedyKind
    fault: str
    action: str
    effort: float
    space: Space
    columns: Floats
    add: Sequence[str]
    drop: Sequence[str] = ()


def added_terms(sample: Sample) -> Iterator[Candidate]:
    if sample.form is None:
        yield from _baseline(sample)
        return
    design = sample.form.design
    columns = sample.block.jacobian.times(np.eye(len(design.names)))
    curves = [list(_curves(sample, design, columns, base)) for base in _curved(sample, design)]
    pairs = [[each] for each in _interactions(sample, design, columns)]
    if not design.spans_constant:
        fault = "the data do not pass through the origin"
        ones = np.ones((1, sample.n))
        curves.append([_Addition("curve", fault, "Add an intercept", 0, sample.space, ones, ())])
    tried = len(curves) + len(pairs)
    for family in (curves, pairs):
        for place, addition in (each for group in family for each in enumerate(group)):
            # A predictor's first trial is the one to expect; the others are a further search.
            luck = 3 if place else 1
            charge = search_charge(len(family) * luck)
            fall, df = _fall(sample, addition, None)
            if df < 1 or fall <= df * math.log(sample.n):
                continue
            model = rewrite(
                sample.solution,
                design,
                add=addition.add,
                drop=addition.drop,
                intercept=not addition.add,
            )
            yield Candidate(
                addition.kind,
                sample.to_formula(model),
                addition.fault,
                addition.action,
                fall - df * math.log(sample.n) - charge,
                min(chi2_upper(fall, df) * tried * luck**2, 1),
                addition.effort,
                gain_among=partial(_gain, sample, addition, charge),
            )


def _baseline(sample: Sample) -> Iterator[Candidate]:
    """A constant, which is the term that a typed equation most often lacks."""
    solution, ones = sample.solution, sample.block.weighted(np.ones((1, sample.n)))
    if solution.kind != "equation" or not sample.space.outside(ones).rank:
        return
    taken = {*solution.names, *sample.fitted.table.names}
    name = next(each for each in ("baseline" + "_" * k for k in count()) if each not in taken)
    changes: dict[str, object] = {"model": f"{solution.text} + {name}"}
    charge, space = search_charge(1), sample.space.plus(ones)
    if sample.gain(space, sample.residuals, charge) <= 0:
        return
    try:
        block = Residuals(sample.refit(changes), sample.rows)
    except GoodfitError:
        return
    gain = partial(sample.gain, _space_of(block), block.scaled, charge)
    p = chi2_upper(max(gain() + charge + math.log(sample.n), 0), 1)
    fault = "the curve levels off elsewhere than the data do"
    yield Candidate("curve", changes, fault, "Add a baseline", gain(), p, 1, gain_among=gain)


def _space_of(block: Residuals) -> Space:
    return Space.of(block.weighted(block.jacobian.times(block.solution.whitener)))


def _fall(sample: Sample, addition: _Addition, keep: Flags | None) -> tuple[float, int]:
    """In −2·log-likelihood, and the degrees of freedom that it costs."""
    space, columns = addition.space, sample.block.weighted(addition.columns)
    own = space is sample.space
    target = sample.residuals if own else sample.target
    if keep is not None:
        space, columns, target = space.among(keep), columns[:, keep], target[keep]
    if keep is not None or not own:
        target = space.residuals(target)
    added = space.outside(columns)
    rank = space.rank + added.rank
    return sample.fall(added.residuals(target), rank, keep), rank - sample.space.rank


def _gain(sample: Sample, addition: _Addition, charge: float, keep: Flags) -> float:
    fall, df = _fall(sample, addition, keep)
    return fall - df * math.log(sample.n) - charge


def _curved(sample: Sample, design: Design) -> list[int]:
    """The numeric predictors to try a curve in: of very many, those whose squares promise most."""
    bases = range(len(design.bases))
    if len(bases) <= _MOST_CURVED:
        return list(bases)

    def promise(base: int) -> float:
        x = sample.rows.values(design.bases[base].expression)
        square = (x - x.mean()) ** 2
        return abs(float(square @ sample.residuals)) / (float(square.std()) or 1)

    return sorted(bases, key=promise)[-_MOST_CURVED:]


def _curves(sample: Sample, design: Design, columns: Floats, index: int) -> Iterator[_Addition]:
    base, degree = design.bases[index], design.spanned_degree(index)
    x, label = sample.rows.values(base.expression), base.label
    values, codes = np.unique(x, return_inverse=True)
    if len(values) < 3:
        return
    fault, node = f"the residuals curve against {label}", bare(parse_expression(label))
    centre = x.mean() if design.spans_constant else 0.0
    scaled = (x - centre) / np.abs(x - centre).max()
    for top in range(degree + 1, min(max(_POLYNOMIALS) + 1, len(values)) if base.is_plain else 0):
        powers = range(degree + 1, top + 1)
        texts = [
            deparse(Call("I", (Binary("^", node, Number(k)),))) if k > 1 else label for k in powers
        ]
        added = np.array([scaled**k for k in powers])
        action = f"Add {' and '.join(texts)}, for {_POLYNOMIALS[top]}"
        yield _Addition("curve", fault, action, 2 + top / 2, sample.space, added, texts)

    own = {c for group in design.groups_by_base[index] for c in group.columns}
    terms = [term for term in design.terms if own.intersection(term.columns)]
    is_alone = all(len(g.powers) == 1 and not g.factors for g in design.groups_by_base[index])
    if not (is_alone and design.intercept):
        return
    rest = sample.space
    if len(own) > 1 or degree != 1:
        rest = Space.of(sample.block.weighted(np.delete(columns, list(own), axis=0)))
    drop = [term.label for term in terms]
    ordered, is_first = np.sort(scaled), True
    for df in _SPLINE_DF:
        knots = np.interp(np.linspace(0, sample.n - 1, df + 1), np.arange(sample.n), ordered)
        enough = df < len(values) - 1 and sample.df >= _ROWS_FOR_EACH_KNOT * df
        if enough and df > len(own) and np.diff(knots).all():
            text, columns = f"ns({deparse(node)}, {df})", _natural_spline(scaled, knots)
            action = f"Use the spline {text}"
            spline = _Addition("curve", fault, action, 4 + df / 100, rest, columns, [text], drop)
            # If the most flexible takes up only what chance would, so will the others.
            fall, cost = _fall(sample, spline, None) if is_first else (math.inf, 1)
            if chi2_upper(max(fall, 0), max(cost, 1)) > _NO_PROMISE:
                break
            is_first = False
            yield spline
    if 3 < len(values) <= min(_MOST_LEVELS, sample.n / 2):
        text, levels = f"factor({deparse(node)})", np.eye(len(values))[:, codes]
        action = f"Give each value of {label} its own mean, with {text}"
        yield _Addition("curve", fault, action, 4.5, rest, levels, [text], drop)


def _natural_spline(x: Floats, knots: Floats) -> Floats:
    """Columns with the span of `ns`. Truncated powers spare a check the import of SciPy."""
    cubes = np.maximum(x - knots[:-1, None], 0) ** 3 / (knots[-1] - knots[:-1, None])
    return np.vstack([x, cubes[:-1] - cubes[-1]])


def _interactions(sample: Sample, design: Design, columns: Floats) -> Iterator[_Addition]:
    if not design.spans_constant:
        return
    present = {term.variables for term in design.terms}
    mains = [term for term in design.terms if len(term.variables) == 1]
    sources = {term: set(names_in(parse_expression(term.label))) for term in mains}
    # Of x and I(x^2), only the first is crossed.
    mains = list({frozenset(sources[term]): term for term in reversed(mains)}.values())[::-1]
    centred = columns - columns.mean(axis=1, keepdims=True)

    def strength(term: Term) -> float:
        values = centred[list(term.columns)]
        return float(((values @ sample.target) ** 2 / (np.vecdot(values, values) + 1e-300)).sum())

    if len(mains) > _MOST_PAIRED:
        mains = sorted(sorted(mains, key=strength)[-_MOST_PAIRED:], key=mains.index)
    for a, b in combinations(mains, 2):
        width = len(a.columns) * len(b.columns)
        is_new = tuple(sorted(a.variables + b.variables)) not in present
        if is_new and not sources[a] & sources[b] and 0 < width <= _WIDEST_INTERACTION:
            products = centred[list(a.columns), None] * centred[list(b.columns)]
            text, fault = f"{a.label}:{b.label}", f"the effect of {a.label} changes with {b.label}"
            action, added = f"Add the interaction {text}", products.reshape(width, -1)
            yield _Addition("interaction", fault, action, 2, sample.space, added, [text])


def menu_curves(sample: Sample) -> Iterator[Candidate]:
    """For one predictor. Each is an iterative fit, so ask only if there is a bend."""
    from goodfit.estimators.curves.curve import STANDARD, CurveData
    from goodfit.estimators.curves.fit_all import fit_all_curves

    solution = sample.solution
    is_typed = solution.kind == "equation" and len(solution.predictors) == 1
    is_simple = is_typed or solution.kind == "curve" or not math.isnan(solution.slope)
    if not (is_simple and solution.supports("least_squares")):
        return
    changes: dict[str, object] = dict.fromkeys(sample.spec.given().keys() & _OF_ONE_CURVE)
    if is_typed:
        changes["model"] = f"{solution.response.label} ~ {quoted(*solution.predictors)}"
    spec = sample.spec.with_changes(changes | {"curve": None})
    try:
        names = [STANDARD, *_LAB_CURVES * (solution.function.name != "linear")]
        curves, _ = fit_all_curves(CurveData(spec, sample.source, solution.estimator), names)
    except GoodfitError:
        return
    for name, curve in curves.items():
        # A formula has its own way to a polynomial, with all that a formula allows.
        is_polynomial = sample.form is not None and curve.function.name == "linear"
        if is_polynomial or why_unranked(name, estimates_of(curve)):
            continue
        block = Residuals(curve, sample.rows)
        gain = partial(sample.gain, _space_of(block), block.scaled, search_charge(len(curves)))
        yield Candidate(
            "curve",
            changes | {"curve": name},
            f"the residuals curve against {sample.context.axes[-1].label}",
            f"Fit the {name.replace('_', ' ')} curve",
            gain(),
            effort=3.7 + len(curve.names) / 100,
            gain_among=gain,
        )
