"""What is saved or shared holds nothing from outside the model's columns."""

import pickle

import goodfit as gf


def test_nothing_from_outside_the_models_columns_leaves(tmp_path):
    (folder := tmp_path / "Secret folder").mkdir()
    body = "x,y,Secret,Secret\n1,2,a,b\n2,5,a,b\n3,5,a,b\n4,9,a,b\n10,21,Secret total,b\n"
    for name in "12":
        (folder / f"{name}.csv").write_text(f"Patient: Secret\n\n{body}\nSource: Secret\n")
    fit = gf.fit("y ~ x", folder / "*.csv")
    fit.save(tmp_path / "model.json")
    assert fit.n == 8 and "1.csv: Skipped 1 line above" in " ".join(fit.notes)
    for output in (
        (tmp_path / "model.json").read_bytes(),
        fit.report().encode(),
        pickle.dumps(fit),
    ):
        assert b"Secret" not in output
