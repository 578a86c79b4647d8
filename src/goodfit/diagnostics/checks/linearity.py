"""Do the residuals curve? Each probe asks what a few more columns would explain of them."""

from __future__ import annotations

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from goodfit.design.contrasts import INTERCEPT
from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import (
    CHANCE,
    LEVEL,
    SHARE_THAT_FAILS,
    SHARE_THAT_MATTERS,
    SUGGESTIVE,
    TOO_SMALL,
    grade,
    p_text,
    sentence,
)
from goodfit.formula.syntax import names_in
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import percent, significant
from goodfit.numerics.distributions import chi2_upper, f_upper
from goodfit.numerics.products import cross_products
from goodfit.results.adequacy import Check

# A column with less than this share of its squares outside the model adds only rounding.
_IN_THE_MODEL = 1e-10
_ALL_TAKEN, _MOST = 1e-13, 0.5
_ANY_CUBIC = (0, 1, 2, 3)
_MOST_PAIRED = 6  # past this many predictors, interactions are left to RESET


class Probe(NamedTuple):
    """Powers of one axis: about its centre, or about zero where centring would change the test.

    With a `partner`, another axis, it is their product.
    """

    axis: int
    powers: tuple[int, ...]
    centred: bool = True
    partner: int = 0


class Gain(NamedTuple):
    """What a probe adds. `share` is of SSres, and `excess` is that less what chance would give."""

    probe: Probe
    df: int
    f: float
    p: float
    share: float
    excess: float


class Products(NamedTuple):
    """Of the probes' columns and, last, the residuals: with each other and with the model."""

    own: Floats
    with_model: Floats


class Linearity(Criterion[Products]):
    name = "linearity"
    passed = "No curve was found", "F"
    precedence = 0
    called = "The wrong shape"
    explains = (
        "lack_of_fit",
        "constant_variance",
        "influence",
        "normality",
        "independence",
        "scaled_residuals",
        "r2",
    )

    def __init__(self, context: CheckContext) -> None:
        super().__init__(context)
        self.probes = _probes(context)

    def gather(self, shared: CheckBlock) -> Products:
        columns = np.empty((sum(len(probe.powers) for probe in self.probes) + 1, shared.size))
        rows = iter(columns)
        for index, powers, centred, partner in self.probes:
            axis, values = self.context.axes[index], shared.axes[index]
            if not centred:
                values = (values * axis.scale + axis.centre) / (axis.scale + abs(axis.centre))
            if partner:
                values = values * shared.axes[partner]
            for power, row in zip(powers, rows, strict=False):
                row[:] = values if power else 1
                for _ in range(power - 1):
                    row *= values
        if shared.block.root_weights is not None:
            columns[:-1] *= shared.block.root_weights
        columns[-1] = shared.errors
        return Products(cross_products(columns), shared.along_model(shared.block.weighted(columns)))

    def judge(self, state: Products) -> Check:
        gains = self._gains(state)
        if not gains:
            few = self.sums.df_resid < 3
            reason = "Too few rows are left" if few else "No predictor has enough distinct values"
            return self.not_applicable(f"{reason} to show a curve that the model misses.")
        reset = gains[0] if gains[0].probe is self.probes[0] else None
        # Where the residuals curve, name the predictor rather than the fitted values if it will do.
        strongest = min(gains, key=lambda gain: (gain.p, -gain.share))
        p = min(strongest.p * len(gains), 1.0)
        status = grade(p, strongest.excess, SHARE_THAT_MATTERS, SHARE_THAT_FAILS)
        # On a few rows, most of SSres can be a curve and still fall short of the corrected p.
        if status == "pass" and strongest.p <= SUGGESTIVE and strongest.excess >= _MOST:
            status = "unclear"
        single = len(self.context.solution.predictors) == 1
        plain = (g for g in gains if g is not reset and g.p < LEVEL)
        named = max(plain, key=lambda gain: gain.share, default=strongest)
        named = named if named.share >= strongest.share * (0.2 if single else 0.6) else strongest
        test = f"RESET F = {significant(reset.f, 3)}, {p_text(reset.p)}" if reset else ""
        fault = ""
        if status != "pass":
            fault, cure = self._fault(named.probe)
            tests = "; ".join(filter(None, [p_text(named.p) * (named is not reset), test]))
            takes = f"{cure} would take up {percent(named.share)} of SSres"
            said = f"{sentence(fault)}: {takes} ({tests})."
        else:
            said = f"The residuals show no curve ({test or p_text(p)})."
            if min(p, reset.p if reset else strongest.p) < SUGGESTIVE:
                hint = f"A curve could take up {percent(strongest.share, 2)} of SSres"
                said = f"{hint} ({test or p_text(p)}). {TOO_SMALL if p < LEVEL else CHANCE}"
        curvature = [
            {"term": self._term(gain.probe), "df": gain.df, "f": gain.f, "p": gain.p}
            for gain in gains
            if gain is not reset
        ]
        details = {"deciding_p": p, "share": strongest.share, "curvature": curvature}
        statistic, shown_p = (reset.f, reset.p) if reset else (strongest.f, strongest.p)
        return self.found(status, statistic, shown_p, said, fault, "", details)

    def _gains(self, state: Products) -> list[Gain]:
        outside = state.own - state.with_model @ state.with_model.T
        gains, first, total = [], 0, float(outside[-1, -1])
        for probe in self.probes:
            at = [*range(first, first + len(probe.powers)), -1]
            first += len(probe.powers)
            rest, df = outside[at][:, at], 0
            for k, column in enumerate(at[:-1]):
                if rest[k, k] > _IN_THE_MODEL * state.own[column, column]:
                    rest, df = rest - rest[k, :, None] * (rest[k] / rest[k, k]), df + 1
            left, df_left = float(rest[-1, -1]), self.sums.df_resid - df
            left = left if left > _ALL_TAKEN * total else 0.0
            if df and df_left > 0 and total > 0:
                f = (total - left) / df / (left / df_left) if left else math.inf
                share = 1 - left / total
                excess = share - df * (1 - share) / df_left
                p = float(f_upper(f, df, df_left))
                if not self.context.is_normal:  # the score test, which a small GLM needs too
                    p = max(p, chi2_upper(total - left, df))
                gains.append(Gain(probe, df, f, p, share, excess))
        return gains

    def _term(self, probe: Probe) -> str:
        label, power = self.context.axes[probe.axis].label, probe.powers[-1]
        if not power:
            return INTERCEPT
        if not probe.axis:
            return "the fitted values"
        if probe.partner:
            return f"{label}:{self.context.axes[probe.partner].label}"
        return label if power == 1 or len(probe.powers) > 1 else f"I({label}^{power})"

    def _fault(self, probe: Probe) -> tuple[str, str]:
        """The fault, and what would take it up."""
        axes, power = self.context.axes, probe.powers[-1]
        label = axes[probe.axis].label or self._term(probe)
        if not power:
            return "the data do not pass through the origin", "an intercept"
        if probe.partner:
            other = axes[probe.partner].label
            return f"the effect of {label} changes with {other}", "their interaction"
        if self.context.design is None:
            return f"the residuals curve or slope against {label}", "that pattern"
        if power == 1:
            return f"the residuals slope against {label}", "a line"
        return f"the residuals curve against {label}", "a bend"


def _probes(context: CheckContext) -> list[Probe]:
    """RESET first."""
    design = context.design
    if design is None:
        return [Probe(index, _ANY_CUBIC) for index in range(len(context.axes))]
    centred = not context.solution.sums.through_origin
    probes = [Probe(0, (2, 3), centred), *([] if centred else [Probe(0, (0,))])]
    alone = {group.powers[0] for group in design.column_groups if len(group.powers) == 1}
    for base in range(len(design.bases)):
        probes.append(Probe(base + 1, (design.spanned_degree(base) + 1,), centred))
    if centred and len(design.bases) <= _MOST_PAIRED:
        linear = (base for base in range(len(design.bases)) if (base, 1) in alone)
        sources = {base + 1: set(names_in(design.bases[base].expression)) for base in linear}
        pairs = ((a, b) for a, b in combinations(sources, 2) if not sources[a] & sources[b])
        probes += [Probe(a, (1,), partner=b) for a, b in pairs]
    return probes


CHECKS.add(Linearity.name, Linearity, place=2)
