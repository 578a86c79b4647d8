"""The options of `goodfit fit` that say more about R²."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from goodfit.cli import values
from goodfit.cli.command import MORE
from goodfit.cli.options import OptionGroup
from goodfit.numerics.digits import interval_texts, percent, significant
from goodfit.render.dispatch import document_of
from goodfit.render.document import DocumentTable, Element, Lines
from goodfit.render.numbers import number_column, text_column

if TYPE_CHECKING:
    from goodfit.api.fit_attributes import Predictors
    from goodfit.api.fit_result import Fit

_TARGETS = {
    "observed": "the true R², with the predictors as observed",
    "normal": "the true R², in a population of normal predictors",
}


@dataclass(frozen=True)
class MoreR2:
    predicted_r2: bool
    r2_interval: bool
    predictors: Predictors | None
    r2_shares: bool
    cross_validate: int | None
    seed: int | None
    cv_cluster: str | None
    cv_order: str | None

    def __post_init__(self) -> None:
        picks = {"--seed": self.seed, "--cv-cluster": self.cv_cluster, "--cv-order": self.cv_order}
        for option, value in picks.items():
            if value is not None and self.cross_validate is None:
                raise click.UsageError(f"{option} needs --cross-validate, whose folds it picks.")
        if self.cv_cluster is not None and self.cv_order is not None:
            raise click.UsageError("Give --cv-cluster for new units or --cv-order for later times.")
        if self.predictors and not self.r2_interval:
            raise click.UsageError("--predictors needs --r2-interval, whose target it picks.")

    def __bool__(self) -> bool:
        return any([self.predicted_r2, self.r2_interval, self.r2_shares, self.cross_validate])

    def add(self, fit: Fit, level: float, blocks: list[Element], keys: dict[str, object]) -> None:
        """What was asked for: blocks to read, and the same under keys of the JSON."""
        lines = []
        if self.predicted_r2:
            keys["predicted_r2"] = value = fit.predicted_r2()
            lines.append(f"Predicted R² (each row left out in turn): {significant(value)}")
        if self.r2_interval:
            predictors = self.predictors or "observed"
            low, high = fit.r2_interval(level, predictors)
            keys["r2_interval"] = {
                "low": low,
                "high": high,
                "level": level,
                "predictors": predictors,
            }
            reach = " to ".join(interval_texts(low, high, digits=4))
            lines.append(f"{percent(level, 6)} interval for {_TARGETS[predictors]}: {reach}")
        if lines:
            blocks.append(Lines(lines))
        if self.r2_shares:
            keys["r2_shares"] = shares = fit.r2_shares()
            blocks.append(_shares_table(shares, fit.r2))
        if self.cross_validate is not None:
            score = fit.cross_validate(
                self.cross_validate, self.seed or 0, cluster=self.cv_cluster, order=self.cv_order
            )
            keys["cross_validation"] = score
            blocks += document_of(score)


more_r2_options = OptionGroup(
    "more",
    MoreR2,
    MORE,
    [
        click.option("--predicted-r2", is_flag=True, help="Add R² with each row left out in turn."),
        click.option("--r2-interval", is_flag=True, help="Add a confidence interval for R²."),
        click.option(
            "--predictors",
            type=values.WordChoice(*_TARGETS),
            help="For --r2-interval: the predictors as observed (the default), or a normal sample.",
        ),
        click.option("--r2-shares", is_flag=True, help="Add each term's share of R²."),
        click.option(
            "--cross-validate", type=int, metavar="K", help="Add the score over K held-out folds."
        ),
        click.option("--seed", type=int, metavar="N", help="Picks the folds. The default is 0."),
        click.option(
            "--cv-cluster", metavar="COL", help="Hold out whole units. The default is --cluster."
        ),
        click.option(
            "--cv-order", metavar="COL", help="Predict only forward. The default is --order."
        ),
    ],
)


def _shares_table(shares: dict[str, float], r2: float) -> DocumentTable:
    columns = [
        text_column("", [*shares, "R²"], key="term"),
        number_column("Share", [*shares.values(), r2], key="share", blank="undefined"),
    ]
    return DocumentTable(columns, "Shares of R², averaged over every order of the terms:", totals=1)
