"""What `fit --by` prints or writes, and advice about groups."""

import polars as pl
import pytest
from command_line import goodfit, output_of

import goodfit as gf


@pytest.fixture
def many(tmp_path):
    rows = (f"{g:04},{x},{y}\n" for g in range(300) for x, y in [(1, 2), (2, 3), (3, 7), (4, 12)])
    (path := tmp_path / "d.csv").write_text("unit,x,y\n" + "".join(rows))
    return path


def test_many_groups_are_cut_short_or_written(many, tmp_path):
    words = "fit", many, "y ~ x", "--by", "unit"
    printed = output_of(*words)
    assert "first 20 of 300 groups" in printed and "0019" in printed and "0020" not in printed
    assert "0299" in output_of(*words, "--format", "text")
    goodfit(*words, "-o", tmp_path / "g.parquet")
    assert pl.read_parquet(tmp_path / "g.parquet")["unit"].to_list() == [
        f"{g:04}" for g in range(300)
    ]
    goodfit(*words, "-o", many, status=2)
    assert "--by" in output_of("fit", many, "y ~ x", "-o", tmp_path / "g.csv", status=2)


def test_limits_are_named_and_a_folded_table_repeats_its_key(many):
    words = "fit", many, "y = a*exp(k*x)", "--by", "unit", "--where", "unit < 2", "--confint"
    assert "Lower 95% limits (profile likelihood):" in output_of(*words)
    assert "Lower 95% limits (Wald):" in output_of(*words, "--confint-method", "wald")
    printed = output_of(*words, *(f"--derive=a_long_name_{k}={k}*a" for k in range(1, 7)))
    assert "Wald for derived values" in printed
    headers = [line for line in printed.splitlines() if "a_long_name" in line]
    assert len(headers) > 5 and all(line.startswith("unit") for line in headers)


def test_an_undefined_score_is_called_so(tmp_path):
    (path := tmp_path / "s.csv").write_text("g,y,p\na,1,1\na,2,2\nb,,3\nc,4,4\n")
    words = "score", path, "--observed", "y", "--predicted", "p", "--by", "g"
    said = goodfit(*words, "--max-rmse", 100, status=1).stderr
    assert "undefined" in said and "g is b" in said and "not within" not in said
    said = goodfit(*words, "--min-r2", 0.5, status=1).stderr
    assert "R² is undefined, so --min-r2 fails: 'p' where g is c" in said


def test_a_missing_cluster_shows_its_condition():
    data = {"the id": [1, 1, 2, 2, 3, None], "x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7]}
    with pytest.raises(gf.GoodfitError) as refusal:
        gf.fit("y ~ x", data, cluster="the id")
    (where,) = refusal.value.note.options
    assert gf.fit("y ~ x", data, cluster="the id", where=where.value).n == 5
