"""Linear fits that courses work through, to the digits that they print."""

import pytest

import goodfit as gf

HEALTH_SUMMARY = """\
Residuals:
      Min        1Q    Median        3Q       Max
-0.086642 -0.016766  0.002575  0.013199  0.073975

Coefficients:
                  Estimate Std. Error t value Pr(>|t|)
(Intercept)      2.642e-01  2.744e-02   9.627  7.0e-13 ***
spending_capita -1.759e-06  3.364e-07  -5.230  3.5e-06 ***
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

Residual standard error: 0.02946 on 49 degrees of freedom
Multiple R-squared:  0.3582,\tAdjusted R-squared:  0.3451
F-statistic: 27.35 on 1 and 49 DF,  p-value: 3.503e-06
"""
HEALTH_ANOVA = """\
Analysis of Variance Table

Response: prop_uninsured
                Df   Sum Sq   Mean Sq F value    Pr(>F)
spending_capita  1 0.023730 0.0237300   27.35 3.503e-06 ***
Residuals       49 0.042514 0.0008676
"""


@pytest.fixture
def course(shared):
    return lambda name, model: gf.fit(model, shared / "courses" / f"{name}.csv")


def six(*values):
    return [float(f"{value:.6g}") for value in values]


def test_health_care(course):
    fit = course("hc_employer_2013", "prop_uninsured ~ spending_capita")
    assert HEALTH_SUMMARY in str(fit.summary())
    assert str(fit.anova()).startswith(HEALTH_ANOVA)


def test_house_price_on_rooms(course):
    fit = course("house_price", "price ~ room_num")
    assert six(fit.r2, fit.adj_r2) == [0.484839, 0.483817]
    assert "Residual standard error: 6.597 on 504 degrees of freedom" in str(fit)


def test_house_price_on_everything(course):
    fit = course("house_price", "price ~ .")
    assert (fit.n, six(fit.r2)) == (343, [0.758568])
    for column in ("waterbody", "n_hos_beds", "bus_ter"):
        assert any(column in note for note in fit.notes)
    assert "(163 observations deleted due to missingness)" in str(fit)


def test_a_misspelt_column_gets_a_suggestion(course):
    with pytest.raises(gf.GoodfitError, match=r"(?s)rom_num.*room_num|room_num.*rom_num"):
        course("house_price", "price ~ rom_num")


def test_calculator_quadratic_as_a_formula(course):
    fit = course("calculator", "y ~ x + x^2")
    assert six(*fit.coef.values()) == [32.4, -8.2, 0.678571]
    assert six(fit.ss_res, fit.ss_tot, fit.r2) == [17.4857, 410.833, 0.957438]
    assert six(*fit.predict(12)["predicted"]) == [31.7143]


def test_thermal_expansion(course):
    fit = course("thermal_expansion", None)
    assert six(*fit.coef.values(), fit.rse, fit.r2) == [6.02483, 0.00938679, 0.185897, 0.978334]
    assert (fit.rows()["residual"].abs() <= 2 * fit.rse).sum() == 21
