"""What a worker process hands back to the server."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from goodfit.results.record import plain


class Reply(NamedTuple):
    body: bytes
    media_type: str
    status: int = 200


def json_reply(data: Any, status: int = 200) -> Reply:
    text = json.dumps(plain(data), allow_nan=False, separators=(",", ":"))
    return Reply(text.encode(), "application/json", status)
