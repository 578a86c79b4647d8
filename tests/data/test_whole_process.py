"""What shows only in a process of its own: caps on memory and time, signals and the terminal."""

import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

GOODFIT = str(Path(sys.executable).with_name("goodfit"))
FEW_THREADS = {"GOODFIT_THREADS": "2", "POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses ulimit and a terminal")

REFUSING = """
import sys
import goodfit as gf

def refused(model, data):
    try:
        gf.fit(model, data)
    except gf.GoodfitError as error:
        print(str(error).partition("\\n")[0])
"""
IDS_AS_A_FACTOR = f"""{REFUSING}
import polars as pl

path, model, given = sys.argv[1:]
refused(model, pl.read_parquet(path) if given == "frame" else path)
"""
PAST_THE_LIMITS = f"""{REFUSING}
names = [f"x{{i}}" for i in range(40)]
data = dict.fromkeys(["y", *names], range(600))
data |= dict.fromkeys("gh", [str(i // 2) for i in range(600)])
refused("y ~ " + "x1 + " * 10**6 + "x1", data)
refused("y ~ " + "(" * 40_000 + "x1" + ")" * 40_000, data)
refused("y = a * " + "-" * 40_000 + "x1", data)
refused("y ~ " + " * ".join(names), data)
refused("y ~ (" + " + ".join(names) + ")^40", data)
refused("y ~ g * h", data)
refused("y ~ poly(x1, 1000000000)", data)
refused("y = " + " + ".join(f"a{{i}} * x1" for i in range(101)), data)
"""
FORKED = """
import os, signal, sys
import goodfit as gf
from goodfit.data.scratch import ScratchFile

text, parquet = (sys.argv[1] + name for name in ("/data.csv", "/data.parquet"))
gf.fit("y ~ x", text)
shared = ScratchFile()
shared.append(bytes(range(256)) * 4_000)
child = os.fork()
signal.alarm(60)
byte = bytearray(1)
for start in range(0, 10**9, 20_011):
    shared.read_into(byte, start % len(shared))
    assert byte[0] == start % 256
if child:
    print("status", os.waitpid(child, 0)[1])
else:
    print("slope", round(gf.fit("y ~ x", text).coef["x"], 6))
    try:
        gf.fit("y ~ x", parquet)
    except gf.GoodfitError as error:
        print("spawn" if "'spawn'" in str(error) else error)
    sys.stdout.flush()
    os._exit(0)  # as multiprocessing ends its children
"""


def repeated(path, head, body, times):
    """A small gzip file that unpacks to a huge one."""
    path.write_bytes(gzip.compress(head) + gzip.compress(body, 1) * times)
    return path


def capped(*command):
    """Runs it within a gigabyte of memory and twenty seconds of CPU time."""
    caps = 'ulimit -d 1000000; ulimit -t 20; exec "$@"'
    return subprocess.run(
        ["sh", "-c", caps, "sh", *command],
        capture_output=True,
        text=True,
        env=os.environ | FEW_THREADS,
        timeout=120,
    )


def test_a_line_of_three_gigabytes_is_refused(tmp_path):
    file = repeated(tmp_path / "data.gz", b"id,y\na,1\n", b"7" * 10**7, 300)
    done = capped(GOODFIT, "fit", file, "y ~ id")
    assert done.returncode == 2 and "longer than the limit" in done.stderr


@pytest.mark.parametrize(
    ("file", "model", "given"),
    [
        ("ids.csv", "y ~ id", "path"),
        ("ids.parquet", "y ~ id", "frame"),
        ("ids.parquet", "y ~ factor(number)", "path"),
    ],
)
def test_two_million_ids_as_a_factor_are_refused(tmp_path, file, model, given):
    number = pl.int_range(2_000_000)
    table = pl.select(id=pl.format("u{}", number), number=number, y=number % 7)
    (table.write_csv if file.endswith("csv") else table.write_parquet)(tmp_path / file)
    done = capped(sys.executable, "-c", IDS_AS_A_FACTOR, tmp_path / file, model, given)
    assert "names rows rather than groups" in done.stdout, done.stderr


def test_a_model_past_each_limit_is_refused():
    done = capped(sys.executable, "-c", PAST_THE_LIMITS)
    refusals = done.stdout.splitlines()
    passed = ["100,000", "120", "120", "5,000", "5,000", "5,000", "20", "100"]
    assert len(refusals) == len(passed), done.stderr
    assert all(map(str.__contains__, refusals, passed)), refusals


def test_a_forked_process_neither_hangs_nor_disturbs_its_parent(tmp_path):
    row = pl.int_range(60_000)
    table = pl.select(x=row, y=3 * row + row % 2)
    table.write_csv(tmp_path / "data.csv")
    table.write_parquet(tmp_path / "data.parquet")
    done = capped(sys.executable, "-c", FORKED, tmp_path)
    assert done.stdout.splitlines() == ["slope 3.0", "spawn", "status 0"], done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_fit_shows_progress_and_stops_leaving_nothing(tmp_path, stop):
    file = repeated(tmp_path / "data.gz", b"x,y\n", b"1,2\n2,5\n3,4\n" * 100_000, 1_000)
    terminal, stderr = os.openpty()
    with subprocess.Popen(
        ["env", "--default-signal=INT", GOODFIT, "fit", file],
        stderr=stderr,
        env=os.environ | FEW_THREADS | {"TMPDIR": str(tmp_path), "TERM": "xterm"},
    ) as process:
        os.close(stderr)
        shown = b""
        try:
            while b" rows " not in shown:
                shown += os.read(terminal, 1000)
            process.send_signal(stop)
            assert process.wait(20) == 128 + stop
        finally:
            process.kill()
            os.close(terminal)
    assert list(tmp_path.iterdir()) == [file]
