"""The standard streams, on whatever console they lead to."""

from __future__ import annotations

import codecs
import io
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from goodfit.errors import GoodfitError, Note
from goodfit.render.spelling import respell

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
    codecs.register_error("goodfit", _transliterate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="goodfit")


def write(pieces: Iterable[str], style: str = "text") -> None:
    """Rendered text, to stdout. Every style but "text" is a file format, and so is in UTF-8."""
    if sys.stdout is None:
        raise GoodfitError("Standard output is closed. Send it to a terminal, a pipe or a file.")
    if style != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    for piece in pieces:
        with _stdout_errors():
            sys.stdout.write(piece)
    with _stdout_errors():
        sys.stdout.flush()  # here, where a failure can still be handled


@contextmanager
def _stdout_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        abandon_stdout()
        raise GoodfitError(
            f"Cannot write to standard output: {error.strerror or error}. Send it somewhere else."
        ) from None


def say(*parts: str) -> None:
    """A line on stderr, which may quote the user's text. It is dropped if stderr is closed."""
    from goodfit.render.formats.characters import visible

    if sys.stderr is not None:  # print would fall back on stdout, and spoil a table there
        print(visible(respell(Note(*parts)), keep="\n\t"), file=sys.stderr, flush=True)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """The library's warnings are shown without Python's file name and line of source."""
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        yield


def _show_warning(message: Warning | str, *_place: object, **_stream: object) -> None:
    # str() would flatten a Note, and lose its options.
    first = message.args[0] if isinstance(message, Warning) and message.args else message
    say("Note: ", first if isinstance(first, Note) else str(message))


def abandon_stdout() -> None:
    """Python flushes stdout as it exits, and would complain of the closed pipe again."""
    if sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _transliterate(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    missing = error.object[error.start : error.end]
    return "".join(_PLAIN.get(c) or ascii(c)[1:-1] for c in missing), error.end
