"""A check in one module: no fitted value may be negative."""

import math

from goodfit.diagnostics.checks.criterion import CHECKS, Criterion


class Positive(Criterion):
    name = "positive"

    def gather(self, look):
        return int((look.block.fitted < 0).sum())

    def join(self, left, right):
        return left + right

    def judge(self, count):
        said, fault = f"{count} fitted values are negative.", "some fitted values are negative"
        return self.found("fail" if count else "pass", count, math.nan, said, fault, "Log it.", {})


CHECKS.add(Positive.name, Positive)
