"""The file that holds a model: JSON with a version and a checksum."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from goodfit.data.writing import atomic_write
from goodfit.errors import GoodfitError, Option
from goodfit.model.migrations import migrate
from goodfit.model.saved_values import decode, encode
from goodfit.model.serialization import from_data, to_data
from goodfit.model.solution import Solution

FORMAT, VERSION = "goodfit model", 3
_AGAIN = "Fit the model and save it again, or restore the file."


def write_model(solution: Solution, path: str | os.PathLike[str]) -> None:
    data = {"format": FORMAT, "version": VERSION} | encode(to_data(solution))
    data["checksum"] = _checksum(data)
    with atomic_write(path) as file:
        for index, (key, value) in enumerate(data.items()):
            file.write(f'{"," if index else "{"}\n  "{key}": {json.dumps(value)}'.encode())
        file.write(b"\n}\n")


def read_model(path: str | os.PathLike[str]) -> Solution:
    try:
        data = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise GoodfitError(f"Cannot read '{path}': {error.strerror or error}.") from None
    except (ValueError, RecursionError):
        raise GoodfitError(
            f"'{path}' is not JSON, so it is not a saved model, or is damaged. {_AGAIN}"
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise GoodfitError(f"'{path}' is not a saved model. Write one with ", Option("save"), ".")
    version = data.get("version")
    if isinstance(version, int) and version > VERSION:
        raise GoodfitError(
            f"'{path}' is in format version {version}, from a newer goodfit; this one reads up to "
            f"version {VERSION}. Upgrade goodfit."
        )
    try:
        if data.pop("checksum") == _checksum(data):
            return from_data(migrate(decode(data)))
    except GoodfitError:  # its estimator or basis is not one of this installation's
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        pass
    raise GoodfitError(f"'{path}' is damaged: its content is not what was saved. {_AGAIN}")


def _checksum(data: dict[str, Any]) -> str:
    """Of the content alone, so that a tool may reindent the file or write 1.0 as 1."""
    return hashlib.sha256(json.dumps(_with_floats(data), sort_keys=True).encode()).hexdigest()


def _with_floats(value: object) -> object:
    """Every number as a float, and −0 as 0."""
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    return value + 0.0 if isinstance(value, int | float) and not isinstance(value, bool) else value
