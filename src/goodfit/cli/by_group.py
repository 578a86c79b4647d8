"""goodfit fit --by: a row for each group."""

from __future__ import annotations

import click

import goodfit as gf
from goodfit.cli.options import ModelRequest
from goodfit.cli.output import Output
from goodfit.cli.values import column_names
from goodfit.errors import listed
from goodfit.presenting.document import Notes

by_option = click.option(
    "--by", metavar="COL", multiple=True, help="Fit each group apart, and print a row for each."
)


def emit_groups(model: ModelRequest, by: tuple[str, ...], output: Output) -> None:
    from goodfit.presenting.tables import frame_table

    data = model.file.open()
    keys = column_names(by, data.source)
    frame = gf.fit_groups(model.text, data, by=keys, errors=model.errors, **model.keywords())
    read = list(data.source.notes(keys))
    if output.as_json or output.style == "csv":
        output.emit_frames(frame, notes=read)
        return
    # Sentences do not fit in a table that people read, so they follow it.
    key_columns = frame.columns[: frame.columns.index("n")]
    noted = frame.filter(frame["note"].is_not_null()).select(*key_columns, "note")
    groups_by_note: dict[str, list[str]] = {}
    for *key, note in noted.iter_rows():
        label = "/".join("(missing)" if value is None else str(value) for value in key)
        groups_by_note.setdefault(note, []).append(label)
    notes = [
        f"{'Every group' if len(labels) == frame.height > 1 else listed(labels)}: {note}"
        for note, labels in groups_by_note.items()
    ]
    unused = ["note", *([] if frame["n_dropped"].sum() else ["n_dropped"])]
    table = frame_table(frame.drop(unused))._replace(fold=True)
    output.emit_document([table, Notes([*read, *notes])])
