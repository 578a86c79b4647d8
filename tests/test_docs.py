"""Runs every example in the README and docs/, page by page, in a folder that holds examples/.

A `python` block is executed, as a doctest if it has `>>>`. In a `console` block each `$ goodfit` or
`$ python` line is run, and what is shown under it must be its output, with `...` for any left out.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import invoke

from goodfit import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# `goodfit serve` never returns, and installing or testing is not an example of use.
RUNNABLE = re.compile(r"(?:^|\| *)goodfit (?!serve(?! --help))|^(?:cat|head|echo|printf|python) ")


def blocks(text):
    for match in FENCE.finditer(text):
        indent, language, body = match.groups()
        line = text.count("\n", 0, match.start()) + 1
        yield language, re.sub(f"(?m)^{indent}", "", body), line


def commands(body):
    """Each command, with the lines shown under it."""
    for entry in re.split(r"(?m)^\$ ", body.replace("\\\n", " "))[1:]:
        command, *shown = entry.rstrip().split("\n")
        yield re.sub(r"\buv run (?=goodfit)", "", command), shown


def run(command):
    """The exit status, and stdout and stderr together. Only pipes and the like need a shell."""
    tokens = shlex.shlex(command, posix=True, punctuation_chars=True)
    if command.startswith("goodfit ") and not any(t and not t.strip("|&;<>") for t in tokens):
        result = invoke(*shlex.split(command, comments=True)[1:])
        return result.exit_code, result.output
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", command],
        env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )
    return done.returncode, done.stdout


def comparable(line):
    """The last digits of a full-precision number depend on the processor."""
    line = re.sub(r"\d+\.\d{11,}", lambda number: f"{float(number[0]):.9g}", line)
    return line.expandtabs().rstrip() + "\n"


def shows(shown, output):
    parts = (
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(comparable(line)) for line in shown
    )
    return bool(re.fullmatch("".join(parts), "".join(map(comparable, output.rstrip().split("\n")))))


def check_console(body, place):
    for command, shown in commands(body):
        if RUNNABLE.search(command):
            status, output = run(command)
            allowed = (0, cli.GATE_FAILED, cli.BAD_INPUT) if "Error" in "".join(shown) else (0,)
            gated = status == cli.GATE_FAILED and re.search("--strict|--min-r2", command)
            report = f"{place}: `{command}` ended with {status} and printed\n{output}"
            assert status in allowed or gated, report
            assert not shown or shows(shown, output), report


def check_python(body, names, page, line):
    if body.lstrip().startswith(">>>"):
        test = doctest.DocTestParser().get_doctest(body, names, page, page, line)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        assert not runner.run(test, clear_globs=False).failed, f"{page}:{line}"
        names.update(test.globs)
    else:
        exec(compile("\n" * line + body, page, "exec"), names)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run_as_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__docs__"}
    for language, body, line in blocks(page.read_text(encoding="utf-8")):
        if language == "python":
            check_python(body, names, str(page), line)
        elif language == "console":
            check_console(body, f"{page.name}:{line}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "example",
    ["$ goodfit --version\ngoodfit 0.0.0\n", "$ uv run goodfit fit absent.csv\n"],
    ids=["wrong output", "failing command"],
)
def test_a_false_example_is_caught(example):
    with pytest.raises(AssertionError):
        check_console(example, "")


def test_only_dots_skip_lines():
    assert shows(["a", "...", "d"], "a\nb\nc\nd\n")
    assert not shows(["a", "d"], "a\nb\nc\nd\n")
    assert not shows(["a", "...", "c"], "a\nb\nc\nd\n")
