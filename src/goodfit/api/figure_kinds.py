"""The kinds of figure that a fit has. The command line reads this without loading any library."""

from __future__ import annotations

from typing import NamedTuple

_WORDS = ("xlabel", "ylabel", "title")


class FigureSpec(NamedTuple):
    """`shows` is its line in the help. `options` are the keywords that it takes."""

    shows: str
    options: tuple[str, ...] = ()


# Plotter has a method of each name.
FIGURES = {
    "fit": FigureSpec(
        "the points, the curve and its 95% bands", ("logx", "logy", *_WORDS, "bands", "by")
    ),
    "residuals": FigureSpec("the residuals against x, or against the fitted values", _WORDS),
    "residuals_vs_mean": FigureSpec("distances to the curve, beside distances to the mean"),
    "squares": FigureSpec("those distances as squares: R² is a ratio of areas"),
    "diagnostics": FigureSpec("four views of the residuals, with notable rows named"),
    "effects": FigureSpec(
        "each predictor's effect, with its partial residuals", ("terms", "scale", "ylabel", "title")
    ),
    "added_variable": FigureSpec("each slope, adjusted for the other terms", ("terms", "title")),
    "coefficients": FigureSpec("the estimates and their 95% limits", ("terms", "xlabel", "title")),
    "shares": FigureSpec("each term's share of R²"),
    "calibration": FigureSpec("for yes/no outcomes: observed against predicted shares"),
}
