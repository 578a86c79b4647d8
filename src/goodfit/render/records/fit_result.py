"""A `Fit` shows its estimates. It lives in a higher layer, so only its shape is known here."""

from __future__ import annotations

from typing import Protocol

from goodfit.render.document import Document
from goodfit.render.records.summary import present_estimates
from goodfit.results.summary import Estimates


class FitLike(Protocol):
    @property
    def estimates(self) -> Estimates: ...


def present_fit(fit: FitLike) -> Document:
    return present_estimates(fit.estimates)
