"""A refitted fold scores the rows that least squares does, with the whole model's constants."""

import numpy as np
import pytest

import goodfit as gf

RNG = np.random.default_rng(5)
X = np.arange(40.0)
DATA = {
    "x": X,
    "g": [*"ab" * 19, "c", "a"],
    "y": 20 + X / 4 + RNG.normal(size=40),
}
DATA["k"] = ["q" if row == 1 or row % 4 == 0 else "p" for row in range(40)]


@pytest.mark.parametrize("options", [{"family": "gamma"}, {"method": "robust"}], ids=str)
@pytest.mark.parametrize(("terms", "lost"), [("x + g", 1), ("cut(x, 3)", 0)])
def test_the_same_rows_are_scored(terms, lost, options):
    score = gf.fit(f"y ~ {terms}", DATA, **options).cross_validate(5)
    assert (score.n, score.n_dropped) == (40 - lost, lost)


def test_a_combination_of_levels_that_one_fold_holds_is_not_scored():
    fit = gf.fit("y ~ g * k", DATA, where='g != "c"', family="gamma")  # b with q is in one row
    assert fit.cross_validate(39).n == 38


def test_cell_means_are_those_of_least_squares():
    usual = gf.fit("y ~ cut(x, 3)", DATA)
    assert usual.refit(family="gamma").cross_validate(5).r2 == pytest.approx(
        usual.cross_validate(5).r2
    )


def test_a_scaled_response_has_one_scale_in_every_fold():
    plain, scaled = (gf.fit(f"{y} ~ x", DATA, method="robust") for y in ("y", "scale(y)"))
    assert scaled.cross_validate(4).r2 == pytest.approx(plain.cross_validate(4).r2, rel=1e-5)


def test_one_model_written_two_ways_is_not_called_unnested():
    notes = gf.compare("y ~ x", "y ~ I(2*x)", data=DATA).notes
    assert notes == ("Models 1 and 2 are one model, written two ways.",)
