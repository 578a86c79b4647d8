"""Weighted least squares in exact rational arithmetic, to hold goodfit's results against."""

from fractions import Fraction
from functools import cached_property

import numpy as np


def fractions(values):
    return np.array([Fraction(value) for value in np.asarray(values).tolist()], dtype=object)


def _integers(values):
    """Binary fractions as integers over one denominator, which multiply much faster."""
    denominator = max(value.denominator for value in values)
    return np.array([int(value * denominator) for value in values], dtype=object), denominator


def cross_products(columns, weights):
    (w, w_scale), scaled = _integers(weights), [_integers(column) for column in columns]
    table = np.array([column for column, _ in scaled], dtype=object)
    scales = np.array([Fraction(1, scale) for _, scale in scaled], dtype=object)
    return ((table * w) @ table.T) * np.outer(scales, scales) / w_scale


def sweep(products):
    """The sweep operator on each column but the last in turn, skipping the redundant ones.

    It gives the swept matrix, the columns kept, and the sum of squares that each explained.
    """
    swept, kept, gains = products.copy(), [], []
    for k in range(len(products) - 1):
        pivot = swept[k, k]
        gains.append(swept[k, -1] ** 2 / pivot if pivot else None)
        if pivot:
            kept.append(k)
            row = swept[k] / pivot
            for i in np.flatnonzero(swept[:, k]):
                if i != k:
                    swept[i, i:] -= swept[i, k] * row[i:] * (np.arange(i, len(row)) != k)
            swept[k] = swept[:, k] = row
            swept[k, k] = -1 / pivot
            lower = np.tril_indices(len(swept), -1)
            swept[lower] = swept.T[lower]
    return swept, kept, gains


class ExactFit:
    """`columns`, `target` and `weights` hold binary fractions. The earlier column is kept."""

    def __init__(self, columns, target, weights):
        self.columns, self.target, self.weights = np.array(columns, dtype=object), target, weights
        self.products = cross_products([*columns, target], weights)
        swept, self.kept, self.gains = sweep(self.products)
        self.estimates, self.ss_res = swept[self.kept, -1], swept[-1, -1]
        self.unscaled = -swept[np.ix_(self.kept, self.kept)]
        self.df = len(target) - len(self.kept)

    @property
    def std_errors(self):
        return np.sqrt((self.unscaled.diagonal() * self.ss_res / self.df).astype(float))

    def _times_columns(self, vector):
        total = np.full(len(self.target), Fraction(0), dtype=object)
        for value, column in zip(vector, self.columns[self.kept], strict=True):
            at = np.flatnonzero(column)
            total[at] += value * column[at]
        return total

    @cached_property
    def residuals(self):
        return self.target - self._times_columns(self.estimates)

    @cached_property
    def _influence(self):
        """(XᵀWX)⁻¹XᵀW"""
        return np.array([self._times_columns(row) * self.weights for row in self.unscaled])

    @cached_property
    def leverage(self):
        return (self._influence * self.columns[self.kept]).sum(axis=0)

    def robust_errors(self, kind):
        """Only the last sum, of positive terms, is in floating point."""
        squares = (self._influence.astype(float) * self.residuals.astype(float)) ** 2
        power = {"HC2": 1, "HC3": 2}.get(kind, 0)
        variances = (squares / (1 - self.leverage).astype(float) ** power).sum(axis=1)
        return np.sqrt(variances * (len(self.target) / self.df if kind == "HC1" else 1))

    def gain(self, given, added):
        """The degrees of freedom and the sum of squares that columns add to the `given` ones."""
        order = [*given, *added, -1]
        gains = sweep(self.products[np.ix_(order, order)])[2][len(given) :]
        gains = [each for each in gains if each is not None]
        return len(gains), float(sum(gains))
