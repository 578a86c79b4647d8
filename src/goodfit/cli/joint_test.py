"""--test: a joint test of equations in the coefficients."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goodfit.render.dispatch import document_of
from goodfit.render.document import Element

if TYPE_CHECKING:
    from goodfit.api.fit_result import Fit

test_option = click.option(
    "--test",
    "equations",
    metavar="EQUATION",
    multiple=True,
    help='Test an equation in the coefficients: "income = education". Several are tested jointly.',
)


def add_joint_test(
    fit: Fit, equations: tuple[str, ...], blocks: list[Element], keys: dict[str, object]
) -> None:
    if equations:
        keys["test"] = test = fit.test(*equations)
        blocks += document_of(test)
