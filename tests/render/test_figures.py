"""The figures, read from their artists' coordinates and words."""

import datetime
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose

import goodfit as gf

EXAMPLES = Path(__file__).parents[2] / "examples"
CALCULATOR, PLANTS = EXAMPLES / "calculator.csv", EXAMPLES / "plants.csv"
D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def quadratic():
    return gf.fit("y ~ x", CALCULATOR, curve="quadratic")


def words(figure):
    return "\n".join(text.get_text() for text in figure.findobj(Text))


def part(ax, name):
    (artist,) = ax.findobj(lambda each: each.get_gid() == name)
    return artist


def screen_squares(ax):
    """The width and height of each, in pixels."""
    corners = [ax.transData.transform(path.vertices) for path in part(ax, "squares").get_paths()]
    assert all(ax.bbox.padded(1e-6).contains(*corner) for corner in np.concatenate(corners))
    return np.ptp(corners, axis=1)


def test_the_fit_shows_its_points_curve_equation_and_r2(quadratic):
    (ax,) = quadratic.plot().axes
    assert part(ax, "points").get_offsets()[:2].tolist() == [[2, 20], [4, 9]]
    x, y = part(ax, "curve").get_data()
    assert_allclose(y, 0.678571 * x**2 - 8.2 * x + 32.4, atol=1e-4)
    assert ax.get_title("left") == "y = 0.678571x² − 8.2x + 32.4"
    assert all(said in words(ax) for said in ("R² = 0.9574", "95% confidence", "95% prediction"))


def test_the_distances_square_to_the_two_sums_on_the_same_axes(quadratic):
    left, right = quadratic.plot("residuals_vs_mean").axes
    for ax, name, total in ((left, "SSres", 17.4857), (right, "SStot", 410.833)):
        lengths = np.diff(np.array(part(ax, "distances").get_segments())[:, :, 1])
        assert (lengths**2).sum() == pytest.approx(total, rel=1e-5)
        assert ax.get_title("left") == f"{name} = {total}"
    assert left.axis() == right.axis()


@pytest.mark.parametrize("where", ["own", "resized", "one axes", "two axes", "placed by hand"])
def test_squares_are_square_on_the_screen_and_their_areas_give_r2(quadratic, where):
    given = Figure(figsize=(6, 7))
    ax = {
        "one axes": given.subplots,
        "two axes": lambda: given.subplots(2, sharex=True),
        "placed by hand": lambda: given.add_axes((0.1, 0.2, 0.8, 0.3)),
    }.get(where, lambda: None)()
    figure = quadratic.plot("squares", ax)
    assert (figure is given) == (ax is not None)
    if where == "resized":
        figure.set(size_inches=(15, 4), dpi=55)
    figure.draw_without_rendering()
    left, right = map(screen_squares, figure.axes)
    for sides in (left, right):
        assert_allclose(sides[:, 0], sides[:, 1])
    assert 1 - left.prod(axis=1).sum() / right.prod(axis=1).sum() == pytest.approx(
        0.957438, abs=1e-6
    )


def test_a_negative_r2_is_explained():
    said = words(gf.fit("y = 30 - 2*x", CALCULATOR).plot("squares"))
    assert "= −1.568" in said and "2.57 times the area" in said and "worse than the mean" in said


def test_each_diagnostic_panel_says_what_is_good_and_names_rows():
    figure = gf.fit(None, EXAMPLES / "thermal_expansion.csv").plot("diagnostics")
    assert len(figure.axes) == 4
    for ax in figure.axes:
        named = [text.get_text() for text in ax.texts if text.get_gid() == "row"]
        assert "Look for " in words(ax) and sorted(named) == ["1", "21", "22"]


def test_shares_are_bars_that_make_up_the_whole():
    # The columns are orthogonal, with sums of squares 16, 4 and 1 left over.
    data = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0.5, 1.5, 3.5, 6.5]}
    (ax,) = gf.fit("y ~ a + b", data).plot("shares").axes
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "a", "unexplained"]
    assert_allclose([bar.get_width() for bar in ax.patches], np.array([16, 4, 1]) / 21)


@pytest.mark.parametrize("kind", [datetime.date, datetime.datetime])
def test_dates_are_drawn_as_dates(kind):
    days = [kind(2024, month, 1) for month in (1, 4, 7, 10)]
    figure = gf.fit("y ~ day", {"day": days, "y": D["y"]}).plot()
    assert_allclose(part(figure, "points").get_offsets()[:, 0], dates.date2num(days))
    assert "Jul" in [label.get_text() for label in figure.axes[0].get_xticklabels()]


def test_a_long_equation_stays_on_the_figure(shared):
    figure = gf.fit("price ~ .", shared / "courses/house_price.csv").plot()
    figure.draw_without_rendering()
    (title,) = [text for text in figure.findobj(Text) if "more terms" in text.get_text()]
    assert all(figure.bbox.contains(*corner) for corner in title.get_window_extent().corners())
    assert figure.axes[0].get_xlabel() == "predicted price"


def test_a_character_that_the_usual_font_lacks_is_found_in_another():
    # DejaVu Sans lacks this letter, and Matplotlib's STIX has it. A missing glyph would warn.
    figure = gf.fit("y ~ 𝒜", {"𝒜": D["x"], "y": D["y"]}).plot()
    figure.draw_without_rendering()
    assert len(figure.axes[0].xaxis.label.get_fontfamily()) == 2


@pytest.mark.parametrize(
    ("model", "data", "said"),
    [
        ("y ~ x", {"x": [1, 3], "y": [4, 10]}, "R² = 1"),
        ("y ~ x", {"x": [1, 2, 3], "y": [0.1] * 3}, "R² is undefined"),
        ("y ~ x", {"x": [2, 2, 2], "y": [1, 2, 4]}, "R² = 0"),
        ("y ~ 1", {"y": [1]}, "R² is undefined"),
        ("y ~ x", {"x": np.arange(6_000) % 2, "y": np.arange(6_000) % 2}, "R² = 1"),
    ],
)
def test_degenerate_fits_are_drawn(model, data, said):
    fit = gf.fit(model, data)
    figures = [fit.plot(kind) for kind in ("fit", "squares", "diagnostics")]
    assert said in words(figures[0])
    for ax in (ax for figure in figures for ax in figure.axes):
        left, right, bottom, top = ax.axis()
        assert left < right and bottom < top


def test_a_ranking_draws_its_best_curves():
    ranking = gf.rank_curves(None, CALCULATOR)
    (ax,) = ranking.plot(top=2).axes
    assert len(ax.lines) == 2 and "1. quadratic: R² = 0.9574" in words(ax)
    x, y = ax.lines[1].get_data()
    assert_allclose(y, ranking.fits[ranking.rows[1].model].predict(x)["predicted"])
    with pytest.raises(gf.GoodfitError, match="from 1 to 7"):
        ranking.plot(top=0)


def test_a_score_draws_observed_against_predicted():
    score = gf.score([1, 2, 3], [11, 12, 13])
    (ax,) = score.plot().axes
    assert part(ax, "points").get_offsets().tolist() == [[11, 1], [12, 2], [13, 3]]
    assert ax.get_title("left") == "R² = −149" and ax.get_xlim() == ax.get_ylim()
    with pytest.raises(gf.GoodfitError, match="Score them again"):
        pickle.loads(pickle.dumps(score)).plot()


def test_scores_get_a_panel_each_and_many_rows_are_counted():
    figure = gf.score("height", "13 + 0.36*water", PLANTS, by="soil").plot()
    assert [ax.get_title("left")[-4:] for ax in figure.axes] == ["clay", "loam", "sand"]
    observed, predicted = np.random.default_rng(1).normal(size=(2, 20_000))
    for decimals in (0, 6):  # bubbles for a few distinct values, and otherwise shading
        figure = gf.score(observed.round(decimals), predicted.round(decimals)).plot()
        assert part(figure, "counts").get_array().sum() == 20_000
        assert len(figure.axes[0].images) == bool(decimals)


@pytest.mark.parametrize(
    ("y", "tick"),
    [([1e15, 9e15], "2×10¹⁵"), ([1e9, 1e9 + 100], "1,000,000,020"), ([-0.4, 0.5], "−0.2")],
)
def test_the_vertical_axis_writes_its_numbers_in_full(y, tick):
    (ax,) = gf.fit("y ~ x", {"x": [1, 2], "y": y}).plot().axes
    assert tick in [label.get_text() for label in ax.get_yticklabels()]


def test_long_level_names_stay_distinct():
    levels = [f"{'a long name ' * 9}{number}" for number in range(4)]
    (ax,) = gf.fit("y ~ g", {"g": levels, "y": D["y"]}).plot().axes
    assert [label.get_text()[-1] for label in ax.get_xticklabels()] == list("0123")


def test_mistakes_are_named(quadratic, tmp_path):
    with pytest.raises(gf.GoodfitError, match="Did you mean 'squares'"):
        quadratic.plot("square")
    with pytest.raises(gf.GoodfitError, match="or 4 of them"):
        quadratic.plot("diagnostics", Figure().subplots(2))
    with pytest.raises(gf.GoodfitError, match="'png', 'svg' and 'pdf'"):
        quadratic.image("fit", "bmp")
    with pytest.raises(gf.GoodfitError, match="dpi"):
        quadratic.image(dpi=0)
    with pytest.raises(gf.GoodfitError, match="y is constant"):
        gf.fit("y ~ x", {"x": [1, 2, 3], "y": [5, 5, 5]}).plot("shares")
    quadratic.save(tmp_path / "model.json")
    with pytest.raises(gf.GoodfitError, match="saved model"):
        gf.load(tmp_path / "model.json").plot()


def test_threads_draw_the_same_picture_and_leave_the_settings_alone():
    fit, before = gf.fit("y ~ x", D, curve="power"), dict(dict.items(matplotlib.rcParams))
    with ThreadPoolExecutor(3) as pool:
        images = set(pool.map(lambda _: fit.image(dpi=40), range(3)))
    assert images == {fit.image(dpi=40)}
    assert dict(dict.items(matplotlib.rcParams)) == before


def test_pyplot_is_never_imported():
    code = f"import sys, goodfit; goodfit.fit('y ~ x', {D}).image(dpi=40)"
    check = "; assert 'matplotlib.figure' in sys.modules and 'matplotlib.pyplot' not in sys.modules"
    subprocess.run([sys.executable, "-c", code + check], check=True)
