"""One of each kind of result, from a table in which one name is the caller's choice."""

import csv

import goodfit as gf
from goodfit.formula.syntax import quoted

X = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
Y = [2.1, 4.3, 5.8, 8.4, 9.7, 12.6, 13.9, 16.2, 18.4, 19.6, 22.3, 23.8]


def table(name):
    """`name` is a column, and a level of `g`."""
    return {name: X, "y": Y, "g": ["!", name, "zz"] * 4}


def written(name, path):
    columns = table(name)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def results(name, path):
    data, column = table(name), quoted(name)
    fit, turned = gf.fit(f"y ~ {column} + g", data), gf.fit(f"{column} ~ y", data)
    return {
        "fit": fit,
        "estimates": turned.estimates,
        "summary": fit.summary(),
        "anova": fit.anova(),
        "test": fit.test(f"{column} = 1"),
        "means": fit.means("g"),
        "check": turned.check(),
        "remedies": gf.fit(f"I(y^3) ~ {column}", data).check(),
        "improve": gf.fit(f"I(y^3) ~ {column}", data).improve(),
        "subsets": gf.best_subsets(f"y ~ {column} + g", data),
        "explain": fit.explain(),
        "compare": gf.compare(gf.fit(f"y ~ {column}", data), fit),
        "paper": gf.compare(fit, turned, labels={"y": name}, names=[name, "b"]),
        "ranking": gf.rank_curves(f"y ~ {column}", data),
        "calculator": gf.rank_curves(f"y ~ {column}", data, calculator=True),
        "screen": gf.fit(f"y ~ {column}", data | {name: [None, *X[1:]]}, calculator=True).screen,
        "score": gf.score(name, "y", data),
        "scores": gf.score("y", name, data, by="g"),
        "table": gf.read(written(name, path)),
    }
