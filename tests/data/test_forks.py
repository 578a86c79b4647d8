"""In a forked worker each call works or is refused at once, whoever ran Polars before the fork."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks")

PROGRAM = """
import multiprocessing, sys
import polars as pl

SIX = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7], "g": list("ababab")}

def work():
    import numpy as np
    import goodfit as gf

    fit, long = gf.fit("y ~ x", SIX), np.arange(700_000.0)
    frames = [
        fit.rows(), fit.coefficients, fit.confint(), fit.invert(3), fit.predict([1, None]),
        fit.anova().table, fit.check().table, gf.compare(fit, gf.fit("y ~ x + g", SIX)).table,
        gf.fit_groups("y ~ x", SIX, by="g"), gf.score("y", "x", SIX, by="g").table,
        gf.fit_xy(long, long % 7).rows(), fit.predict(long),
    ]
    assert all(frame.height for frame in frames)
    gaps = pl.DataFrame({"x": long, "y": [None, 1.0] * 350_000, "g": list("aabb") * 175_000})
    assert gf.fit("y ~ x + g", gaps).n == 350_000
    outcomes = set()
    for name in ("out.csv", "out.parquet", "out.json"):
        try:
            fit.rows(to=name)
            outcomes.add("written")
        except gf.GoodfitError as error:
            outcomes.add("refused" if "'spawn'" in str(error) else str(error))
    return outcomes

exec(sys.argv[1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.apply_async(work).get(60))
"""


@pytest.mark.parametrize(
    ("before", "outcome"),
    [
        ("pass", "written"),
        ("work()", "refused"),
        ("pl.LazyFrame(SIX).group_by('g').len().collect()", "refused"),
        ("pl.DataFrame(SIX).write_csv()", "refused"),
    ],
)
def test_a_pool(tmp_path, before, outcome):
    command = [sys.executable, "-c", PROGRAM, before]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == outcome, done.stderr
    assert not list(tmp_path.glob(".goodfit*"))
