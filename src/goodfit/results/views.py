"""The registries of presenters and figure drawers, by record type.

Functions are given as `module:name` and imported on first use, so printing one record loads
neither the other presenters nor Matplotlib.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import cast

# Each takes the record and returns a `Document`.
PRESENTERS = {
    "Adequacy": "goodfit.render.records.adequacy:present_adequacy",
    "Anova": "goodfit.render.records.anova:present_anova",
    "BestSubsets": "goodfit.render.records.subsets:present_subsets",
    "CalculatorScreen": "goodfit.render.records.calculator:present_screen",
    "Columns": "goodfit.render.records.columns:present_columns",
    "Comparison": "goodfit.render.records.comparison:present_comparison",
    "CurveRanking": "goodfit.render.records.ranking:present_curve_ranking",
    "DevianceAnalysis": "goodfit.render.records.deviance:present_deviance",
    "Estimates": "goodfit.render.records.summary:present_estimates",
    "Explanation": "goodfit.render.records.explanation:present_explanation",
    "Fit": "goodfit.render.records.summary:present_fit",
    "Improvement": "goodfit.render.records.adequacy:present_improvement",
    "RegressionTable": "goodfit.render.records.regression_table:present_regression_table",
    "JointTest": "goodfit.render.records.joint_test:present_joint_test",
    "Means": "goodfit.render.records.means:present_means",
    "Score": "goodfit.render.records.scores:present_score",
    "Scores": "goodfit.render.records.scores:present_scores",
    "Summary": "goodfit.render.records.summary:present_summary",
}
# Each takes the record, the axes and the keywords of its `plot`, and returns a `Figure`.
DRAWERS = {
    "BestSubsets": "goodfit.render.figures.subsets:draw_subsets",
    "CurveRanking": "goodfit.api.record_plots:plot_ranking",
    "Means": "goodfit.render.figures.means:draw_means",
    "Score": "goodfit.api.record_plots:plot_score",
    "Scores": "goodfit.api.record_plots:plot_scores",
}


def find_view(registry: Mapping[str, str], record: object) -> Callable[..., object]:
    """The function registered for the record's type, or for its nearest base class."""
    for record_type in type(record).__mro__:
        if record_type.__name__ in registry:
            return cast("Callable[..., object]", resolve_name(registry[record_type.__name__]))
    raise TypeError(f"{type(record).__name__} is not registered in {__name__}.")
