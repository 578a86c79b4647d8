"""Prints results in the style that the user asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from goodfit.cli import console, waiting
from goodfit.render.dispatch import STYLES, document_of, render_document
from goodfit.render.document import Document, Notes
from goodfit.render.spelling import respell
from goodfit.results.record import Record, plain

if TYPE_CHECKING:
    from goodfit.render.tables import Frames

FORMATS = (*STYLES, "json")


@dataclass(frozen=True)
class Output:
    """--json and --format."""

    as_json: bool
    style: str | None

    def __post_init__(self) -> None:
        if self.style == "json":
            vars(self).update(as_json=True, style=None)
        if self.as_json and self.style:
            raise click.UsageError("Give --json or --format, not both.")

    def emit(
        self, record: Record, blocks: Document = (), keys: Mapping[str, object] | None = None
    ) -> None:
        """Prints a record. What options add to it comes as `blocks` to read and `keys` for JSON."""
        if self.as_json:
            self.emit_json(record.to_dict() | dict(keys or {}))
        else:
            self.emit_document([*document_of(record), *blocks])

    def emit_json(self, data: object) -> None:
        import json

        console.write([json.dumps(respell(plain(data)), indent=2, allow_nan=False), "\n"], "json")

    def emit_document(self, document: Document) -> None:
        style = self.style or "text"
        console.write([render_document(document, style), "\n"], style)
        if self.style == "csv":
            _print_notes(
                note for block in document if isinstance(block, Notes) for note in block.items
            )

    def emit_frames(self, frames: Frames, to: str | None = None, notes: Iterable[str] = ()) -> None:
        """Streams a table to stdout, or to a file whose ending names its format."""
        from goodfit.data.threads import single_threaded_blas
        from goodfit.render.tables import frame_text, write_frames

        if to is None or to == "-":
            waiting.hide_for_output()
            style = "json" if self.as_json else self.style or "text"
            with single_threaded_blas.keep_limit():  # the workers go on between frames
                console.write(frame_text(frames, style), style)
        elif self.as_json or self.style:
            raise click.UsageError("With -o the file's ending sets the format: give only -o.")
        else:
            with single_threaded_blas.keep_limit():
                write_frames(frames, to)
        _print_notes(notes)


def _print_notes(notes: Iterable[str]) -> None:
    """Notes go to stderr where stdout must hold a table and nothing else."""
    for note in notes:
        console.say("Note: ", note)
