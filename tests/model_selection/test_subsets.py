"""Best subsets, against R and against fitting every subset."""

from itertools import combinations

import numpy as np
import pytest
from command_line import as_json, goodfit, output_of

import goodfit as gf
from goodfit.model_selection.subsets import search_subsets

# From R: the least deviance(lm(reformulate(terms, "mpg"), mtcars)) over combn(predictors, k),
# with its r.squared, adj.r.squared and BIC.
MTCARS = [
    ("wt", 0.752832793658, 0.744593886780, 170.426636700),
    ("cyl wt", 0.830227393329, 0.818518937697, 161.873008682),
    ("wt qsec am", 0.849663556362, 0.833556080258, 161.448050383),
    ("hp wt qsec am", 0.857851019062, 0.836791910775, 163.121784018),
    ("disp hp wt qsec am", 0.863737676178, 0.837533383135, 165.234118653),
    ("disp hp drat wt qsec am", 0.866707845819, 0.834717728816, 167.994622158),
    ("disp hp drat wt qsec am gear", 0.868097637068, 0.829626114546, 171.124953486),
    ("disp hp drat wt qsec am gear carb", 0.868706368906, 0.823039018960, 174.442666972),
    ("disp hp drat wt qsec vs am gear carb", 0.868944833872, 0.815331356820, 177.850229321),
    ("cyl disp hp drat wt qsec vs am gear carb", 0.869015764478, 0.806642318991, 181.298641268),
]
CARS = f"mpg ~ {MTCARS[-1][0].replace(' ', ' + ')}"


def table(n=60, seed=0):
    rng = np.random.default_rng(seed)
    data = {name: rng.normal(size=n) for name in ("a", "b", "c", "x", "odd name")}
    data |= {
        "g": rng.choice(list("pqr"), n),
        "h": rng.permutation(np.resize(list("ABCDEFGHIJK"), n)),
    }
    data |= {"total": data["a"] + data["b"], "flat": np.full(n, 0.1), "w": rng.uniform(1, 9, n)}
    data["t"] = 1.7e9 + rng.uniform(0, 1e4, n)
    data["y"] = 20 + 2 * data["a"] * data["b"] + data["x"] + (data["g"] == "q") + rng.normal(size=n)
    return data


def numbered(X, y):
    return {f"x{at}": column for at, column in enumerate(X.T)} | {"y": y}


def respects_parts(chosen, every):
    sets = {term: set(term.split(":")) for term in every}
    return all(part in chosen for term in chosen for part in every if sets[part] < sets[term])


def test_mtcars_matches_r(shared):
    subsets = gf.best_subsets(CARS, shared / "casebook" / "mtcars.csv")
    for row, (terms, *measures) in zip(subsets.rows, MTCARS, strict=True):
        assert row.terms == tuple(terms.split())
        assert (row.r2, row.adj_r2, row.bic) == pytest.approx(measures, rel=1e-10)
    assert (subsets.search, subsets.best_n_terms) == ("exact", 3)
    assert list(subsets.best.coef) == ["(Intercept)", "wt", "qsec", "am"]
    by_adjusted = gf.best_subsets(CARS, shared / "casebook" / "mtcars.csv", criterion="adj_r2")
    assert by_adjusted.best_n_terms == 5


@pytest.mark.parametrize(
    ("fixed", "right", "options"),
    [
        ("y ~ ", "a*b*g + c", {}),
        ("y ~ ", "h + g + a + b + x + h:x", {}),
        ("y ~ ", "a + b + total + flat + x + c", {}),
        ("y ~ ", "poly(a, 3) + b + b^2 + `odd name` + x", {"weights": "w"}),
        ("y ~ ", "t + t^2 + a + x + t:x", {}),
        ("log(y) ~ ", "a*b + x + g", {"where": "c > -1", "exclude": [2, 3]}),
        ("y ~ offset(x) + ", "a*b + c + g", {}),
        ("y ~ 0 + ", "a + b + w + x", {}),
        ("y ~ 0 + ", "h + g + a + x", {}),
    ],
)
def test_each_row_is_the_best_of_every_subset_fitted(fixed, right, options):
    data = table()
    subsets = gf.best_subsets(fixed + right, data, **options)
    every = subsets.rows[-1].terms
    assert [row.n_terms for row in subsets.rows] == list(range(1, len(every) + 1))
    for row in subsets.rows:
        allowed = [c for c in combinations(every, row.n_terms) if respects_parts(c, every)]
        best = max(gf.fit(fixed + " + ".join(terms), data, **options).r2 for terms in allowed)
        own = gf.fit(row.model, data, **options)
        assert row.terms in allowed
        assert (row.r2, row.r2, row.adj_r2, row.aicc, row.bic) == pytest.approx(
            (best, own.r2, own.adj_r2, own.aicc, own.bic), rel=1e-8
        )
    assert subsets.best.bic == pytest.approx(min(row.bic for row in subsets.rows))


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_never_prune_the_best(seed):
    rng = np.random.default_rng(seed)
    n, count = (12, 25, 400)[seed % 3], 11
    X = rng.normal(size=(n, count))
    X = (X, X.cumsum(axis=1), X + 2 * rng.normal(size=(n, 1)), X @ X[:count].T @ X[:count])[
        seed % 4
    ]
    y = X.sum(axis=1) * (seed % 2 == 0) + rng.normal(size=n)
    rows = gf.best_subsets("y ~ .", numbered(X, y)).rows
    X, y = X - X.mean(axis=0), y - y.mean()
    assert len(rows) == min(count, n - 2)
    for row in rows:
        bases = np.linalg.qr(X.T[list(combinations(range(count), row.n_terms))].mT).Q
        assert row.r2 == pytest.approx(((y @ bases) ** 2).sum(axis=1).max() / (y @ y), rel=1e-9)


def test_a_term_keeps_the_one_that_its_contrasts_rest_on():
    data = table()
    for row in gf.best_subsets("y ~ x:g + x:h + a", data).rows:
        assert row.r2 == pytest.approx(gf.fit(row.model, data).r2)


def test_every_model_uses_the_rows_of_the_full_one():
    data = table()
    data["odd name"] = np.append(np.full(7, np.nan), data["c"][7:])
    subsets = gf.best_subsets("y ~ a*b + x + `odd name`", data, where="c < 9 | c > 9")
    assert "`odd name`" not in subsets.best.coef
    assert subsets.n == subsets.best.n == 53
    assert subsets.best.r2 == pytest.approx(subsets.rows[subsets.best_n_terms - 1].r2)


@pytest.mark.parametrize(("count", "search"), [(30, "exact"), (31, "stepwise"), (70, "stepwise")])
def test_the_search_says_what_it_was(count, search):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(3000, count))
    subsets = gf.best_subsets("y ~ .", numbered(X, X[:, 3] - X[:, 20] + rng.normal(size=3000)))
    assert (subsets.search, subsets.rows[1].model) == (search, "y ~ x3 + x20")
    assert len(subsets.rows) == count
    assert search in subsets.to_text().splitlines()[0]


def test_a_search_that_is_cut_short_is_not_called_exact():
    subsets = search_subsets(gf.fit("y ~ a*b*g + c + x", table())._solution, budget=0)
    assert not any(subset.exact for subset in subsets)
    assert all(respects_parts(subset.terms, subsets[-1].terms) for subset in subsets)


def test_the_smallest_exact_fit_is_best():
    data = table()
    subsets = gf.best_subsets("total ~ c + a + x + b", data)
    assert list(subsets.best.coef) == ["(Intercept)", "a", "b"]
    assert subsets.to_dict()["rows"][1]["bic"] is None


def test_a_redundant_term_is_not_chosen():
    assert gf.best_subsets("y ~ x + I(2*x) + flat", table()).best_n_terms == 1


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("y ~ x", {"curve": "exponential"}, "ordinary least squares"),
        ("y = p*x + q", {}, "ordinary least squares"),
        ("y ~ a + b", {"method": "robust"}, "ordinary least squares"),
        ("y ~ a + b", {"family": "gamma"}, "ordinary least squares"),
        ("y ~ a + b | g", {}, "ordinary least squares"),
        ("y ~ 1", {}, "no terms"),
        ("flat ~ a + b", {}, "constant"),
        ("y ~ a", {"exclude": range(3, 61)}, "more rows"),
        ("y ~ a + b", {"criterion": "BICC"}, "bic"),
        ("y ~ a + b", {"weight": "w"}, "weights"),
    ],
)
def test_refusals(model, options, words):
    with pytest.raises(gf.GoodfitError, match=words):
        gf.best_subsets(model, table(), **options)


def test_the_figure_draws_both_measures():
    subsets = gf.best_subsets("y ~ a*b + c + x + w", table())
    lines = {line.get_gid(): line for line in subsets.plot().axes[0].lines}
    for key in ("r2", "adj_r2"):
        assert list(lines[key].get_ydata()) == subsets.table[key].to_list()
    assert lines["peak"].get_ydata()[0] == subsets.table["adj_r2"].max()
    assert lines["best"].get_xdata()[0] == subsets.best_n_terms


def test_the_command(shared, tmp_path):
    command = ("subsets", shared / "casebook" / "mtcars.csv", CARS)
    assert as_json(*command, "--criterion", "adj_r2")["best_n_terms"] == 5
    assert as_json(*command, "--exclude", "1-2")["n"] == 30
    assert output_of(*command, "--format", "csv").startswith("model,n_terms,r2,adj_r2,aicc,bic\n")
    for style in ("text", "markdown", "latex", "html"):
        assert "wt + qsec + am" in output_of(*command, "--format", style)
    goodfit(*command, "--plot", tmp_path / "sizes.svg")
    assert "<svg" in (tmp_path / "sizes.svg").read_text(encoding="utf-8")
    goodfit(*command, "--plot", tmp_path / "sizes.doc", status=2)
