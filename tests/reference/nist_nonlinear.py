"""NIST's nonlinear sets: each file's data, starts and certified values, and its model."""

import math
import re
from typing import NamedTuple

import numpy as np

import goodfit as gf

_CHWIRUT = "y = exp(-b1*x)/(b2 + b3*x)"
_GAUSS = "y = b1*exp(-b2*x) + b3*exp(-(x - b4)^2/b5^2) + b6*exp(-(x - b7)^2/b8^2)"
_LANCZOS = "y = b1*exp(-b2*x) + b3*exp(-b4*x) + b5*exp(-b6*x)"
_CUBICS = "y = (b1 + b2*x + b3*x^2 + b4*x^3)/(1 + b5*x + b6*x^2 + b7*x^3)"
MODELS = {
    "Bennett5": "y = b1*(b2 + x)^(-1/b3)",
    "BoxBOD": "y = b1*(1 - exp(-b2*x))",
    "Chwirut1": _CHWIRUT,
    "Chwirut2": _CHWIRUT,
    "DanWood": "y = b1*x**b2",
    "ENSO": "y = b1 + b2*cos(2*pi*x/12) + b3*sin(2*pi*x/12) + b5*cos(2*pi*x/b4)"
    " + b6*sin(2*pi*x/b4) + b8*cos(2*pi*x/b7) + b9*sin(2*pi*x/b7)",
    "Eckerle4": "y = (b1/b2)*exp(-0.5*((x - b3)/b2)^2)",
    "Gauss1": _GAUSS,
    "Gauss2": _GAUSS,
    "Gauss3": _GAUSS,
    "Hahn1": _CUBICS,
    "Kirby2": "y = (b1 + b2*x + b3*x^2)/(1 + b4*x + b5*x^2)",
    "Lanczos1": _LANCZOS,
    "Lanczos2": _LANCZOS,
    "Lanczos3": _LANCZOS,
    "MGH09": "y = b1*(x^2 + x*b2)/(x^2 + x*b3 + b4)",
    "MGH10": "y = b1*exp(b2/(x + b3))",
    "MGH17": "y = b1 + b2*exp(-x*b4) + b3*exp(-x*b5)",
    "Misra1a": "y = b1*(1 - exp(-b2*x))",
    "Misra1b": "y = b1*(1 - (1 + b2*x/2)^(-2))",
    "Misra1c": "y = b1*(1 - (1 + 2*b2*x)^(-.5))",
    "Misra1d": "y = b1*b2*x*((1 + b2*x)^(-1))",
    "Nelson": "log(y) = b1 - b2*x1*exp(-b3*x2)",
    "Rat42": "y = b1/(1 + exp(b2 - b3*x))",
    "Rat43": "y = b1/((1 + exp(b2 - b3*x))^(1/b4))",
    "Roszman1": "y = b1 - b2*x - arctan(b3/(x - b4))/pi",
    "Thurber": _CUBICS,
}
CERTIFIED_DIGITS = 11


class Problem(NamedTuple):
    model: str
    data: dict
    starts: tuple[dict, dict]
    estimates: dict
    errors: dict
    ss_res: float

    def fit(self, start=None):
        """From NIST's first or second start, or from none."""
        return gf.fit(self.model, self.data, start=start and self.starts[start - 1])

    def digits(self, fit):
        """Correct in the worst estimate, and in the worst standard error."""
        errors = {row.term: row.std_error for row in fit.estimates.coefficients}
        return _digits(fit.coef, self.estimates), _digits(errors, self.errors)

    def reached(self, fit):
        # Lanczos1's residuals are near the rounding of its data, which leaves 3 digits.
        return fit.converged and math.isclose(fit.ss_res, self.ss_res, rel_tol=1e-6, abs_tol=1e-27)


def problem(folder, name):
    text = (folder / f"{name}.dat").read_text(encoding="ascii")
    rows = {b: list(map(float, v.split())) for b, v in re.findall(r"(?m)^ *(b\d) =(.*)$", text)}
    first, second, estimates, errors = ({b: row[at] for b, row in rows.items()} for at in range(4))
    names, *lines = text.rpartition("Data:")[2].splitlines()
    data = dict(zip(names.split(), np.loadtxt(lines).T, strict=True))
    ss_res = float(re.search(r"Residual Sum of Squares:(.*)", text)[1])
    return Problem(MODELS[name], data, (first, second), estimates, errors, ss_res)


def _digits(found, certified):
    worst = np.max([abs(found[name] / value - 1) for name, value in certified.items()])
    return 0.0 if np.isnan(worst) else -math.log10(max(worst, 10.0**-CERTIFIED_DIGITS))
