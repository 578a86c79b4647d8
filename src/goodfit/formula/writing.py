"""Sums and powers as text that the parser reads back."""

from __future__ import annotations

from collections.abc import Iterable

ALL_DIGITS = 17


def signed_sum(terms: Iterable[tuple[float, str]], digits: int) -> str:
    """`2 - 3*x` from (2, "") and (-3, "x"). Terms with a coefficient of 0 are left out."""
    text = ""
    for value, factor in terms:
        if not value:
            continue
        if text:
            text += " - " if value < 0 else " + "
        elif value < 0:
            text = "-"
        text += product_text([f"{abs(value):.{digits}g}", factor])
    return text or "0"


def product_text(factors: Iterable[str]) -> str:
    """An empty factor stands for 1."""
    return "*".join(filter(None, factors))


def power_text(base: str, degree: int) -> str:
    """`x^2`, `x`, or nothing for a degree of 0."""
    return {0: "", 1: base}.get(degree, f"{base}^{degree}")


def about(label: str, origin: float) -> str:
    """`(x - 2021)`, or `x` for an origin of 0."""
    return f"({label} {'-' if origin > 0 else '+'} {abs(origin):.15g})" if origin else label
