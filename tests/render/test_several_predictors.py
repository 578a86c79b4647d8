"""Effects, added-variable plots and coefficients. R's values are from record_effects.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.cli import main
from goodfit.diagnostics.plot_data.added_variable import added_variables_of
from goodfit.diagnostics.plot_data.effects import effects_of

ROOT = Path(__file__).parents[2]
R = json.loads((ROOT / "tests/reference/effects.json").read_text())
CARS = {name: np.array(values) for name, values in R["cars"].items()}
PLAIN = "mpg ~ wt + hp + factor(cyl)"
COUNTS = "carb ~ wt + hp + offset(log(qsec))"
ABSORBED = "mpg ~ wt + hp", {"absorb": "cyl"}


def drawn(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def effect(fit, term, **options):
    (panel,) = effects_of(fit._fitted, term, **options).panels
    return panel


def table(trace, x=None):
    """The estimate and the limits at some of the trace's own x."""
    every = np.column_stack([trace.y, *trace.confidence])
    return every if x is None else every[trace.x.searchsorted(x)]


@pytest.mark.parametrize(
    ("case", "model", "options"),
    [
        ("plain", PLAIN, {}),
        ("plain", *ABSORBED),
        ("hc3", PLAIN, {"errors": "HC3"}),
        ("weighted", "mpg ~ wt + hp", {"weights": "carb"}),
        ("log", "mpg ~ log(wt) + hp", {}),
        ("spline", "mpg ~ ns(wt, 3) + poly(hp, 2)", {}),
        ("polynomial", "mpg ~ wt + I(wt^2) + hp * qsec", {}),
        ("polynomial", "mpg = a + b*wt + c*wt^2 + d*hp + f*qsec + g*hp*qsec", {}),
        ("poisson", COUNTS, {"family": "poisson"}),
    ],
)
def test_an_effect_its_band_and_its_partial_residuals_are_rs(case, model, options):
    expected, panel = R["additive"][case], effect(gf.fit(model, CARS, **options), "wt")
    assert_allclose(table(panel.traces[0], np.unique(CARS["wt"])), expected["wt"], rtol=1e-6)
    assert_allclose(panel.cloud.x, CARS["wt"])
    assert np.ptp(panel.cloud.y - expected["partial"]) < 1e-6


def test_what_is_drawn_is_what_was_computed():
    wt, _, cyl = gf.fit(PLAIN, CARS).plot("effects").axes
    expected = np.array(R["additive"]["plain"]["wt"])
    assert_allclose(drawn(wt, "curve")[0].get_ydata()[[0, -1]], expected[[0, -1], 0])
    assert drawn(wt, "points")[0].get_offsets()[:, 1].mean() == pytest.approx(CARS["mpg"].mean())
    assert [label.get_text() for label in cyl.get_xticklabels()] == ["4", "6", "8"]
    limits = np.array(drawn(cyl, "confidence")[0].get_segments())[:, :, 1]
    assert_allclose(np.c_[drawn(cyl, "curve")[0].get_ydata(), limits], R["cyl"])
    assert wt.get_ylim() == cyl.get_ylim()


def test_an_interaction_has_a_curve_for_each_level_over_its_own_rows():
    panel = effect(gf.fit("mpg ~ wt * factor(am) + hp", CARS), "wt")
    assert (panel.groups.name, panel.groups.levels) == ("am", ("0", "1"))
    assert_allclose(table(panel.traces[1])[[0, -1]], R["manual"])
    assert_allclose(panel.cloud.rows["group"], CARS["am"])


def test_a_third_column_of_an_interaction_is_held_and_named():
    panel = effect(gf.fit("mpg ~ factor(am) * wt * hp", CARS), "am")
    assert (panel.groups.name, panel.held) == ("wt", ("hp = 123",))
    assert_allclose(table(panel.traces[0]), R["held"], rtol=1e-8)


def test_an_equation_in_two_variables_has_a_curve_for_three_values_of_the_other():
    panel = effect(gf.fit("mpg = a * wt^b * hp^c", CARS), "wt")
    assert panel.groups.levels == ("66", "123", "245")
    for trace in panel.traces:
        own = panel.cloud.rows["group"] == trace.group
        expected = np.array(R["curve"])[own, trace.group]
        assert_allclose(table(trace, CARS["wt"][own])[:, 0], expected, rtol=1e-6)


def test_the_response_scale_undoes_a_link_or_a_transform():
    x = np.unique(CARS["wt"])
    panel = effect(gf.fit(COUNTS, CARS, family="poisson"), "wt", scale="response")
    assert_allclose(table(panel.traces[0], x), np.exp(R["additive"]["poisson"]["wt"]), rtol=1e-6)
    assert panel.cloud is None
    fit = gf.fit("log(mpg) ~ wt + hp", CARS)
    new = {"wt": x, "hp": np.full(len(x), CARS["hp"].mean())}
    expected = fit.predict(new, "confidence", scale="response")["predicted", "low", "high"]
    assert_allclose(table(effect(fit, "wt", scale="response").traces[0], x), expected)


def test_an_empty_cell_and_a_redundant_column_have_no_effect():
    data = {"a": list("xxxxyy"), "b": list("ppqqpp"), "y": [1, 3, 4, 6, 8, 10]}
    p, q = effect(gf.fit("y ~ a * b", data), "a").traces
    assert_allclose([p.y, q.y], [[2, 9], [5, np.nan]])
    fit = gf.fit("mpg ~ wt + twice + hp", CARS | {"twice": 2 * CARS["wt"]})
    assert np.isnan(effect(fit, "twice").traces[0].y).all()
    assert np.isfinite(table(effect(fit, "hp").traces[0])).all()
    assert "cannot tell" in fit.plot("effects").axes[0].texts[0].get_text()


def test_a_large_table_counts_every_row_and_keeps_a_rare_level():
    rng, n = np.random.default_rng(0), 60_000
    x, g = rng.normal(size=n), np.where(np.arange(n) == 7, "rare", "usual")
    fit = gf.fit("y ~ x + g", {"x": x, "g": g, "y": x + rng.normal(size=n)})
    shown = effects_of(fit._fitted).panels
    assert shown[1].x.levels == ("rare", "usual")
    for panel in (*shown, *added_variables_of(fit._fitted, None).panels):
        assert panel.cloud.density.counts.sum() == n
        assert len(panel.cloud.x) < 1000


@pytest.mark.parametrize(
    ("case", "model", "options"),
    [
        ("plain", PLAIN, {}),
        ("plain", *ABSORBED),
        ("weighted", "mpg ~ wt + hp", {"weights": "carb"}),
    ],
)
def test_added_variable_points_are_cars_and_the_named_rows_move_the_slope_most(
    case, model, options
):
    (ax,) = gf.fit(model, CARS, id="name", **options).plot("added_variable", terms="wt").axes
    expected = R["added"][case]
    assert_allclose(drawn(ax, "points")[0].get_offsets(), expected["points"], atol=1e-8)
    names = [label.get_text() for label in drawn(ax, "row")]
    assert names == CARS["name"][np.array(expected["rows"]) - 1].tolist()


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("mpg ~ wt * hp + I(wt^2) + factor(cyl)", {}),
        ("mpg ~ 0 + ns(wt, 2) + hp", {"weights": "carb"}),
        ("mpg ~ wt + hp", {"method": "robust"}),
        ("am ~ wt + hp", {"family": "binomial"}),
        (COUNTS, {"family": "poisson"}),
        ABSORBED,
    ],
)
def test_the_least_squares_slope_of_each_panel_is_the_coefficient(model, options):
    fit = gf.fit(model, CARS, **options)
    shown = added_variables_of(fit._fitted, None)
    for index, (cloud, _, line, _) in zip(shown.coefficients, shown.panels, strict=True):
        w, slope = cloud.rows.get("weight", 1), fit.estimates.coefficients[index].estimate
        assert (w * cloud.x) @ cloud.y / ((w * cloud.x) @ cloud.x) == pytest.approx(slope, rel=1e-6)
        assert_allclose(line[1], slope * line[0])


def test_the_diagnostics_name_rows_by_their_id():
    ax = gf.fit("mpg ~ wt", CARS, id="name").plot("diagnostics").axes[0]
    assert drawn(ax, "row")[0].get_text() == "Fiat 128"


def rows_by_axes(figure):
    return [[label.get_text() for label in ax.get_yticklabels()] for ax in figure.axes]


def test_a_loaded_models_limits_follow_its_errors_on_axes_that_suit_their_sizes(tmp_path):
    gf.fit(PLAIN, CARS, errors="HC3").save(tmp_path / "model.json")
    figure = gf.load(tmp_path / "model.json").plot("coefficients")
    assert rows_by_axes(figure) == [["wt", "factor(cyl)6", "factor(cyl)8"], ["hp"]]
    bars = [bar[:, 0] for ax in figure.axes for bar in drawn(ax, "limits")[0].get_segments()]
    assert_allclose(bars, np.array(R["limits"])[[1, 3, 4, 2]])
    assert drawn(figure.axes[0], "numbers")[0].get_text() == "−3.2  [−4.8, −1.5]"


def test_terms_are_columns_terms_or_coefficients():
    fit = gf.fit(PLAIN, CARS)
    for terms in ("cyl", "factor( cyl )", ["factor(cyl)6", "factor(cyl)8"]):
        figure = fit.plot("coefficients", terms=terms)
        assert rows_by_axes(figure) == [["factor(cyl)6", "factor(cyl)8"]]
    axes = fit.plot("effects", terms=["factor(cyl)", "wt"]).axes
    assert [ax.get_xlabel() for ax in axes] == ["cyl", "wt"]


@pytest.mark.parametrize("kind", ["effects", "added_variable", "coefficients"])
def test_bad_terms_are_refused(kind):
    fit = gf.fit(PLAIN, CARS)
    with pytest.raises(gf.GoodfitError, match=r"no term 'wtt'.*Did you mean 'wt'"):
        fit.plot(kind, terms="wtt")
    for terms in (3, [], [None]):
        with pytest.raises(gf.GoodfitError, match="name of a term"):
            fit.plot(kind, terms=terms)


def test_many_predictors_show_those_with_the_largest_t():
    rng = np.random.default_rng(0)
    data = {f"x{j}": rng.normal(size=200) for j in range(40)}
    fit = gf.fit("y ~ .", data | {"y": data["x39"] + rng.normal(size=200)})
    shown = effects_of(fit._fitted)
    assert (len(shown.panels), shown.out_of, shown.panels[-1].x.name) == (12, 40, "x39")
    assert added_variables_of(fit._fitted, None).coefficients[11:] == [40]
    figure = fit.plot("coefficients")
    assert sum(map(len, rows_by_axes(figure))) == 30
    assert "30 of 40" in figure.get_supxlabel()
    with pytest.raises(gf.GoodfitError, match="holds 12"):
        fit.plot("effects", terms=list(data))


def test_dask_partitions_give_the_same_coordinates():
    dask, dd = pytest.importorskip("dask"), pytest.importorskip("dask.dataframe")
    with dask.config.set(scheduler="threads"):
        fit = gf.fit(PLAIN, dd.from_dict(CARS, npartitions=3), id="name")
        assert_allclose(table(effect(fit, "cyl").traces[0]), R["cyl"])
        ((cloud, notable, _, ids),) = added_variables_of(fit._fitted, "wt").panels
    assert_allclose(np.c_[cloud.x, cloud.y], R["added"]["plain"]["points"], atol=1e-8)
    assert ids == {row: CARS["name"][row - 1] for row in notable.rows["row"]}


def test_the_report_shows_the_effects_and_a_yes_no_models_calibration():
    page = gf.fit("am ~ wt + hp", CARS, family="binomial").report()
    assert '<figure class="effects">' in page
    assert '<figure class="calibration">' in page
    page = gf.fit("mpg ~ wt", CARS).report()
    assert '<figure class="effects">' not in page
    assert '<figure class="calibration">' not in page


def test_the_command_line_splits_terms_at_commas_outside_brackets(tmp_path):
    model = "height ~ poly(water, 2) + soil + light"
    words = ["plot", str(ROOT / "examples/plants.csv"), model, "--kind", "effects"]
    words += ["--terms", "soil, poly(water, 2)", "-o", str(tmp_path / "effects.svg")]
    assert CliRunner().invoke(main, words).exit_code == 0
    drawing = (tmp_path / "effects.svg").read_text()
    assert drawing.index("<!-- soil -->") < drawing.index("<!-- water -->")
    assert "<!-- light -->" not in drawing
