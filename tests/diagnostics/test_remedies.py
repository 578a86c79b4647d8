import csv
import json
import pickle
import shlex

import numpy as np
import pytest
from command_line import goodfit

import goodfit as gf


def table(n=120, seed=4):
    rng = np.random.default_rng(seed)
    x, z, e = rng.uniform(1, 10, n), rng.uniform(1, 10, n), rng.normal(size=n)
    return {"x": x, "z": z, "e": e, "s": rng.lognormal(0, 1.2, n), "k": rng.integers(0, 3, n)}


def with_y(make, **options):
    data = table(**options)
    return data | {"y": make(data), "g": np.array(["a", "b", "c"])[data["k"]]}


def counts(d):
    return np.random.default_rng(1).poisson(np.exp(0.35 * d["x"] - 0.5))


PLANTED = {
    "log of y": ("y ~ x", lambda d: np.exp(0.3 * d["x"] + d["e"] / 2), {"model": "log(y) ~ x"}),
    "log of x": ("y ~ s", lambda d: 4 * np.log(d["s"]) + d["e"], {"model": "y ~ log(s)"}),
    "power law": (
        "y ~ s",
        lambda d: d["s"] ** 0.7 * np.exp(d["e"] / 3),
        {"model": "log(y) ~ log(s)"},
    ),
    "square": (
        "y ~ x + z",
        lambda d: d["x"] - (d["z"] - 5) ** 2 + d["e"],
        {"model": "y ~ x + z + I(z^2)"},
    ),
    "slopes": (
        "y ~ x + g",
        lambda d: d["x"] * (d["k"] - 1) + d["e"],
        {"model": "y ~ x + g + x:g"},
    ),
    "spread": ("y ~ x", lambda d: d["e"] * (11 - d["x"]), {"errors": "HC3"}),
    "counts": ("y ~ x", counts, {"family": "poisson"}),
    "yes or no": ("y ~ x", lambda d: 1 * (d["x"] + 3 * d["e"] > 5), {"family": "binomial"}),
    "outliers": (
        "y ~ x",
        lambda d: d["x"] + d["e"] + 12 * np.isin(np.arange(120), [6, 40]),
        {"exclude": [7, 41]},
    ),
}


@pytest.mark.parametrize(("model", "make", "changes"), PLANTED.values(), ids=PLANTED)
def test_the_first_remedy_undoes_the_planted_fault(model, make, changes):
    data = with_y(make)
    fit = gf.fit(model, data)
    found = fit.check()
    assert found.verdict != "adequate"
    assert (found.remedies[0].changes, found.remedies[0].verdict) == (changes, "adequate")
    assert found.remedies[0].text in found.summary
    for remedy in found.remedies:
        assert remedy.fit.coef == fit.refit(**remedy.changes).coef == eval(remedy.command).coef
        assert remedy.verdict == remedy.fit.check().verdict
    json.dumps(found.to_dict(), allow_nan=False)
    assert pickle.loads(pickle.dumps(found)).to_text() == found.to_text()


@pytest.mark.parametrize(("model", "make", "changes"), PLANTED.values(), ids=PLANTED)
def test_improve_ends_adequate_with_every_row(model, make, changes):
    data = with_y(make)
    improvement = gf.fit(model, data).improve()
    assert (improvement.verdict, improvement.best.n) == ("adequate", 120)
    assert eval(improvement.command).coef == improvement.best.coef
    assert improvement.to_text().count("optimistic") == 1


def test_a_sound_model_is_left_alone():
    fit = gf.fit("y ~ x + g", with_y(lambda d: 5 + d["x"] + d["k"] + d["e"]))
    improvement = fit.improve()
    assert (fit.check().remedies, improvement.steps, improvement.notes) == ((), (), ())


def test_a_wave_gets_the_sine_from_the_menu_or_else_a_spline():
    data = with_y(lambda d: 4 * np.sin(1.5 * d["x"]) + d["e"])
    assert gf.fit("y ~ x", data).check().remedies[0].changes == {"curve": "sinusoidal"}
    model = gf.fit("y ~ x + z", data).check().remedies[0].changes["model"]
    assert model.startswith("y ~ z + ns(x, ")


def test_a_bend_that_rests_on_one_row_is_that_row():
    data = with_y(lambda d: 2 * d["x"] + d["e"], n=30)
    data["x"][4], data["y"][4] = 30, 10
    data["name"] = [f"site {number}" for number in range(1, 31)]
    found = gf.fit("y ~ x", data, id="name", exclude=[9]).check()
    assert [remedy.kind for remedy in found.remedies] == ["rows"]
    assert (found.cause, found.remedies[0].changes) == ("influence", {"exclude": [5, 9]})
    assert "5 is site 5" in found.summary and "the slope goes from" in found.summary


def test_a_remedy_is_found_on_a_sample_and_fitted_to_all_the_rows():
    data = with_y(lambda d: d["x"] ** 2 + d["e"], n=60_000)
    data = {name: column[np.argsort(data["x"])] for name, column in data.items()}
    (remedy,) = gf.fit("y ~ x", data, where="z > 2").check().remedies
    assert remedy.fit.n == (data["z"] > 2).sum()
    assert remedy.fit.coef["I(x^2)"] == pytest.approx(1, abs=0.01)


def test_predicted_r2_on_the_original_scale_by_hand():
    data = with_y(PLANTED["log of y"][1], n=40)
    x, y = data["x"], data["y"]
    smear = np.exp(np.log(y) - np.polyval(np.polyfit(x, np.log(y), 1), x)).mean()
    lines = [np.polyfit(np.delete(x, i), np.delete(np.log(y), i), 1) for i in range(40)]
    predicted = smear * np.exp([np.polyval(line, at) for line, at in zip(lines, x, strict=True)])
    expected = 1 - ((y - predicted) ** 2).sum() / ((y - y.mean()) ** 2).sum()
    start = gf.fit("log(y) ~ x", data).improve().path[0]
    assert start.predicted_r2 == pytest.approx(expected, rel=1e-6)


def panel():
    rng = np.random.default_rng(2)
    firm, year = np.repeat(np.arange(40), 6), np.tile(np.arange(2001, 2007), 40)
    x, shuffled = rng.normal(size=240), rng.permutation(240)
    y = x + rng.normal(size=40)[firm] + rng.normal(size=240)
    return {"firm": firm[shuffled], "year": year[shuffled], "x": x[shuffled], "y": y[shuffled]}


def test_tied_times_ask_for_the_cluster_and_clustered_errors_settle_it():
    fit = gf.fit("y ~ x", panel())
    tied = fit.check(order="year")
    assert tied.verdict == "doubtful" and "cluster" in tied.summary
    remedy = fit.check(order="year", cluster="firm").remedies[0]
    assert remedy.changes == {"errors": "cluster", "cluster": "firm"}
    assert remedy.fit.check()["independence"].status == "pass"
    assert not fit.refit(absorb="firm").check(cluster="firm")["independence"].flagged


def test_copied_records_are_not_pure_error():
    data = with_y(lambda d: d["k"] + d["e"], n=40)
    data["level"] = np.arange(40) // 2
    thrice = {name: np.tile(column, 3) for name, column in data.items()}
    assert not gf.fit("y ~ level", thrice).check()["lack_of_fit"].flagged


def test_a_replicated_factorial_is_not_overfitted():
    a, b, c = np.tile(np.indices((2, 2, 2)).reshape(3, -1), 2)
    data = {"a": a, "b": b, "c": c, "y": np.random.default_rng(0).normal(size=16)}
    found = gf.fit("y ~ a * b * c", data).check()
    assert not found["overfitting"].flagged and "predictors" not in found["r2"].message


def test_noise_terms_are_dropped_from_an_overfitted_model():
    rng = np.random.default_rng(8)
    data = {f"x{j}": rng.normal(size=20) for j in range(12)}
    found = gf.fit("y ~ .", data | {"y": 0.8 * data["x0"] + rng.normal(size=20)}).check()
    assert (found.cause, found.remedies[0].kind) == ("overfitting", "simplify")


def test_a_pass_never_denies_its_p():
    for seed in range(40):
        for check in gf.fit("y ~ x", with_y(lambda d: d["x"] + d["e"], seed=seed)).check().checks:
            if check.status == "pass" and check.p < 0.05 and check.name != "r2":
                said = f"{check.message} {check.brief}"
                assert not any(word in said for word in ("no curve", "look", "No ", "no outlier"))


def test_the_command_that_is_printed_runs(tmp_path):
    data, path = with_y(PLANTED["log of y"][1]), tmp_path / "my data.csv"
    rows = (f"{x};{y};p{n};1\n" for n, (x, y) in enumerate(zip(data["x"], data["y"], strict=True)))
    path.write_text("x;y;who;one\n" + "".join(rows))
    found = goodfit("improve", path, "--response", "y", "--separator", ";", "--where", "x > 2")
    assert "'who' (too many categories) and 'one' (constant)" in found.stderr
    _, *arguments = shlex.split(found.stdout.splitlines()[-1])
    assert arguments == ["fit", str(path), "log(y) ~ x", "--where", "x > 2", "--separator", ";"]
    assert "log(y)" in goodfit(*arguments).stdout


def test_the_casebook(shared):
    with (shared / "casebook/index.tsv").open(newline="") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    right = 0
    for case in cases:
        fit = gf.fit(case["model"], shared / f"casebook/{case['data']}.csv")
        asked = {key: case[key] or None for key in ("order", "cluster")}
        found, improvement = fit.check(**asked), fit.improve(**asked)
        if case["right"] == "sound":
            right += found.verdict == "adequate"
        elif found.remedies and found.remedies[0].kind in case["right"].split(","):
            right += {int(row) for row in case["rows"].split(",") if row} <= {
                *found.remedies[0].rows
            }
        path = improvement.path
        for step, before, after in zip(improvement.steps, path, path[1:], strict=False):
            is_exempt = step.kind in ("errors", "family", "rows")
            assert is_exempt or after.predicted_r2 >= before.predicted_r2
    assert right >= 0.9 * len(cases)


def test_sorting_is_no_dependence_and_a_pair_is_worth_a_look(shared):
    cats = gf.fit("Hwt ~ Bwt", shared / "casebook/cats.csv").check()
    assert not cats["independence"].flagged
    duncan = gf.fit("prestige ~ income + education", shared / "casebook/Duncan.csv").check()
    assert (duncan["influence"].status, duncan["influence"].rows) == ("unclear", (6, 16))
    assert "Worth a look" in duncan.summary


def test_a_long_list_of_rows_counts_them_all():
    data = with_y(lambda d: d["x"] + d["e"] / 2 + 15 * (np.arange(120) % 6 == 0))
    change = gf.fit("y ~ x", data).improve().path[1].change
    assert change.endswith("rows 1, 7, 13, 19, 25, 31, 37, 43, 49, 55, 61, 67 and 8 more")
