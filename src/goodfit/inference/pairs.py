"""Comparisons among marginal means, with p values and limits that hold for the whole family."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.errors import GoodfitError, Option, suggestion
from goodfit.inference.reference_grid import find_level
from goodfit.model.covariance import Covariance
from goodfit.model.hypothesis import is_unbounded
from goodfit.numerics.arrays import Floats, Integers
from goodfit.numerics.distributions import t_multiplier, t_two_sided
from goodfit.results.means import ADJUSTMENTS, Contrasts, Means

_MOST_PAIRS = 1_000_000
_UNBOUNDED = "It has no finite estimate on the scale of the link, because of separation."


class LinkMeans(NamedTuple):
    """Means on the scale of the link, each a row of `whitened` coefficients.

    `aliased` are their parts along the directions that the data leaves open. A combination is
    estimable if those are within `slack` of 0, and otherwise `inestimable` says why not.
    `diverging` is the solution's.
    """

    above_baseline: Floats
    whitened: Floats
    aliased: Floats
    slack: Floats
    diverging: Floats | None
    covariance: Covariance
    inestimable: str

    def gaps(self, rows: slice = slice(None), less: int | None = None) -> Integers:
        """For each of these means, or its difference from one: 0 if it has a finite estimate, 1 if
        it grows without bound, and 2 if the data leaves it open.
        """

        def combined(parts: Floats) -> Floats:
            return parts[rows] if less is None else parts[rows] - parts[less]

        gaps = 2 * ~(np.abs(combined(self.aliased)) <= self.slack).all(axis=1)
        if self.diverging is not None:
            gaps = np.maximum(gaps, is_unbounded(self.diverging, combined(self.whitened)))
        return np.asarray(gaps)

    def reasons(self, gaps: Integers, variances: Floats) -> list[str | None]:
        """Why each combination has no estimate, or no standard error."""
        reasons = np.array([None, _UNBOUNDED, self.inestimable], dtype=object)[gaps]
        reasons[(gaps == 0) & ~(variances >= 0)] = "The fit's errors give it no variance."
        return list(reasons)


def compare_pairs(
    linear: LinkMeans,
    rate: float | None,
    compared: str,
    means: Means,
    adjust: str | None,
    control: object,
) -> Contrasts:
    """Within each `by` group. With a `rate`, a difference d becomes the ratio exp(rate·d)."""
    cells = dict.fromkeys(tuple(row.levels[name] for name in means.factors) for row in means.rows)
    labels = [" ".join(cell) for cell in cells]
    adjust, reference = _checked_choice(adjust, control, labels, " ".join(means.factors))
    size = len(labels)
    if reference is None and len(means.rows) * (size - 1) > 2 * _MOST_PAIRS:
        raise GoodfitError(
            f"There are over {_MOST_PAIRS:,} pairs. Compare with one level, by ",
            Option("control"),
            ".",
        )
    first, second = np.triu_indices(size, 1)
    if reference is not None:
        first, second = np.delete(np.arange(size), reference), np.full(size - 1, reference)
    parts, reasons = [], []
    for start in range(0, len(means.rows), size):
        group = slice(start, start + size)
        values = linear.above_baseline[group]
        # What the means share is taken off first, so that it need not cancel in the variances.
        shared = linear.whitened[start + (reference or 0)]
        matrix = linear.covariance.matrix(linear.whitened[group] - shared)
        variances = matrix[first, first] + matrix[second, second] - 2 * matrix[first, second]
        gaps = np.array([linear.gaps(group, start + at) for at in range(size)])[first, second]
        reasons += linear.reasons(gaps, variances)
        known = [reason is None for reason in reasons[-len(first) :]]
        estimates = np.where(gaps == 0, values[first] - values[second], np.nan)
        errors = np.sqrt(np.where(known, variances, np.nan))
        t = estimates / np.where(errors > 0, errors, np.nan)
        p, multiplier = np.full(len(t), np.nan), math.nan
        if (tested := np.isfinite(t)).any():
            among = partial(_correlations, matrix, first[tested])
            p[tested], multiplier = _adjust(adjust, t[tested], among, means.df, means.level)
        reach = np.where(errors == 0, 0, multiplier * errors)
        parts.append(np.array([estimates, errors, t, p, estimates - reach, estimates + reach]))
    table = np.hstack(parts)
    if rate:
        with np.errstate(over="ignore", invalid="ignore"):
            table[0], table[4:] = np.exp(rate * table[0]), np.sort(np.exp(rate * table[4:]), axis=0)
            table[1:3] *= [abs(rate) * table[0], np.full_like(table[2], np.sign(rate))]
    sign = "/" if rate else "-"
    labels = [f"({label})" if sign in label else label for label in labels]
    names = [
        f"{labels[one]} {sign} {labels[other]}" for one, other in zip(first, second, strict=True)
    ]
    groups = {n: [row.levels[n] for row in means.rows[::size] for _ in names] for n in means.by}
    return Contrasts(groups, names * len(parts), table.tolist(), reasons, compared, adjust)


def _checked_choice(
    adjust: str | None, control: object, labels: list[str], factor: str
) -> tuple[str, int | None]:
    """The adjustment, and the control's place if there is one."""
    if len(labels) < 2:
        raise GoodfitError(f"'{factor}' has only one level, so there is nothing to compare.")
    name = str(adjust or ("tukey" if control is None else "dunnett")).casefold()
    if name not in ADJUSTMENTS:
        hint = suggestion(name, ADJUSTMENTS, "choices")
        raise GoodfitError(Option("adjust"), f" is {adjust!r}. {hint}")
    if control is None:
        return name, 0 if name == "dunnett" else None
    if name == "tukey":
        raise GoodfitError(
            "Tukey's adjustment is for all pairs. Against a control, leave out ",
            Option("adjust"),
            " for Dunnett's.",
        )
    if isinstance(control, list | tuple):
        control = " ".join(map(str, control))
    return name, labels.index(find_level(control, labels, factor))


def _correlations(covariances: Floats, places: Integers) -> Floats:
    chosen = covariances[np.ix_(places, places)]
    spreads = np.sqrt(chosen.diagonal())
    return np.asarray(chosen / np.outer(spreads, spreads))


def _adjust(
    name: str, t: Floats, correlations: Callable[[], Floats], df: float, level: float
) -> tuple[Floats, float]:
    """One family's p values, and how many standard errors its limits reach."""
    count, p = len(t), t_two_sided(t, df)
    if name == "none" or count == 1:
        return p, t_multiplier(level, df)
    if name in ("tukey", "dunnett"):
        from goodfit.numerics.simultaneous import dunnett, tukey

        largest = tukey(count) if name == "tukey" else dunnett(correlations())
        return largest.upper(t, df), largest.quantile(level, df)
    if name == "holm":
        order = np.argsort(p)
        p[order] = np.maximum.accumulate(p[order] * np.arange(count, 0, -1))
    else:
        p *= count
    return np.minimum(p, 1), t_multiplier(1 - (1 - level) / count, df)
