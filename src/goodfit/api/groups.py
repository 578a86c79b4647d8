"""`fit_groups`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from goodfit.api.inputs import model_text, require_model_first
from goodfit.api.keywords import ModelOptions, TableLike
from goodfit.api.respelling import offering_respelling
from goodfit.api.tables import frame_of
from goodfit.data.memory import MemorySource
from goodfit.data.opening import open_source
from goodfit.design.grouping import key_names
from goodfit.estimators.grouped.each import fit_each, without_keys
from goodfit.estimators.grouped.table import GroupFits
from goodfit.inference.group_reports import GroupReport
from goodfit.model.spec import ModelSpec

if TYPE_CHECKING:
    import polars as pl


def fit_groups(
    model: str | None,
    data: TableLike,
    *,
    by: str | Sequence[str],
    derive: str | Sequence[str] = (),
    confint: bool | Literal["profile", "wald"] = False,
    level: float = 0.95,
    **options: Unpack[ModelOptions],
) -> pl.DataFrame:
    """Fit one model to each group of rows.

    Parameters
    ----------
    model, data
        As in `fit`.
    by : str or list of str
        The columns whose values name the groups.
    derive : str or list of str, optional
        Functions of the coefficients, as in `Fit.derive`. A named curve's own come unasked.
    confint : bool or {"profile", "wald"}
        Add limits. True gives those of `Fit.confint`. Profile limits need a fit of each group
        alone, so for thousands of curves Wald's are far quicker.
    level : float
        Their confidence level, between 0 and 1.
    **options
        Keywords of `fit`.

    Returns
    -------
    polars.DataFrame
        A row for each group, in the order of the keys: `n n_dropped r2 adj_r2 rse`; for each term
        and derived value, `TERM TERM_std_error TERM_p`, and on request `TERM_ci_low TERM_ci_high`;
        and `note`, which says why a group could not be fitted. A key that a file spells as 007 or
        1.10 is text.

    Examples
    --------
    >>> import goodfit as gf
    >>> table = {"g": ["a", "a", "b", "b"], "x": [1, 2, 1, 2], "y": [1, 3, 2, 7]}
    >>> gf.fit_groups("y ~ x", table, by="g")["x"].round(6).to_list()
    [2.0, 5.0]
    """
    return fit_and_describe(model, data, by, derive, confint, level, options)[0]


def fit_and_describe(
    model: str | None,
    data: TableLike,
    by: str | Sequence[str],
    derive: str | Sequence[str],
    confint: bool | Literal["profile", "wald"],
    level: float,
    options: Mapping[str, object],
) -> tuple[pl.DataFrame, str]:
    """The table of `fit_groups`, and which kind its limits are."""
    require_model_first(model, data, "fit_groups('y ~ x', data, by='g')")
    source = open_source(data)
    keys = key_names(by, source)
    others = MemorySource.of({name: () for name in source.data_columns() if name not in keys})
    with offering_respelling(model, source.names):
        text = without_keys(model_text(model, others), keys, source)
        spec = ModelSpec(text).with_changes(options)
        report = GroupReport(spec, [derive] if isinstance(derive, str) else derive, confint, level)
        labels, fits = fit_each(spec, source, keys, report)
    report.confirm()
    method = "profile likelihood" if report.has_profiled else "Wald"
    if report.has_profiled and fits.derived:
        method += "; Wald for derived values"
    return _table(labels, fits), method


def _table(labels: dict[str, list[Any]], fits: GroupFits) -> pl.DataFrame:
    import polars as pl

    from goodfit.data.series import series_of_labels
    from goodfit.render.spelling import respell

    @cache
    def sentence(own: tuple[str, ...]) -> str:
        return " ".join(" ".join(map(respell, own)).split())

    notes = np.full(len(fits.n), None)
    notes[list(fits.notes)] = [sentence(tuple(own)) for own in fits.notes.values()]
    columns: dict[str, Any] = {"n": fits.n, "n_dropped": fits.n_dropped, **fits.measures}
    taken = {*columns, "note"}

    def free(name: str, suffix: str = "_") -> str:
        """The table's own columns keep their names, and the user's give way."""
        while name in taken:
            name, suffix = name + suffix, "_"
        taken.add(name)
        return name

    keys = {free(name): series_of_labels(values) for name, values in labels.items()}
    for term, values in (fits.terms | fits.derived).items():
        names = [free(term, "_estimate"), *(free(f"{term}_{each}") for each in fits.per_term[1:])]
        columns.update(zip(names, values, strict=True))
    return frame_of(keys | columns | {"note": pl.Series(notes.tolist(), dtype=pl.String)})
