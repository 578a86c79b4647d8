"""Listens on a loopback port, and runs the page there."""

from __future__ import annotations

import os
import socket

import uvicorn

from goodfit.errors import GoodfitError
from goodfit.web.app import create_app
from goodfit.web.bounded import WorkLimits
from goodfit.web.guards import LOOPBACK

# A browser keeps the table by address, so the port should be the same from day to day.
_USUAL_PORTS = range(8765, 8785)


def listen(port: int | None) -> socket.socket:
    """On `port`, on any free one for 0, or on the first of the usual ones that is free."""
    for candidate in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            listener = socket.create_server((LOOPBACK, candidate))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise GoodfitError(f"Port {port} cannot be used: {reason}. Choose another, or give no --port.")


def address_of(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


def server_for(listener: socket.socket, bounds: WorkLimits | None = None) -> uvicorn.Server:
    app = create_app(listener.getsockname()[1], bounds or WorkLimits())
    settings = uvicorn.Config(
        app, log_level="error", ws="none", proxy_headers=False, timeout_graceful_shutdown=1
    )
    return uvicorn.Server(settings)


def serve(listener: socket.socket) -> None:
    """Until the process is interrupted."""
    # Workers start with `python -m`, which would import a student's own random.py from here.
    os.environ["PYTHONSAFEPATH"] = "1"
    server_for(listener).run([listener])
