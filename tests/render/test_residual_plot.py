from typing import get_args

import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.api.figure_kinds import FIGURES
from goodfit.api.keywords import FigureKind
from goodfit.render.figures.before_after import draw_limits


def points(ax):
    return [each.get_offsets() for each in ax.collections if each.get_gid() == "points"]


def test_residuals_are_drawn_against_x():
    (ax,) = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).plot("residuals").axes  # y = 1.1x
    assert_allclose(points(ax)[0], [[1, -0.1], [2, 0.8], [3, -1.3], [4, 0.6]])
    assert ax.get_xlabel() == "x"
    assert sum(ax.get_ylim()) == pytest.approx(0)


def test_several_predictors_give_residuals_against_the_fitted_values():
    table = {"x": [0, 1, 0, 1], "z": [0, 0, 1, 1], "y": [1, 1, 2, 6]}  # 2x + 3z ± 1
    (ax,) = gf.fit("y ~ x + z", table).plot("residuals", ylabel="e", title="").axes
    assert_allclose(points(ax)[0], [[0, 1], [2, -1], [3, -1], [5, 1]], atol=1e-12)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title("left")) == ("predicted y", "e", "")


def test_a_log_fit_has_residuals_in_the_units_of_y():
    table = {"x": [0, 1, 2], "y": [1, 8, 1]}  # the geometric mean is 2
    (ax,) = gf.fit("y ~ x", table, curve="exponential", log_fit=True).plot("residuals").axes
    assert_allclose(points(ax)[0][:, 1], [-1, 6, -1])


def test_the_annotation_lists_every_kind():
    assert get_args(FigureKind) == tuple(FIGURES)


def test_a_title_set_before_the_frame_stays_above_its_subtitle():
    fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
    figure = draw_limits([fit.estimates, fit.with_errors("HC3").estimates])
    figure.draw_without_rendering()
    texts = [each for each in figure.axes[0].get_children() if isinstance(each, Text)]
    subtitle, title = (each.get_window_extent() for each in texts if each.get_text())
    assert subtitle.y1 <= title.y0
