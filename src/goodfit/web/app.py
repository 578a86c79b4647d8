"""The page's routes. The server keeps nothing: each request brings its own table."""

from __future__ import annotations

import mimetypes
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from goodfit.render.formats.html import STYLESHEET
from goodfit.web import jobs
from goodfit.web.bounded import WorkLimits, answer, workers
from goodfit.web.guards import OwnPageOnly


def create_app(port: int, bounds: WorkLimits) -> Starlette:
    # Windows' registry may call it plain text, and a browser then refuses to run a module.
    mimetypes.add_type("text/javascript", ".js")
    work = (
        Route(f"/api/{job}", partial(answer, job=job, bounds=bounds), methods=["POST"])
        for job in jobs.NAMES
    )
    routes = [
        *work,
        Route("/records.css", _records_stylesheet),
        Mount("/", StaticFiles(packages=[("goodfit.web", "static")], html=True)),
    ]
    return Starlette(
        routes=routes, middleware=[Middleware(OwnPageOnly, port=port)], lifespan=workers
    )


async def _records_stylesheet(_request: Request) -> Response:
    return Response(STYLESHEET, media_type="text/css")
