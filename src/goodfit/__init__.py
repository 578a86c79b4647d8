"""Fit a regression and say how good the fit is.

>>> import goodfit as gf
>>> round(gf.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).r2, 6)
0.691429
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from goodfit.errors import GoodfitError as GoodfitError
from goodfit.errors import GoodfitWarning as GoodfitWarning
from goodfit.errors import Note as Note

if TYPE_CHECKING:
    from goodfit.api.comparing import compare as compare
    from goodfit.api.fit_result import Fit as Fit
    from goodfit.api.fitting import fit as fit
    from goodfit.api.fitting import fit_xy as fit_xy
    from goodfit.api.groups import fit_groups as fit_groups
    from goodfit.api.loading import load as load
    from goodfit.api.ranking import rank_curves as rank_curves
    from goodfit.api.reading import Table as Table
    from goodfit.api.reading import read as read
    from goodfit.api.scoring import r2 as r2
    from goodfit.api.scoring import score as score
    from goodfit.api.subsets import best_subsets as best_subsets
    from goodfit.results.adequacy import Adequacy as Adequacy
    from goodfit.results.adequacy import Check as Check
    from goodfit.results.adequacy import Remedy as Remedy
    from goodfit.results.anova import Anova as Anova
    from goodfit.results.calculator import CalculatorScreen as CalculatorScreen
    from goodfit.results.comparison import Comparison as Comparison
    from goodfit.results.explanation import Explanation as Explanation
    from goodfit.results.improvement import Improvement as Improvement
    from goodfit.results.improvement import Stage as Stage
    from goodfit.results.joint_test import JointTest as JointTest
    from goodfit.results.means import Means as Means
    from goodfit.results.ranking import CurveRanking as CurveRanking
    from goodfit.results.regression_table import RegressionTable as RegressionTable
    from goodfit.results.scores import Score as Score
    from goodfit.results.scores import Scores as Scores
    from goodfit.results.subsets import BestSubsets as BestSubsets
    from goodfit.results.summary import Estimates as Estimates
    from goodfit.results.summary import Summary as Summary

# Each name's module is imported when the name is first used, which keeps the start quick.
_MODULES = {
    "api.comparing": ("compare",),
    "api.fit_result": ("Fit",),
    "api.fitting": ("fit", "fit_xy"),
    "api.groups": ("fit_groups",),
    "api.loading": ("load",),
    "api.ranking": ("rank_curves",),
    "api.reading": ("Table", "read"),
    "api.scoring": ("r2", "score"),
    "api.subsets": ("best_subsets",),
    "results.adequacy": ("Adequacy", "Check", "Remedy"),
    "results.improvement": ("Improvement", "Stage"),
    "results.anova": ("Anova",),
    "results.calculator": ("CalculatorScreen",),
    "results.comparison": ("Comparison",),
    "results.explanation": ("Explanation",),
    "results.joint_test": ("JointTest",),
    "results.means": ("Means",),
    "results.ranking": ("CurveRanking",),
    "results.regression_table": ("RegressionTable",),
    "results.scores": ("Score", "Scores"),
    "results.subsets": ("BestSubsets",),
    "results.summary": ("Estimates", "Summary"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = ["GoodfitError", "GoodfitWarning", "Note", *_HOMES]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("goodfit")
        if name not in _HOMES:
            raise AttributeError(f"module 'goodfit' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module(f"goodfit.{_HOMES[name]}"), name)
        return value
