"""Later looks at a fit's rows: residuals, leverage, and passes over them."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from typing import Generic, TypeVar

import numpy as np

from goodfit.data.memory import CopiedSource
from goodfit.data.source import Source
from goodfit.data.threads import rows_per_block
from goodfit.design.row_filter import OnRows
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError
from goodfit.model.estimator import Working
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Block
from goodfit.reducers.fold import Adapted, Fold, State, Sum, Together
from goodfit.reducers.matrix import Matrix

Mapped = TypeVar("Mapped")

_WHITENED_CELLS = 400_000
_FULL_LEVERAGE = 1 - 1e-12
_SAME = 1e-9


class Residuals:
    """One block's usable rows under a solution.

    `residual` is on the scale of the left side, and `scaled` is it times the root of the user's
    weight. The `working` residuals and `root_weights` are those of the estimator's last
    least-squares step, which for least squares itself are the same. Never write to the arrays:
    other folds and later scans share them.
    """

    def __init__(self, solution: Solution, rows: Rows) -> None:
        self.solution, self.rows = solution, rows
        self.observed: Floats = rows.values(solution.response.expression)
        self._above_baseline, self._derive = solution.function.at(rows)
        if solution.estimator.link_name == "identity":
            self.residual = solution.function.residuals(rows, self.observed, self._above_baseline)
        else:
            self.residual = self.observed - self.fitted
        self.prior_roots = None if rows.weights is None else np.sqrt(rows.weights)
        self.scaled = _times(self.residual, self.prior_roots)
        self.squares = float(np.dot(self.scaled, self.scaled))
        if not solution.sums.ss_res:
            self.scaled = self.residual = np.zeros(rows.size)
        self._jacobian: Matrix | None = None
        self._leverage: Floats | None = None
        self._working: Working | None = None

    @property
    def linear_predictor(self) -> Floats:
        return self._above_baseline + self.solution.function.baseline

    @property
    def fitted(self) -> Floats:
        return self.solution.estimator.inverse_link(self.linear_predictor)

    @property
    def working(self) -> Working:
        if self._working is None:
            if self.solution.supports("least_squares"):  # which spares the fitted values
                self._working = Working(self.residual, self.prior_roots)
            else:
                self._working = self.solution.estimator.working(
                    self.observed, self.fitted, self.residual, self.prior_roots
                )
            if not self.solution.sums.ss_res:
                self._working = self._working._replace(residual=self.residual)
        return self._working

    @property
    def root_weights(self) -> Floats | None:
        return self.working.root_weights

    def weighted(self, values: Floats) -> Floats:
        """Times the roots of the working weights."""
        return _times(values, self.root_weights)

    @property
    def weighted_working(self) -> Floats:
        """The residuals whose squares the last step minimised: Pearson's, for a GLM."""
        if self.solution.supports("least_squares"):
            return self.scaled
        return self.weighted(self.working.residual)

    @property
    def jacobian(self) -> Matrix:
        if self._jacobian is None:
            self._jacobian = self._derive()
        return self._jacobian

    def whitened(self) -> Iterator[tuple[slice, Floats]]:
        """Runs of rows, each with its part of Qᵀ, of shape (rank, rows). QᵀQ is the identity."""
        for part, whitened in whitened_runs(self.solution, self.jacobian):
            if self.root_weights is not None:
                whitened *= self.root_weights[part]
            yield part, whitened

    @property
    def leverage(self) -> Floats:
        if self._leverage is None:
            leverage = np.empty(self.rows.size)
            for part, whitened in self.whitened():
                leverage[part] = self.leverage_in(part, whitened)
            self._leverage = leverage
        return self._leverage

    def leverage_in(self, part: slice, whitened: Floats) -> Floats:
        """For one run of `whitened`."""
        absorbed = self._absorbed_leverage
        return leverage_of(whitened, None if absorbed is None else absorbed[part])

    @cached_property
    def _absorbed_leverage(self) -> Floats | None:
        variances = self.solution.function.absorbed_variances(self.rows)
        return None if variances is None else _times(variances, self.rows.weights)

    @property
    def standardised(self) -> Floats:
        """R's `rstandard`: NaN for a row of leverage 1, and for an exact fit."""
        variance = self.solution.dispersion or np.nan
        return self.weighted_working / np.sqrt(slack(self.leverage) * variance)

    def cooks_distance(self, standardised: Floats) -> Floats:
        leverage, count = self.leverage, self.solution.sums.n_coefficients
        return standardised**2 * leverage / (slack(leverage) * (count or np.nan))


def _times(values: Floats, factors: Floats | None) -> Floats:
    return values if factors is None else values * factors


def whitened_runs(solution: Solution, jacobian: Matrix) -> Iterator[tuple[slice, Floats]]:
    """The Jacobian times the whitener, in runs short enough to stay in the cache."""
    length = max(_WHITENED_CELLS // max(solution.sums.rank, 1), 256)
    for start in range(0, jacobian.dense.shape[1], length):
        part = slice(start, start + length)
        yield part, jacobian[part].times(solution.whitener)


def leverage_of(whitened: Floats, absorbed: Floats | None = None) -> Floats:
    leverage: Floats = np.einsum("ij,ij->j", whitened, whitened)
    if absorbed is not None:
        leverage += absorbed
    leverage[leverage > _FULL_LEVERAGE] = 1.0
    return leverage


def slack(leverage: Floats) -> Floats:
    """1 − leverage, and NaN where a row alone decides its own fitted value."""
    room = 1 - leverage
    room[room == 0] = np.nan
    return room


@dataclass(frozen=True)
class _Mapped(Generic[Mapped]):
    solution: Solution
    work: Callable[[Residuals], Mapped]

    def __call__(self, block: Block) -> list[tuple[int, float, Mapped]]:
        return [self._on(piece) for piece in self.solution.row_filter.pieces(block)]

    def _on(self, block: Block) -> tuple[int, float, Mapped]:
        residuals = Residuals(self.solution, self.solution.row_filter.rows(block))
        return residuals.rows.size, residuals.squares, self.work(residuals)


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A solution with the rows that it was fitted to. Every scan checks that they are unchanged.

    `table` is the data as it was before this choice of rows, from which to fit it again.
    `also` names more columns for the blocks to hold; `rows.of(rows.block.columns[name])` gets one.
    """

    solution: Solution
    source: Source
    spec: ModelSpec
    table: Source

    def fold(self, fold: Fold[Residuals, State], also: Sequence[str] = ()) -> State:
        """`fold.step` is never given a block without usable rows."""
        if self._is_one_block(also):
            return fold.step(self._block)
        both = Together((Sum(attrgetter("squares"), 0.0), fold))
        pass_ = OnRows(self.solution.row_filter, Adapted(partial(Residuals, self.solution), both))
        state: State
        tally, (squares, state) = self.source.fold(pass_, self._reads(also))
        self._confirm(tally.used, squares)
        return state

    def map(
        self, work: Callable[[Residuals], Mapped], also: Sequence[str] = ()
    ) -> Iterator[Mapped]:
        if self._is_one_block(also):
            yield work(self._block)
            return
        used, squares = 0, 0.0
        blocks = self.source.map(_Mapped(self.solution, work), self._reads(also))
        for size, part, result in chain.from_iterable(blocks):
            used, squares = used + size, squares + part
            yield result
        self._confirm(used, squares)

    def sample(self, rows: int, also: Sequence[str] = ()) -> Residuals:
        block = self.source.sample(self._reads(also), rows)
        return Residuals(self.solution, self.solution.row_filter.rows(block))

    def _is_one_block(self, also: Sequence[str]) -> bool:
        """Whether a scan is of one block of the fit's own copy, which nobody can change."""
        source, row_filter = self.source, self.solution.row_filter
        return (
            isinstance(source, CopiedSource)
            and source.size <= rows_per_block(max(row_filter.width, len(row_filter.reads)))
            and set(also) <= set(row_filter.reads) <= source.copied
        )

    @cached_property
    def _block(self) -> Residuals:
        block = self.sample(sys.maxsize)
        self._confirm(block.rows.size, block.squares)
        return block

    def _reads(self, also: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.solution.row_filter.reads, *also)))

    def _confirm(self, used: int, squares: float) -> None:
        sums = self.solution.sums
        norm = math.sqrt(sums.ss_res)
        if used != sums.n or not abs(math.sqrt(squares) - norm) <= _SAME * norm + sums.rounding:
            raise GoodfitError("The data has changed since the model was fitted. Fit it again.")
