"""Are the rows of one cluster related: by a level that they share, or each to the one before?"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from goodfit.diagnostics.checks.grading import CHANCE, LEVEL, SUGGESTIVE, TOO_SMALL, grade, p_text
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import chi2_upper, f_upper
from goodfit.reducers.replicates import Repeats
from goodfit.results.adequacy import CheckStatus

# How much larger the variance of a mean is than if the rows were independent, less 1.
_MATTERS, _FAILS = 0.25, 1.0


class ClusterFinding(NamedTuple):
    """The arguments of `Criterion.found`."""

    status: CheckStatus
    statistic: float
    p: float
    said: str
    fault: str
    advice: str
    details: dict[str, Any]


def within_clusters(clusters: Repeats, held: Floats, name: str) -> ClusterFinding | None:
    """`held` has the time, the residual and the cluster of rows that are in order of time."""
    groups, n = len(clusters.keys), float(clusters.rows.sum())
    if groups < 2 or n - groups < 2 or not clusters.within.any():
        return None
    between = float(clusters.rows @ clusters.mean**2) / (groups - 1)
    f = between / (float(clusters.within.sum()) / (n - groups))
    p = float(f_upper(f, groups - 1, n - groups))
    size = (n - float(clusters.rows @ clusters.rows) / n) / (groups - 1)
    intraclass = max((f - 1) / (f - 1 + size), 0) if f else 0.0
    serial, serial_p = _serial(held)
    deciding, inflation = min((p, (size - 1) * intraclass), (serial_p, 2 * serial))
    deciding = min(2 * deciding, 1)
    status = grade(deciding, inflation, _MATTERS, _FAILS)
    numbers = (
        f"intraclass correlation {significant(intraclass, 2)}, {p_text(p)}; with the row before "
        f"{round(serial, 2) + 0.0:g}, {p_text(serial_p)}"
    )
    said = f"Residuals of one {name} look unrelated ({numbers})."
    if status != "pass":
        said = f"Residuals of one {name} are alike ({numbers}), so the errors may be too small."
    elif min(p, serial_p) < SUGGESTIVE:
        reason = TOO_SMALL if deciding < LEVEL else CHANCE
        said = f"Residuals of one {name} are slightly alike ({numbers}). {reason}"
    details = {"deciding_p": deciding, "test": "intraclass correlation", "correlation": serial}
    fault = f"rows of one {name} are related"
    return ClusterFinding(status, intraclass, p, said, fault, "", details)


def _serial(held: Floats) -> tuple[float, float]:
    """The correlation of neighbours within a cluster, and the p value for its being above 0."""
    _, residuals, clusters = held[:, np.argsort(held[2], kind="stable")]
    is_pair = clusters[1:] == clusters[:-1]
    later, earlier = residuals[1:][is_pair], residuals[:-1][is_pair]
    scale = math.sqrt(float(later @ later) * float(earlier @ earlier))
    correlation = float(later @ earlier) / scale if scale else 0.0
    p = chi2_upper(correlation**2 * len(later), 1) / 2
    return correlation, p if correlation > 0 else 1 - p
