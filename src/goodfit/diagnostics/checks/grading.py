"""How evidence and size make a status, and the phrases that the checks share.

A p value alone condemns every large data set, so a departure must also be large enough to matter.
The levels are set so that all the checks together trouble about 3 sound fits in 100;
benchmarks/verdicts.py measures that.
"""

from __future__ import annotations

import math

from goodfit.numerics.digits import significant
from goodfit.results.adequacy import CheckStatus

LEVEL, SUGGESTIVE = 0.003, 0.05
# Looser, because the Bonferroni bound has already paid for looking at every row.
OUTLIER_LEVEL = 0.01
BEYOND_DOUBT = 1e-4
# Shares of SSres that a departure accounts for.
SHARE_THAT_MATTERS, SHARE_THAT_FAILS = 0.02, 0.10

TOO_SMALL = "That is too little to matter."
CHANCE = "That is only a hint."


def grade(p: float, size: float, matters: float, fails: float) -> CheckStatus:
    if not (p < LEVEL and size >= matters):
        is_large = size >= (fails if fails < math.inf else 1.5 * matters)
        return "unclear" if p <= SUGGESTIVE and is_large else "pass"
    return "fail" if p < BEYOND_DOUBT and size >= fails else "warn"


def p_text(p: float) -> str:
    return "p < 1e-15" if p < 1e-15 else f"p = {significant(p, 2)}"


def sentence(text: str) -> str:
    """For text that starts with a word of ours, never with a name of the user's."""
    return text[:1].upper() + text[1:]
