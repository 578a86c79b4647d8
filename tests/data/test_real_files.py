"""Real files that are easy to misread."""

import pytest

import goodfit as gf


@pytest.mark.parametrize(
    ("file", "model", "options", "n", "r2"),
    [
        ("row_names.txt", "resp ~ .", {}, 12, 0.150068),
        ("row_names_short_header.tsv", "price ~ .", {}, 8, 0.546489),
        ("total_row.csv", "sales ~ ads", {}, 5, 0.09),
        ("mean_and_sd_rows.csv", "y ~ x", {}, 4, 1),
        ("missing_code.csv", "temp ~ elev", {"missing": [-9999]}, 7, 0.999598),
        ("comments.txt", "y ~ x", {}, 4, 0.998324),
        ("title_and_unit_names.txt", "cm ~ days", {}, 4, 0.997506),
        ("logger_header.dat", "Flux ~ Temp", {}, 5, 0.963709),
        ("label_row.csv", "after ~ before", {}, 5, 0.998559),
        ("flags.txt", "high ~ year", {}, 5, 0.800989),
        ("two_tables.csv", "Fund ~ Market", {"table": 2}, 2, 1),
        ("cp1250.csv", "výška ~ věk", {}, 4, 0.995675),
    ],
)
def test_read_right(shared, file, model, options, n, r2):
    fit = gf.fit(model, gf.read(shared / "reported" / file, **options))
    assert (fit.n, fit.r2) == (n, pytest.approx(r2, abs=5e-7))


def test_other_code_pages_and_minutes(shared):
    assert gf.read(shared / "reported/shift_jis.csv").names[0] == "都道府県"
    assert gf.fit(None, shared / "reported/race_times.csv").coef["age"] == pytest.approx(22.9)
