"""What a worker process hands back to the server."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from goodfit.render.spelling import respell
from goodfit.results.record import plain


class Reply(NamedTuple):
    body: bytes
    media_type: str
    status: int = 200


def json_reply(data: object, status: int = 200) -> Reply:
    text = json.dumps(respell(data), allow_nan=False, separators=(",", ":"), default=_plain)
    return Reply(text.encode(), "application/json", status)


def _plain(value: Any) -> object:
    """An all-finite NumPy array skips `plain`, whose loop would take as long as the fit."""
    is_finite = hasattr(value, "dtype") and (abs(value) < math.inf).all()
    return value.tolist() if is_finite else plain(value)
