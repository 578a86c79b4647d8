import goodfit as gf


def test_one_heading_need_not_be_text():
    fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])
    assert gf.compare(fit, names=2024).models[0].name == "2024"
