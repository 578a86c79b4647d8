"""The records' docstrings, presenters and drawers."""

import doctest
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pkgutil import iter_modules, resolve_name

import pytest

import goodfit as gf
from goodfit import results
from goodfit.results.record import Record
from goodfit.results.views import DRAWERS, PRESENTERS

MODULES = [import_module(f"goodfit.results.{each.name}") for each in iter_modules(results.__path__)]
CLASSES = [
    value
    for module in MODULES
    for value in vars(module).values()
    if is_dataclass(value) and value.__module__ == module.__name__
]
RECORDS = [each for each in CLASSES if issubclass(each, Record)]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_examples_run(module):
    assert not doctest.testmod(module).failed


@pytest.mark.parametrize("result", [each for each in CLASSES if "Attributes" in each.__doc__])
def test_an_attributes_section_has_every_field(result):
    heads = re.findall(r"(?m)^ *([\w, ]+) : ", result.__doc__)
    public = {field.name for field in fields(result) if not field.name.startswith("_")}
    assert {name for head in heads for name in head.split(", ")} >= public
    assert ">>>" in result.__doc__


def test_the_registries_name_every_record():
    assert set(PRESENTERS) == {record.__name__ for record in (*RECORDS, gf.Fit)}
    assert set(DRAWERS) == {record.__name__ for record in RECORDS if hasattr(record, "plot")}
    assert all(callable(resolve_name(name)) for name in (*PRESENTERS.values(), *DRAWERS.values()))


def test_a_record_without_a_presenter_says_so():
    class Stranger(Record):
        pass

    with pytest.raises(TypeError, match="Stranger is not registered"):
        Stranger().to_text()
