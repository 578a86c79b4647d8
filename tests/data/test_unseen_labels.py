"""A label that a fit never saw is named as it was written."""

import io

import pytest

import goodfit as gf

TEXT = "s,x,y\n01,1,2\n01,2,3\n01,3,5\n1.5,1,9\n1.5,2,7\n1.5,3,4\n03,1,\n"


def read(text=TEXT, **options):
    return gf.read(io.StringIO(text), **options)


@pytest.mark.parametrize("model", ["y ~ x + factor(s)", "y ~ x | s", "y = a[s] + b*x"])
def test_a_level_whose_rows_were_all_dropped(model):
    with pytest.raises(gf.GoodfitError, match="is '03' in row 7"):
        gf.fit(model, read()).predict(read())


def test_unknowns_are_not_read_off_another_plate_s_curve():
    fit = gf.fit("y = a[s] + b[s]*x", read())
    assert fit.unknowns(read("s,y\n01,3.5\n"), "y")["x"][0] == pytest.approx(2 + 1 / 9)
    with pytest.raises(gf.GoodfitError, match=r"no curve for s = '1\.50'"):
        fit.unknowns(read("s,y\n1.50,7\n"), "y")
    found = fit.unknowns(read("s,y\n1.50,7\n", as_number="s"), "y")
    assert found["x"][0] == pytest.approx(2 - 2 / 15)
