"""What shows only in a process of its own: caps on memory and time, signals and the terminal."""

import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

GOODFIT = str(Path(sys.executable).with_name("goodfit"))
FEW_THREADS = {"GOODFIT_THREADS": "2", "POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses ulimit and a terminal")


def repeated(path, head, body, times):
    """A small gzip file that unpacks to a huge one."""
    path.write_bytes(gzip.compress(head) + gzip.compress(body, 1) * times)
    return path


@pytest.mark.parametrize(
    ("body", "times", "message"),
    [
        (lambda: b"7" * 10**7, 300, "longer than the limit"),
        (lambda: b"".join(b"u%d,%d\n" % (i, i % 7) for i in range(300_000)), 1, "'id'"),
    ],
    ids=["a line of 3 GB", "an ID column as a factor"],
)
def test_refusals_within_a_gigabyte_and_twenty_seconds(tmp_path, body, times, message):
    file = repeated(tmp_path / "data.gz", b"id,y\na,1\n", body(), times)
    capped = 'ulimit -d 1000000; ulimit -t 20; exec "$@"'
    done = subprocess.run(
        ["sh", "-c", capped, "sh", GOODFIT, "fit", file, "y ~ id"],
        capture_output=True,
        text=True,
        env=os.environ | FEW_THREADS,
    )
    assert done.returncode == 2 and message in done.stderr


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
