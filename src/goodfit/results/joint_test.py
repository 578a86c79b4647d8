"""A joint test of equations in the coefficients."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.record import Record


@dataclass(frozen=True, repr=False)
class JointTest(Record):
    """A Wald test that some equations all hold, from `Fit.test`.

    Attributes
    ----------
    equations : tuple[str, ...]
        The hypothesis.
    f : float
        The F statistic. Wald's χ² is `f * df`.
    df : int
        How many of the equations are independent.
    df_denominator : float
        The errors' degrees of freedom. It is infinite where the fit uses z, and `p` is then χ²'s.
    p : float
        The p value.
    errors : str
        The kind of standard errors.
    notes : tuple[str, ...]
        Which equations the others imply, and why a value is undefined.

    Examples
    --------
    >>> import goodfit as gf
    >>> test = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).test("x = 1", "(Intercept) = 0")
    >>> round(test.f, 4), test.df
    (0.1111, 2)
    """

    equations: tuple[str, ...]
    f: float
    df: int
    df_denominator: float
    p: float
    errors: str
    notes: tuple[str, ...]
