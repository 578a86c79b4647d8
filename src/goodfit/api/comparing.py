"""`compare`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_text
from goodfit.api.keywords import ModelOptions, TableLike
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.data.source import Source
from goodfit.errors import GoodfitError, Option, counted, listed
from goodfit.estimators.dispatch import solve
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import deparse, names_in, quoted
from goodfit.model.spec import ModelSpec
from goodfit.model_selection.compare import Entrant, compare_fits
from goodfit.results.comparison import Comparison


def compare(
    *models: Fit | str,
    data: TableLike = None,
    on: str | None = None,
    **options: Unpack[ModelOptions],
) -> Comparison:
    """Set models side by side, with a test for each that is nested with an earlier one.

    The test uses the models' standard errors, or for a GLM with its own, the likelihood ratio. Left
    sides such as `y` and `log(y)` are ranked by AICc on y's own scale.

    Parameters
    ----------
    *models : Fit or str
        Finished fits; or formulas, equations and curve names, which are fitted to the rows of
        `data` that they share.
    data : path, dict or frame, optional
        As in `fit`.
    on : str, optional
        The formula that a named curve is fitted to. By default it is the first one given.
    **options
        Keywords of `fit`, for every model. `start` serves each equation that has the parameter.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import goodfit as gf
    >>> table = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> round(gf.compare("y ~ x", "y ~ x + x^2", data=table).f, 6)
    0.102041
    """
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    if len(models) < 2:
        raise GoodfitError("There is nothing to compare. Give two models or more.")
    fits = [model for model in models if isinstance(model, Fit)]
    texts = [model for model in models if isinstance(model, str)]
    shared_spec = ModelSpec("").with_changes(options)
    if len(fits) == len(models) and data is None and on is None and not shared_spec.given():
        return _compare([Entrant(_label(fit), fit._solution, fit._model) for fit in fits])
    if len(texts) < len(models) or data is None:
        raise GoodfitError(
            "Give finished fits alone, as in compare(small, large), or models as text with their "
            "data, as in compare('y ~ x', 'y ~ x + z', data=table)."
        )
    source = open_source(data)
    if isinstance(shared_spec.exclude, Iterable):
        shared_spec = replace(shared_spec, exclude=list(shared_spec.exclude))
    specs, where = _specs(texts, on, shared_spec, source), shared_spec.where

    def fit_all(condition: str | None) -> list[Entrant]:
        entrants: list[Entrant] = []
        for label, spec in specs:
            try:
                with offering_respelling(spec.model, source.names):
                    fitted = solve(replace(spec, where=condition), source)
            except GoodfitError as error:
                raise GoodfitError(f"Model {len(entrants) + 1} ({label}): ", error.note) from None
            entrants.append(Entrant(label, fitted.solution, fitted))
        return entrants

    entrants = fit_all(where)
    row_filters = [entrant.solution.row_filter for entrant in entrants]
    columns = list(dict.fromkeys(name for s in row_filters for name in (*s.numbers, *s.texts)))
    sizes = [entrant.solution.sums.n for entrant in entrants]
    notes = list(source.notes(columns, row_filters[0].exclude))
    if not any(entrant.solution.sums.n_dropped for entrant in entrants):
        return _compare(entrants, notes)
    if len({frozenset((*each.numbers, *each.texts)) for each in row_filters}) > 1:
        needed = [f"!is.na({quoted(name)})" for name in columns]
        if where is not None:
            needed.append(quoted(where) if source.find(where) else f"({where})")
        entrants = fit_all(" & ".join(needed))
    shared = entrants[0].solution.sums.n
    note = f"Values are missing, so all were refitted on the {counted(shared, 'row')} they share."
    if shared < max(sizes):
        alone = listed(f"{size:,}" for size in sizes).replace("'", "")
        note += f" Alone they would use {alone}."
    return _compare(entrants, [*notes, note])


def _compare(entrants: Sequence[Entrant], notes: Sequence[str] = ()) -> Comparison:
    comparison = compare_fits(entrants, notes)
    rows = (
        replace(row, kind=each.solution.kind, equation=Fit(each.solution).equation)
        for row, each in zip(comparison.rows, entrants, strict=True)
    )
    return replace(comparison, rows=tuple(rows))


def _label(fit: Fit) -> str:
    solution = fit._solution
    return fit.equation if solution.kind == "curve" else solution.text


def _plain(formula: str) -> str:
    """`y ~ x`, if x is the only column on a formula's right."""
    model = parse_model(formula)
    names = names_in(model.right)
    return f"{deparse(model.left)} ~ {quoted(names[0])}" if len(names) == 1 else formula


def _specs(
    texts: Sequence[str], on: str | None, shared: ModelSpec, source: Source
) -> list[tuple[str, ModelSpec]]:
    """Each model's label, and what is fitted."""
    start = shared.start or {}
    base = on or next((_plain(text) for text in texts if "~" in text), None)
    specs: list[tuple[str, ModelSpec]] = []
    unused = set(start)
    for text in texts:
        if "~" in text or "=" in text:
            with offering_respelling(text, source.names):
                model = parse_model(text)
            own = {
                k: v for k, v in start.items() if model.is_equation and k in names_in(model.right)
            }
            unused -= own.keys()
            specs.append((text, replace(shared, model=text, start=own or None)))
            continue
        from goodfit.estimators.curves.menu import CURVES

        name = CURVES.require(text).name
        if base is None and len(source.data_columns()) != 2:
            raise GoodfitError(
                f"The {name} curve needs to know its columns. Name them, as in ",
                Option("on", "y ~ x"),
                f". The columns are {listed(source.names)}.",
            )
        specs.append(
            (name, replace(shared, model=model_text(base, source), curve=name, start=None))
        )
    if unused:
        raise GoodfitError(
            Option("start"), f" names {listed(sorted(unused))}, which no equation has."
        )
    return specs
