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
