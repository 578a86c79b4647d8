"""The methods that help offers: those that no curve or other option chooses."""

from __future__ import annotations

from collections.abc import Iterator

from goodfit.estimators.curves.menu import CURVES
from goodfit.model.estimator import ESTIMATORS


class _Methods:
    def __iter__(self) -> Iterator[str]:
        return (n for n, each in ESTIMATORS.items() if not each.chosen_by and n not in CURVES)


METHODS = _Methods()
