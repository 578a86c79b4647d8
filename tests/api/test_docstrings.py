"""Every public function, class and attribute has a docstring with an example that runs."""

import doctest
import inspect
from functools import cached_property

import pytest

import goodfit as gf


def public_members():
    for name in gf.__all__:
        value = getattr(gf, name)
        yield name, value
        for base in value.__mro__ if name in ("Fit", "Table") else ():
            for member, attribute in vars(base).items():
                if not member.startswith("_") and base is not object:
                    yield f"{name}.{member}", attribute


MEMBERS = dict(reversed(list(public_members())))


@pytest.mark.parametrize("name", sorted(MEMBERS))
def test_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    member = MEMBERS[name]
    text = inspect.getdoc(member.func if isinstance(member, cached_property) else member) or ""
    assert "Examples\n--------" in text
    test = doctest.DocTestParser().get_doctest(text, {"gf": gf, "Note": gf.Note}, name, None, 0)
    test.globs["Option"] = gf.errors.Option
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert outcome.attempted and not outcome.failed
