"""The rows on which remedies are tried, and the score that compares the trials."""

from __future__ import annotations

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from goodfit.data.columns import Column
from goodfit.data.memory import MemorySource
from goodfit.design.evaluation import as_numbers
from goodfit.design.rows import Rows
from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.checks.grading import SHARE_THAT_MATTERS
from goodfit.diagnostics.remedies.candidate import WORTH_OFFERING
from goodfit.estimators.dispatch import ERROR_OPTIONS, solve
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.reducers.matrix import Matrix
from goodfit.reducers.replicates import keys_of

# A direction with less than this share of its squares outside a space adds only rounding.
_INSIDE = 1e-10
_ALL_TAKEN = 1e-24
_ALWAYS_WORTH_IT = 15.0


@dataclass(frozen=True, eq=False)
class Space:
    """The span of some columns. `basis` is orthonormal, of shape (rank, rows)."""

    basis: Floats

    @classmethod
    def of(cls, columns: Floats) -> Space:
        return cls(columns[:0]).plus(columns)

    @property
    def rank(self) -> int:
        return len(self.basis)

    @property
    def leverage(self) -> Floats:
        leverage: Floats = np.einsum("ij,ij->j", self.basis, self.basis)
        return leverage

    def residuals(self, values: Floats) -> Floats:
        outside: Floats = values - values @ self.basis.T @ self.basis
        return outside

    def outside(self, columns: Floats) -> Space:
        """What these columns add to it."""
        lengths = np.sqrt(np.vecdot(columns, columns))
        new = self.residuals(columns / np.where(lengths, lengths, 1)[:, None])
        sizes, directions = np.linalg.eigh(new @ new.T)
        kept = sizes > _INSIDE
        return Space((directions[:, kept] / np.sqrt(sizes[kept])).T @ new)

    def plus(self, columns: Floats) -> Space:
        return Space(np.concatenate([self.basis, self.outside(columns).basis]))

    def among(self, keep: Flags) -> Space:
        return Space.of(self.basis[:, keep])


@dataclass(frozen=True, eq=False)
class Dependence:
    """Each row's cluster and time, where there are any. A trial must help in spite of these."""

    clusters: Integers | None = None
    times: Floats | None = None

    def among(self, keep: Flags) -> Dependence:
        clusters = None if self.clusters is None else self.clusters[keep]
        return Dependence(clusters, None if self.times is None else self.times[keep])

    def log_variance(self, residuals: Floats) -> float:
        """−2·log-likelihood for each row, less a constant: of random intercepts, or of AR(1)."""
        n, total = len(residuals), float(residuals @ residuals)
        if total and self.clusters is not None:
            counts = np.bincount(self.clusters)
            groups, sums = np.count_nonzero(counts), np.bincount(self.clusters, residuals)
            between = float(sums**2 @ (1 / np.maximum(counts, 1)))
            if groups < n and between / groups > (within := (total - between) / (n - groups)) > 0:
                return math.log(within) + groups / n * math.log(between / groups / within)
        elif total and self.times is not None:
            series = residuals[np.argsort(self.times, kind="stable")]
            total *= 1 - (float(series[1:] @ series[:-1]) / total) ** 2
        return math.log(total / n) if total > 0 else -math.inf


_INDEPENDENT = Dependence()


class Sample:
    """Some rows of a fit, and the fit's last least-squares step on them.

    `target` is that step's response, `space` spans its columns and `residuals` is what they leave.
    All are times the roots of the working weights, so one kind of trial serves every estimator.
    """

    def __init__(self, fitted: FittedModel, context: CheckContext, rows: Rows) -> None:
        self.fitted, self.context, self.solution = fitted, context, fitted.solution
        block = Residuals(self.solution, rows)
        self.block, self.rows, self.n = block, block.rows, block.rows.size
        self.is_whole = self.n == self.solution.sums.n
        self.space = self.space_of(block.jacobian)
        self.residuals = self.space.residuals(block.weighted_working)
        design = context.design
        offset = self.rows.values(design.offset) if design and design.offset else 0
        self.target = block.weighted(block.linear_predictor - offset) + block.weighted_working
        self.dependence = _INDEPENDENT
        self.log_variance = self.dependence.log_variance(self.residuals)
        self.least_gain = min(max(WORTH_OFFERING, SHARE_THAT_MATTERS * self.n), _ALWAYS_WORTH_IT)

    def given_dependence(self) -> Sample:
        """The same rows, with every trial scored in spite of their clusters or their order."""
        dependent = copy(self)
        dependent.dependence = self._dependence()
        dependent.log_variance = dependent.dependence.log_variance(self.residuals)
        return dependent

    def space_of(self, jacobian: Matrix) -> Space:
        return Space.of(self.block.weighted(jacobian.times(self.solution.whitener)))

    @property
    def df(self) -> int:
        return self.n - self.space.rank

    @cached_property
    def form(self) -> LinearPredictor | None:
        """If its text is a formula that can be rewritten, as that of a menu's line is too."""
        is_formula = self.solution.kind == "formula" or self.fitted.spec.curve == "linear"
        return as_linear(self.solution) if is_formula else None

    def to_formula(self, model: str) -> dict[str, object]:
        """The changes that make it this formula."""
        return {"model": model} | ({"curve": None} if self.fitted.spec.curve else {})

    @cached_property
    def is_least_squares(self) -> bool:
        """Whether `target` is the left side itself, so that a function of it can be tried."""
        estimator = self.solution.estimator
        return estimator.distribution == "normal" and estimator.link_name == "identity"

    def fall(self, residuals: Floats, rank: int, keep: Flags | None = None) -> float:
        """How far −2·log-likelihood falls from the fit to a trial, on the rows to `keep`.

        Counting degrees of freedom in place of rows is Bartlett's correction for small samples.
        """
        own = self.residuals
        if keep is not None:
            own = self.space.among(keep).residuals(own[keep])
        least = self.log_variance + math.log(_ALL_TAKEN)
        # What helps only under one account of the dependence may be an artefact of that account.
        accounts = dict.fromkeys([_INDEPENDENT, self.dependence])
        fall = min(
            each.log_variance(own) - max(each.log_variance(residuals), least)
            for each in (each if keep is None else each.among(keep) for each in accounts)
        )
        df = len(residuals) - (self.space.rank + rank) / 2 - 1
        return df * max(fall, -1e3) if len(residuals) - rank > 2 else 0.0

    def gain(self, space: Space, target: Floats, charge: float, keep: Flags | None = None) -> float:
        """Of fitting `target` in another space: the fall in BIC, less `charge`."""
        if keep is not None:
            space, target = space.among(keep), target[keep]
        charge += (space.rank - self.space.rank) * math.log(self.n)
        return self.fall(space.residuals(target), space.rank, keep) - charge

    def refit(self, changes: Mapping[str, object]) -> Solution:
        return solve(self.spec.with_changes(changes), self.source).solution

    def dependence_gain(self, residuals: Floats) -> float:
        """The fall in BIC from allowing for the dependence of these residuals."""
        fall = _INDEPENDENT.log_variance(residuals) - self.dependence.log_variance(residuals)
        return self.df * fall - math.log(self.n)

    @cached_property
    def spec(self) -> ModelSpec:
        """The fit's own, for `source`, whose rows are already chosen."""
        cleared = dict.fromkeys(("where", "exclude", "id", "sigma", *ERROR_OPTIONS))
        return replace(self.fitted.spec.with_changes(cleared), weights=self.rows.weights)

    @cached_property
    def source(self) -> MemorySource:
        rows, types = self.rows, self.fitted.source.column_type
        names = [name for name in rows.block.columns if name in rows.columns]
        return MemorySource(
            names, self.n, lambda name: Column(types(name), rows.of(rows.block.columns[name]))
        )

    def _dependence(self) -> Dependence:
        rows, context = self.rows, self.context
        if context.cluster:
            keys = keys_of([rows.of(rows.block.columns[context.cluster])], self.n)
            return Dependence(clusters=np.unique(keys, return_inverse=True)[1])
        times = rows.of(rows.block.columns[context.order]) if context.order else rows.numbers()
        return Dependence(times=as_numbers(times).real.astype(float))
