"""What a graphing calculator shows for a fit."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.record import Record


@dataclass(frozen=True, repr=False)
class CalculatorScreen(Record):
    """A calculator's answer, from a fit made with `calculator=True`.

    Attributes
    ----------
    form : str
        The curve in its letters. If they are about an origin, it is the fitted equation.
    letters : dict[str, float]
        The coefficients, as a calculator names them: a line's slope is "a".
    statistics : dict[str, float]
        As on a TI-84: "r²" and "r" for a line, a logarithm, an exponential and a power, the last
        two from ln y; "R²" for a polynomial; and none for the rest.
    notes : tuple[str, ...]
        How the table was read, which rows were left out, and whether the fit failed.

    Examples
    --------
    >>> import goodfit as gf
    >>> screen = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5], calculator=True).screen
    >>> screen.form, round(screen.statistics["r"], 6)
    ('y = a*x + b', 0.831522)
    """

    form: str
    letters: dict[str, float]
    statistics: dict[str, float]
    notes: tuple[str, ...]
