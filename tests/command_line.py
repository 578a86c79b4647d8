"""Runs the command line in this process. Arguments may be paths or numbers."""

import json

import pytest
from click.testing import CliRunner

from goodfit.cli import main


def invoke(*arguments, **settings):
    """Click's result, whatever the exit status. `settings` are `input`, `color` and the like."""
    return CliRunner().invoke(main, list(map(str, arguments)), **settings)


def goodfit(*arguments, status=0, **settings):
    """Click's result, from a run that must end with `status`."""
    result = invoke(*arguments, **settings)
    assert result.exit_code == status, result.output
    return result


def output_of(*arguments, **settings):
    """Stdout and stderr together."""
    return goodfit(*arguments, **settings).output


def as_json(*arguments, **settings):
    """The output under --json, which must be strict JSON."""
    return json.loads(goodfit(*arguments, "--json", **settings).stdout, parse_constant=pytest.fail)
