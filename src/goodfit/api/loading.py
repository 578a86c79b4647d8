"""`load`."""

from __future__ import annotations

import os

from goodfit.api.fit_result import Fit
from goodfit.api.tables import Path
from goodfit.data.identity import file_identity
from goodfit.model.model_file import read_model


def load(path: Path) -> Fit:
    """Open a model that `Fit.save` wrote, in this or any earlier release.

    Parameters
    ----------
    path : path
        The saved model.

    Returns
    -------
    Fit
        It does all that needs no rows, such as `predict`.

    Examples
    --------
    >>> import goodfit as gf
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).save(f"{folder}/line.json")
    ...     model = gf.load(f"{folder}/line.json")
    >>> round(model.predict(5)["predicted"][0], 6)
    5.5
    """
    solution = read_model(path)
    identity = file_identity(os.path.expanduser(path))
    return Fit(solution, frozenset([identity] if identity else []))
