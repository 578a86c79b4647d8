"""An estimate and its limits are printed with the digits that the interval's width needs."""

import math
import re

import pytest
from command_line import goodfit

from goodfit.numerics.digits import interval_texts
from goodfit.render.dispatch import html_fragment, render_document
from goodfit.render.document import DocumentTable
from goodfit.render.numbers import number_column

# y = 10⁷ + 2x + e and x = 10⁷ + t, where e sums to 0 and is orthogonal to t.
NOISE = [0.01, -0.02, 0.01, 0.01, -0.02, 0.01]


@pytest.fixture
def far(tmp_path):
    rows = (f"{t},{10**7 + t},{10**7 + 2 * t + e:.2f}" for t, e in enumerate(NOISE))
    (path := tmp_path / "far.csv").write_text("t,x,y\n" + "\n".join(rows) + "\n")
    return path


def numbers_near(text, size):
    found = map(float, re.findall(r"\d[\d.]*(?:e[-+]\d+)?", text))
    return [value for value in found if abs(value / size - 1) < 1e-3]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ((101271.234, 101270.9, 101271.568), ["101271.23", "101270.9", "101271.57"]),
        ((2.123456789, 1.0, 3.5), ["2.12346", "1", "3.5"]),
        ((1e7 + 0.25, 1e7 + 0.125, math.inf), ["10000000.25", "10000000.12", "inf"]),
        ((1 / 3, 1 / 3, 1 / 3), ["0.333333"] * 3),
        ((0.1 + 0.2, 0.3, math.nan), ["0.3", "0.3", "undefined"]),
        ((1.23456789e-9, 1e-12, 0.9), ["1.23457e-09", "1e-12", "0.9"]),
    ],
)
def test_in_a_sentence(values, texts):
    assert interval_texts(*values) == texts


def test_any_table_with_limits_gets_them_row_by_row():
    columns = {
        "mean": [5000000.123, 1.23456789],
        "std_error": [0.0123456789, 0.5],
        "ci_low": [5000000.099, 0.2],
        "ci_high": [5000000.147, None],
    }
    table = DocumentTable([number_column(k.title(), v, k) for k, v in columns.items()])
    _, narrow, wide = render_document([table], "text").splitlines()
    assert narrow.split() == ["5000000.123", "0.0123457", "5000000.099", "5000000.147"]
    assert wide.split() == ["1.23457", "0.5", "0.2"]
    assert "5000000.099" in html_fragment([table])


@pytest.mark.parametrize(
    ("model", "words", "caption"),
    [
        ("y ~ t", "--at 2 --interval confidence", "Predicted"),
        ("y ~ x", "--invert 10000004", "is reached"),
        ("y = a + b*t", "--derive top=a+5*b", "Derived"),
        ("y = a + b*t", "", "Coefficients"),
    ],
)
def test_the_command_line_tells_limits_from_their_estimate(far, model, words, caption):
    text = goodfit("fit", far, model, *words.split()).stdout
    found = numbers_near(text[text.index(caption) :].split("\n\n")[0], 1e7)[-3:]
    assert found[1] < found[0] < found[2]


def test_confint_and_a_file_of_predictions(far, tmp_path):
    saved = tmp_path / "model.json"
    text = goodfit("fit", far, "y ~ t", "--confint", "--save", saved).stdout
    # 10⁷ ± 2.776445 × √(0.0003 × (1/6 + 2.5²/17.5)) = 10⁷ ± 0.0348
    assert numbers_near(text.split("intervals")[1], 1e7) == [9999999.9652, 10000000.035]
    lines = goodfit("predict", saved, far, "--interval", "prediction", "--format", "text").stdout
    predicted, low, high = numbers_near(lines.splitlines()[2], 1e7)[-3:]
    assert low < predicted < high


def test_the_value_to_reach_is_shown_as_typed(far):
    assert "\n10000004.25 " in goodfit("fit", far, "y ~ t", "--invert", 10000004.25).stdout
