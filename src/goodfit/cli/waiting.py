"""The progress bar, and the handling of signals that stop the work."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from goodfit.data.progress import Progress, listening

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.7  # a scan that ends sooner shows nothing
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def progress_and_signals() -> Iterator[None]:
    """Shows progress on a terminal. Stop signals raise SystemExit, so partial files are removed."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for stop in _STOP_SIGNALS:
                if signal.getsignal(stop) == signal.SIG_DFL:  # nohup's SIG_IGN must stand
                    signal.signal(stop, lambda number, _: sys.exit(128 + number))
                    stack.callback(signal.signal, stop, signal.SIG_DFL)
        if sys.stderr is not None and sys.stderr.isatty():
            bar = _ProgressBar()
            stack.callback(bar.hide)
            stack.enter_context(listening(bar.update))
        yield


def hide_for_output() -> None:
    """Rows that stream to the terminal are progress enough, and a bar would garble them."""
    if _ProgressBar.current and sys.stdout is not None and sys.stdout.isatty():
        _ProgressBar.current.silence()


class _ProgressBar:
    current: _ProgressBar | None = None

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._latest = Progress(0, None)
        self._timer: threading.Timer | None = None
        self._display: rich.progress.Progress | None = None
        self._is_silenced = False
        _ProgressBar.current = self

    def update(self, progress: Progress) -> None:
        with self._lock:
            self._latest = progress
            if progress.finished or self._is_silenced:
                self.hide()
            elif self._display:
                self._draw()
            elif self._timer is None:
                self._timer = threading.Timer(_QUIET_SECONDS, self._show)
                self._timer.daemon = True
                self._timer.start()

    def silence(self) -> None:
        self._is_silenced = True
        self.hide()

    def hide(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._display:
                self._display.stop()
            self._timer = self._display = None

    def _show(self) -> None:
        from rich import progress
        from rich.console import Console

        with self._lock:
            if self._timer is threading.current_thread():
                self._display = progress.Progress(
                    "{task.description}",
                    progress.BarColumn(),
                    progress.TaskProgressColumn(),
                    progress.TimeRemainingColumn(),
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
                self._display.add_task("", total=None)
                self._draw()
                self._display.start()

    def _draw(self) -> None:
        assert self._display is not None
        rows, share, _ = self._latest
        self._display.update(
            self._display.task_ids[0],
            description=f"Read {rows:,} rows" if rows else "Working",
            total=None if share is None else 1,
            completed=share or 0,
        )
