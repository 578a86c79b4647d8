"""Keeps a command from loading the parts of NumPy that it never uses."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

_SELDOM_USED = ("f2py", "ma", "polynomial", "random", "testing")


class _DeferredModule(ModuleType):
    """Stands for a submodule until it is imported, which puts the real one in its place."""

    def __getattr__(self, name: str) -> object:
        return getattr(import_module(self.__name__), name)


def defer_numpy_submodules() -> None:
    """NumPy loads these on first use, but SciPy's `from numpy import *` counts as a use.

    That took a quarter of a small fit. The library leaves NumPy alone: only the program does this.
    """
    import numpy

    for name in _SELDOM_USED:
        vars(numpy).setdefault(name, _DeferredModule(f"numpy.{name}"))
