"""Numbers, dates and words, as people write them."""

import math

import pytest
from data.tables import notes, upload, values

from goodfit.errors import GoodfitError, RowError

JAN_31_2024 = 54 * 365 + 13 + 30  # 54 years, 13 of them leap years, and 30 days


def column(*cells, **options):
    return upload("n\tx\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells)), **options)


@pytest.mark.parametrize(
    ("cells", "expected", "said"),
    [
        (["1.", ".5", "+1e3", "2.5D-1"], [1, 0.5, 1000, 0.25], ""),
        (["1,5", "2", "1,234"], [1.5, 2, 1.234], "comma was read as the decimal"),
        (["1,234.5", "2,000"], [1234.5, 2000], "separating thousands"),
        (["1,234", "1,234,567"], [1234, 1234567], "separating thousands"),
        (["1.234,5", "2.000"], [1234.5, 2000], "separating thousands"),
        (["1\u00a0234,5", "12 345"], [1234.5, 12345], "decimal mark"),
        (["1'234.5", "12,34,567"], [1234.5, 1234567], "thousands"),
        (["0,123", "1,234"], [0.123, 1.234], "decimal mark"),
        (["1,234E+03", "2"], [1234, 2], "decimal mark"),
        (["$1,200", "-$3", "($4)"], [1200, -3, -4], "brackets"),
        ([" $1,200.00 ", " $(4.00)", "(5.00) $"], [1200, -4, -5], "brackets"),
        ([" $3.00 ", " $-   "], [3, 0], "'$-' was read as 0"),
        (["3,50 €", " -   € "], [3.5, 0], "was read as 0"),
        (["10-", "30"], [-10, 30], "'10-' was read as -10"),
        (["0", "3k", "4k", "5k"], [0, 3, 4, 5], "no scaling"),
        (["20240131", "20240201"], [20240131, 20240201], "If they are dates"),
        (["1970-02", "1970-03"], [31, 59], "'1970-02' was read as a month's first day"),
        (["12,50 €", "3 €"], [12.5, 3], "€"),
        (["12%", "0.5 %"], [12, 0.5], "no scaling"),
        (["\u22121.5", "2-", "１２"], [-1.5, -2, 12], ""),
        (["5 kg", "6.5 kg", "7kg"], [5, 6.5, 7], "kg"),
        ([" 1 ", "inf"], [1, math.inf], ""),
        (["TRUE", "false", ""], [1, 0, None], ""),
        (["0:30", "13:00:05", "1:00 PM"], [1800, 46805, 46800], "seconds"),
    ],
)
def test_numbers(cells, expected, said):
    source = column(*cells)
    assert values(source)["x"] == expected
    assert said in notes(source)


@pytest.mark.parametrize("mark", ["NA", "?", ".", "-", "***", "#N/A", "n/a", "NaN", "#DIV/0!"])
def test_marks_for_missing(mark):
    source = column(mark, mark, "1.5")
    assert values(source)["x"] == [None, None, 1.5]
    assert f"'{mark}' was read as missing" in notes(source)


def test_a_mark_of_ones_own():
    source = column("-999", "-999.0", "bdl", "2", missing=("-999", "bdl"))
    assert values(source)["x"] == [None, None, None, 2]


@pytest.mark.parametrize("typo", ["1O", "2..5", "about 3", "10²", "<0.5", "1_000", "3,5", "4 g"])
def test_a_typo_is_an_error_with_its_line(typo):
    with pytest.raises(RowError, match=r"row 3 \(line 4\)") as caught:
        values(column("1.5", "2.5", typo, "4.5"))
    assert f"'{typo}'" in str(caught.value)


def test_two_currencies_are_not_added_up():
    with pytest.raises(RowError, match="€3"):
        values(column("$1", "$2", "€3"))


def test_two_scales_are_not_added_up():
    with pytest.raises(RowError, match=r"numbers in k, but also '900' in row 2"):
        values(column("3k", "900", "4k", "5k"))


def test_numbers_outnumbered_by_words_are_pointed_out():
    cells = ("<0.5", "<0.5", "<0.5", "4", "7")
    assert "such as '<0.5', so '4' is a level" in notes(column(*cells))
    assert not notes(column(*cells, as_text=("X",)))


def test_a_bad_column_does_no_harm_unless_it_is_used():
    assert values(column("1", "oops", "3"), "n") == {"n": [0, 1, 2]}


def test_an_ambiguous_comma_needs_evidence_or_the_option():
    with pytest.raises(GoodfitError, match=r"'1,234'.*ambiguous.*decimal="):
        values(column("950", "1,234"))
    assert values(column("1,234", decimal="."))["x"] == [1234]
    assert values(column("1,234", decimal=","))["x"] == [1.234]
    assert values(upload("x;y\n1,234;0,5\n"))["x"] == [1.234]
    assert values(upload("x;y\n1,234;0.5\n"))["x"] == [1234]


def test_an_ambiguous_point_follows_the_other_columns_and_says_so():
    german, quoted = upload("x;y\n1.234;0,5\n"), upload('x,y\n1.234,"0,5"\n')
    assert (values(german)["x"], values(quoted)["x"]) == ([1234], [1.234])
    assert "'1.234' is 1234" in notes(german)


@pytest.mark.parametrize(
    "date",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "31.1.24"),
        *("31 Jan 2024", "31-Jan-24", "January 31, 2024", "Wed, 31st January 2024", "31JAN2024"),
    ],
)
def test_dates(date):
    source = column(date)
    assert source.column_type("x").kind == "date"
    assert values(source)["x"] == [JAN_31_2024]


@pytest.mark.parametrize("month", ["2024-01", "Jan 2024", "01/2024"])
def test_a_month_is_its_first_day(month):
    assert values(column(month))["x"] == [JAN_31_2024 - 30]


@pytest.mark.parametrize(
    "moment", ["2024-01-31 13:30", "2024-01-31T15:30:00+02:00", "1/31/2024 1:30:00 PM"]
)
def test_dates_with_times(moment):
    source = column(moment)
    assert source.column_type("x").kind == "datetime"
    assert values(source)["x"] == [JAN_31_2024 * 86400 + 13.5 * 3600]


def test_an_ambiguous_date_needs_evidence_or_the_option():
    with pytest.raises(GoodfitError, match=r"03/02/2024.*ambiguous.*dates='dmy'"):
        values(column("03/02/2024"))
    assert values(column("03/02/2024", dates="dmy"))["x"] == [JAN_31_2024 + 3]
    assert values(column("03/02/2024", dates="mdy"))["x"] == [JAN_31_2024 + 31]
    assert values(column("03/02/2024", "31/01/2024"))["x"] == [JAN_31_2024 + 3, JAN_31_2024]


@pytest.mark.parametrize("wrong", ["01/31/2024", "30/02/2024", "soon"])
def test_a_date_that_does_not_fit_the_others(wrong):
    with pytest.raises(RowError, match=f"{wrong}.*line 4"):
        values(column("31/01/2024", "30/01/2024", wrong))


def test_among_words_only_a_blank_and_na_are_missing():
    cells = ["None", "NA", "", " low ", "?", "null"]
    assert values(column(*cells))["x"] == ["None", None, None, "low", "?", "null"]
    kept = values(column(*cells, missing_as_level=True))["x"]
    assert kept == ["None", "NA", "(blank)", "low", "?", "null"]


@pytest.mark.parametrize(
    "cells", [["1st", "2nd", "3rd"], ["1A", "1B", "2A", "2B"], ["a", "b", "1"]]
)
def test_labels_with_digits_stay_words(cells):
    assert values(column(*cells))["x"] == cells


def test_as_text_makes_categories_of_anything():
    assert values(column("1", "02", "3+", as_text=("X",)))["x"] == ["1", "02", "3+"]


def test_levels_that_differ_only_in_encoding_or_case():
    source = column("Z\u00fcrich", "Zu\u0308rich", "z\u00fcrich")
    assert values(source)["x"] == ["Zürich"] * 3
    assert "'zürich' was read as 'Zürich'" in notes(source)
