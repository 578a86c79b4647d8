"""`compare`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_for
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.data.source import Source
from goodfit.errors import GoodfitError, counted, listed
from goodfit.estimators.dispatch import solve_model
from goodfit.formula.parser import ParsedModel, parse_model
from goodfit.formula.syntax import deparse, names_in, quoted
from goodfit.model_selection.compare import Entrant, compare_fits
from goodfit.results.comparison import Comparison


def compare(
    *models: Fit | str,
    data: Any = None,
    on: str | None = None,
    start: Mapping[str, float] | None = None,
    weights: Any = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
) -> Comparison:
    """Set models side by side, with ΔR² and an F test for each that is nested with an earlier one.

    Give finished fits; or give formulas, equations and curve names with `data`, and they are
    fitted to the rows that they share. A named curve is fitted to the formula `on`, or else to
    the first formula given. `start` serves each equation that has the parameter.

    >>> table = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> round(compare("y ~ x", "y ~ x + x^2", data=table).f, 6)
    0.102041
    """
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    if len(models) < 2:
        raise GoodfitError("There is nothing to compare. Give two models or more.")
    fits = [model for model in models if isinstance(model, Fit)]
    texts = [model for model in models if isinstance(model, str)]
    if len(fits) == len(models) and all(
        o is None for o in (data, on, start, weights, where, exclude)
    ):
        return _compare([Entrant(_label(fit), fit._solution, fit._source) for fit in fits])
    if len(texts) < len(models) or data is None:
        raise GoodfitError(
            "Give finished fits alone, as in compare(small, large), or models as text with their "
            "data, as in compare('y ~ x', 'y ~ x + z', data=table)."
        )
    source = open_source(data)
    recipes = _recipes(texts, on, start or {}, source)
    exclude = list(exclude) if isinstance(exclude, Iterable) else exclude

    def fitted(condition: str | None) -> list[Entrant]:
        entrants: list[Entrant] = []
        for label, model, how in recipes:
            try:
                with offering_respelling(model.text, source.names):
                    found = solve_model(
                        model, source, weights=weights, where=condition, exclude=exclude, **how
                    )
            except GoodfitError as error:
                raise GoodfitError(f"Model {len(entrants) + 1} ({label}): {error}") from None
            entrants.append(Entrant(label, *found))
        return entrants

    entrants = fitted(where)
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
        entrants = fitted(" & ".join(needed))
    shared = entrants[0].solution.sums.n
    note = f"Values are missing, so all were refitted on the {counted(shared, 'row')} they share."
    if shared < max(sizes):
        alone = listed(f"{size:,}" for size in sizes).replace("'", "")
        note += f" Alone they would use {alone}."
    return _compare(entrants, [*notes, note])


def _compare(entrants: Sequence[Entrant], notes: Sequence[str] = ()) -> Comparison:
    comparison = compare_fits(entrants, notes)
    rows = (
        replace(row, kind=each.solution.kind, equation=Fit(each.solution, None).equation)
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


def _recipes(
    texts: Sequence[str], on: str | None, start: Mapping[str, float], source: Source
) -> list[tuple[str, ParsedModel, dict[str, Any]]]:
    """Each model's label, what is fitted, and how."""
    base = on or next((_plain(text) for text in texts if "~" in text), None)
    recipes: list[tuple[str, ParsedModel, dict[str, Any]]] = []
    unused = set(start)
    for text in texts:
        if "~" in text or "=" in text:
            with offering_respelling(text, source.names):
                model = parse_model(text)
            own = {
                k: v for k, v in start.items() if model.is_equation and k in names_in(model.right)
            }
            unused -= own.keys()
            recipes.append((text, model, {"start": own or None}))
            continue
        from goodfit.estimators.curves.menu import curve_named

        name = curve_named(text).name
        if base is None and len(source.data_columns()) != 2:
            raise GoodfitError(
                f"The {name} curve needs to know its columns. Name them with on (--on), as in "
                f"'y ~ x'. The columns are {listed(source.names)}."
            )
        recipes.append((name, model_for(base, source), {"curve": name}))
    if unused:
        raise GoodfitError(f"start names {listed(sorted(unused))}, which no equation has.")
    return recipes
