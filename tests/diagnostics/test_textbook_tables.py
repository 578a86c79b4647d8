"""Small tables of round numbers, in which several points may lie exactly on a line."""

import goodfit as gf


def test_points_just_off_an_exact_line_are_no_outliers():
    fit = gf.fit_xy([1, 3, 4, 5, 6, 7, 8, 9, 10], [2, 7, 8, 30, 12, 14, 16.5, 18, 20])
    assert fit.check().remedies[0].rows == (4,)


def test_a_poor_predicted_r2_is_explained_where_the_check_passes():
    printed = str(gf.fit_xy(range(1, 9), [52, 58, 65, 68, 77, 80, 88, 45]).check())
    assert "No sign of it" not in printed
    assert "There are then too few points for a verdict:" in printed
