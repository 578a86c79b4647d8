"""The command line. It mirrors the library, and holds no statistics.

`goodfit NAME` runs `command` in `cli/commands/NAME.py`, which is imported only then.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, cast

import click

from goodfit.cli import commands, console, waiting
from goodfit.cli.flags import spell_flag
from goodfit.errors import GoodfitError, suggestion
from goodfit.render.spelling import spelling

GATE_FAILED, BAD_INPUT, INTERNAL_ERROR = 1, 2, 70
# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED, BROKEN_PIPE = 130, 141
_FIRST = ("fit", "check", "improve", "serve")
# Between double quotes a shell runs what is in backticks, which leaves a gap in the model.
_SHELL_QUOTES = "In a shell, a model with backticks goes in single quotes: '`like this` ~ x'."


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in iter_modules(commands.__path__))
        return [*_FIRST, *sorted(set(names) - set(_FIRST))]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        found = (self.get_command(ctx, name) for name in self.list_commands(ctx))
        lines = [(f"{each.name:<7}", each.short_help or "") for each in filter(None, found)]
        with formatter.section("Start with"):
            formatter.write_dl(lines[: len(_FIRST)])
        with formatter.section("More commands"):
            formatter.write_dl(lines[len(_FIRST) :])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name in names:
            return cast(click.Command, import_module(f"{commands.__name__}.{cmd_name}").command)
        if ctx.resilient_parsing:
            return None
        hint = suggestion(cmd_name, names, "commands")
        if os.path.isfile(cmd_name):
            hint = f"Name one before the file, as in: goodfit fit {cmd_name}"
        raise click.UsageError(f"There is no command '{cmd_name}'. {hint}", ctx)

    def main(self, *args: Any, **settings: Any) -> Any:
        console.prepare()
        # Click would expand a model's * against the file names on Windows.
        return super().main(*args, windows_expand_args=False, **settings)

    @spelling(spell_flag)
    def invoke(self, ctx: click.Context) -> object:
        """Every way of stopping becomes an exit status, and at most a short message."""
        try:
            with waiting.progress_and_signals(), console.warnings_as_notes():
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            console.abandon_stdout()
            ctx.exit(BROKEN_PIPE)
        except GoodfitError as error:
            console.say("Error: ", error.note)
            if error.note.kind == "backticks":
                console.say(_SHELL_QUOTES)
        except OSError as error:
            console.say(f"Error: {error}")
        except MemoryError:
            console.say(
                "Error: There is not enough memory. Try a model with fewer terms or levels."
            )
        except Exception as error:
            if os.environ.get("GOODFIT_TRACEBACK"):
                raise
            console.say(
                f"Error: This is a fault in goodfit ({type(error).__name__}: {error}). "
                "Set GOODFIT_TRACEBACK=1 to see where it happened."
            )
            ctx.exit(INTERNAL_ERROR)
        sys.exit(BAD_INPUT)


@click.group("goodfit", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(None, "--version", package_name="goodfit", message="goodfit %(version)s")
def main() -> None:
    """Fit a regression and say how good the fit is.

    \b
    Save your points as a table, with the names in the first row. Then:
      goodfit fit points.csv                      a line through two columns
      goodfit check points.csv                    is a line the right model?
      goodfit improve points.csv                  if not, find one that is
      goodfit fit points.csv --curve quadratic    a curve from the menu
      goodfit fit homes.csv "price ~ area + age"  several predictors

    `goodfit COMMAND --help` has more examples.
    """
