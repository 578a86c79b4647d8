"""Rows that summarise the others are left out, and no others."""

import pytest
from data.tables import upload

import goodfit as gf


def test_a_first_row_that_is_a_total_with_no_label(shared):
    path = shared / "messy/kff_healthcare_spending.csv"
    model = "`2014__Total Health Spending` ~ `1991__Total Health Spending`"
    for fit in (gf.fit(model, path), gf.fit(model, path, exclude=[1])):
        assert (fit.n, fit.r2) == (51, pytest.approx(0.978559, abs=5e-7))
    assert gf.fit(model, gf.read(path, keep_totals=True)).r2 == pytest.approx(0.999385, abs=5e-7)


PARTS = "g,x,y\na,1,5\nb,2,3\nc,4,1\nd,5,2\n"


@pytest.mark.parametrize(
    ("text", "used"),
    [
        (PARTS + "Total,12,11\n", [1, 2, 3, 4]),
        (PARTS + ",12,11\n", [1, 2, 3, 4]),
        (PARTS + "Mean,3,2.75\nMedian,3,2.5\nSD,1.83,1.71\n", [1, 2, 3, 4]),
        (
            PARTS + "N Total,12,11\ne,1,1\nf,2,7\nS Total,3,8\nGrand Total,15,19\n",
            [1, 2, 3, 4, 6, 7],
        ),
        (PARTS + "Total,7,30\n", [1, 2, 3, 4, 5]),  # the oil company
        (PARTS + "SE,5,5\n", [1, 2, 3, 4, 5]),  # Sweden
        ("g,x,y\na,1,2\nb,2,4\nc,3,6\nd,6,12\n", [1, 2, 3, 4]),
        ("g,x,y\nPoor,1,2\nGood,3,4\nAverage,2,3\nGood,5,5\nAverage,1,1\n", [1, 2, 3, 4, 5]),
    ],
)
def test_a_row_is_a_total_by_its_values(text, used):
    assert gf.fit("y ~ x", upload(text)).rows()["row"].to_list() == used
    assert gf.fit_groups("y ~ 1", upload(text), by="g")["n"].sum() == len(used)
    assert gf.score("y", "x", upload(text)).n == len(used)
