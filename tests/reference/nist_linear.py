"""Reads NIST's linear and ANOVA files, and counts correct digits."""

import math
import re
from fractions import Fraction

import numpy as np

import goodfit as gf

LINEAR_MODELS = {
    "Norris": "y ~ x1",
    "Pontius": "y ~ x1 + I(x1^2)",
    "NoInt1": "y ~ 0 + x1",
    "NoInt2": "y ~ 0 + x1",
    "Filip": "y ~ poly(x1, 10, raw=TRUE)",
    "Longley": "y ~ .",
    **{f"Wampler{k}": "y ~ poly(x1, 5, raw=TRUE)" for k in range(1, 6)},
}
ANOVA_SETS = ["SiRstv", "AtmWtAg", *(f"SmLs0{k}" for k in range(1, 10))]


def digits(found, certified):
    """For the worst entry, at most the 15 that NIST gives."""
    found, certified = np.atleast_1d(found), np.atleast_1d(certified)
    error = np.max(np.abs(found - certified) / np.where(certified == 0, 1, np.abs(certified)))
    return -math.log10(max(error, 1e-15))


def _read(path):
    lines = path.read_text().splitlines()
    return "\n".join(lines[:60]), np.loadtxt(lines[60:])


def _stated(label, header):
    return float(re.search(rf"{label}\s+(-?[\d.]\S*)", header)[1])


def certified_terms(text):
    """A row for each coefficient: its estimate and its standard error."""
    return np.array(re.findall(r"^\s*B\d+\s+(\S+)\s+(\S+)\s*$", text, re.M), dtype=float)


def linear_digits(shared, name):
    """Correct digits in the estimates, standard errors, RSE and R²."""
    header, table = _read(shared / "nist" / "linear" / f"{name}.dat")
    certified = certified_terms(header)
    data = {"y": table[:, 0]} | {f"x{k}": table[:, k] for k in range(1, table.shape[1])}
    fit = gf.fit(LINEAR_MODELS[name], data)
    return (
        digits(fit.coefficients["estimate"].to_numpy(), certified[:, 0]),
        digits(fit.coefficients["std_error"].to_numpy(), certified[:, 1]),
        digits(fit.rse, _stated("Standard Deviation", header)),
        digits(fit.r2_uncentered if "NoInt" in name else fit.r2, _stated("R-Squared", header)),
    )


def anova_digits(shared, name):
    """Correct digits in the sums of squares, F and R²: ours, and exact arithmetic's on doubles."""
    header, table = _read(shared / "nist" / "anova" / f"{name}.dat")
    between, within = (
        re.search(rf"^{row} \w+\s+(.*)$", header, re.M)[1].split() for row in ("Between", "Within")
    )
    certified = [*map(float, (between[1], within[1], between[3])), _stated("R-Squared", header)]
    groups, y = table.T
    fit = gf.fit("y ~ factor(g)", {"g": groups, "y": y})
    model, residuals = fit.anova().rows

    def squares(values):
        exact = [Fraction(value) for value in values]
        return sum(value * value for value in exact) - sum(exact) ** 2 / len(exact)

    total, inside = squares(y), sum(squares(y[groups == g]) for g in set(groups))
    f = (total - inside) / int(between[0]) / (inside / int(within[0]))
    best = [float(value) for value in (total - inside, inside, f, 1 - inside / total)]
    return digits([model.ss, residuals.ss, model.f, fit.r2], certified), digits(best, certified)
