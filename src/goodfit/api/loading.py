"""`load`."""

from __future__ import annotations

import os

from goodfit.api.fit_result import Fit
from goodfit.api.tables import Path
from goodfit.data.identity import file_identity
from goodfit.model.model_file import read_model


def load(path: Path) -> Fit:
    """A model that `Fit.save` wrote. It does all that needs no rows, such as `predict`."""
    solution = read_model(path)
    identity = file_identity(os.path.expanduser(path))
    return Fit(solution, None, inputs=frozenset([identity] if identity else []))
