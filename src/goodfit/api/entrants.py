"""The models that `compare` is given, each with its label and its fit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_text
from goodfit.api.keywords import TableLike
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.data.source import Source
from goodfit.design.row_options import where_complete
from goodfit.errors import GoodfitError, Note, Option, counted, joined, listed
from goodfit.estimators.dispatch import ERROR_OPTIONS, solve
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import deparse, names_in, quoted
from goodfit.model.spec import ModelSpec
from goodfit.model_selection.compare import Entrant

ModelLike: TypeAlias = Fit | str | Mapping[str, object]

_BY_PARAMETER = ("start", "bounds", "fixed", "vary")


def entrants_of(
    models: Sequence[ModelLike], data: TableLike, on: str | None, options: Mapping[str, object]
) -> tuple[list[Entrant], list[str]]:
    """With the notes on how they were fitted."""
    shared = ModelSpec("").with_changes(options)
    fits = [model for model in models if isinstance(model, Fit)]
    if len(fits) == len(models) and data is None and on is None and not shared.given():
        return list(map(_entrant_of, fits)), []
    keywords: list[dict[str, object]] = [
        dict(model) if isinstance(model, Mapping) else {"model": model} for model in models
    ]
    if data is None or not all(isinstance(each.get("model"), str) for each in keywords):
        raise GoodfitError(
            "Give finished fits alone, as in compare(small, large), or models as text with their "
            "data, as in compare('y ~ x', {'model': 'y ~ x + z', 'errors': 'HC3'}, data=table)."
        )
    source = open_source(data)
    if isinstance(shared.exclude, Iterable):
        shared = replace(shared, exclude=list(shared.exclude))
    labels, specs = zip(*_specs(keywords, on, shared, source), strict=True)
    return _fit_on_shared_rows(labels, specs, source)


def _entrant_of(fit: Fit) -> Entrant:
    solution, fitted = fit._solution, fit._model
    label = fit.equation if solution.kind == "curve" else solution.text
    return Entrant(label, solution, fitted, fitted.spec.where if fitted else None)


def _fit_on_shared_rows(
    labels: Sequence[str], specs: Sequence[ModelSpec], source: Source
) -> tuple[list[Entrant], list[str]]:
    """Models of another response, or of another choice of rows, are no rivals and keep theirs."""

    def fit(at: int, where: str | None) -> Entrant:
        try:
            with offering_respelling(specs[at].model, source.names):
                fitted = solve(replace(specs[at], where=where), source)
        except GoodfitError as error:
            raise GoodfitError(f"Model {at + 1} (", labels[at], "): ", error.note) from None
        return Entrant(labels[at], fitted.solution, fitted, specs[at].where)

    entrants = [fit(at, spec.where) for at, spec in enumerate(specs)]
    notes = list(source.notes(_columns(entrants), entrants[0].solution.row_filter.exclude))
    rivals: dict[object, list[int]] = {}
    for at, spec in enumerate(specs):
        response = frozenset(names_in(entrants[at].solution.response.expression))
        rivals.setdefault((response, spec.where, str(spec.exclude)), []).append(at)
    for places in rivals.values():
        alone, where = [entrants[at] for at in places], specs[places[0]].where
        if len(alone) == 1 or not any(each.solution.sums.n_dropped for each in alone):
            continue
        if len({frozenset(_columns([each])) for each in alone}) > 1:
            shared = where_complete(_columns(alone), where, source)
            for at in places:
                entrants[at] = fit(at, shared)
        n, sizes = entrants[places[0]].solution.sums.n, [each.solution.sums.n for each in alone]
        which = "all" if len(rivals) == 1 else f"models {joined(str(at + 1) for at in places)}"
        note = (
            f"Values are missing, so {which} were refitted on the {counted(n, 'row')} they share."
        )
        if n < max(sizes):
            note += f" Alone they would use {joined(f'{size:,}' for size in sizes)}."
        notes.append(Note(note, kind="shared_rows"))
    return entrants, notes


def _columns(entrants: Sequence[Entrant]) -> list[str]:
    filters = (entrant.solution.row_filter for entrant in entrants)
    return list(dict.fromkeys(name for each in filters for name in (*each.numbers, *each.texts)))


def _plain(formula: str) -> str:
    """`y ~ x`, if x is the only column on a formula's right."""
    model = parse_model(formula)
    names = names_in(model.right)
    return f"{deparse(model.left)} ~ {quoted(names[0])}" if len(names) == 1 else formula


def _specs(
    models: Sequence[dict[str, object]], on: str | None, shared: ModelSpec, source: Source
) -> list[tuple[str, ModelSpec]]:
    """Each model's label, and what is fitted."""
    texts = [str(own.pop("model")) for own in models]
    base = on or next((_plain(text) for text in texts if "~" in text), None)
    labels, specs = [], []
    for text, own in zip(texts, models, strict=True):
        spec = shared
        if "errors" in own:  # the shared kind's own options go with it
            spec = spec.with_changes(dict.fromkeys(ERROR_OPTIONS))
        spec = spec.with_changes({"model": text, **own})
        if "~" in text or "=" in text:
            with offering_respelling(text, source.names):
                parse_model(text)
        else:
            text = _curve(text)[0]
            if base is None and len(source.data_columns()) != 2:
                raise GoodfitError(
                    f"The {text} curve needs to know its columns. Name them, as in ",
                    Option("on", "y ~ x"),
                    f". The columns are {listed(source.names)}.",
                )
            spec = replace(spec, model=model_text(base, source), curve=text)
        parts = (part for item in own.items() for part in (" ", _option(*item)))
        labels.append(Note(text, *parts) if own else text)
        specs.append(spec)
    for key in _BY_PARAMETER:
        if isinstance(given := getattr(shared, key), Mapping):
            for at, share in enumerate(_deal(key, given, specs)):
                extra = models[at].get(key, {})
                value = (share | dict(extra) or None) if isinstance(extra, Mapping) else extra
                specs[at] = specs[at].with_changes({key: value})
    return list(zip(labels, specs, strict=True))


def _option(name: str, value: object) -> Option:
    """Weights for each row are too many to show."""
    is_long = name in ("weights", "sigma") and not isinstance(value, str | int | float)
    return Option(name, False if value is None else None if is_long else value)


def _curve(name: str) -> tuple[str, tuple[str, ...]]:
    """Its name as the menu spells it, and its parameters."""
    from goodfit.estimators.curves.menu import CURVES

    curve = CURVES.require(name)
    return curve.name, curve.letters


def _deal(
    key: str, given: Mapping[str, object], specs: Sequence[ModelSpec]
) -> list[dict[str, object]]:
    """Each model's share of an option that names parameters."""
    shares: list[dict[str, object]] = [{} for _ in specs]
    for name, value in given.items():
        parameter = str(name).partition("[")[0]
        curves = [at for at, s in enumerate(specs) if s.curve and parameter in _curve(s.curve)[1]]
        equations = [
            at
            for at, spec in enumerate(specs)
            if spec.parsed.is_equation and parameter in names_in(spec.parsed.right)
        ]
        # A start for an equation's letter may be far from that of a curve, which finds its own.
        takers = {"start": equations or curves, "vary": curves}.get(key, equations + curves)
        if not takers:
            lacking = "no named curve has" if key == "vary" else "no equation has, nor any curve"
            raise GoodfitError(Option(key), f" names '{name}', which {lacking}.")
        for at in takers:
            shares[at][name] = value
    return shares
