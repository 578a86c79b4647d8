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
    test of the whole model, where there is a root.
    """

    name: str
    df: float
    scale: float = 1.0
    root: Floats | None = None
    f: float = math.nan
    notes: tuple[str, ...] = ()

    @property
    def is_classical(self) -> bool:
        """Whether it is the estimator's own, which trusts the model's variance."""
        return self.name == CLASSICAL

    def factor(self, whitened: Floats) -> Floats:
        """Rows whose products, times `scale`, are the covariances of these combinations."""
        return whitened if self.root is None else whitened @ self.root

    def variances(self, whitened: Floats) -> Floats:
        """The variance of each row's combination of the whitened coefficients."""
        factor = self.factor(whitened)
        variances: Floats = np.add.reduce(factor * factor, axis=1)
        return variances * self.scale


class CovarianceKind(ABC):
    """A choice of `errors`. `options` are the keywords of a ModelSpec that it reads."""

    options: ClassVar[frozenset[str]] = frozenset()

    @abstractmethod
    def estimate(self, fitted: FittedModel) -> Covariance | None:
        """None stands for the estimator's own."""


COVARIANCES = Registry[CovarianceKind]("goodfit.inference.covariance", "kind of errors", "kinds")
