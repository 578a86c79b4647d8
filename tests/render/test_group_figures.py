"""Predictors that are constant, many groups, and the report's axes."""

import numpy as np
import pytest

import goodfit as gf


def lines(groups):
    """Group g has a dose of g + 1, and lies evenly about y = 2·dose·x."""
    g, x, error = (each.ravel() for each in np.meshgrid(range(groups), [1, 2, 3], [-0.1, 0.1]))
    return {"g": g, "dose": g + 1, "x": x, "y": 2 * (g + 1) * x + error}


def drawn(ax, gid):
    return [each for each in ax.get_children() if each.get_gid() == gid]


@pytest.mark.parametrize("model", ["y = k*dose*x", "y ~ dose:x", "y ~ dose + x"])
def test_a_constant_predictor_does_not_count(model):
    (ax,) = gf.fit(model, lines(3), where="g == 2").plot().axes
    (curve,) = drawn(ax, "curve")
    assert ax.get_xlabel() == "x"
    assert curve.get_ydata() == pytest.approx(6 * curve.get_xdata())
    assert drawn(ax, "confidence")


def test_nor_does_one_that_is_constant_in_each_group():
    (ax,) = gf.fit("y = k*dose*x", lines(3)).plot(by="g").axes
    assert [curve.get_ydata()[-1] for curve in drawn(ax, "curve")] == pytest.approx([6, 12, 18])


@pytest.mark.parametrize(
    ("groups", "bands", "confidence", "prediction"),
    [(2, None, 2, 4), (3, None, 3, 0), (5, None, 0, 0), (5, True, 5, 10), (2, False, 0, 0)],
)
def test_more_groups_have_fewer_bands(groups, bands, confidence, prediction):
    (ax,) = gf.fit("y ~ x", lines(groups)).plot(by="g", bands=bands).axes
    assert (len(drawn(ax, "confidence")), len(drawn(ax, "prediction"))) == (confidence, prediction)


def test_many_groups_are_told_apart():
    (ax,) = gf.fit("y ~ x", lines(21)).plot(by="g").axes
    assert len({(each.get_color(), each.get_linestyle()) for each in drawn(ax, "curve")}) == 21
    assert {text.get_text() for text in ax.get_legend().texts} == {f"g = {g}" for g in range(21)}


def test_the_report_takes_log_axes(monkeypatch):
    scales = []

    def svg_of(figure, dpi):
        scales.append((figure.axes[0].get_xscale(), figure.axes[0].get_yscale()))
        return b"<svg></svg>"

    monkeypatch.setattr("goodfit.api.reporting.svg_of", svg_of)
    gf.fit("y ~ x", lines(1)).report(logx=True, logy=True)
    assert scales[0] == ("log", "log")
