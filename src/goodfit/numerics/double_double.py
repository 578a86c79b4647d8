"""Arrays of about 32 digits, each number held as the sum of two doubles."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from goodfit.numerics.arrays import Floats, Numbers

# The product of two slices has 40 bits, so up to 2^13 of them add up with no rounding at all.
_SLICE_BITS = 20
EXACT_TERMS = 2 ** (53 - 2 * _SLICE_BITS)
ALL_SLICES = 4
_PRODUCT_CELLS = 2_000_000


class DoubleDouble:
    """`high` is the nearest double, and `low` what remains. It mixes with arrays and floats."""

    __slots__ = ("high", "low")
    __array_ufunc__ = None  # so that `array + self` comes here

    def __init__(self, high: Any, low: Any = None) -> None:
        self.high = high
        self.low = np.zeros_like(high) if low is None else low

    def __len__(self) -> int:
        return len(self.high)

    def __getitem__(self, index: Any) -> DoubleDouble:
        return DoubleDouble(self.high[index], self.low[index])

    def __setitem__(self, index: Any, value: RealsLike) -> None:
        self.high[index], self.low[index] = _high_and_low(value)

    @property
    def T(self) -> DoubleDouble:
        return DoubleDouble(self.high.T, self.low.T)

    def copy(self) -> DoubleDouble:
        return DoubleDouble(self.high.copy(), self.low.copy())

    def reshape(self, *shape: int) -> DoubleDouble:
        return DoubleDouble(self.high.reshape(shape), self.low.reshape(shape))

    def __neg__(self) -> DoubleDouble:
        return DoubleDouble(-self.high, -self.low)

    def __add__(self, other: RealsLike) -> DoubleDouble:
        high, low = _high_and_low(other)
        total, error = two_sum(self.high, high)
        return DoubleDouble(*two_sum(total, error + (self.low + low)))

    def __sub__(self, other: RealsLike) -> DoubleDouble:
        return self.__add__(-other)

    def __rsub__(self, other: RealsLike) -> DoubleDouble:
        return (-self).__add__(other)

    def __mul__(self, other: RealsLike) -> DoubleDouble:
        high, low = _high_and_low(other)
        product, error = _two_product(self.high, high)
        error = error + (self.high * low + self.low * high)
        total = product + error
        return DoubleDouble(total, error - (total - product))

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: RealsLike) -> DoubleDouble:
        divisor = to_double_double(other)
        first = self.high / divisor.high
        return DoubleDouble(*two_sum(first, (self - divisor * first).high / divisor.high))

    def sqrt(self) -> DoubleDouble:
        root = np.sqrt(self.high)
        remainder = self - DoubleDouble(*_two_product(root, root))
        return DoubleDouble(*two_sum(root, remainder.high / (2 * root)))

    def __matmul__(self, other: RealsLike) -> DoubleDouble:
        """A matrix product whose error is 10⁻³² of the largest entries that meet in it."""
        right = to_double_double(other)
        if right.high.ndim == 1:
            return (self @ right[:, None])[:, 0]
        (rows, inner), columns = self.high.shape, right.high.shape[1]
        if inner == 1:
            return self * right
        product = DoubleDouble(np.zeros((rows, columns)))
        left = np.concatenate(self.sliced(ALL_SLICES))
        width = max(_PRODUCT_CELLS // max(rows, inner, 1), 1)
        for start in range(0, columns, width):
            part = np.s_[:, start : start + width]
            pieces = left @ np.concatenate(right[part].T.sliced(ALL_SLICES)).T
            product[part] = join_slices(pieces, ALL_SLICES)
        return product

    def __rmatmul__(self, other: RealsLike) -> DoubleDouble:
        return to_double_double(other) @ self

    def sliced(self, count: int, largest: Floats | None = None) -> Floats:
        """Ozaki's error-free splitting, into `count` arrays that add up to this one.

        In all but the last, the entries of a row are short multiples of one power of two, so BLAS
        multiplies and adds them exactly.

        Where only parts of a row are added together, `largest` bounds each entry's own part.
        """
        if largest is None:
            largest = np.abs(self.high).max(axis=-1, keepdims=True, initial=0)
        anchor = np.ldexp(1.5, np.frexp(largest)[1] + 52 - _SLICE_BITS)
        slices = np.empty((count, *self.high.shape))
        rest, low = self.high, self.low
        for index in range(count - 1):
            if index:
                rest, low = two_sum(rest, low)
            np.add(rest, anchor, out=slices[index])
            slices[index] -= anchor
            rest = rest - slices[index]
            anchor = anchor * 2.0**-_SLICE_BITS
        np.add(rest, low, out=slices[-1])
        return slices


# Code that works in either precision takes this.
Reals: TypeAlias = Floats | DoubleDouble
RealsLike: TypeAlias = Numbers | float | DoubleDouble


def to_double_double(value: RealsLike) -> DoubleDouble:
    return value if isinstance(value, DoubleDouble) else DoubleDouble(np.asarray(value, float))


def to_double(value: Reals) -> Floats:
    return value.high if isinstance(value, DoubleDouble) else value


def zeros(shape: tuple[int, ...], precise: bool) -> Any:
    return DoubleDouble(np.zeros(shape)) if precise else np.zeros(shape)


def join_slices(products: Floats, count: int) -> DoubleDouble:
    """The product of two matrices, from that of their stacked slices."""
    rows, columns = products.shape[0] // count, products.shape[1] // count
    pieces = products.reshape(count, rows, count, columns)
    pairs = sorted(((i, j) for i in range(count) for j in range(count)), key=sum, reverse=True)
    small = sum(pieces[i, :, j] for i, j in pairs if i + j >= count - 1)
    return total([small, *(pieces[i, :, j] for i, j in pairs if i + j < count - 1)])


def total(parts: list[Any]) -> DoubleDouble:
    """The sum of a few arrays, given smallest first."""
    high, low = parts[0], 0.0
    for part in parts[1:]:
        high, error = two_sum(high, part)
        low = low + error
    return DoubleDouble(*two_sum(high, low))


def _high_and_low(value: RealsLike) -> tuple[Any, Any]:
    return (value.high, value.low) if isinstance(value, DoubleDouble) else (value, 0.0)


def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """Knuth's error-free sum: the rounded a + b, and its rounding error."""
    result = a + b
    b_taken = result - a
    return result, (a - (result - b_taken)) + (b - b_taken)


def _veltkamp_split(a: Any) -> tuple[Any, Any]:
    spread = (2.0**27 + 1) * a
    upper = spread - (spread - a)
    return upper, a - upper


def _two_product(a: Any, b: Any) -> tuple[Any, Any]:
    """Dekker's error-free product: the rounded a·b, and its rounding error."""
    product = a * b
    (a_upper, a_lower), (b_upper, b_lower) = _veltkamp_split(a), _veltkamp_split(b)
    error = (a_upper * b_upper - product) + a_upper * b_lower + a_lower * b_upper
    return product, error + a_lower * b_lower
