"""`fit_groups`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from goodfit.api.inputs import model_for, require_model_first
from goodfit.api.respelling import offering_respelling
from goodfit.api.tables import frame_of
from goodfit.data.memory import MemorySource
from goodfit.data.opening import open_source
from goodfit.design.grouping import key_names
from goodfit.estimators.grouped.each import fit_each, without_keys
from goodfit.estimators.grouped.table import PER_TERM, GroupFits

if TYPE_CHECKING:
    import polars as pl


def fit_groups(
    model: str | None,
    data: Any,
    *,
    by: str | Sequence[str],
    curve: str | None = None,
    log_fit: bool = False,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    weights: Any = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
    errors: str | None = None,
) -> pl.DataFrame:
    """Fit `model` to each group of rows that share the values of the columns `by`.

    There is a row for each group, in the order of the keys: `n n_dropped r2 adj_r2 rse`; for each
    term, `TERM TERM_std_error TERM_p`; and `note`, which says why a group could not be fitted.
    `errors` is as in `Fit.with_errors`, and the other options are those of `fit`.

    >>> table = {"g": ["a", "a", "b", "b"], "x": [1, 2, 1, 2], "y": [1, 3, 2, 7]}
    >>> fit_groups("y ~ x", table, by="g")["x"].to_list()
    [2.0, 5.0]
    """
    require_model_first(model, data, "fit_groups('y ~ x', data, by='g')")
    source = open_source(data)
    keys = key_names(by, source)
    others = MemorySource.of({name: () for name in source.data_columns() if name not in keys})
    how = {"curve": curve, "log_fit": log_fit, "start": start, "bounds": bounds}
    how = {name: value for name, value in how.items() if value is not None and value is not False}
    adjust = None
    if errors is not None:
        from goodfit.inference.covariance.heteroskedastic import with_errors

        adjust = lambda fitted: with_errors(fitted, errors)  # noqa: E731
    with offering_respelling(model, source.names):
        parsed = without_keys(model_for(model, others), keys, source)
        labels, fits = fit_each(parsed, source, keys, how, weights, where, exclude, adjust)
    return _table(labels, fits)


def _table(labels: dict[str, list[Any]], fits: GroupFits) -> pl.DataFrame:
    import polars as pl

    from goodfit.data.series import series_of_labels

    notes = np.full(len(fits.n), None)
    notes[list(fits.notes)] = list(fits.notes.values())
    columns: dict[str, Any] = {"n": fits.n, "n_dropped": fits.n_dropped, **fits.measures}
    taken = {*columns, "note"}

    def free(name: str, suffix: str = "_") -> str:
        """The table's own columns keep their names, and the user's give way."""
        while name in taken:
            name, suffix = name + suffix, "_"
        taken.add(name)
        return name

    keys = {free(name): series_of_labels(values) for name, values in labels.items()}
    for term, values in fits.terms.items():
        names = [free(term, "_estimate"), *(free(f"{term}_{each}") for each in PER_TERM[1:])]
        columns.update(zip(names, values, strict=True))
    return frame_of(keys | columns | {"note": pl.Series(notes.tolist(), dtype=pl.String)})
