"""Unknown samples read off a standard curve, and a calibration line's limits of detection."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from goodfit.data.number_labels import LabelMatcher, number_of
from goodfit.data.passthrough import beside
from goodfit.data.readings import Reading
from goodfit.data.source import Source
from goodfit.design.evaluation import as_numbers, evaluate
from goodfit.design.factors import non_number_error
from goodfit.design.weights import uses_fitted
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.glm import Glm
from goodfit.formula.syntax import Expr, Name, names_in
from goodfit.inference.invert import CurveAlongX, curves_of, solve_for_x
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Flags, Floats
from goodfit.reducers.block import Block

_DETECTION, _QUANTIFICATION = 3.3, 10.0  # standard deviations, as in ICH Q2
_VARIANCE = " variance"  # of a reading or a mean, as a multiple of that at weight 1
_OWN_COLUMNS = {"y", "n", "x", "low", "high", "extrapolated", _VARIANCE}


class DetectionLimits(NamedTuple):
    """In the units of x."""

    lod: float
    loq: float


def detection_limits(solution: Solution) -> DetectionLimits:
    needs = "Limits of detection need a straight calibration line with one spread, and "
    curve, *others = curves_of(solution)
    if solution.row_filter.weights is not None:
        raise GoodfitError(
            needs + "this fit is weighted. Fit the lowest standards without weights."
        )
    x = np.linspace(*solution.ranges[curve.column], 12)
    slopes = np.diff(curve.above_baseline(x)) / np.diff(x)
    is_plain = isinstance(solution.response.expression, Name) and not others
    is_line = solution.sums.rank <= 2 and np.allclose(slopes, slopes[0], rtol=1e-6, atol=0)
    if not (is_plain and is_line and solution.estimator.link_name == "identity"):
        raise GoodfitError(needs + "this is not one. Fit 'y ~ x' to the lowest standards.")
    if isinstance(solution.estimator, Glm):
        raise GoodfitError(needs + f"this is {solution.estimator.title}. Use least squares.")
    spread = float(np.sqrt(solution.dispersion) / (abs(slopes.mean()) or np.nan))
    return DetectionLimits(_DETECTION * spread, _QUANTIFICATION * spread)


def unknowns(
    solution: Solution,
    source: Source,
    reading: str,
    keep: Sequence[str],
    replicates: Sequence[str],
    interval: str,
    level: float,
) -> pl.DataFrame:
    """The kept columns and `y n x low high extrapolated`, in the order of the table."""
    curves = curves_of(solution)
    if replicates and isinstance(solution.estimator, Glm):
        raise GoodfitError(
            Option("replicates"),
            f" averages readings with normal errors, and this is {solution.estimator.title}. "
            "Leave it out.",
        )
    grouping = [source.require(curves[0].factor)] if curves[0].factor else []
    keys = list(dict.fromkeys([*map(source.require, replicates), *grouping]))
    kept = list(dict.fromkeys([*keys, *map(source.require, keep)]))
    for name in sorted(_OWN_COLUMNS.intersection(kept)):
        raise GoodfitError(f"The output has its own column '{name}'. Rename yours to keep it.")
    y = pl.DataFrame({"y": _readings(solution, source, source.require(reading))}, nan_to_null=True)
    weights = _own_weights(solution, source) if interval == "prediction" else None
    variances = pl.Series(_VARIANCE, np.ones(len(y)) if weights is None else 1 / weights)
    (samples,) = beside(source, kept, [y.with_columns(variances)])
    if replicates:
        samples = _averaged(samples, keys)
    counts, samples = 1 / samples[_VARIANCE].to_numpy(), samples.drop(_VARIANCE)
    targets, parts = samples["y"].to_numpy(), []
    if grouping and source.column_type(grouping[0]).kind == "text":
        _refuse_other_spellings(samples[grouping[0]], solution.readings.get(curves[0].factor))
    levels = _levels(samples, grouping[0], curves) if grouping else np.full(len(samples), "")
    for curve in curves:
        own = np.flatnonzero(levels == curve.level)
        found = solve_for_x(curve, targets[own], interval, level, counts[own], weights is not None)
        parts.append(pl.DataFrame(found._replace(target=own[found.target])._asdict()))
    table = pl.concat(parts).fill_nan(None).sort("target", maintain_order=True)
    # A root among the standards is the answer; one beyond them is then not wanted.
    table = table.filter(~pl.col("extrapolated") | pl.col("extrapolated").all().over("target"))
    answers = samples[table["target"]].hstack(table.drop("target"))
    unreached = pl.col("x").is_null() & pl.col("y").is_not_null()
    return answers.with_columns(pl.col("extrapolated") | unreached)


def is_above_curve(solution: Solution, found: pl.DataFrame) -> Flags:
    """For each row of `unknowns`. A reading that is never reached is on one side at every x."""
    curves = curves_of(solution)
    factor, x = curves[0].factor, np.array(solution.ranges[curves[0].column][1:])
    heights = {c.level: c.above_baseline(x)[0] + solution.function.baseline for c in curves}
    levels = _levels(found, factor, curves) if factor else [""] * len(found)
    means = solution.estimator.inverse_link(np.array([heights[level] for level in levels]))
    return np.asarray(found["y"].to_numpy() > means)


def _refuse_other_spellings(labels: pl.Series, fitted: Reading | None) -> None:
    """The plate 1.10 has no part in the curve of the plate 1.1."""
    if fitted is None or fitted.labels is None:
        return
    cells = labels.cast(pl.String).str.strip_chars().drop_nulls().unique().sort().to_list()
    for cell, number in zip(cells, LabelMatcher(fitted.labels).numbers(cells), strict=True):
        if number is None and not np.isnan(number_of(cell)):
            raise GoodfitError(
                f"There is no curve for {labels.name} = '{cell}'. If it is a number spelt in "
                "another way, use ",
                Option("as_number", [labels.name], "gf.read"),
                ".",
            )


def _levels(samples: pl.DataFrame, column: str, curves: list[CurveAlongX]) -> np.ndarray:
    labels = samples[column].cast(pl.String).str.strip_chars().fill_null("")
    kind = curves[0].solution.predictors[curves[0].factor].kind
    if kind == "boolean":
        labels = labels.str.to_uppercase()
    elif kind == "number":  # 1.0 is the level 1
        known = {float(curve.level): curve.level for curve in curves}
        labels = labels.cast(pl.Float64, strict=False).replace_strict(known, default=labels)
    for label in labels.filter(~labels.is_in([curve.level for curve in curves])).head(1):
        raise GoodfitError(
            f"There is no curve for {column} = '{label}'. Correct it, or leave those rows out."
        )
    return labels.to_numpy()


def _averaged(samples: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """A kept column lists its different values. A row without a key is a sample of its own."""
    others = (
        pl.exclude(*keys, "y", _VARIANCE).cast(pl.String).unique(maintain_order=True).str.join(" ")
    )
    unnamed = pl.any_horizontal(pl.col(keys).cast(pl.String).fill_null("") == "")
    alone = pl.when(unnamed).then(pl.int_range(pl.len())).alias("x")
    groups = samples.group_by(*keys, alone, maintain_order=True)
    y = pl.col("y")
    variance = pl.col(_VARIANCE).filter(y.is_not_null()).sum() / y.count() ** 2
    return groups.agg(others, y.mean(), variance, n=y.count().cast(pl.Int64)).drop("x")


def _own_weights(solution: Solution, source: Source) -> Floats | None:
    """Each reading's, if the fit's weights came from other columns that this table has too."""
    weights = solution.row_filter.weights
    if not isinstance(weights, Expr) or uses_fitted(weights):
        return None
    names = names_in(weights)
    modelled = {*solution.predictors, *names_in(solution.response.expression)}
    if not names or modelled.intersection(names) or not all(map(source.find, names)):
        return None
    with np.errstate(all="ignore"):
        values = evaluate(weights, {name: _numbers(source, source.require(name)) for name in names})
    return np.where((values > 0) & (values < np.inf), values, np.nan)


def _numbers(source: Source, column: str) -> Floats:
    if source.column_type(column).kind != "number":
        raise non_number_error(source, column, "Correct it, or leave it empty.") or GoodfitError(
            f"Column '{column}' does not hold numbers. Name a column that does."
        )
    return np.concatenate([[], *source.map(_only_column, (column,))])


def _readings(solution: Solution, source: Source, column: str) -> Floats:
    """On the scale of the left side, and NaN where missing."""
    values = _numbers(source, column)
    left = solution.response.expression
    if len(names := names_in(left)) != 1:
        raise GoodfitError(
            f"The left side, {solution.response.label}, is not a function of one reading. "
            "Compute it as a column, and fit that."
        )
    with np.errstate(all="ignore"):
        values = np.asarray(evaluate(left, {names[0]: values}))
    return np.where(np.isfinite(values), values, np.nan)


def _only_column(block: Block) -> Floats:
    (values,) = block.columns.values()
    return np.array(as_numbers(values))
