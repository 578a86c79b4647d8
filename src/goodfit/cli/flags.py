"""The library's keywords as they are typed on the command line."""

from __future__ import annotations

import math
import shlex
from collections.abc import Mapping

import click

from goodfit.errors import Invocation, Option

# The key, in the click context, of the path given and the keywords that say how to read it.
FILE = "goodfit.file"
_RENAMED = {
    "best_subsets": "goodfit subsets",
    "k": "--cross-validate",
    "fit_groups": "--by",
    "rank_curves": "goodfit curves",
}
# Their values may hold commas, so a list is given by repeating the option.
_REPEATED = ("missing", "as_text", "as_number")


def spell_flag(option: Option) -> str:
    """An option with its value, ready to paste into a shell.

    >>> spell_flag(Option("exclude", [3, 5])), spell_flag(Option("missing", -9999))
    ('--exclude 3,5', '--missing=-9999')
    """
    if isinstance(option.value, Invocation):
        return _spell_call(option.value)
    flag, value = _RENAMED.get(option.name, f"--{option.name.replace('_', '-')}"), option.value
    if value is None or value is True:
        return flag
    if value is False:
        return f"no {flag}"
    if option.name in _REPEATED and isinstance(value, (list, tuple)) and value:
        return " ".join(_with_argument(flag, str(item)) for item in value)
    return _with_argument(flag, _argument(value))


def _spell_call(call: Invocation) -> str:
    """The whole command, on the file that this one was given."""
    context = click.get_current_context(silent=True)
    path, reading = context.meta.get(FILE, ("FILE", {})) if context else ("FILE", {})
    flags = (spell_flag(Option(*item)) for item in (call.keywords | reading).items())
    return " ".join([shlex.join(["goodfit", "fit", path, call.model]), *flags])


def _with_argument(flag: str, argument: str) -> str:
    return f"{flag}{'=' if argument.startswith('-') else ' '}{shlex.quote(argument)}"


def _argument(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{name}={_parameter_value(item)}" for name, item in value.items())
    if isinstance(value, (list, tuple)):
        return ",".join(map(str, value))
    return str(value)


def _parameter_value(value: object) -> str:
    """A starting value, or bounds as LOW:HIGH with an open end left empty."""
    if isinstance(value, (list, tuple)):
        return ":".join("" if end is None or math.isinf(end) else str(end) for end in value)
    return str(value)
