"""A refusal offers only what would help."""

import pytest

import goodfit as gf

DATA = {"x": [1, 2, 4, 3, 7, 5], "g": [*"aaabbb"], "y": [1, 3, 2, 5, 9, 6]}


def test_an_absorbed_fit_is_not_told_to_use_least_squares():
    with pytest.raises(gf.GoodfitError, match="Add the factors as terms"):
        gf.fit("y ~ x | g", DATA).r2_shares()


def test_a_smooth_is_not_taken_for_a_product():
    with pytest.raises(gf.GoodfitError, match=r"ns\(x, 4\)") as raised:
        gf.fit("y ~ s(x)", DATA)
    assert "Try:" not in str(raised.value)


def test_glm_with_no_family_does_not_speak_of_a_link():
    with pytest.raises(gf.GoodfitError, match=r"^method='glm' goes with a family"):
        gf.fit("y ~ x", DATA, method="glm")


def test_a_response_of_two_words_is_pointed_to_the_binomial_family():
    with pytest.raises(gf.GoodfitError, match="give family='binomial'"):
        gf.fit("g ~ x", DATA)
    with pytest.raises(gf.GoodfitError, match="column of numbers"):
        gf.fit("y ~ log(g)", DATA)
