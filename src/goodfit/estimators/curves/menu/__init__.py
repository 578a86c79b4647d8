"""The menu of curves. A module here adds to it by listing its families in `CURVES`."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from goodfit.errors import GoodfitError, suggestion
from goodfit.estimators.curves.curve import Curve


@cache
def menu() -> dict[str, Curve]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    families = [family for module in modules for family in module.CURVES]
    return {each.name: each for each in sorted(families, key=lambda each: each.place)}


def is_curve(name: str) -> bool:
    return _key(name) in menu()


def _key(name: Any) -> str:
    return "_".join(str(name).casefold().replace("-", " ").split())


def curve_named(name: Any) -> Curve:
    key = _key(name)
    if key not in menu():
        raise GoodfitError(f"There is no curve {name!r}. {suggestion(key, menu(), 'curves')}")
    return menu()[key]
