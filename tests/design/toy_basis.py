"""A whole basis in one module: `vee(x)`, two straight lines that meet at the median."""

from dataclasses import dataclass, replace

import numpy as np

from goodfit.design.basis import Basis, register


@register
@dataclass(frozen=True)
class Vee(Basis):
    name = "vee"
    width = 2

    median: float = 0.0

    def learn(self, x):
        return replace(self, median=x.quantiles([0.5])[0])

    def columns(self, x):
        return [np.minimum(x - self.median, 0), np.maximum(x - self.median, 0)]
