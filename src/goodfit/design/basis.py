"""A Basis: a function in a formula whose columns depend on constants learnt from the data."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar, NamedTuple, Self, TypeGuard, TypeVar

import numpy as np

from goodfit.data.source import Kind, Source
from goodfit.design.basis_input import BasisInput
from goodfit.design.evaluation import evaluate
from goodfit.formula.arguments import arguments_of
from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.syntax import Call, Expr, Name, SpotError, names_in, quoted, with_children
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import DoubleDouble
from goodfit.registry import Registry


class Expansion(NamedTuple):
    """A basis in a printed equation: column k is the sum of `table[k, j]` times `texts[j]`.

    An empty text is the constant. `lost_digits` is how many digits cancel in those sums.
    """

    texts: tuple[str, ...]
    table: Floats
    lost_digits: int = 0


@dataclass(frozen=True)
class Basis(ABC):
    """Columns that are functions of one numeric variable, as in `poly(x, 3)`.

    A member is a frozen dataclass in a module of `goodfit.design.bases`, decorated with
    `register`. Its fields are the call's settings and the constants that `learn` fills in:
    numbers, text, or tuples of them. They are its saved form, so their names must not change.
    """

    name: ClassVar[str]
    arguments: ClassVar[tuple[str, ...]] = ()  # the names of those after x, in order

    @classmethod
    def from_arguments(cls, given: dict[str, Expr]) -> Self:
        """The basis that a call asks for, with nothing learnt yet."""
        return cls()

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns, which is known before `learn`."""

    @abstractmethod
    def learn(self, x: BasisInput) -> Self:
        """This basis with its constants."""

    @abstractmethod
    def columns(self, x: Floats) -> Sequence[Floats]:
        """`width` columns, each as long as `x`."""

    def precise_columns(self, x: DoubleDouble) -> Sequence[DoubleDouble]:
        """The columns for an ill-conditioned fit. By default, the doubles are taken as exact."""
        return [DoubleDouble(column) for column in self.columns(x.high)]

    def names(self, label: str) -> list[str]:
        """The coefficients' names, as in R, for the term with this label."""
        return [f"{label}{k + 1}" for k in range(self.width)] if self.width > 1 else [label]

    @property
    def is_plain_powers(self) -> bool:
        """Whether the columns are x, x², ..., which the design then treats as any others."""
        return False

    @property
    def spanned_degree(self) -> int:
        """The highest degree of polynomial that the columns and a constant always span."""
        return 0

    @property
    def polynomial_origin(self) -> float | None:
        """A point amid the data if column k is a polynomial of degree k, and otherwise None."""
        return None

    def power_table(self, origin: float) -> Floats:
        """With a `polynomial_origin`: row k has column k's coefficients on (x − origin)^j."""
        raise NotImplementedError

    def expansion(self, x: str, digits: int) -> Expansion:
        """The columns in terms of the text `x`, to `digits` digits. By default, by name alone."""
        return Expansion(tuple(map(quoted, self.names(f"{self.name}({x})"))), np.eye(self.width))

    def to_data(self) -> Mapping[str, object]:
        """The saved form, as values that JSON can hold."""
        return asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, object]) -> Self:
        """The basis that `to_data` described."""
        return cls(**{key: _with_tuples(value) for key, value in data.items()})


@dataclass(frozen=True)
class InlineBasis(Basis):
    """A basis of one column that may stand inside any expression, as `scale(x)` does.

    Once learnt, it is replaced by the expression that `write_out` gives, and is saved as that.
    """

    kind: ClassVar[Kind] = "number"

    @property
    def width(self) -> int:
        return 1

    @property
    def is_learnt(self) -> bool:
        """Whether the call itself gave every constant."""
        return False

    @abstractmethod
    def write_out(self, x: Expr) -> Expr:
        """The column as an expression of `x`."""

    def notes(self, x: Expr) -> list[str]:
        """What the user should be told of the constants."""
        return []

    def columns(self, x: Floats) -> Sequence[Floats]:
        return [evaluate(self.write_out(Name("x")), {"x": x})]


Member = TypeVar("Member", bound=Basis)
BASES: Registry[type[Basis]] = Registry("goodfit.design.bases", "basis", "bases")


def register(member: type[Member]) -> type[Member]:
    """A class decorator that makes a basis known by its `name`."""
    BASES.add(member.name, member)
    return member


def is_basis_call(node: Expr) -> TypeGuard[Call]:
    """Function names are case-sensitive, although the registry's are not."""
    if not isinstance(node, Call) or node.function in FUNCTIONS:
        return False
    return node.function in BASES and BASES[node.function].name == node.function


def read_basis(call: Call) -> tuple[Basis, Expr]:
    """The basis that a call asks for, and its variable."""
    member = BASES[call.function]
    given = arguments_of(call, "x", *member.arguments)
    return member.from_arguments(given), given["x"]


def write_out_bases(
    node: Expr, source: Source, notes: list[str], parameters: Collection[str] = ()
) -> Expr:
    """A checked expression with each inline basis learnt from `source` and written out."""
    node = with_children(node, lambda child: write_out_bases(child, source, notes, parameters))
    if not is_basis_call(node):
        return node
    basis, x = read_basis(node)
    assert isinstance(basis, InlineBasis)
    if any(name in parameters for name in names_in(x)):
        raise SpotError(f"{basis.name}() works on columns, not on parameters.", node.span)
    if not basis.is_learnt:
        basis = basis.learn(BasisInput(source, x))
        notes += basis.notes(x)
    return basis.write_out(x)


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
