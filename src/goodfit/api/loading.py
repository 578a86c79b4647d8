"""`load`."""

from __future__ import annotations

import os

from goodfit.api.frames import Path
from goodfit.api.model import Fit
from goodfit.fitting.saving import read_model
from goodfit.sources.identity import file_identity


def load(path: Path) -> Fit:
    """A model that `Fit.save` wrote. It does all that needs no rows, such as `predict`."""
    solution = read_model(path)
    identity = file_identity(os.path.expanduser(path))
    return Fit(solution, None, inputs=frozenset([identity] if identity else []))
