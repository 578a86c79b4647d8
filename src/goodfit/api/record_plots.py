"""The figures of rankings and scores: their coordinates are computed, and then drawn."""

from __future__ import annotations

from numbers import Integral

from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.pairs import cloud_of
from goodfit.diagnostics.plot_data.scene import scene_of_rivals
from goodfit.errors import GoodfitError, Option
from goodfit.render.figures.canvas import TargetAxes
from goodfit.render.figures.ranking import MOST_RANKED_CURVES, draw_curve_ranking
from goodfit.render.figures.scores import MOST_PANELS, draw_score, draw_scores
from goodfit.results.ranking import CurveRanking
from goodfit.results.scores import Score, Scores


def plot_ranking(ranking: CurveRanking, ax: TargetAxes, top: int) -> Figure:
    if not isinstance(top, Integral) or not 1 <= top <= MOST_RANKED_CURVES:
        raise GoodfitError(
            Option("top"), f" is {top!r}. Give a whole number from 1 to {MOST_RANKED_CURVES}."
        )
    scene = scene_of_rivals([ranking.fits[row.model]._fitted for row in ranking.rows[:top]])
    return draw_curve_ranking(scene, ranking, ax)


def plot_score(score: Score, ax: TargetAxes) -> Figure:
    return draw_score(cloud_of(score), score, ax)


def plot_scores(scores: Scores, ax: TargetAxes) -> Figure:
    rows = [score for score in scores.rows if score.n] or list(scores.rows[:1])
    if len(rows) > MOST_PANELS:
        raise GoodfitError(
            f"There are {len(rows):,} scores, and a figure holds {MOST_PANELS}. "
            "Pick one to draw, as in scores[0].plot()."
        )
    return draw_scores([(cloud_of(score), score) for score in rows], ax)
