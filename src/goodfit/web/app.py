"""The page's routes. The server keeps nothing: each request brings its own table."""

from __future__ import annotations

import json
import mimetypes
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from goodfit import limits
from goodfit.render.formats.html import STYLESHEET
from goodfit.web import jobs
from goodfit.web.bounded import WorkLimits, answer, workers
from goodfit.web.controls import MODEL_MENUS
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
        Route("/curves.js", _curves_module),
        Route("/limits.js", _limits_module),
        Mount("/", StaticFiles(packages=[("goodfit.web", "static")], html=True)),
    ]
    return Starlette(
        routes=routes, middleware=[Middleware(OwnPageOnly, port=port)], lifespan=workers
    )


def _curves_module(_request: Request) -> Response:
    """The menus, for the page to import. It is not async, so it runs in a thread."""
    from goodfit.estimators.curves.curve import STANDARD
    from goodfit.estimators.curves.menu import CURVES

    curves = {
        name: {"title": each.title, "hasLogFit": each.has_log_fit, "isNamed": each.menu != STANDARD}
        for name, each in CURVES.items()
    }
    menus = {"CURVES": curves, "MENUS": MODEL_MENUS}
    text = "".join(f"export const {name} = {json.dumps(menu)};\n" for name, menu in menus.items())
    return Response(text, media_type="text/javascript")


async def _limits_module(_request: Request) -> Response:
    most = {"cells": limits.PAGE_CELLS, "columns": limits.PAGE_COLUMNS}
    most["bytes"] = limits.PAGE_REQUEST_BYTES
    return Response(f"export const MOST = {json.dumps(most)};\n", media_type="text/javascript")


async def _records_stylesheet(_request: Request) -> Response:
    return Response(STYLESHEET, media_type="text/css")
