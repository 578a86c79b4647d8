"""A model cannot pass --min-r2 by declining to predict the hard rows."""

import pytest
from command_line import invoke

TABLE = """region,y,whole,partial,w
north,1,1,1,1
north,2,2,2,1
north,,3,,1
south,1,1,1,1
south,2,2,2,1
south,9,9,,0
south,8,8,,0
"""


@pytest.fixture
def gate(tmp_path):
    (path := tmp_path / "test.csv").write_text(TABLE, encoding="utf-8")
    words = ["score", str(path), "--observed", "y", "--min-r2", "0.9", "--predicted"]
    return lambda *more: invoke(*words, *more)


@pytest.mark.parametrize("predicted", [["partial"], ["whole", "partial"], ["1*partial"]])
def test_missing_predictions_fail_it(gate, predicted):
    result = gate(*predicted)
    assert result.exit_code == 1
    assert f"2 predictions missing from '{predicted[-1]}'" in result.stderr
    assert "whole" not in result.stderr


def test_the_segment_is_named(gate):
    result = gate("partial", "--by", "region")
    assert result.exit_code == 1
    assert "region is south" in result.stderr and "north" not in result.stderr


@pytest.mark.parametrize(
    "words", [["whole"], ["partial", "--where", "!is.na(partial)"], ["partial", "--weights", "w"]]
)
def test_rows_that_are_not_to_be_scored_do_not(gate, words):
    assert gate(*words).exit_code == 0


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("whole+1 --max-rmse 1 --min-n 6", 0, ""),
        ("whole+1 --max-rmse 0.99", 1, "RMSE is not within the 0.99"),
        ("whole --min-n 7", 1, "'whole' is scored on 6 rows"),
        ("whole --min-n 3 --by region", 1, "region is north is scored on 2 rows"),
        ("partial --max-rmse 1", 1, "--max-rmse fails: 2 predictions missing"),
        ("partial --min-n 4", 0, ""),
        ("whole --max-rmse 1 --by whole", 1, "whole is 3 has no usable row"),  # undefined
        ("whole --max-rmse nan", 2, "from 0 up"),
    ],
)
def test_rmse_and_rows(tmp_path, words, status, message):
    (path := tmp_path / "test.csv").write_text(TABLE, encoding="utf-8")
    result = invoke("score", path, "--observed", "y", "--predicted", *words.split())
    assert result.exit_code == status and message in result.stderr
