"""A joint test: the hypothesis, and one row of statistics."""

from __future__ import annotations

import math

from goodfit.render import r_numbers as r
from goodfit.render.document import Document, DocumentTable, Heading, Lines, Notes, TableColumn
from goodfit.render.numbers import number_column, text_column
from goodfit.results.joint_test import JointTest


def present_joint_test(test: JointTest) -> Document:
    known = math.isinf(test.df_denominator)
    denominator = number_column("Res. Df", [test.df_denominator], "df_denominator", digits=12)
    columns = [
        text_column("equations", ["; ".join(test.equations)])._replace(only="data"),
        *(
            [number_column("χ²", [test.f * test.df], blank="NA")._replace(only="display")]
            if known
            else []
        ),
        number_column("F", [test.f], "f", blank="NA")._replace(only="data" if known else None),
        number_column("Df", [test.df], "df"),
        denominator._replace(only="data" if known else None),
        TableColumn("Pr(>χ²)" if known else "Pr(>F)", r.format_p([test.p], 4), [test.p], key="p"),
    ]
    return [
        Heading(f"Wald test, with {test.errors} standard errors"),
        Lines(test.equations),
        DocumentTable(columns),
        Notes(test.notes),
    ]
