"""The coefficients' covariance, and the registry of the ways to estimate it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from goodfit.numerics.arrays import Floats
from goodfit.registry import Registry

if TYPE_CHECKING:
    from goodfit.model.residuals import FittedModel

CLASSICAL = "classical"


@dataclass(frozen=True, eq=False)
class Covariance:
    """The whitened coefficients have covariance `scale`·root·rootᵀ. No `root` is the identity.

    Tests and intervals use t on `df` degrees of freedom, which is infinite for z. `f` is the Wald
    test of the whole model, where there is a root. The products of the root's last `negative`
    columns are taken away, as clustering two ways needs. `hotelling` says that the estimate is
    Wishart on `df`, so that a joint test is Hotelling's T². A curve that has no exact `f` has
    `linearised_f`. `method` names an estimator's own errors, if they are not the usual ones.
    """

    name: str
    df: float
    scale: float = 1.0
    root: Floats | None = None
    f: float = math.nan
    notes: tuple[str, ...] = ()
    negative: int = 0
    hotelling: bool = False
    linearised_f: float = math.nan
    method: str = ""

    @property
    def title(self) -> str:
        """What a reader is told that the standard errors are."""
        return self.method or self.name

    @property
    def is_classical(self) -> bool:
        """Whether it is the estimator's own, which trusts the model's variance."""
        return self.name == CLASSICAL

    def factor(self, whitened: Floats) -> Floats:
        """These combinations of the whitened coefficients, times the root."""
        return whitened if self.root is None else whitened @ self.root

    def matrix(self, whitened: Floats) -> Floats:
        """The covariances of the rows' combinations of the whitened coefficients."""
        factor = self.factor(whitened)
        return np.asarray(self._signed(factor) @ factor.T * self.scale)

    def variances(self, whitened: Floats) -> Floats:
        """The diagonal of `matrix`, with NaN where it is negative."""
        factor = self.factor(whitened)
        variances: Floats = np.add.reduce(self._signed(factor) * factor, axis=1)
        if self.negative:
            variances[variances < 0] = np.nan
        return variances * self.scale

    def denominator_df(self, tested: int) -> float:
        """For the F of a joint test of this many combinations."""
        return max(self.df - tested + 1, 0) if self.hotelling else self.df

    def _signed(self, factor: Floats) -> Floats:
        if not self.negative:
            return factor
        return np.hstack([factor[:, : -self.negative], -factor[:, -self.negative :]])


class CovarianceKind(ABC):
    """A choice of `errors`. `options` are the keywords of a ModelSpec that it reads."""

    options: ClassVar[frozenset[str]] = frozenset()

    @abstractmethod
    def estimate(self, fitted: FittedModel) -> Covariance | None:
        """None stands for the estimator's own."""


COVARIANCES = Registry[CovarianceKind]("goodfit.inference.covariance", "kind of errors", "kinds")
