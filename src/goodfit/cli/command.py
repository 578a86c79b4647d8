"""What every command has beyond Click's: help in sections, and plain words for misplaced input."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from goodfit.data.writing import reserve_output

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Callback = Callable[..., Any]

# In the order of the help, after the command's own options.
MODEL, ESTIMATION, ROWS, MORE, OUTPUT, READING = SECTIONS = (
    "The model",
    "Estimation and standard errors",
    "The rows",
    "More on R²",
    "Output",
    "Reading FILE (seldom needed)",
)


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
    allow_extra_args = True  # so that `invoke` can say what went wrong

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Options", *SECTIONS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (line := parameter.get_help_record(ctx)):
                listed[getattr(parameter, "section", "Options")].append(line)
        for name, lines in listed.items():
            if lines:
                with formatter.section(name):
                    formatter.write_dl(lines, col_max=22)

    def invoke(self, ctx: click.Context) -> object:
        _refuse_misplaced(ctx)
        target = ctx.params.get("to") or ctx.params.get("save")
        with reserve_output(target) if target and target != "-" else nullcontext():
            return super().invoke(ctx)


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
