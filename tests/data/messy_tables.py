"""Seeded tables whose columns change their spelling part of the way down."""

import random
import re
from itertools import pairwise

from data.tables import values

from goodfit.errors import GoodfitError, RowError

# For each kind of column: what its early rows hold, and what may turn up later.
WHOLE = ["950", "7", "12", "0", "640", ""]
COLUMNS = [
    (WHOLE, ["1.014", "1.000.610", "7,5", "1.234", "1,234", "2.5", "1.120", "1,234.5", "4o"]),
    (WHOLE, ["$5", "€6", "5%", "3k", "-9999", "NA", "(4)", "22.7*", "1152921504606846977"]),
    (["1.234", "2.500", "3"], ["850", "0,5", "0.5", "1.234,5", "?"]),
    (["1,234", "12"], ["0,5", "1,234.5", "1,234,567", "$2,000"]),
    (["1.5", "2.25", "14.2"], ["-9999", "999", "3,5", "1.234", "1e3", "inf", "nan", " 4 "]),
    (["5%", "6%", "0"], ["0.06", "7,5%", "$1"]),
    (["02/01/2020", "03/04/2020", ""], ["25/01/2020", "01/25/2020", "2020-05-06", "soon"]),
    (["24-01-05", "24-02-05"], ["99-01-05", "24-01-45", "05-01-2024"]),
    (["12:10", "20:30"], ["59:30", "1:02:10", "1:00 PM", "13:00:05", "2:03.5"]),
    (["2020-01-01 10:00:00"], ["2020-01-02", "2020-01-01T10:00:00+02:00", "13/01/2020 10:00"]),
    (["clay", "sand", "NA"], ["CLAY", "clay.", "Sand", "aBc", "7"]),
    (["EU", "APAC"], ["NA", "Other", "eu"]),
    (["", "NA"], ["3", "word", "2020-01-01", "1,5"]),
]


def messy_table(seed):
    """The lines of a table, without their ends. The first is the header."""
    rng = random.Random(seed)
    size, separator = rng.randint(70, 260), rng.choice(";\t")
    columns = [[str(row) for row in range(size)]]
    for early, late in rng.sample(COLUMNS, 2):
        cells = rng.choices(early, k=size)
        for cell in rng.sample(late, rng.randint(0, 3)):
            start = rng.randrange(size)
            for row in range(start, min(start + rng.choice([1, 1, 80]), size)):
                cells[row] = cell
        columns.append(cells)
    return [separator.join(row) for row in [("n", "a", "b"), *zip(*columns, strict=True)]]


def write_parts(folder, lines, seed):
    """Cuts the table into files that each repeat the header, and gives their pattern."""
    rng = random.Random(seed)
    cuts = [1, *sorted(rng.sample(range(2, len(lines)), rng.randint(1, 3))), len(lines)]
    folder.mkdir()
    for index, (start, stop) in enumerate(pairwise(cuts)):
        text = "\n".join([lines[0], *lines[start:stop], ""])
        (folder / f"part{index}.csv").write_text(text, encoding="utf-8")
    return folder / "part*.csv"


def outcome(open_table, names):
    """The values, or the error without the file and line that it is in."""
    try:
        return values(open_table(), *names)
    except RowError as error:
        return error.problem, error.row, error.remedy
    except GoodfitError as error:
        return re.sub(r"^In '.*?': ", "", str(error))
