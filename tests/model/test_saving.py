import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main


def table(n=60):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, n)
    return {
        "x": x,
        "t": 1.7e9 + x,
        "odd `name`": rng.normal(size=n),
        "g": rng.choice(["a", 'say "b"', "ç\\"], n),
        "wide": [f"k{k % 12}" for k in range(n)],
        "day": [date(2024, 1, 1) + timedelta(k) for k in range(n)],
        "y": 3 * 1.3**x + rng.normal(0, 0.3, n),
    }


MODELS = [
    ("y ~ x", {}),
    ("y ~ 1", {}),
    ("y ~ 0 + x + I(2*x)", {}),
    (r"log(y) ~ poly(x, 3) * g + scale(`odd \`name\``) + offset(x/pi)", {"where": "x > 2"}),
    ("y ~ t + I(t^2) + wide + I(x > 5 & g != 'a') + day", {}),
    ("y ~ x + relevel(factor(x > 4), 'TRUE')", {"weights": "1/x^2"}),
    ("y ~ x + I(2*x) + wide + g + day", {}),
    ("y = a*exp(-b*x) + c", {}),
    ("y = 30 - 2*x", {}),
    ("y ~ t", {"curve": "exponential"}),
    ("y ~ x", {"curve": "power", "log_fit": True}),
    *(
        ("y ~ x", {"curve": name})
        for name in ("cubic", "logarithmic", "logistic_d", "sinusoidal", "median_median")
    ),
]


@pytest.mark.parametrize(("model", "options"), MODELS)
def test_a_loaded_model_is_the_original_to_the_last_bit(tmp_path, model, options):
    fit = gf.fit(model, table(), **options)
    for original in [fit] if "median" in str(options) else [fit, fit.with_errors("HC1")]:
        original.save(tmp_path / "m.json")
        loaded = gf.load(tmp_path / "m.json")
        assert loaded.to_dict() == original.to_dict()
        assert loaded.anova().to_dict() == original.anova().to_dict()
        for interval in (None, "confidence", "prediction"):
            assert loaded.predict(table(90), interval).equals(original.predict(table(90), interval))
        loaded.save(tmp_path / "again.json")
        assert gf.load(tmp_path / "again.json").to_dict() == original.to_dict()


def test_the_file_does_not_grow_with_the_rows(tmp_path):
    gf.fit("y ~ x + g", table(5000), weights=np.arange(5000), exclude=range(1, 999)).save(
        tmp_path / "m.json"
    )
    assert (tmp_path / "m.json").stat().st_size < 4000
    with pytest.warns(gf.GoodfitWarning, match="weight 1"):
        gf.load(tmp_path / "m.json").predict(table(), "prediction")


@pytest.fixture
def saved(tmp_path):
    gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).save(tmp_path / "m.json")
    return tmp_path / "m.json"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"n": 4', '"n": 5'), "damaged"),
        (lambda text: text.replace('"checksum"', '"check"'), "damaged"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer goodfit"),
        (lambda text: "[1, 2]", "not a saved model"),
        (lambda text: "x,y\n1,2\n", "not a saved model"),
    ],
)
def test_a_bad_file_is_refused(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(gf.GoodfitError, match=message):
        gf.load(saved)


def test_a_reformatted_file_still_opens(saved):
    data = json.loads(saved.read_text().replace("1.0,", "1,"))
    saved.write_text(json.dumps(data, indent=4, sort_keys=True), encoding="utf-8-sig")
    assert gf.load(saved).predict(5)["predicted"][0] == pytest.approx(5.5)


@pytest.mark.parametrize("method", ["rows", "summary", "check", "explain", "predicted_r2"])
def test_what_needs_rows_says_so(saved, method):
    with pytest.raises(gf.GoodfitError, match="saved model holds none"):
        getattr(gf.load(saved), method)()


# These files were written by version 1 of the format. They are never rewritten.
@pytest.mark.parametrize(
    ("name", "new", "expected"),
    [
        # R: predict(lm(y ~ poly(x, 2) + g, weights = w), new, interval = "confidence")
        ("linear", {"x": 5, "g": "b"}, [77.6234234234, 59.5483312953, 95.6985155516]),
        # R: exp(predict(lm(log(y) ~ x), new, interval = "confidence"))
        ("log_fit", {"x": 7}, [154.976234481, 79.8085068367, 300.940766915]),
    ],
)
def test_version_1_keeps_opening(name, new, expected):
    fit = gf.load(Path(__file__).parent / "version_1" / f"{name}.json")
    assert fit.predict(new, "confidence").row(0)[:3] == pytest.approx(expected, rel=1e-9)


def test_saving_and_predicting_on_the_command_line(tmp_path):
    (tmp_path / "old.csv").write_text("x,g,y\n3,b,2\n4,b,5\n1,c,0\n1,d,0\n1,01,1\n2,01,3\n")
    (tmp_path / "new.csv").write_text("id,x,g\n007,2,01\n008,,01\n009,5,01\n")
    old, new, model, out = (str(tmp_path / n) for n in ("old.csv", "new.csv", "m.json", "p.csv"))
    CliRunner().invoke(main, ["fit", old, "y ~ x + g", "--save", model])
    result = CliRunner().invoke(main, ["predict", model, new, "--keep", "id", "-o", out])
    written = pl.read_csv(out, schema_overrides={"id": pl.String})
    assert written["id"].to_list() == ["007", "008", "009"]
    assert written["predicted"].to_list() == pytest.approx([3.25, None, 10.75])
    assert "Outside the fitted range: 1 row" in result.stderr


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ x + I(2*x) + g", {}),
        ("y ~ t * g", {"errors": "HC1"}),
        ("y ~ x + g", {"method": "robust"}),
        ("y ~ x + g", {"family": "gamma", "link": "log"}),
        ("y ~ x + g | unit", {"errors": "cluster", "cluster": "unit"}),
    ],
)
def test_large_matrices_are_packed_and_exact(tmp_path, model, options):
    rng = np.random.default_rng(1)
    data = table(1200) | {"g": [f"g{k % 60}" for k in range(1200)]}
    data["unit"] = rng.integers(70, size=1200)
    fit = gf.fit(model, data, **options)
    fit.save(tmp_path / "m.json")
    saved, loaded = json.loads((tmp_path / "m.json").read_text()), gf.load(tmp_path / "m.json")
    assert set(saved["whitener"]) == {"shape", "nonzero", "float64"}
    assert loaded.to_dict() == fit.to_dict()
    np.testing.assert_array_equal(loaded.vcov, fit.vcov)
    interval = None if "|" in model else "confidence"
    assert loaded.predict(data, interval).equals(fit.predict(data, interval))
    saved["whitener"]["float64"] = "AAAA" + saved["whitener"]["float64"][4:][::-1]
    (tmp_path / "m.json").write_text(json.dumps(saved))
    with pytest.raises(gf.GoodfitError, match="damaged"):
        gf.load(tmp_path / "m.json")
