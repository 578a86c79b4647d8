"""The menu of curves. A module here adds to it by listing its families in `FAMILIES`."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from goodfit.errors import GoodfitError, suggestion
from goodfit.estimators.curves.curve import Family


@cache
def menu() -> dict[str, Family]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    families = [family for module in modules for family in module.FAMILIES]
    return {each.name: each for each in sorted(families, key=lambda each: each.place)}


def is_family(name: str) -> bool:
    return _key(name) in menu()


def _key(name: Any) -> str:
    return "_".join(str(name).casefold().replace("-", " ").split())


def family_named(name: Any) -> Family:
    key = _key(name)
    if key not in menu():
        raise GoodfitError(f"There is no curve {name!r}. {suggestion(key, menu(), 'curves')}")
    return menu()[key]
