"""Keeps other sites out. Any page open in the browser can send requests to a loopback port."""

from __future__ import annotations

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_SENT_WITH_EVERY_REPLY = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Or the browser would mix the modules of two versions after an upgrade.
    "Cache-Control": "no-cache",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": message}}, status)


class OwnPageOnly:
    """The Host check defeats DNS rebinding, and the Origin check a request from another site."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._address = app, f"http://{LOOPBACK}:{port}"
        endings = (f":{port}", "") if port == 80 else (f":{port}",)
        self._hosts = {name + ending for name in (LOOPBACK, "localhost") for ending in endings}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SENT_WITH_EVERY_REPLY)
            await send(message)

        refused = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (refused or self._app)(scope, receive, send_guarded)

    def _refusal(self, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return refusal(403, f"goodfit answers only at {self._address}. Open that address.")
        if headers.get("origin") not in (None, f"http://{host}"):
            return refusal(403, f"goodfit answers only its own page, at {self._address}.")
        return None
