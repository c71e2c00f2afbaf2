"""Serves the page and its requests, on loopback."""

import json
import os
import secrets
import signal
import socket
import sys
import tempfile
import webbrowser
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import uvicorn
from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from ...schemas.errors import ScanveilError, UsageError, describe
from .api import Api
from .guard import Guard
from .inputs import TooLarge
from .session import Session

LOOPBACK = "127.0.0.1"

READING = (
    "state",
    "fields",
    "items",
    "pictures",
    "picture",
    "view",
    "page",
    "release",
    "download",
)
# An original must not stand in an address, which a browser keeps.
SENDING = (
    *("look", "clear", "plan", "run", "propose_site", "save_site", "text"),
    *("places", "decide", "decide_picture", "undo", "sign"),
)
_LARGEST_REQUEST = 8 << 20

Handler = Callable[[Request], Awaitable[Any]]


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _answering(handler: Handler) -> Handler:
    """No error carries an original to the page or to the terminal."""

    async def answer(request: Request) -> Response:
        try:
            made = await handler(request)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]["msg"].removeprefix("Value error, ")
            return _json({"error": f"{problem[:1].upper()}{problem[1:]}."}, 400)
        except Exception as error:
            status = 400 if isinstance(error, ScanveilError) else 500
            return _json({"error": describe(error)}, 413 if isinstance(error, TooLarge) else status)
        if isinstance(made, Iterator):
            saved_as = {"Content-Disposition": 'attachment; filename="scanveil-output.zip"'}
            return StreamingResponse(made, media_type="application/zip", headers=saved_as)
        return Response(made, media_type="image/png") if isinstance(made, bytes) else _json(made)

    return answer


async def _arguments(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_REQUEST:
            raise TooLarge(f"That is more than {_LARGEST_REQUEST >> 20} MB. Drop it as a file.")
    with suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(body) if body else dict(request.query_params), dict):
            return given
    raise UsageError("The request is no JSON object.")


def application(session: Session, token: str, port: int) -> ASGIApp:
    api = Api(session)

    def route(name: str, method: str) -> Route:
        checked = validate_call(getattr(api, name))

        async def call(request: Request) -> Any:
            return await run_in_threadpool(checked, **await _arguments(request))

        return Route(f"/api/{name}", _answering(call), methods=[method])

    async def upload(request: Request) -> Any:
        if session.is_busy:
            raise UsageError("A run is under way. Add files when it has ended.")
        name, size = (
            unquote(request.headers.get("x-name", "")),
            request.headers.get("content-length", "0"),
        )
        await session.inputs.add(name, int(size), request.stream())
        return {}

    routes = [
        *(route(name, "GET") for name in READING),
        *(route(name, "POST") for name in SENDING),
        Route("/api/file", _answering(upload), methods=["PUT"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)


def serve(session: Session, port: int, *, open_browser: bool) -> None:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."
        ) from None
    token, port = secrets.token_urlsafe(32), listener.getsockname()[1]
    address = f"http://{LOOPBACK}:{port}/{token}/"
    options: dict[str, Any] = {
        "log_level": "critical",
        "access_log": False,
        "lifespan": "off",
        "ws": "none",
    }
    config = uvicorn.Config(
        application(session, token, port), timeout_graceful_shutdown=2, **options
    )
    # uvicorn sends itself the signal again when it has stopped, and the session has to be closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(address, flush=True)
    print("Whoever has this address sees the originals. Ctrl-C ends the page.", file=sys.stderr)
    with (
        listener,
        tempfile.NamedTemporaryFile("w", suffix=".html") as way,
        suppress(KeyboardInterrupt),
    ):
        if open_browser:
            # Other users can read a browser's command line, but not this file.
            print(f'<meta http-equiv="refresh" content="0;url={address}">', file=way, flush=True)
            webbrowser.open(Path(way.name).as_uri())
        uvicorn.Server(config).run([listener])
