"""Sections 1.1 and 1.10 of a file are never pooled unasked."""

import io

import pytest

import goodfit as gf

TEXT = "s,x,y\n1.1,1,2\n1.1,2,3\n1.1,3,5\n1.10,1,9\n1.10,2,7\n1.10,3,4\n1.2,1,1\n1.2,2,2\n1.2,3,4\n"
USES = {
    "by": lambda data: gf.fit_groups("y ~ x", data, by="s"),
    "factor": lambda data: gf.fit("y ~ x + factor(s)", data),
    "absorb": lambda data: gf.fit("y ~ x", data, absorb="s"),
    "cluster": lambda data: gf.fit("y ~ x", data, cluster="s"),
    "folds": lambda data: gf.fit("y ~ x", data).cross_validate(cluster="s"),
    "score": lambda data: gf.score("y", "x", data, by="s"),
}


def read(text=TEXT, **options):
    return gf.read(io.StringIO(text), **options)


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_refused_until_settled(use):
    with pytest.raises(gf.GoodfitError, match=r"'s' has 1\.1 and 1\.10"):
        use(read())
    use(read(as_text="s"))
    use(read(decimal="."))


def test_each_option_gives_its_groups():
    assert USES["by"](read(as_text="s"))["x"].to_list() == pytest.approx([1.5, -2.5, 1.5])
    assert USES["by"](read(decimal="."))["n"].to_list() == [6, 3]


def test_numbers_are_not_asked_about():
    assert gf.fit("y ~ s", read()).n == 9
    whole = TEXT.replace("1.10,", "1,").replace("1.1,", "1.0,")
    assert USES["by"](read(whole))["n"].to_list() == [6, 3]
