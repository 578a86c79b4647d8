import pytest

from goodfit.render.typesetting import number, r2_text, terms_of


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        ("y = 0.678571*x^2 - 8.2*x + 32.4", "y = 0.678571x² − 8.2x + 32.4"),
        ("y = -3e-07*age^12 + 1.5e+10", "y = −3×10⁻⁷·age¹² + 1.5×10¹⁰"),
        ("y = 80*0.5^(x - 2021)", "y = 80·0.5^(x−2021)"),
        ("y = 9/(1 + 8*exp(-0.7*x))", "y = 9/(1 + 8·e^(−0.7x))"),
        ("y = 2*x^-1*z", "y = 2x⁻¹·z"),
        ('y = 2*(soil == "loam")', "y = 2·(soil = loam)"),
        ("`cost (%)` = 2*`Hour (1-24)`", "cost (%) = 2·Hour (1-24)"),
        # Each of these would mean something else if it were set like those above.
        ("y = exp(x)^2", "y = exp(x)²"),
        ("y = 1/2*x", "y = 1/2·x"),
        ("y = x^2*z", "y = x²·z"),
        ("y = x/1e-07", "y = x/(1×10⁻⁷)"),
        ("y = 1e-07^x", "y = (1×10⁻⁷)^x"),
        ("y = 2*`a - b` + `room size`^2", "y = 2·(a - b) + (room size)²"),
        ("y = 2^x^2", "y = 2^(x^2)"),
    ],
)
def test_equations(equation, expected):
    assert " ".join(terms_of(equation)) == expected


def test_lines_break_only_between_terms():
    assert terms_of("y = -1 + 2*(x - 3) - z") == ["y = −1", "+ 2·(x − 3)", "− z"]


def test_numbers():
    shown = [number(value) for value in (-0.5, 28870.71, -11672213.0, 2.5e-9, float("nan"))]
    assert shown == ["−0.5", "28,870.7", "−11,672,200", "2.5×10⁻⁹", "undefined"]


def test_r2_is_never_rounded_up_to_a_perfect_fit():
    assert [r2_text(r2) for r2 in (0.957438, 0.9999996, 1.0)] == ["0.9574", "0.9999996", "1"]
