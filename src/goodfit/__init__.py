"""Fit a regression and say how good the fit is.

>>> import goodfit as gf
>>> round(gf.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).r2, 6)
0.691429
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from goodfit.errors import GoodfitError as GoodfitError
from goodfit.errors import GoodfitWarning as GoodfitWarning

if TYPE_CHECKING:
    from goodfit.api.comparing import compare as compare
    from goodfit.api.fit_result import Fit as Fit
    from goodfit.api.fitting import fit as fit
    from goodfit.api.fitting import fit_xy as fit_xy
    from goodfit.api.groups import fit_groups as fit_groups
    from goodfit.api.loading import load as load
    from goodfit.api.ranking import rank_curves as rank_curves
    from goodfit.api.reading import read as read
    from goodfit.api.scoring import r2 as r2
    from goodfit.api.scoring import score as score

# Each name's module is imported when the name is first used, which keeps the start quick.
_HOMES = {
    "Fit": "fit_result",
    "fit": "fitting",
    "fit_xy": "fitting",
    "load": "loading",
    "rank_curves": "ranking",
    "read": "reading",
    "r2": "scoring",
    "score": "scoring",
    "compare": "comparing",
    "fit_groups": "groups",
}

__all__ = ["GoodfitError", "GoodfitWarning", *_HOMES]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("goodfit")
        if name not in _HOMES:
            raise AttributeError(f"module 'goodfit' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module(f"goodfit.api.{_HOMES[name]}"), name)
        return value
