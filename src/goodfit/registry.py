"""A named collection that modules add to, so that a new member takes one file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

from goodfit.errors import GoodfitError, suggestion

Member = TypeVar("Member")


class Registry(Mapping[str, Member]):
    """Each module of `package` adds its members when it is imported.

    The package is searched only when a name is missing or all are listed, which keeps the start
    quick. Names match in any case, with spaces or dashes for underscores. `noun` and `plural`
    are for messages.
    """

    def __init__(self, package: str, noun: str, plural: str) -> None:
        self._package, self._noun, self._plural = package, noun, plural
        self._members: dict[str, tuple[float, str, Member]] = {}
        self._is_loaded = False

    def add(self, name: str, member: Member, place: float = float("inf")) -> Member:
        """Members are listed by `place`, and then by name."""
        self._members[_key(name)] = place, name, member
        return member

    def remove(self, name: str) -> None:
        del self._members[_key(name)]

    def require(self, name: object) -> Member:
        """The member, or an error that offers the nearest name."""
        try:
            return self[str(name)]
        except KeyError:
            hint = suggestion(_key(str(name)), self, self._plural)
            raise GoodfitError(f"There is no {self._noun} {name!r}. {hint}") from None

    def __getitem__(self, name: str) -> Member:
        if _key(name) not in self._members:
            self._load()
        return self._members[_key(name)][2]

    def __iter__(self) -> Iterator[str]:
        self._load()
        return (name for _, name in sorted(entry[:2] for entry in self._members.values()))

    def __len__(self) -> int:
        self._load()
        return len(self._members)

    def _load(self) -> None:
        if not self._is_loaded:
            for module in iter_modules(import_module(self._package).__path__):
                import_module(f"{self._package}.{module.name}")
            self._is_loaded = True


def _key(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())
