"""The standard streams, on whatever console they lead to."""

from __future__ import annotations

import codecs
import io
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_PLAIN = {
    "²": "^2",
    "³": "^3",
    "⁴": "^4",
    "ˣ": "^x",
    "ᵇ": "^b",
    "−": "-",
    "–": "-",
    "—": "-",
    "·": "*",
    "×": "*",
    "±": "+/-",
    "≈": "~",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "→": "->",
    "ŷ": "yhat",
    "ȳ": "ybar",
    "√": "sqrt",
    "Σ": "sum",
    "Δ": "delta ",
    "…": "...",
    "⋮": ":",
}


def prepare() -> None:
    """Makes a console that lacks a character show `R^2` or `\\u4ef7` instead of failing."""
    codecs.register_error("goodfit", _respell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="goodfit")


def write(pieces: Iterable[str]) -> None:
    """Rendered text, to stdout. It is flushed here, where a closed pipe can still be handled."""
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


def say(message: str) -> None:
    """A line on stderr, which may quote the user's text."""
    from goodfit.presenting.styles.characters import visible

    print(visible(message, keep="\n\t"), file=sys.stderr, flush=True)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """The library's warnings are shown without Python's file name and line of source."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_place, **_stream: say(f"Note: {message}")
        yield


def abandon_stdout() -> None:
    """Python flushes stdout as it exits, and would complain of the closed pipe again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _respell(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    missing = error.object[error.start : error.end]
    return "".join(_PLAIN.get(c) or ascii(c)[1:-1] for c in missing), error.end
