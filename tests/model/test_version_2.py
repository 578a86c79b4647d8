"""The files in version_2/ were written by version 2 of the format. They are never rewritten."""

from pathlib import Path

import pytest

import goodfit as gf

# A coefficient with its error, and a prediction, from the R call above each.
CASES = {
    # lm(mpg ~ factor(cyl) + ns(wt, 2), mtcars)
    "spline": ("ns(wt, 2)2", -9.27118467459, 2.22949707295, {"cyl": 6, "wt": 3}, 20.1502092777),
    # glm(count ~ spray, poisson, InsectSprays)
    "glm": ("sprayC", -1.940179474346, 0.213885778949, {"spray": "A"}, 14.5),
    # lm(mpg ~ factor(am) + wt, mtcars), with vcovCL(cluster = ~carb)
    "clustered": ("wt", -5.3528114468, 0.939247189239, {"am": 1, "wt": 3}, 21.2395017501),
    # lm(mpg ~ factor(am) + wt + factor(cyl), mtcars)
    "absorbed": ("wt", -3.149597781, 0.908049517, {"am": 1, "wt": 3, "cyl": 6}, 20.1975832372),
    # lmrob(weight ~ group, PlantGrowth)
    "robust": ("grouptrt1", -0.435736452732, 0.323856523357, {"group": "ctrl"}, 5.019681277425),
    # nls(rate ~ V[state] * conc / (K + conc), Puromycin)
    "curve": ("Km", 0.0579718326, 0.0059101758, {"conc": 0.5, "state": "untreated"}, 149.2943613),
}


def load(name):
    return gf.load(Path(__file__).parent / "version_2" / f"{name}.json")


@pytest.mark.parametrize("name", CASES)
def test_it_opens_and_can_be_saved_again(name, tmp_path):
    term, estimate, error, new, predicted = CASES[name]
    load(name).save(tmp_path / "again.json")
    for fit in (load(name), gf.load(tmp_path / "again.json")):
        row = fit.coefficients.filter(term=term).row(0)
        assert row[1:3] == pytest.approx((estimate, error), rel=1e-6)
        assert fit.predict(new)["predicted"][0] == pytest.approx(predicted, rel=1e-7)
