"""Standard errors for rows that come in clusters, as `vcovCL` in R's sandwich."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations, compress

import numpy as np

from goodfit.errors import GoodfitError, Option, counted, joined, listed
from goodfit.inference.covariance.sandwich import Sandwich, root_of_products
from goodfit.inference.covariance.score_sums import has_variance, score_sums
from goodfit.model.covariance import COVARIANCES, Covariance
from goodfit.model.residuals import FittedModel
from goodfit.model.spec import column_names
from goodfit.numerics.arrays import Floats

NAME = "cluster"


class Clustered(Sandwich):
    """With several columns, the meats of their crossings are added and taken away in turn."""

    options = frozenset({"cluster"})

    def meat(self, fitted: FittedModel) -> Covariance:
        columns = tuple(dict.fromkeys(column_names(fitted.spec.cluster)))
        if not columns:
            raise GoodfitError(
                "Clustered errors need the column that names the clusters. Give it as ",
                Option("cluster"),
                ".",
            )
        cells, places = score_sums(fitted, columns, "cluster"), range(len(columns))
        ways = {way: cells.by(way) for at in places for way in combinations(places, at + 1)}
        counts = {name: ways[at,].size for at, name in enumerate(columns)}
        _check_counts(counts)
        if not has_variance(fitted, cells):
            raise GoodfitError(
                f"The model fits each cluster of {listed(columns)} by itself, which leaves no "
                "variation between clusters to give standard errors. Leave that term out, or use ",
                Option("errors", "HC3"),
                ".",
            )
        fewest = min(counts.values())
        added: list[Floats] = []
        taken: list[Floats] = []
        for way, each in ways.items():
            count = fewest if fitted.solution.estimator.cluster_df == "min" else each.size
            root = root_of_products(each.sums) * np.sqrt(count / (count - 1))
            (added if len(way) % 2 else taken).append(root)
        covariance = Covariance(
            NAME,
            fewest - 1,
            _small_sample_factor(fitted, columns),
            np.hstack([*added, *taken]),
            negative=len(taken) * len(cells.sums),
        )
        return replace(covariance, notes=_notes(fitted, covariance, counts))


def _check_counts(counts: dict[str, int]) -> None:
    for name, count in counts.items():
        if count < 2:
            raise GoodfitError(
                f"Every row has the same '{name}', and clustered errors need two clusters or more. "
                "Give another column as ",
                Option("cluster"),
                ".",
            )


def _small_sample_factor(fitted: FittedModel, columns: tuple[str, ...]) -> float:
    """(n − 1)/(n − k), which sandwich applies to least squares and not to a GLM."""
    estimator, sums = fitted.solution.estimator, fitted.solution.sums
    if estimator.distribution != "normal":
        return 1.0
    return (sums.n - 1) / (sums.df_resid + estimator.parameters_within(fitted, columns) or np.nan)


def _notes(fitted: FittedModel, covariance: Covariance, counts: dict[str, int]) -> tuple[str, ...]:
    solution = fitted.solution
    by = joined(f"'{name}' ({count:,} clusters)" for name, count in counts.items())
    df = counted(int(covariance.df), "degree")
    notes = [f"Standard errors are clustered by {by}; tests have {df} of freedom."]
    undefined = np.isnan(covariance.variances(solution.root)) & ~np.isnan(solution.estimates)
    if undefined.any():
        notes.append(
            f"No standard error for {listed(compress(solution.names, undefined))}: clustering "
            "several ways gives a negative variance. Cluster by one column to have one."
        )
    return tuple(notes)


COVARIANCES.add(NAME, Clustered(), place=5)
