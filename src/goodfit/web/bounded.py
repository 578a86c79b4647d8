"""Answers a request within bounds on its size and time.

The work is done in another process, because a thread cannot be stopped. That also keeps the
server alive when a damaged file or a huge model takes the process down.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio
from anyio import to_process
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from goodfit import limits
from goodfit.web import jobs
from goodfit.web.guards import refusal

_WORKERS = 2
_ELSEWHERE = "The command line and Python have no such limit."


@dataclass(frozen=True)
class WorkLimits:
    size: int = limits.PAGE_REQUEST_BYTES
    seconds: float = limits.PAGE_SECONDS


@asynccontextmanager
async def workers(_app: object) -> AsyncIterator[None]:
    """They are made ready at once. One can follow a drag while the other draws a figure."""
    to_process.current_default_process_limiter().total_tokens = _WORKERS
    async with anyio.create_task_group() as tasks:
        for _ in range(_WORKERS):
            tasks.start_soon(_warm_up)
        yield
        tasks.cancel_scope.cancel()


async def _warm_up() -> None:
    with suppress(anyio.BrokenWorkerProcess):  # as when Ctrl-C comes first
        await to_process.run_sync(jobs.warm_up, cancellable=True)


async def answer(request: Request, job: str, bounds: WorkLimits) -> Response:
    try:
        with anyio.fail_after(bounds.seconds):
            body = await _body(request, bounds.size)
            if body is not None:
                return await _run_until_disconnect(request, job, body)
    except TimeoutError:
        return refusal(
            504,
            f"This took more than {bounds.seconds:g} seconds, so it was stopped. "
            f"Try a simpler model or fewer rows. {_ELSEWHERE}",
        )
    except ClientDisconnect:
        return Response(status_code=400)
    return refusal(413, f"The page takes up to {bounds.size / 1e6:g} MB of data. {_ELSEWHERE}")


async def _body(request: Request, most: int) -> bytes | None:
    """None if it is too long. The excess is read and dropped, or a browser shows no reply."""
    parts, size = [], 0
    async for part in request.stream():
        size += len(part)
        if size <= most:
            parts.append(part)
    return b"".join(parts) if size <= most else None


async def _run_until_disconnect(request: Request, job: str, body: bytes) -> Response:
    """The page hangs up on slow work that it no longer needs, and that stops the work."""
    response = Response(status_code=400)
    async with anyio.create_task_group() as tasks:

        async def stop_on_hang_up() -> None:
            await request.receive()
            tasks.cancel_scope.cancel()

        tasks.start_soon(stop_on_hang_up)
        try:
            options = dict(request.query_params)
            reply = await to_process.run_sync(jobs.run, job, body, options, cancellable=True)
            response = Response(reply.body, reply.status, media_type=reply.media_type)
        except anyio.BrokenWorkerProcess:
            response = refusal(
                500, "The calculation ended abruptly. The file may be damaged, or memory ran out."
            )
        tasks.cancel_scope.cancel()
    return response
