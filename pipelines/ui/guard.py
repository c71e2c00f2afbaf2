"""The page shows originals, so every request has to prove that it comes from it."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token starts each path. A cookie would also go to every other port of this machine."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{host}:{port}" for host in ("127.0.0.1", "localhost")}

    def _allows(self, scope: Scope) -> bool:
        headers, first = Headers(scope=scope), [*scope["path"].split("/"), ""][1]
        host = headers.get("host")
        return (
            secrets.compare_digest(first.encode(errors="replace"), self._token.encode())
            # Another name is a site that has pointed itself at this machine.
            and host in self._hosts
            and headers.get("origin", f"http://{host}") == f"http://{host}"
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the address that `scanveil ui` has printed.", 403)
        if scope["type"] == "http":
            await (self._app if self._allows(scope) else refusal)(scope, receive, with_headers)
