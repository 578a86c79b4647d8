"""Times goodfit beside its peers, checks that they agree, and holds the ratio to a target.

A benchmark file defines functions that each return one Result, and ends with

    BENCHMARKS = [one_predictor, ten_predictors]
    if __name__ == "__main__":
        main(BENCHMARKS)

`python benchmarks/FILE.py [WORD...]` then runs those whose names hold one of the words.
"""

from __future__ import annotations

import argparse
import gc
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[1]
GOODFIT = str(Path(sys.executable).with_name("goodfit"))


@dataclass(frozen=True)
class Result:
    """One row of the table. `met` is None where there is no target."""

    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool | None


def race(
    work: str,
    ours: Callable[[], Any],
    peers: Mapping[str, Callable[[], Any]],
    target: float | None,
    *,
    rounds: int = 6,
    calls: int = 1,
    rtol: float = 1e-6,
) -> Result:
    """Ours against the fastest of `peers`, which it should beat `target` times over.

    Each call returns its answer as numbers. A first, untimed call warms it up and must agree
    with ours to `rtol`.
    """
    expected = ours()
    for name, peer in peers.items():
        np.testing.assert_allclose(expected, peer(), rtol=rtol, err_msg=f"{work}: {name} differs")
    own, *others = median_times([ours, *peers.values()], rounds, calls)
    fastest, name = min(zip(others, peers, strict=True))
    ratio = fastest / own
    aim, met = ("", None) if target is None else (f"{target:g}×", ratio >= target)
    return Result(work, duration(own), f"{duration(fastest)} {name}", f"{ratio:.2f}×", aim, met)


def within(work: str, call: Callable[[], Any], seconds: float, *, rounds: int = 6) -> Result:
    """A call that has no peer, and should take under `seconds`."""
    call()
    (own,) = median_times([call], rounds)
    return Result(work, duration(own), "", "", f"< {duration(seconds)}", own < seconds)


def median_times(
    contenders: Sequence[Callable[[], Any]], rounds: int = 6, calls: int = 1
) -> list[float]:
    """Each one's median wall time for a call. They take turns, so noise falls on all alike."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for own, contender in zip(times, contenders, strict=True):
            gc.collect()
            _settle()
            start = time.perf_counter()
            for _ in range(calls):
                contender()
            own.append((time.perf_counter() - start) / calls)
    return list(map(statistics.median, times))


def _settle():
    """BLAS threads spin for a while after a call, which would slow whoever is timed next."""
    for _ in range(50):
        used = time.process_time()
        time.sleep(0.01)
        if time.process_time() - used < 0.002:
            return


def output_of(*command: object) -> str:
    """What a whole process prints. It may cache its bytecode, as it would on a user's machine."""
    words = list(map(str, command))
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.check_output(words, env=environment, encoding="utf-8")


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def main(benchmarks: Sequence[Callable[[], Result]]) -> None:
    """Prints a Markdown table, a row at a time. The exit status is 1 if a target was missed."""
    parser = argparse.ArgumentParser(description="Time goodfit beside its peers.")
    parser.add_argument("words", nargs="*", help="run only benchmarks whose names hold one")
    words = parser.parse_args().words or [""]
    chosen = [b for b in benchmarks if any(w in f"{b.__module__}.{b.__name__}" for w in words)]
    if not chosen:
        parser.error(f"the benchmarks are {', '.join(b.__name__ for b in benchmarks)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print(_row("Work", "goodfit", "Fastest peer", "Ratio", "Target", "Result"))
    print(_row(*["---"] * 6), flush=True)
    missed = False
    for benchmark in chosen:
        row = benchmark()
        verdict = "" if row.met is None else "met" if row.met else "MISSED"
        missed |= verdict == "MISSED"
        print(_row(row.work, row.ours, row.peer, row.ratio, row.target, verdict), flush=True)
    sys.exit(int(missed))


def _row(*cells: str) -> str:
    padded = map(str.ljust, cells, (44, 9, 30, 7, 8, 6))
    return f"| {' | '.join(padded)} |"
