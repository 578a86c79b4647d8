"""A log, root or reciprocal of the response, and logs of the predictors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.remedies.candidate import Candidate, search_charge
from goodfit.diagnostics.remedies.formulas import rewrite
from goodfit.diagnostics.remedies.sample import Sample, Space
from goodfit.errors import joined
from goodfit.estimators.expression_text import substitute
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Call, Name, deparse, names_in, quoted
from goodfit.model.linear_predictor import LinearPredictor
from goodfit.numerics.arrays import Flags
from goodfit.numerics.distributions import chi2_upper
from goodfit.reducers.block import Labels

_FEWEST_VALUES = 5
# Ratios of the largest value to the least. Under the first, a log is as good as straight.
_BENDS, _NARROW, _SKEWED = 1.2, 3, 10
_MOST_SINGLY, _IN_A_POWER_LAW = 12, 3


class ResponsePower(NamedTuple):
    """The response plus `shift`, to the power `exponent`; 0 stands for the log."""

    text: str
    exponent: float
    shift: float = 0.0
    effort: float = 0.0


_LOG, _LOG_OF_COUNTS = ResponsePower("log(y)", 0), ResponsePower("log(y + 1)", 0, 1, 0.3)
_ROOT, _RECIPROCAL = ResponsePower("sqrt(y)", 0.5, 0, 0.2), ResponsePower("1/y", -1, 0, 2.6)


def transforms(sample: Sample) -> Iterator[Candidate]:
    """The best for each function of the response."""
    form = sample.form
    if form is None or not form.design.spans_constant:
        return
    names = _loggable(sample, form)
    ratios = {name: (ends := sample.solution.ranges[name])[1] / ends[0] for name in names}
    skewed = tuple(name for name in names if ratios[name] > _SKEWED)
    singly = sorted(names, key=ratios.__getitem__, reverse=True)[:_MOST_SINGLY]
    choices = dict.fromkeys([(), *((name,) for name in singly), skewed, tuple(names)])
    space_with = cache(partial(_space_with_logs, sample, form))
    powers = _powers(sample, form)
    for power in (None, *powers) if names else powers:
        fall = _fall_for(sample, power)
        falls = {logged: fall(space_with(logged), None) for logged in choices}
        helpful = tuple(name for name in names if falls.get((name,), -math.inf) > falls[()] + 2)
        falls[helpful] = fall(space_with(helpful), None)
        charges = {
            each: _charge(sample, power, each, len(choices)) for each in falls if power or each
        }
        gains = {logged: falls[logged] - charge for logged, charge in charges.items()}
        logged = max(gains, key=gains.__getitem__)
        # A log of each of a few predictors, a power law, is the easiest of these to explain.
        is_few = power is _LOG and logged and len(names) <= _IN_A_POWER_LAW
        if is_few and gains[tuple(names)] > gains[logged] - 3:
            logged = tuple(names)
        among = partial(_gain_among, fall, space_with(logged), charges[logged])
        yield replace(
            _describe(sample, form, power, logged),
            gain=gains[logged],
            p=min(chi2_upper(max(falls[logged], 0), 1) * (len(choices) * (len(powers) + 1) - 1), 1),
            gain_among=among,
        )


def _charge(
    sample: Sample, power: ResponsePower | None, logged: tuple[str, ...], choices: int
) -> float:
    """A log is the usual suspect. Another power of y is as good as a fitted parameter."""
    own = 0 if power is None else math.log(sample.n) if power.exponent else 2
    return own + (search_charge(choices - 1) + len(logged) - 1 if logged else 0)


_Fall = Callable[[Space, Flags | None], float]


def _gain_among(fall: _Fall, space: Space, charge: float, keep: Flags) -> float:
    return fall(space.among(keep), keep) - charge


def _describe(
    sample: Sample, form: LinearPredictor, power: ResponsePower | None, logged: tuple[str, ...]
) -> Candidate:
    response = sample.solution.response
    left = power and substitute(parse_expression(power.text), {"y": response.expression})
    logs = {name: Call("log", (Name(name),)) for name in logged}
    model = rewrite(sample.solution, form.design, left, logs)
    old = [response.label] * bool(left) + [quoted(name) for name in logged]
    new = joined(deparse(each) for each in (left, *logs.values()) if each)
    fault = f"the scale of {joined(old)} does not suit the model"
    effort = 1 + (power.effort if power else 0)
    low, high = sample.solution.ranges.get(response.label, (0, 1))
    # Over a narrow range a function of y is only a bend, and a square says so more plainly.
    if power and not logged and high < _NARROW * low:
        effort = max(effort, 3.2)
    checks = () if power else ("linearity", "lack_of_fit")
    return Candidate(
        "transform", sample.to_formula(model), fault, f"Use {new}", 0, 1, effort, (), checks
    )


def _powers(sample: Sample, form: LinearPredictor) -> tuple[ResponsePower, ...]:
    response = sample.solution.response.expression
    is_on_y_scale = form.design.offset or sample.fitted.spec.sigma is not None
    if is_on_y_scale or not (sample.is_least_squares and isinstance(response, Name)):
        return ()
    low, high = sample.solution.ranges.get(response.name, (-1, -1))
    if low < 0 or high < _BENDS * low or len(np.unique(sample.block.observed)) < _FEWEST_VALUES:
        return ()
    return (_LOG, _ROOT, _RECIPROCAL) if low else (_LOG_OF_COUNTS, _ROOT)


def _fall_for(sample: Sample, power: ResponsePower | None) -> _Fall:
    """Dividing by the geometric mean of the slope puts a function of y on y's scale (Box–Cox)."""
    target, log_slopes = sample.target, np.zeros(sample.n)
    if power:
        y = sample.block.observed + power.shift
        # A zero stands for the values that round to it; the root's slope there is not infinite.
        logs = np.log(np.where(y > 0, y, y[y > 0].min() / 4))
        log_slopes = (power.exponent - 1) * logs
        target = sample.block.weighted(
            y**power.exponent / power.exponent if power.exponent else logs
        )

    def fall(space: Space, keep: Flags | None) -> float:
        chosen = slice(None) if keep is None else keep
        residuals = space.residuals(target[chosen]) / math.exp(log_slopes[chosen].mean())
        return sample.fall(residuals, space.rank, keep)

    return fall


def _loggable(sample: Sample, form: LinearPredictor) -> list[str]:
    """The positive columns that enter the model as themselves, and in no other way."""
    design, solution = form.design, sample.solution
    parts = [each.expression for each in design.bases] + [f.expression for f in design.factors]
    parts += filter(None, (solution.response.expression, design.offset))
    uses = [name for part in parts for name in names_in(part)]
    raised = {base for group in design.column_groups for base, power in group.powers if power > 1}
    names = []
    for index, base in enumerate(design.bases):
        if isinstance(base.expression, Name) and base.is_plain and index not in raised:
            name = base.expression.name
            low, high = solution.ranges.get(name, (0, 0))
            if uses.count(name) == 1 and solution.predictors[name].kind == "number":
                distinct = len(np.unique(sample.rows.values(base.expression)))
                # A few doses, such as 1, 2 and 4, are often meant for a log.
                ratio = _BENDS if distinct >= _FEWEST_VALUES else _NARROW
                names += [name] * (0 < low < high / ratio and distinct > 2)
    return names


def _space_with_logs(sample: Sample, form: LinearPredictor, logged: tuple[str, ...]) -> Space:
    if not logged:
        return sample.space
    columns = dict(sample.rows.columns)
    for name in logged:
        x = sample.rows.values(Name(name))
        logs = np.log(x)
        # With the mean and spread of x, it suits the origins that the design has chosen.
        columns[name] = (logs - logs.mean()) * (x.std() / logs.std()) + x.mean()
    numbers = (column for column in columns.values() if not isinstance(column, Labels))
    table = np.array([np.ones(sample.n), *numbers])
    return sample.space_of(form.matrix(replace(sample.rows, columns=columns, table=table)))
