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

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import (
    CURVES,
    ESTIMATION,
    OUTPUT,
    READING,
    ROWS,
    Callback,
    list_under,
    registry_option,
)
from goodfit.cli.flags import FILE
from goodfit.cli.output import FORMATS, Output

if TYPE_CHECKING:
    from goodfit.api.fit_result import Fit
    from goodfit.api.reading import Table

Decorator = Callable[[Callback], Callback]
# Click has converted the values, and the library checks them.
Keywords = dict[str, Any]

_CURVES = "goodfit.estimators.curves.menu:CURVES"
_ESTIMATORS = "goodfit.estimators.methods:METHODS"
_FAMILIES = "goodfit.estimators.families.family:FAMILIES"
_LINKS = "goodfit.model.links:LINKS"
_COVARIANCES = "goodfit.model.covariance:COVARIANCES"


@dataclass(frozen=True)
class Shared:
    value: object


@dataclass(frozen=True)
class OptionGroup:
    """A decorator that adds parameters to a command, and passes their values as one argument.

    That argument is called `name`, and is `build(**values)`. A parameter may itself be a group.
    The help lists the options under `section`. Where the command has an option of the same name,
    that one serves both, and `build` is given its value as `Shared`.
    """

    name: str
    build: Callable[..., object]
    section: str
    parameters: Sequence[Decorator]

    def __call__(self, command: Callback) -> Callback:
        names: list[str] = []
        shared: list[str] = []

        @wraps(command)
        def gather(**given: object) -> object:
            own = {name: given.pop(name) for name in names}
            group = self.build(**own, **{name: Shared(given[name]) for name in shared})
            return command(**given, **{self.name: group})

        decorated: Callback = gather
        for parameter in reversed(self.parameters):
            decorated = parameter(decorated)
            if isinstance(parameter, OptionGroup):
                names.append(parameter.name)
                continue
            *declared, added = vars(decorated)["__click_params__"]
            if any(each.name == added.name for each in declared):
                shared.append(vars(decorated)["__click_params__"].pop().name)
            else:
                list_under(self.section, added)
                names.append(added.name)
        return decorated


def typed_only(**values: object) -> Keywords:
    """Without the options that were not typed, so that the library's defaults apply."""
    return {
        name: value
        for name, value in values.items()
        if value is not None and value is not False and value != ()
    }


class DataFile:
    """FILE, and the keywords of `gf.read` that say how to read it."""

    def __init__(self, path: str, **keywords: object) -> None:
        self.path, self._keywords = path, typed_only(**keywords)
        click.get_current_context().meta.setdefault(FILE, (path, self._keywords))

    def open(self) -> Table:
        """What the library takes as `data`. Call it once: standard input cannot be read twice."""
        if self.is_saved_model:
            raise click.UsageError(
                f"'{self.path}' is a saved model, which holds no rows, and this needs them. Give "
                "the table and the model."
            )
        return gf.read(self.path, **self._keywords)

    @cached_property
    def is_saved_model(self) -> bool:
        """Whether `goodfit fit --save` wrote it. Other JSON is a table."""
        path = Path(self.path).expanduser()
        if path.suffix.lower() != ".json" or not path.is_file():
            return False
        from goodfit.model.model_file import FORMAT

        return bool(re.search(rf'"format"\s*:\s*"{FORMAT}"'.encode(), path.read_bytes()))


file_options = OptionGroup(
    "file",
    DataFile,
    READING,
    [
        click.argument("path", metavar="FILE"),
        click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
        click.option(
            "--decimal", metavar=".|,", help="The decimal mark, where 1,234 leaves it open."
        ),
        click.option(
            "--dates", type=values.WordChoice("dmy", "mdy", "ymd"), help="The order in 03/04/20."
        ),
        click.option(
            "--separator", metavar="SIGN", help="Between the cells: a sign, tab or space."
        ),
        click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
        click.option("--header", type=int, metavar="LINE", help="The line of names; 0 if none."),
        click.option(
            "--missing",
            metavar="MARK",
            multiple=True,
            help="Read this, too, as missing; '' says that a -999 is data.",
        ),
        click.option("--missing-as-level", is_flag=True, help="Make levels of a blank and of NA."),
        click.option(
            "--as-text", metavar="COL", multiple=True, help="Read a column as categories."
        ),
        click.option(
            "--as-number",
            metavar="COL",
            multiple=True,
            help="Make 7 and 007 one label in a column.",
        ),
        click.option("--keep-totals", is_flag=True, help="Keep rows that total the others."),
        click.option("--table", type=int, metavar="N", help="Which of several tables in the file."),
        click.option("--times", type=values.WordChoice("h:mm", "m:ss"), help="What 59:30 means."),
        click.option(
            "--percent", type=values.WordChoice("fraction", "number"), help="5% is 0.05, or 5."
        ),
        click.option("--first-year", type=int, metavar="YEAR", help="The earliest two-digit year."),
        click.option("--scheduler", metavar="ADDRESS", help="Read the files on this Dask cluster."),
    ],
)


row_options = OptionGroup(
    "rows",
    typed_only,
    ROWS,
    [
        click.option(
            "--weights",
            metavar="W",
            help='Weight the rows by a column, or an expression such as "1/x^2".',
        ),
        click.option(
            "--where", metavar="TEST", help='Use only the rows that pass, such as "x > 0".'
        ),
        click.option(
            "--exclude",
            metavar="ROWS",
            multiple=True,
            callback=values.row_numbers,
            help="Leave out these rows, counted from 1, such as 7 or 2,5-9.",
        ),
    ],
)


class Estimation:
    """The keywords of `gf.fit` that say how to estimate, and which errors to give.

    A command that has an `--order` or a `--cluster` of its own tests the residuals along it. The
    fit then gets it only if the errors that read it were asked for.
    """

    def __init__(self, **options: object) -> None:
        errors = str(options["errors"] or ("HAC" if options["lags"] is not None else "")).casefold()
        for name, value in options.items():
            if isinstance(value, Shared):
                options[name] = value.value if _READ_BY.get(name, errors) == errors else None
        self.given = typed_only(**options)

    def keywords(self, data: Table) -> Keywords:
        lists = {name: self.given[name] for name in ("absorb", "cluster") if name in self.given}
        return self.given | {
            name: values.column_names([texts] if isinstance(texts, str) else texts, data.source)
            for name, texts in lists.items()
        }


_READ_BY = {"order": "hac", "cluster": "cluster"}

estimation_options = OptionGroup(
    "estimation",
    Estimation,
    ESTIMATION,
    [
        registry_option("--family", _FAMILIES, "A generalised linear model: {names}."),
        registry_option("--link", _LINKS, "The family's link, if not its usual one: {names}."),
        registry_option("--method", _ESTIMATORS, "How to estimate: {names}."),
        click.option(
            "--absorb",
            metavar="COL",
            multiple=True,
            help="Fixed effects: fit one for each level, unlisted.",
        ),
        registry_option(
            "--errors", _COVARIANCES, "Standard errors: {names}. HC3 suits an uneven spread."
        ),
        click.option(
            "--cluster", metavar="COL", multiple=True, help="Cluster the errors by this column."
        ),
        click.option("--order", metavar="COL", help="The column of times, for HAC errors."),
        click.option(
            "--lags", type=int, metavar="N", help="Newey-West errors, with this many lags."
        ),
    ],
)


class ModelRequest:
    """FILE [MODEL], and the keywords of `gf.fit`. `rows` are those of them that choose rows."""

    def __init__(
        self,
        file: DataFile,
        text: str | None,
        rows: Keywords,
        estimation: Estimation,
        **options: object,
    ) -> None:
        self.file, self.text, self.rows, self._estimation = file, text, rows, estimation
        self.keywords = typed_only(**options) | rows | estimation.given
        # A curve's name may stand for MODEL, as it does in `goodfit compare`.
        is_bare_name = text and not {"~", "="} & set(text)
        if is_bare_name and "curve" not in self.keywords and text in resolve_name(_CURVES):
            self.text, self.keywords["curve"] = None, text

    def fit(self) -> Fit:
        data = self.file.open()
        return gf.fit(self.text, data, **self.keywords_for(data))

    def saved(self) -> Fit | None:
        """The model in FILE, if it is a saved one and no MODEL follows it."""
        if self.text is not None or not self.file.is_saved_model:
            return None
        if self.keywords:
            raise click.UsageError(
                "A saved model is fitted already. Leave out the options of the fit."
            )
        return gf.load(self.file.path)

    def keywords_for(self, data: Table) -> Keywords:
        """With lists of columns split at their commas, which takes the table's names."""
        return self.keywords | self._estimation.keywords(data)


sigma_option = click.option(
    "--sigma", metavar="S", help="Each row's known error: a column, expression or number."
)
_CURVE_OPTIONS = [
    registry_option("--curve", _CURVES, "A curve from the menu: {names}."),
    click.option(
        "--log-fit",
        is_flag=True,
        help="Fit an exponential or power to ln y, as calculators do.",
    ),
    click.option(
        "--calculator",
        is_flag=True,
        help="Fit as a graphing calculator does. `fit` then prints only what it shows.",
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
    click.option(
        "--fixed",
        metavar="a=1,b=2",
        multiple=True,
        callback=values.starts,
        help="Hold these parameters at these values.",
    ),
    click.option(
        "--vary",
        metavar="ec50=COL",
        multiple=True,
        callback=values.factors,
        help="Give a curve's parameter one value for each level of a column.",
    ),
    sigma_option,
    click.option(
        "--ratio", type=float, metavar="R", help="For deming: y's error variance over x's."
    ),
]
curve_options = OptionGroup("curve", typed_only, CURVES, _CURVE_OPTIONS)

_id_option = OptionGroup(
    "id",
    lambda id: id,
    ROWS,
    [click.option("--id", metavar="COL", help="Name the rows by this column, not by number.")],
)

# Each option is passed to `gf.fit` as the keyword of the same name.
model_options = OptionGroup(
    "model",
    ModelRequest,
    CURVES,
    [
        file_options,
        click.argument("text", metavar="[MODEL]", required=False),
        *_CURVE_OPTIONS,
        row_options,
        _id_option,
        estimation_options,
    ],
)

output_options = OptionGroup(
    "output",
    Output,
    OUTPUT,
    [
        click.option("--json", "as_json", is_flag=True, help="Print JSON, with every digit."),
        click.option(
            "--format", "style", type=values.WordChoice(*FORMATS), help="The default is text."
        ),
    ],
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
    type=values.WordChoice("confidence", "prediction"),
    help="Add limits for the mean (confidence) or for one new observation (prediction).",
)
scale_option = click.option(
    "--scale",
    type=values.WordChoice("model", "response"),
    default="model",
    help="With a left side such as log(y), response predicts the mean of y itself.",
)
level_option = click.option(
    "--level",
    type=float,
    metavar="L",
    default=0.95,
    show_default=True,
    help="The confidence level.",
)
