"""Guesses brought to the scale that an equation's own constants give its parameters."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from goodfit.formula.derivatives import Program
from goodfit.numerics.arrays import Floats

_SATURATING = ("exp", "sin", "cos", "tan", "tanh", "sinh", "cosh", "erf", "atan", "log1p")
_DECADES = 3  # an imbalance that ordinary guesses cover
_ROWS, _GUESSES = 32, 64


def balance_scales(program: Program, inputs: Floats, guesses: Floats, free: list[int]) -> None:
    """Rescale the `free` columns of `guesses` where an exponent is far from 1, or a sum lopsided.

    In exp(h*4e14/(1.38e-23*T)), no guess on the scale of T comes near h.
    """
    rows = inputs[:, :: inputs.shape[1] // _ROWS + 1]

    def decades(slot: int, against: int | None, values: Floats) -> float:
        def run(at: int) -> Floats:
            result = program.run((at,), values.T[:, :, None], rows)[0]
            return np.broadcast_to(result, (len(values), rows.shape[1]))

        if against is None:
            return float(np.median(np.log10(np.ptp(run(slot), axis=1))))
        sizes = np.abs(run(slot)).max(axis=1) / np.abs(run(against)).max(axis=1)
        return float(np.median(np.log10(sizes)))

    free = free.copy()
    for slot, against in _balances(program) if len(guesses) else ():
        excess = decades(slot, against, guesses[:_GUESSES])
        if not _DECADES < abs(excess) < np.inf:
            continue
        for index in sorted(program.steps[slot].parameters.intersection(free)):
            larger = guesses[:_GUESSES].copy()
            larger[:, index] *= 10
            if abs(power := decades(slot, against, larger) - excess) > 0.4:
                guesses[:, index] *= np.power(10.0, -excess / power)
                free.remove(index)
                break


def _balances(program: Program) -> Iterator[tuple[int, int | None]]:
    """Steps that should be about the size of another, or with None, should vary by about 1."""
    for operation, arguments, parameters, inputs in program.own_steps:
        if not (parameters and inputs) or parameters.intersection(program.linear):
            continue
        if operation in ("+", "-"):
            yield arguments[0], arguments[1]
            yield arguments[1], arguments[0]
        elif operation in (*_SATURATING, "^") and program.steps[arguments[-1]].inputs:
            yield arguments[-1], None
