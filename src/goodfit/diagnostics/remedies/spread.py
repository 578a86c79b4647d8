"""Remedies for the errors, which leave the mean's terms alone: weights, a sandwich or a family."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from goodfit.diagnostics.remedies.candidate import Candidate, search_charge, to_family
from goodfit.diagnostics.remedies.sample import Sample, Space
from goodfit.errors import GoodfitError
from goodfit.formula.syntax import Name, quoted
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import chi2_upper

UNEVEN = "the spread of the residuals is uneven"
_NEWTON_STEPS = 6
_MOST_AXES = 20
# A count that is seldom small and never 0 has no need of a family: its log does as well.
_SMALL_COUNT = 20


def sandwich(sample: Sample) -> Candidate:
    """HC3 allows for any pattern in the spread, so it gains what the best pattern does."""
    gain = partial(_spread_gain, sample)
    action = "Use HC3 standard errors"
    return Candidate(
        "errors", {"errors": "HC3"}, UNEVEN, action, gain(None), 1, 2.5, gain_among=gain
    )


def _spread_gain(sample: Sample, keep: Flags | None) -> float:
    chosen = slice(None) if keep is None else keep
    space = sample.space if keep is None else sample.space.among(keep)
    slack = 1 - space.leverage
    squares = space.residuals(sample.residuals[chosen]) ** 2 / np.maximum(slack, 1e-9)
    squares = np.where(slack > 1e-9, squares, squares.mean())
    squares /= squares.mean() or 1
    n, design = len(squares), sample.context.design
    axes = [sample.block.linear_predictor]
    axes += [sample.rows.values(a.expression) for a in sample.context.axes if a.expression]
    axes = axes[:_MOST_AXES]
    axes += [np.log(axis) for axis in axes if axis.min() > 0]
    gains = [(n - space.rank) * _best_trend(np.array(axes)[:, chosen], squares) - math.log(n)]
    for factor in design.factors if design else ():
        codes = factor.codes(sample.rows)[chosen]
        counts, totals = np.bincount(codes), np.bincount(codes, squares)
        # One row's worth of the common variance keeps a tiny group from seeming exact.
        fall = -float(np.maximum(counts - 1, 0) @ np.log((totals + 1) / (counts + 1)))
        gains.append(fall - (np.count_nonzero(counts) - 1) * math.log(n))
    return max(gains) - search_charge(len(axes) // 2)


def _best_trend(axes: Floats, squares: Floats) -> float:
    """The most that the mean log variance falls if it is linear along one of the axes."""
    axes = axes - axes.mean(axis=1, keepdims=True)
    axes /= np.maximum(axes.std(axis=1, keepdims=True), 1e-300)
    slopes, lowest = np.zeros((len(axes), 1)), 1.0
    for _ in range(_NEWTON_STEPS):
        scaled = squares * np.exp(np.minimum(-slopes * axes, 300))
        total = scaled.sum(axis=1) + 1e-300
        lowest = min(lowest, float(total.min()) / len(squares))
        mean = np.vecdot(scaled, axes) / total
        curvature = np.vecdot(scaled * axes, axes) / total - mean**2
        slopes[:, 0] += np.clip(mean / np.maximum(curvature, 1e-3), -0.7, 0.7)
    return -math.log(lowest)


def named_weights(sample: Sample) -> Iterator[Candidate]:
    """A variance in proportion to a positive predictor, or to its square."""
    if not sample.is_least_squares or sample.rows.weights is not None:
        return
    ranges, types = sample.solution.ranges, sample.solution.predictors
    names = [n for n in types if types[n].kind == "number" and ranges.get(n, (0,))[0] > 0]
    for name in names[:_MOST_AXES]:
        logs = np.log(sample.rows.values(Name(name)))
        for power, text in ((1, f"1/{quoted(name)}"), (2, f"1/{quoted(name)}^2")):
            roots = np.exp(-power / 2 * (logs - logs.mean()))
            space = Space.of(sample.space.basis * roots)
            charge = math.log(sample.n) + search_charge(len(names))
            gain = partial(sample.gain, space, sample.residuals * roots, charge)
            changes: dict[str, object] = {"weights": text}
            yield Candidate(
                "weights", changes, UNEVEN, f"Weight by {text}", gain(), 1, 3, gain_among=gain
            )


def count_families(sample: Sample) -> Iterator[Candidate]:
    """For counts, the likelihoods of real fits. A normal density stands for its unit of width."""
    solution, y = sample.solution, sample.block.observed
    family = solution.estimator.distribution
    is_plain = isinstance(solution.response.expression, Name)
    if not is_plain or family not in ("normal", "poisson") or (y % 1).any():
        return
    is_large = y.min() > 0 and np.median(y) > _SMALL_COUNT
    if y.min() < 0 or y.max() < 2 or (family == "normal" and is_large):
        return
    fault = "the response is a count, whose spread grows with its mean"
    if family == "poisson":
        fault = "the counts vary more than the Poisson family allows"
    before = _bic(sample, {})
    for name, title in (("poisson", "Poisson"), ("negative_binomial", "negative binomial")):
        if name != family and (changes := to_family(sample.fitted, name)):
            gain = (before - _bic(sample, changes)) * sample.df / sample.n - 2
            p = min(chi2_upper(max(gain, 0), 1), 1)
            action, effort = f"Use the {title} family", 0.5 + (name != "poisson") / 10
            yield Candidate("family", changes, fault, action, gain, p, effort)


def _bic(sample: Sample, changes: dict[str, object]) -> float:
    try:
        solution = sample.refit(changes) if changes or not sample.is_whole else sample.solution
    except GoodfitError:
        return math.inf
    estimator, sums = solution.estimator, solution.sums
    bic = estimator.n_parameters(sums) * math.log(sums.n) - 2 * estimator.log_likelihood(sums)
    return bic if solution.converged and not math.isnan(bic) else math.inf
