"""The options of the figure "fit", and equations in LaTeX."""

import numpy as np
import pytest
from command_line import goodfit

import goodfit as gf
from goodfit.diagnostics.plot_data.panels import diagnostics_of
from goodfit.render.formats.latex import equation

DOSES = {"x": [0, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4], "y": [1, 2, 11, 48, 93, 99, 101]}


def drawn(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


@pytest.fixture
def dnase(shared):
    return gf.fit("density ~ conc", shared / "casebook/DNase.csv", where="Run == 1", curve="4pl")


def test_a_dose_response_curve(dnase):
    (ax,) = dnase.plot().axes
    assert ax.get_xscale() == "log"
    assert "(ec50/conc)" in ax.get_title("left")
    assert "ec50 = 4.51 ± 0.46" in ax.texts[0].get_text()
    assert dnase.refit(curve="linear").plot().axes[0].get_xscale() == "linear"


def test_options(dnase):
    (ax,) = dnase.plot(logx=False, logy=True, xlabel="$c$", ylabel="OD", title="", bands=False).axes
    assert (ax.get_xscale(), ax.get_yscale()) == ("linear", "log")
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title("left")) == ("$c$", "OD", "")
    assert not drawn(ax, "confidence") + drawn(ax, "prediction") + list(ax.texts)


def test_a_dose_of_zero_stays_in_view():
    (ax,) = gf.fit("y ~ x", DOSES, curve="4pl").plot().axes
    assert ax.get_xscale() == "symlog" and ax.get_xlim()[0] < 0
    assert [label.get_text() for label in ax.get_xticklabels()][:2] == ["0", "10⁻⁹"]


def test_many_rows_on_a_log_axis():
    x = np.geomspace(1, 1e4, 20_000)
    (ax,) = gf.fit("y ~ log(x)", {"x": x, "y": np.log(x) + np.sin(x)}).plot(logx=True).axes
    assert not drawn(ax, "counts") and 4_000 < len(drawn(ax, "points")[0].get_offsets()) < 6_000


def test_an_arrhenius_plot_is_straight():
    data = {"T": [280, 300, 330, 370, 420], "k": [0.01, 0.05, 0.5, 4, 40]}
    (ax,) = gf.fit("log(k) ~ I(1/T)", data).plot().axes
    x, y = drawn(ax, "curve")[0].get_data()
    assert ax.get_xlabel() == "1/T"
    line = np.polyfit(1 / np.array(data["T"]), np.log(data["k"]), 1)
    np.testing.assert_allclose(y, np.polyval(line, x), atol=1e-9)


def test_error_bars():
    data = {"x": [1, 2, 3], "y": [2, 4, 7], "dy": [0.5, 1, 2]}
    (ax,) = gf.fit("y ~ x", data, sigma="dy").plot().axes
    ends = [segment[:, 1] for segment in drawn(ax, "error_bars")[0].get_segments()]
    np.testing.assert_allclose(ends, [[1.5, 2.5], [3, 5], [5, 9]])


def test_groups(shared):
    path = shared / "casebook/Puromycin.csv"
    (ax,) = gf.fit("rate ~ conc", path, curve="michaelis_menten").plot(by="state").axes
    assert len(drawn(ax, "curve")) == 2
    first = ax.get_legend().get_texts()[0].get_text()
    assert first == "state = treated: Vmax = 212.7 ± 6.9, Km = 0.0641 ± 0.0083"  # R's nls
    (ax,) = gf.fit("rate = Vm[state]*conc/(K + conc)", path).plot().axes
    ends = [curve.get_ydata()[-1] for curve in drawn(ax, "curve")]
    assert ends == pytest.approx(np.array([208.630, 166.604]) * 1.1 / 1.1579718, rel=1e-5)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("fit", {"logx": True}, "goes down to -1"),
        ("fit", {"log_x": True}, "no keyword 'log_x'"),
        ("fit", {"by": "x"}, "room for 21 groups"),
        ("fit", {"title": 3}, "is text"),
        ("squares", {"logx": True}, "is for the figure 'fit'"),
    ],
)
def test_refusals(kind, options, message):
    fit = gf.fit_xy(np.arange(-1, 21), np.arange(22) ** 2)
    with pytest.raises(gf.GoodfitError, match=message):
        fit.plot(kind, **options)


def test_on_the_command_line(tmp_path):
    path = tmp_path / "figure.svg"
    options = "--by", "soil", "--logx", "--no-bands", "--xlabel", "Water given"
    goodfit("plot", "examples/plants.csv", "height ~ water", *options, "-o", path)
    text = path.read_text(encoding="utf-8")
    assert "Water given" in text and "soil = clay" in text and "95% confidence" not in text


def test_a_robust_fit_shows_its_rejected_rows():
    x, y = np.arange(20.0), np.sin(np.arange(20.0))
    y[7] = 50
    shown = diagnostics_of(gf.fit("y ~ x", {"x": x, "y": y}, method="robust")._fitted)
    assert shown.residuals.cloud.y[7] == pytest.approx(50, abs=1)
    assert shown.normal.notable.rows["row"][0] == 8


@pytest.mark.parametrize(
    ("text", "maths"),
    [
        ("y = 2*x^2 - 3e-07*x", r"y = 2 \cdot {x}^{2} - 3 \times 10^{-7} \cdot x"),
        ("y = 5/(1 + exp(-x))", r"y = \frac{5}{1 + \mathrm{e}^{{- x}}}"),
        ("`a%b` = sqrt(x)", r"\mathrm{a\%b} = \sqrt{x}"),
        ("y = exp(x)^2", r"y = {\left(\mathrm{e}^{x}\right)}^{2}"),
        ("not an equation", ""),
    ],
)
def test_equations_as_maths(text, maths):
    assert equation(text) == maths


def test_a_fit_in_latex():
    assert gf.fit_xy([1, 2, 3], [3, 5, 7]).to_latex().startswith(r"\[ y = 1 + 2 \cdot x \]")
