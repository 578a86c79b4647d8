"""A file of new rows is read as the fitted data was."""

import pickle

import goodfit as gf


def test_new_data_is_read_as_the_fitted_data_was(tmp_path):
    rows = ["3.1;clay;0,5;1", "3.10;clay;1,5;5", "3.1;sand;2;4", "3.10;CLAY;3;9", "3.1;sand;-9;0"]
    (tmp_path / "d.csv").write_text("\n".join(["v;soil;x;y", *rows, "3.10;sand;4;12"]))
    (tmp_path / "new.csv").write_text("v,soil,x\n3.10,CLAY,1.250\n3.1,sand,-9\n")
    fit = gf.fit("y ~ v + soil + x", gf.read(tmp_path / "d.csv", as_text="v", missing=-9))
    expected = fit.predict({"v": "3.10", "soil": "clay", "x": 1250})["predicted"][0]
    fit.save(tmp_path / "model.json")
    for each in (fit, gf.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fit))):
        assert each.predict(tmp_path / "new.csv")["predicted"].to_list() == [expected, None]
