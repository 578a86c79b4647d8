"""Blames particular rows: for being outliers, or for a fault that rests on them alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter

from goodfit.diagnostics.remedies.candidate import WORTH_OFFERING, Candidate, tie_with
from goodfit.diagnostics.remedies.offer import coefficient_title, from_to
from goodfit.diagnostics.remedies.outliers import Outliers, find_move, most_influential, without
from goodfit.diagnostics.remedies.sample import Sample
from goodfit.errors import rows_text
from goodfit.model.covariance import CLASSICAL
from goodfit.numerics.arrays import Flags
from goodfit.results.adequacy import Check

# "A few rows" are no more than the larger of this count and this share.
_FEW, _FEW_SHARE = 3, 0.2
# A remedy rests on rows if no more than this share of its gain is left without them.
_LEFT_WITHOUT = 0.15
MOST_LISTED = 12
_EFFORT = 2.2
_gain = attrgetter("gain")


def with_rows(
    sample: Sample, found: list[Candidate], outliers: Outliers, checks: Mapping[str, Check]
) -> list[Candidate]:
    """Adds the remedy for outliers, which takes the place of any that rest on those rows."""
    rows, gain, least = outliers.rows, outliers.gain, sample.least_gain
    p = math.exp(-min(gain / 2, 700)) / sample.n if gain > 0 else 1.0
    influence, mimicked = checks["influence"], ""
    few, best = max(_FEW, int(_FEW_SHARE * sample.n)), max(found, key=_gain, default=None)
    for suspects in (rows if gain > least else outliers.rejected, most_influential(sample)):
        are_outliers = suspects is rows
        if not (best and len(suspects)) or (not are_outliers and best.gain < gain):
            continue
        keep = without(sample.n, suspects[:few])
        # Short of being outliers, rows are blamed only if the best remedy goes with them.
        if are_outliers or _rests_on_rows(best, keep, gain):
            resting = [c for c in found if _rests_on_rows(c, keep, gain)]
            rows = suspects if are_outliers else suspects[:few]
            found = [c for c in found if c not in resting]
            gain = max([gain, least + 0.1, *map(_gain, resting)])
            p = min([p, *(c.p for c in resting)])
            if best in resting:
                mimicked = "" if are_outliers else best.fault
                break
    # With few rows for each coefficient, some set of them always fits far better than the rest.
    if gain <= least < outliers.hope and len(rows) > 1 and sample.df >= 2 * sample.space.rank:
        gain, p = least + 0.1, 1.0
    numbers = sorted(sample.rows.numbers()[rows].tolist()) if gain > least else []
    count, is_complete = len(numbers), sample.is_whole
    # Where the spread is known to be uneven, the check's outliers may be only the wide rows.
    is_trusted = influence.flagged and sample.context.errors == CLASSICAL
    if is_trusted and influence.details["outliers"] and not (numbers and is_complete):
        numbers, count = sorted(influence.rows), influence.details["outliers"]
        gain, is_complete = max(gain, WORTH_OFFERING), count <= len(numbers)
    if not numbers:
        return found
    named = rows_text(numbers[:MOST_LISTED], count)
    fault = f"{named} {'is an outlier' if count == 1 else 'are outliers'}"
    if mimicked:
        fault = f"{named} alone make{'s' * (count == 1)} it seem that {mimicked}"
    action = f"Check {named} for a mistake"
    remedy = Candidate(
        "rows", {"exclude": numbers}, fault, action, gain, p, _EFFORT, tuple(numbers)
    )
    # Many rows in a long tail are the errors' nature, and no mistakes.
    shape = checks["normality"]
    is_tail = shape.flagged and not shape.details["only_outliers"]
    if sample.is_least_squares and (not is_complete or count > MOST_LISTED):
        remedy = replace(remedy, changes={"method": "robust"}, action="Use a robust fit")
        if is_tail or not (sample.is_whole or influence.flagged):
            remedy = replace(
                remedy,
                fault=shape.fault or "the residuals have a long tail",
                checks=("normality", "influence"),
            )
        elif not sample.is_whole:
            remedy = replace(remedy, fault=influence.fault)
    return [*found, remedy]


def _rests_on_rows(candidate: Candidate, keep: Flags, their_gain: float) -> bool:
    # A long tail is a few rows by its nature, so a function of y stands if it does about as well.
    is_of_y = candidate.kind == "transform" and "normality" in candidate.mends
    if is_of_y and candidate.gain >= tie_with(their_gain):
        return False
    left = candidate.gain_among(keep) if candidate.gain_among else math.inf
    return left <= min(WORTH_OFFERING, _LEFT_WITHOUT * candidate.gain)


def with_move(influence: Check, sample: Sample) -> Check:
    """Unclear, if a row or a pair that is no outlier moves a coefficient by much."""
    move = find_move(sample) if influence.status in ("pass", "unclear") else None
    if move is None:
        return influence
    named, title = rows_text(move.rows), coefficient_title(sample.solution, move.coefficient)
    change = f"Without {named}, {title} goes {from_to(move.before, move.after)}."
    return replace(
        influence,
        status="unclear",
        fault=f"{named} move{'s' * (len(move.rows) == 1)} {title} by much",
        message=f"{change} {influence.message}",
        brief="",
        rows=move.rows,
    )
