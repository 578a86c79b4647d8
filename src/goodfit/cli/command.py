"""What every command has beyond Click's: help in sections, and plain words for misplaced input."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from goodfit.cli.startup import defer_numpy_submodules
from goodfit.data.writing import reserve_output

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Callback = Callable[..., Any]

OPTIONS = "Options"
# In the order of the help, after the command's own options.
ROWS, PREDICTIONS, COEFFICIENTS, MORE, CURVES, ESTIMATION, PAPER, OUTPUT, READING = SECTIONS = (
    "The rows",
    "Predictions",
    "Coefficients",
    "More on R²",
    "Curves and equations",
    "Estimation and standard errors",
    "A table for a paper",
    "Output",
    "Reading FILE (seldom needed)",
)
# One command explains each of these long sections, and the others only name its options.
_EXPLAINED_BY = {CURVES: "fit", ESTIMATION: "fit", READING: "columns"}


def list_under(section: str, parameter: click.Parameter) -> None:
    """Puts an option in a section of the help, unless it has one."""
    vars(parameter).setdefault("section", section)


class _RegistryOption(click.Option):
    """Its registry is imported only for the help and for completion. The library checks a value."""

    def __init__(self, declarations: Sequence[str], registry: str, **settings: Any) -> None:
        super().__init__(declarations, **settings)
        self._registry, self._template = registry, self.help or ""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        self.help = self._template.format(names=", ".join(resolve_name(self._registry)))
        return super().get_help_record(ctx)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = click.Choice(list(resolve_name(self._registry)))
        return names.shell_complete(ctx, self, incomplete)


def registry_option(flag: str, registry: str, help: str) -> Callable[[Callback], Callback]:
    """An option that names a member of the registry `module:NAME`. `help` lists them at {names}."""
    return click.option(flag, cls=_RegistryOption, registry=registry, metavar="NAME", help=help)


class Command(click.Command):
    """`sections` moves options to a section of this command's help, in the order given."""

    allow_extra_args = True  # so that `invoke` can say what went wrong

    def __init__(
        self, *args: Any, sections: Mapping[str, Sequence[str]] | None = None, **settings: Any
    ) -> None:
        super().__init__(*args, **settings)
        self._sections = sections or {}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = {o.opts[-1]: o for o in self.get_params(ctx) if isinstance(o, click.Option)}
        listed: dict[str, list[click.Option]] = {name: [] for name in (OPTIONS, *SECTIONS)}
        for name, flags in self._sections.items():
            listed[name] += map(options.pop, flags)
        for option in options.values():
            listed[getattr(option, "section", OPTIONS)].append(option)
        for name, members in listed.items():
            if not members:
                continue
            with formatter.section(name):
                if (home := _EXPLAINED_BY.get(name, self.name)) == self.name:
                    lines = (option.get_help_record(ctx) for option in members)
                    formatter.write_dl(list(filter(None, lines)), col_max=22)
                else:
                    _write_flags([option.opts[-1] for option in members], formatter)
                    formatter.write_text(f"`goodfit {home} --help` explains these.")

    def invoke(self, ctx: click.Context) -> object:
        _refuse_misplaced(ctx)
        defer_numpy_submodules()
        target = ctx.params.get("to") or ctx.params.get("save")
        with reserve_output(target) if target and target != "-" else nullcontext():
            return super().invoke(ctx)


def _write_flags(flags: Sequence[str], formatter: click.HelpFormatter) -> None:
    """Click's own wrapping would break a flag at its hyphen."""
    indent = " " * formatter.current_indent
    text = textwrap.fill(", ".join(flags), formatter.width - len(indent), break_on_hyphens=False)
    formatter.write(textwrap.indent(text, indent) + "\n")


def _refuse_misplaced(ctx: click.Context) -> None:
    """A shell has split a model or expanded a glob, or FILE and MODEL are the wrong way round."""
    given, path = ctx.params, ctx.params.get("path", "")
    after = [given.get("text"), *given.get("models", ()), *given.get("more", ()), *ctx.args]
    files = [
        word for word in after if isinstance(word, str) and "." in word and os.path.isfile(word)
    ]
    if files and not os.path.exists(path) and path != "-" and "*" not in path:
        raise click.UsageError(f"The file comes first: {ctx.command_path} {files[0]} MODEL", ctx)
    if files:
        raise click.UsageError(
            f"There is one FILE, and '{files[0]}' is a second. For several, give a pattern in "
            'quotes, so that the shell leaves it alone: "parts/*.csv".',
            ctx,
        )
    if ctx.args:
        remedy = ' Put the whole model in quotes, as in "y ~ x".' if "text" in given else ""
        raise click.UsageError(f"'{' '.join(ctx.args)}' is more than was expected.{remedy}", ctx)
