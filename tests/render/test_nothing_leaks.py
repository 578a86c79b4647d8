"""What leaves the process holds no column outside the model, and no folder's name."""

import copy
import io
import pickle
import sys

import numpy as np
import polars as pl
import pytest

import goodfit as gf
from goodfit.data import snapshot
from goodfit.data.files import content

N = 24
X = np.arange(1.0, N + 1)
DATA = {
    "x": X,
    "y": 2 * X + X % 5,
    "g": ["a", "b", "c"] * 8,
    "SECRET_name": [f"SECRET{row}" for row in range(N)],
    "SECRET_pay": X + 0.123456789,
}
SOURCES = ["dict", "polars", "pandas", "arrow", "lazy", "dask"]
SOURCES += ["csv", "large csv", "glob", "parquet", "stdin", "file object"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "SECRET_folder").mkdir()
    path = tmp_path / "SECRET_folder" / "d.csv"
    pl.DataFrame(DATA).write_csv(path)
    return path


@pytest.fixture(params=SOURCES)
def data(request, path, monkeypatch):
    frame = pl.DataFrame(DATA)
    match request.param:
        case "dict":
            return DATA
        case "polars":
            return frame
        case "pandas":
            return frame.to_pandas()
        case "arrow":
            return frame.to_arrow()
        case "lazy":
            return pl.scan_csv(path)
        case "dask":
            return pytest.importorskip("dask.dataframe").read_csv(path)
        case "large csv":
            monkeypatch.setattr(content, "HELD_BYTES", 100)
        case "glob":
            frame[:10].write_csv(path)
            frame[10:].write_csv(path.with_name("e.csv"))
            return path.with_name("*.csv")
        case "parquet":
            frame.write_parquet(path)
        case "stdin":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
            return gf.read("-")
        case "file object":
            with path.open("rb") as file:
                return gf.read(file)
    return path


def assert_clean(output):
    output = output.encode() if isinstance(output, str) else output
    assert b"SECRET" not in output and DATA["SECRET_pay"][3].tobytes() not in output


def test_pickled_results(data):
    fit = gf.fit("y ~ x + g", data, exclude=[2])
    results = [
        fit,
        fit.summary(),
        fit.anova(),
        fit.check(),
        fit.explain(),
        fit.cross_validate(3),
        gf.fit("y = a*x^b", data, where="x > 1"),
        gf.compare(gf.fit("y ~ x", data, exclude=[2]), fit),
        gf.score("y", "x", data, by="g"),
    ]
    for result in results:
        assert_clean(pickled := pickle.dumps(result))
        assert pickle.loads(pickled).to_dict() == result.to_dict()
        assert_clean(repr(result.to_dict()))


def test_reports_figures_and_saved_models(path):
    fit = gf.fit("y ~ x + g", path)
    fit.save(path.with_name("m.json"))
    assert_clean(path.with_name("m.json").read_bytes())
    assert_clean(pickle.dumps(gf.load(path.with_name("m.json"))))
    assert_clean(fit.report())
    for format in ("png", "svg", "pdf"):
        assert_clean(fit.image("fit", format, dpi=30))


def test_the_fits_of_a_ranking_share_one_copy(path):
    pickled = pickle.dumps(gf.rank_curves("y ~ x", path))
    assert_clean(pickled)
    assert len({id(fit._fitted.source) for fit in pickle.loads(pickled).fits.values()}) == 1


@pytest.mark.parametrize("model", ["y ~ x + g", "y = a*x^b"])
def test_an_unpickled_fit_has_its_rows(path, model):
    fit = gf.fit(model, path, exclude=[2], weights="1/x", where='g != "c"')
    twin = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fit))))
    assert np.allclose(twin.rows().to_numpy(), fit.rows().to_numpy())
    assert twin.cross_validate(3).r2 == pytest.approx(fit.cross_validate(3).r2)
    assert twin.check().verdict == fit.check().verdict
    with pytest.raises(gf.GoodfitError, match="only its model's columns"):
        twin.check(order="SECRET_pay")
    with pytest.raises(gf.GoodfitError, match="is an input"):
        twin.rows(to=path)


def test_a_large_file_is_left_behind(path, monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_CELLS", 10)
    fit = gf.fit("y ~ x", path, where="x < 5")
    twin = pickle.loads(pickle.dumps(fit))
    assert twin.predict([3]).equals(fit.predict([3]))
    with pytest.raises(gf.GoodfitError, match="too large to copy"):
        twin.rows()
    assert pickle.loads(pickle.dumps(gf.fit("y ~ x", DATA))).rows().height == N


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_the_whole_table(data, duplicate):
    fit = gf.fit("y ~ x", data)
    assert duplicate(fit).check(order="SECRET_pay").verdict == fit.check(order="SECRET_pay").verdict
