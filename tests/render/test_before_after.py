"""The top of the report: the verdict, its cause, the remedy, and a figure of before and after."""

import numpy as np
import pytest

import goodfit as gf
from goodfit.api.before_after import plot_remedy
from goodfit.results.adequacy import Remedy

X = np.arange(1.0, 11)
Y = np.array([2.1, 3.9, 6.2, 8.0, 9.8, 21.0, 14.1, 16.0, 17.9, 20.2])  # row 6 should be 12
DATA = {"x": X, "z": X % 3, "y": Y}


def axes_for(model, kind, rows=(), **changes):
    fit = gf.fit(model, DATA)
    after = fit.refit(changes.pop("to", None), **changes)
    figure, _ = plot_remedy(fit._fitted, Remedy(kind, "", changes, "", rows, 0, "adequate", after))
    return figure.axes


def drawn(ax, gid):
    (artist,) = (each for each in ax.get_children() if each.get_gid() == gid)
    return artist


def test_the_report_opens_with_the_remedy_and_its_figure():
    page = gf.fit("y ~ x", DATA).report()
    marks = ['id="verdict"', "fit.refit(exclude=[6])", 'id="remedy"', 'class="measures"']
    assert sorted(marks, key=page.index) == marks
    assert page.count(marks[1]) == 1


def test_a_sound_model_has_no_such_figure():
    assert 'id="remedy"' not in gf.fit("y ~ x", DATA, exclude=[6]).report()


def test_one_predictor_shows_both_lines_on_the_same_axes():
    before, after = axes_for("y ~ x", "rows", (6,), exclude=[6])
    assert drawn(before, "rows").get_offsets().tolist() == [[6, 21]]
    assert before.get_ylim() == after.get_ylim()
    for ax, kept in ((before, X > 0), (after, X != 6)):
        x, y = drawn(ax, "curve").get_data()
        assert y == pytest.approx(np.polyval(np.polyfit(X[kept], Y[kept], 1), x))


def test_another_scale_shows_the_residuals():
    _, after = axes_for("y ~ x", "transform", to="log(y) ~ x")
    residuals = np.log(Y) - np.polyval(np.polyfit(X, np.log(Y), 1), X)
    assert sorted(drawn(after, "points").get_offsets()[:, 1]) == pytest.approx(sorted(residuals))
    assert after.get_xlabel() == "fitted log(y)"


def test_other_errors_show_the_limits():
    before, after = axes_for("y ~ x + z", "errors", errors="HC3")
    reach = [[end[1, 0] for end in drawn(ax, "limits").get_segments()] for ax in (before, after)]
    assert reach[0] == pytest.approx([2.364624] * 3)  # R: qt(0.975, 7)
    matrix = np.column_stack([X**0, X, X % 3])
    inverse = np.linalg.pinv(matrix)
    residuals, leverage = Y - matrix @ inverse @ Y, np.diag(matrix @ inverse)
    hc3 = inverse**2 @ (residuals / (1 - leverage)) ** 2
    classical = (inverse**2).sum(axis=1) * (residuals @ residuals) / 7
    assert reach[1] == pytest.approx(2.364624 * np.sqrt(hc3 / classical))
