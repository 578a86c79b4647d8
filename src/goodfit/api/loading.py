"""`load`."""

from __future__ import annotations

from goodfit.api.frames import Path
from goodfit.api.model import Fit
from goodfit.fitting.saving import read_model


def load(path: Path) -> Fit:
    """A model that `Fit.save` wrote. It does all that needs no rows, such as `predict`."""
    return Fit(read_model(path), None)
