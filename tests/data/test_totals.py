"""Rows that summarise the others are left out, and no others."""

import pytest
from data.tables import stream_small_files, upload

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
        (PARTS + "Mean,3,2.75\nSD,1.83,1.71\n%RSD,60.9,62.1\n", [1, 2, 3, 4]),
        (PARTS + "n,4,4\nMean,3,2.75\nCV,60.9,62.1\n", [1, 2, 3, 4]),
        (PARTS + "Total,12,11\n" + "e,2,2\nf,3,1\n" * 15 + "g,1,1\n", [1, 2, 3, 4, *range(6, 37)]),
        (PARTS + "Total,12,3\n", [1, 2, 3, 4]),  # y is a rate
        (PARTS + "Min,1,1\nMax,5,5\n", [1, 2, 3, 4]),
        (PARTS + "Max,5,4\n", [1, 2, 3, 4, 5]),  # a person
        (PARTS + "Average,3,4\n", [1, 2, 3, 4, 5]),  # a rating
        (PARTS + "n,4,4\n", [1, 2, 3, 4, 5]),
        (PARTS + "SE,5,5\n", [1, 2, 3, 4, 5]),  # Sweden
        ("g,x,y\na,1,2\nb,2,4\nc,3,6\nd,6,12\n", [1, 2, 3, 4]),
        ("g,x,y\nPoor,1,2\nGood,3,4\nAverage,2,3\nGood,5,5\nAverage,1,1\n", [1, 2, 3, 4, 5]),
    ],
)
def test_a_row_is_a_total_by_its_values(text, used):
    assert gf.fit("y ~ x", upload(text)).rows()["row"].to_list() == used
    assert gf.fit_groups("y ~ 1", upload(text), by="g")["n"].sum() == len(used)
    assert gf.score("y", "x", upload(text)).n == len(used)


def test_one_sum_among_several_rates():
    text = "g,y,a,b,c\nA,10,3,5,2\nB,20,4,7,1\nC,30,2,6,4\nD,15,6,9,3\nTotal,75,3.7,6.7,2.8\n"
    assert gf.fit("y ~ a", upload(text)).n == 4


def test_a_maximum_in_one_column_alone_may_be_chance():
    assert gf.fit("x ~ 1", upload("name,x\nAnn,0.1\nBo,0.3\nMax,0.3\n")).n == 3


def test_a_grand_total_in_the_last_file(tmp_path):
    (tmp_path / "1.csv").write_text(PARTS)
    (tmp_path / "2.csv").write_text(PARTS + "Total,24,22\n")
    assert gf.fit("y ~ x", tmp_path / "*.csv").n == 8


@pytest.mark.parametrize("chunk", [1, 500, 10**6])
def test_a_footer_of_a_long_file(monkeypatch, chunk):
    stream_small_files(monkeypatch, chunk)
    text = "g,x,y\n" + "a,1,5\nb,3,2\n" * 800 + "Mean,2,3.5\nn,1600,1600\nCV,50,43\n"
    assert gf.fit("y ~ x", upload(text)).n == 1_600
