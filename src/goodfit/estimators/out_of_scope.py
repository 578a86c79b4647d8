"""The models that goodfit does not fit, by the names under which people ask for them."""

from __future__ import annotations

import re

from goodfit.errors import GoodfitError, Note, Option

_MODELS = (
    (
        "Mixed",
        r"(linear_?)?mixed(_?lm|_\w+)?|g?lmer?|lme4|nlme|g?lmm|reml|random(_effects?)?|multilevel"
        r"|hierarchical",
        Note("For rows in groups, use ", Option("absorb"), " or ", Option("cluster"), "."),
    ),
    (
        "Penalised",
        r"ridge|lasso|elastic_?net|glmnet|penali[sz]ed|regulari[sz]ed|l1|l2",
        Note("To choose among many terms, use ", Option("best_subsets"), "."),
    ),
    (
        "Survival",
        r"cox(_?ph)?|survival|surv(reg)?|kaplan_?meier|weibull|aft|proportional_hazards",
        Note("For rates of events, use ", Option("family", "poisson"), " with an offset."),
    ),
    (
        "Time-series",
        r"s?ari?max?|ar1?|ma|var|g?arch|ets|time_?series|holt_?winters|state_?space",
        Note("For residuals that are related in time, use ", Option("errors", "HAC"), "."),
    ),
)


def refuse_out_of_scope(*names: object) -> None:
    """`names` are what was given as a method or a family."""
    for name in filter(None, names):
        word = re.sub(r"[\s-]+", "_", str(name).strip().casefold())
        for title, pattern, instead in _MODELS:
            if re.fullmatch(pattern, word):
                raise GoodfitError(
                    f"{title} models, such as '{name}', are out of scope for goodfit. ",
                    instead,
                    kind="out_of_scope",
                )
