"""The numbers in R² worked by hand."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.record import Record
from goodfit.results.summary import ModelKind


@dataclass(frozen=True, slots=True)
class WorkedRow:
    """One line of the worked table. The squares are multiplied by the weight.

    Attributes
    ----------
    row : int
        Its position in the table, from 1.
    x : tuple[float | str, ...]
        A value for each predictor.
    weight : float
        1 in an unweighted fit.
    observed, fitted, residual : float
        y, ŷ and y − ŷ.
    ss_res, ss_tot, ss_reg : float
        (y − ŷ)², (y − ȳ)² and (ŷ − ȳ)².

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> fit = gf.fit("y ~ x", data)
    >>> row = fit.explain().rows[1]
    >>> row.row, round(row.fitted, 2), round(row.ss_res, 2)
    (2, 2.2, 0.64)
    """

    row: int
    x: tuple[float | str, ...]
    weight: float
    observed: float
    fitted: float
    residual: float
    ss_res: float
    ss_tot: float
    ss_reg: float


@dataclass(frozen=True, slots=True)
class Totals:
    """Weighted sums over every row, shown or not.

    Attributes
    ----------
    weight : float
        Σw, which is n in an unweighted fit.
    observed, fitted, residual : float
        Σwy, Σwŷ and Σw(y − ŷ).

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> fit = gf.fit("y ~ x", data)
    >>> round(fit.explain().totals.observed, 6)
    11.0
    """

    weight: float
    observed: float
    fitted: float
    residual: float


@dataclass(frozen=True, slots=True)
class LineWorking:
    """A least-squares line from x̄, ȳ, sx, sy and r. Means and sums are weighted.

    Attributes
    ----------
    term : str
        What x stands for.
    sum_x, mean_x : float
        Σwx and x̄.
    squares, products : tuple[float, ...]
        w(x − x̄)² and w(x − x̄)(y − ȳ), for each row of the table.
    sxx, sxy : float
        Their sums over every row.
    sd_x, sd_y : float
        sx and sy, with n − 1 as the divisor.
    slope, intercept : float
        r·sy/sx, and ȳ − slope·x̄.

    Examples
    --------
    >>> import goodfit as gf
    >>> line = gf.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).explain().line
    >>> round(line.sxy, 6), round(line.sxx, 6), round(line.slope, 6)
    (5.5, 5.0, 1.1)
    """

    term: str
    sum_x: float
    mean_x: float
    squares: tuple[float, ...]
    products: tuple[float, ...]
    sxx: float
    sxy: float
    sd_x: float
    sd_y: float
    slope: float
    intercept: float


@dataclass(frozen=True, repr=False)
class Explanation(Record):
    """R² worked by hand, from `Fit.explain`. What is undefined is NaN.

    Attributes
    ----------
    model, response, equation : str
        The model's text, its left side, and the fitted equation.
    kind : ModelKind
        Whether it is a formula, a named curve or an equation.
    predictors : tuple[str, ...]
        The columns whose values are in each row's `x`.
    weighted : bool
        Whether the fit has weights.
    is_line : bool
        Whether it is a least-squares line, so that `r` has the slope's sign.
    rows : tuple[WorkedRow, ...]
        The first and last rows of the table.
    n_hidden : int
        The number of rows left out between them.
    totals : Totals
        Sums over every row.
    n, n_coefficients : int
        Rows used, and coefficients fitted.
    df_total, df_resid : int
        n − 1, and n − `n_coefficients`.
    mean : float
        ȳ, the weighted mean of the response.
    ss_res, ss_tot, ss_reg : float
        The residual, total and regression sums of squares.
    cross : float
        SStot − SSreg − SSres, which is 2Σ(y − ŷ)(ŷ − ȳ).
    unexplained, explained : float
        SSres/SStot and SSreg/SStot. The second equals `r2` when `cross` is 0.
    why_unequal : str
        Why `cross` is not 0, or else empty.
    r2, adj_r2 : float
        R² and adjusted R².
    rse : float
        Residual standard error.
    r : float
        The correlation for a line, and otherwise the multiple correlation.
    r2_uncentered : float
        R² about 0, for a fit through the origin.
    r2_log : float
        R² on the scale of ln y, for a log fit.
    line : LineWorking or None
        The slope and the intercept by hand, for a least-squares line.
    notes : tuple[str, ...]
        What was assumed or dropped, and why a value is undefined.

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> fit = gf.fit("y ~ x", data)
    >>> work = fit.explain()
    >>> round(work.ss_res, 2), round(work.ss_tot, 2), work.cross
    (2.7, 8.75, 0.0)
    """

    model: str
    kind: ModelKind
    response: str
    predictors: tuple[str, ...]
    equation: str
    weighted: bool
    is_line: bool
    rows: tuple[WorkedRow, ...]
    n_hidden: int
    totals: Totals
    n: int
    n_coefficients: int
    df_total: int
    df_resid: int
    mean: float
    ss_res: float
    ss_tot: float
    ss_reg: float
    cross: float
    unexplained: float
    explained: float
    why_unequal: str
    r2: float
    r: float
    rse: float
    adj_r2: float
    r2_uncentered: float
    r2_log: float
    line: LineWorking | None
    notes: tuple[str, ...]
