"""Every result is the same from memory, a streamed file, a lazy frame and a Dask frame."""

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from data.tables import stream_small_files

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.results.record import plain

MODEL = "y ~ x + g"
RESULTS = {
    "summary": lambda data: gf.fit(MODEL, data, weights="w", exclude=[150]).summary(),
    "anova": lambda data: gf.fit(MODEL, data).anova(),
    "check": lambda data: gf.fit(MODEL, data).check(),
    "errors": lambda data: gf.fit(MODEL, data).with_errors("HC3"),
    "rows": lambda data: gf.fit(MODEL, data, where="x > 1").rows(),
    "predict": lambda data: gf.fit(MODEL, data).predict(data, interval="prediction"),
    "score": lambda data: gf.score("y", "x", data),
    "groups": lambda data: gf.fit_groups("y ~ x", data, by="g"),
    "curve": lambda data: gf.fit("y ~ x", data, curve="exponential"),
}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(3)
    x = rng.uniform(0.5, 4, 240)
    g = np.where(np.arange(240) >= 220, "late", rng.choice(["a", "b"], 240))
    y = 3 * 1.6**x + (g == "b") + rng.normal(0, 0.5, 240)
    y[[7, 200]] = np.nan
    return pl.DataFrame({"x": x, "g": g, "w": rng.uniform(1, 2, 240), "y": y}).fill_nan(None)


def leaves(value, path=""):
    """Every number and word in a result, under its place."""
    value = value.to_dict(as_series=False) if isinstance(value, pl.DataFrame) else plain(value)
    if not isinstance(value, (dict, list)):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}


@pytest.mark.parametrize("kind", ["csv", "parquet", "lazy", "dask"])
@pytest.mark.parametrize("result", RESULTS)
def test_the_same_as_from_memory(frame, result, kind, tmp_path, monkeypatch):
    expected = leaves(RESULTS[result](frame))
    stream_small_files(monkeypatch, chunk=3_000)
    if kind == "dask":
        data = dd.from_pandas(frame.to_pandas(), npartitions=3)
    elif kind == "lazy":
        data = frame.lazy()
    else:
        getattr(frame, f"write_{kind}")(data := tmp_path / "data")
    with tuned(block_rows=64):
        assert leaves(RESULTS[result](data)) == {
            place: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
            for place, value in expected.items()
        }
