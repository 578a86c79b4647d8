"""Code pages, closed streams, full disks and hang-ups, each in a process of its own."""

import os
import shlex
import subprocess
import sys

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses a shell and /dev/full"),
]

PYTHON = shlex.quote(sys.executable)
GOODFIT = f"{PYTHON} -m goodfit"
# Hangs up on itself once the draft is open.
HANGING_UP = """
import os, signal
from goodfit.__main__ import run
from goodfit.render import tables

def frame_text(frames, style):
    os.kill(os.getpid(), signal.SIGHUP)
    yield "whole"

tables.frame_text = frame_text
run()
"""


@pytest.fixture
def shell(tmp_path):
    rows = "".join(f"{row},{row * row % 97}\n" for row in range(2_000))
    (tmp_path / "d.csv").write_text("价é,y\n" + rows, encoding="utf-8")

    def run(command, **settings):
        return subprocess.run(
            command, shell=True, cwd=tmp_path, capture_output=True, env=os.environ | settings
        )

    return run


@pytest.mark.parametrize(
    "command", ["fit d.csv --format csv", "fit d.csv --format markdown", "report d.csv -o -"]
)
def test_file_formats_are_utf8_on_any_console(shell, command):
    assert "价é" in shell(f"{GOODFIT} {command}", PYTHONIOENCODING="cp1252").stdout.decode()


@pytest.mark.parametrize("command", ["fit", "rows"])
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_stdout_that_takes_nothing(shell, command, redirection):
    done = shell(f"{GOODFIT} {command} d.csv {redirection}")
    (message,) = done.stderr.decode().splitlines()
    assert done.returncode == 2 and "standard output" in message.lower()


def test_an_error_stays_out_of_stdout_when_stderr_is_closed(shell):
    done = shell(f"{GOODFIT} rows absent.csv 2>&-")
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize("name", ["out.parquet", "out.arrow", "out.csv"])
def test_a_write_that_fails(shell, tmp_path, name):
    done = shell(f"ulimit -f 8; {GOODFIT} rows d.csv -o {name}")
    assert done.returncode == 2 and f"Cannot write '{name}'" in done.stderr.decode()
    assert os.listdir(tmp_path) == ["d.csv"]


@pytest.mark.parametrize(
    ("handling", "status", "left"), [("default", 129, []), ("ignore", 0, ["out.csv"])]
)
def test_a_hang_up_leaves_no_draft_and_nohup_is_obeyed(shell, tmp_path, handling, status, left):
    program = f"{PYTHON} -c {shlex.quote(HANGING_UP)}"
    done = shell(f"exec env --{handling}-signal=HUP {program} rows d.csv -o out.csv")
    assert (done.returncode, sorted(os.listdir(tmp_path))) == (status, ["d.csv", *left])
