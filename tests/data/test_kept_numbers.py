"""Of a text file's kept columns, the model's own come as numbers, and the rest as written."""

import goodfit as gf

FIT = gf.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1000, 2100, 2900, 4000]})


def test_the_response_can_be_scored_from_parquet(tmp_path):
    (tmp_path / "new.csv").write_text("id;x;y\n007;1,5;1.250\n008;2,5;\n009;3,5;3.500\n")
    FIT.predict(tmp_path / "new.csv", keep=["y", "id", "x"], to=tmp_path / "out.parquet")
    kept = FIT.predict(tmp_path / "new.csv", keep=["y", "id", "x"])[:, :3]
    assert kept.rows() == [(1250, "007", 1.5), (None, "008", 2.5), (3500, "009", 3.5)]
    assert gf.score("y", "predicted", tmp_path / "out.parquet").n == 2


def test_a_response_that_is_not_yet_known_stays_text(tmp_path):
    (tmp_path / "new.csv").write_text("x,y\n" + "1,5\n" * 30_000 + "2,pending\n")
    assert FIT.predict(tmp_path / "new.csv", keep="y")["y"][-1] == "pending"
