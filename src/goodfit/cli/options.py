"""The arguments and options that commands share.

A command stacks the groups that it needs, and receives one object for each:

    @click.command("anova", cls=Command)
    @model_options
    @output_options
    def command(model: ModelRequest, output: Output) -> None:
        output.emit(model.fit().anova())

A command that fits no single model takes `file_options`, and receives `file: DataFile`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import MODEL, OUTPUT, READING, ROWS, list_under
from goodfit.cli.output import FORMATS, Output

if TYPE_CHECKING:
    from goodfit.api.fit_result import Fit

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]


def option_group(name: str, holder: Any, section: str, *parameters: Decorator) -> Decorator:
    """Adds `parameters` to a command, and hands it the dataclass `holder` of them as `name`.

    The help lists them under `section`.
    """

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def gathering(**given: Any) -> Any:
            group = holder(**{field.name: given.pop(field.name) for field in fields(holder)})
            return command(**given, **{name: group})

        decorated: Callback = gathering
        others = len(getattr(decorated, "__click_params__", ()))
        for parameter in reversed(parameters):
            decorated = parameter(decorated)
        for added in vars(decorated)["__click_params__"][others:]:
            list_under(section, added)
        return decorated

    return decorate


@dataclass(frozen=True)
class DataFile:
    """FILE, and how to read it: one field for each parameter of `file_options`."""

    path: str
    sheet: str | None
    decimal: str | None
    dates: str | None
    separator: str | None
    encoding: str | None
    header: int | None
    missing: tuple[str, ...]
    missing_as_level: bool
    as_text: tuple[str, ...]
    keep_totals: bool
    table: int | None
    times: str | None
    percent: str | None
    first_year: int | None
    scheduler: str | None

    def open(self) -> Any:
        """What the library takes as `data`. Call it once: standard input cannot be read twice."""
        from goodfit.api.reading import read

        keywords: dict[str, Any] = asdict(self) | {"missing": self.missing or None}
        return read(**keywords)


file_options = option_group(
    "file",
    DataFile,
    READING,
    click.argument("path", metavar="FILE"),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
    click.option("--decimal", metavar=".|,", help="The decimal mark, where 1,234 leaves it open."),
    click.option("--dates", type=values.Word("dmy", "mdy", "ymd"), help="The order in 03/04/20."),
    click.option("--separator", metavar="SIGN", help="What parts the cells: a sign, tab or space."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
    click.option("--header", type=int, metavar="LINE", help="The line of names; 0 if none."),
    click.option(
        "--missing",
        metavar="MARK",
        multiple=True,
        help="Read this, too, as missing; '' says that a -999 is data.",
    ),
    click.option("--missing-as-level", is_flag=True, help="Make levels of a blank and of NA."),
    click.option("--as-text", metavar="COL", multiple=True, help="Read a column as categories."),
    click.option("--keep-totals", is_flag=True, help="Keep rows that total the others."),
    click.option("--table", type=int, metavar="N", help="Which of several tables in the file."),
    click.option("--times", type=values.Word("h:mm", "m:ss"), help="What 59:30 means."),
    click.option("--percent", type=values.Word("fraction", "number"), help="5% is 0.05, or 5."),
    click.option("--first-year", type=int, metavar="YEAR", help="The earliest two-digit year."),
    click.option("--scheduler", metavar="ADDRESS", help="Read the files on this Dask cluster."),
)


@dataclass(frozen=True)
class RowChoice:
    """Which rows count, and how much."""

    weights: str | None
    where: str | None
    exclude: list[int] | None

    def keywords(self) -> dict[str, Any]:
        return _given(weights=self.weights, where=self.where, exclude=self.exclude)


row_options = option_group(
    "rows",
    RowChoice,
    ROWS,
    click.option("--weights", metavar="W", help='A column or an expression, such as "1/x^2".'),
    click.option("--where", metavar="TEST", help='Use only the rows that pass, such as "x > 0".'),
    click.option(
        "--exclude",
        metavar="ROWS",
        multiple=True,
        callback=values.row_numbers,
        help="Leave out these rows, counted from 1, such as 7 or 2,5-9.",
    ),
)


@dataclass(frozen=True)
class ModelRequest:
    """FILE [MODEL], and the options that say what to fit."""

    file: DataFile
    text: str | None
    rows: RowChoice
    curve: str | None
    log_fit: bool
    start: dict[str, float] | None
    bounds: dict[str, tuple[float, float]] | None
    errors: str | None

    def __post_init__(self) -> None:
        """A curve's name may stand for MODEL, as it does in `goodfit compare`."""
        if self.curve is None and self.text and not {"~", "="} & set(self.text):
            from goodfit.estimators.curves.menu import CURVES

            if self.text in CURVES:
                vars(self).update(curve=self.text, text=None)

    def keywords(self) -> dict[str, Any]:
        """Those of `gf.fit` that the user gave."""
        return self.rows.keywords() | _given(
            curve=self.curve, log_fit=self.log_fit or None, start=self.start, bounds=self.bounds
        )

    def fit(self) -> Fit:
        fit = gf.fit(self.text, self.file.open(), **self.keywords())
        return fit.with_errors(self.errors) if self.errors else fit


model_options = option_group(
    "model",
    ModelRequest,
    MODEL,
    file_options,
    click.argument("text", metavar="[MODEL]", required=False),
    click.option(
        "--curve",
        metavar="NAME",
        help="linear, quadratic, cubic, quartic, exponential, power, logarithmic, logistic, "
        "logistic_d, sinusoidal or median_median.",
    ),
    click.option(
        "--log-fit", is_flag=True, help="Fit an exponential or power to ln y, as calculators do."
    ),
    click.option(
        "--start",
        metavar="a=1,b=2",
        multiple=True,
        callback=values.starts,
        help="Starting values for a curve or an equation. Seldom needed.",
    ),
    click.option(
        "--bounds",
        metavar="a=0:10,b=0:",
        multiple=True,
        callback=values.bounds,
        help="Limits on parameters, as LOW:HIGH. Either may be left out.",
    ),
    row_options,
    click.option(
        "--errors",
        type=values.Word("classical", "HC0", "HC1", "HC2", "HC3"),
        help="Standard errors that allow for an uneven spread. HC3 is the usual choice.",
    ),
)

output_options = option_group(
    "output",
    Output,
    OUTPUT,
    click.option("--json", "as_json", is_flag=True, help="Print JSON, with every digit."),
    click.option("--format", "style", type=values.Word(*FORMATS), help="The default is text."),
)

table_path_option = click.option(
    "-o",
    "--output",
    "to",
    metavar="PATH",
    help="Write a file instead: .csv, .tsv, .parquet, .arrow, .json, .jsonl, .md or .tex.",
)
interval_option = click.option(
    "--interval",
    type=values.Word("confidence", "prediction"),
    help="Add limits for the mean (confidence) or for one new observation (prediction).",
)
level_option = click.option(
    "--level", type=float, default=0.95, show_default=True, help="The level of an interval."
)


def _given(**keywords: Any) -> dict[str, Any]:
    return {name: value for name, value in keywords.items() if value is not None}
